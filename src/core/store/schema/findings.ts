import type { FindingKind } from "../../../protocol/finding";

export const findingsSchema = `
-- A finding that recurs has a row each time, since other files may rest on each.
CREATE TABLE findings (
  cell_id        TEXT NOT NULL REFERENCES cells (cell_id) ON DELETE CASCADE,
  position       INTEGER NOT NULL,
  finding_id     TEXT NOT NULL,
  kind           TEXT NOT NULL,
  line           INTEGER NOT NULL,
  statement_line INTEGER NOT NULL,
  message        TEXT NOT NULL,
  telling        TEXT NOT NULL,
  PRIMARY KEY (cell_id, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX findings_by_id ON findings (finding_id);

CREATE TABLE dismissed_findings (
  finding_id TEXT PRIMARY KEY
) STRICT, WITHOUT ROWID;

-- A JSON list, or null for a cell that was not watched. One that was, and handled no table, has no row.
CREATE TABLE row_steps (
  cell_id TEXT PRIMARY KEY REFERENCES cells (cell_id) ON DELETE CASCADE,
  steps   TEXT
) STRICT;
INSERT INTO row_steps SELECT cell_id, NULL FROM cells WHERE generation_id IS NOT NULL;
`;

export interface StoredFinding {
  id: string;
  kind: FindingKind;
  line: number;
  /** Where its top-level statement begins. */
  statementLine: number;
  message: string;
  /** `named`: there was no room to spell it out. `known`: it had been said, or dismissed. */
  telling: "said" | "named" | "known";
}

/** As docs/protocol.md describes an item of `rows`. */
export interface StoredRowStep {
  operation: string;
  line: number;
  statementLine?: number | undefined;
  before: number | null;
  after: number | null;
  detail?: string | undefined;
  path?: string | undefined;
  times?: number | undefined;
  unseen?: boolean | undefined;
  from?: number[] | undefined;
  to?: number | undefined;
}
