import type { AgentKey } from "../../../protocol/agent";
import type { RecordedFinding } from "../../../protocol/finding";
import { fromJson, toJson, type Sql } from "../database/sql";
import type { StoredFinding, StoredRowStep } from "../schema/findings";

export type FindingRow = StoredFinding & Pick<RecordedFinding, "cellId" | "dismissed">;

const FINDINGS = `SELECT finding_id AS id, cell_id AS cellId, kind, line, statement_line AS statementLine, message,
  telling, finding_id IN dismissed_findings AS dismissed FROM findings`;

/** What the watching of tables saw in each cell, and what the user has dismissed. */
export class FindingTable {
  constructor(private readonly sql: Sql) {}

  /** `steps` is null for a cell that was not watched. */
  save(cellId: string, findings: StoredFinding[], steps: StoredRowStep[] | null): void {
    for (const [position, { id, kind, line, statementLine, message, telling }] of findings.entries()) {
      this.sql.run(
        "INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        ...[cellId, position, id, kind, line, statementLine, message, telling],
      );
    }
    if (steps?.length !== 0) this.sql.run("INSERT OR REPLACE INTO row_steps VALUES (?, ?)", cellId, toJson(steps));
  }

  ofCell(cellId: string): FindingRow[] {
    return this.#select("WHERE cell_id = ? ORDER BY position", cellId);
  }

  /** Each finding once, where it was last found. The newest cell comes first. */
  latest(): FindingRow[] {
    return distinct(this.#select("JOIN cells USING (cell_id) ORDER BY seq DESC, position"));
  }

  withId(id: string): FindingRow[] {
    return this.#select("WHERE finding_id = ?", id);
  }

  /** Those that an agent was told, oldest first. */
  saidTo({ sessionKey, agentId }: AgentKey): FindingRow[] {
    return this.#select(
      "JOIN cells USING (cell_id) WHERE session_key = ? AND agent_id = ? AND telling = 'said' ORDER BY seq, position",
      ...[sessionKey, agentId],
    );
  }

  /** Whether it is dismissed, or was said by a cell that is still in that conversation. */
  isKnown(id: string, { sessionKey, agentId }: AgentKey): boolean {
    const query = `SELECT 1 FROM dismissed_findings WHERE finding_id = @id
      UNION ALL SELECT 1 FROM findings WHERE finding_id = @id AND telling = 'said'
        AND cell_id IN (SELECT entry_id FROM transcript WHERE session_key = @sessionKey AND agent_id = @agentId)`;
    return this.sql.get(query, { id, sessionKey, agentId }) !== undefined;
  }

  setDismissed(id: string, dismissed: boolean): void {
    if (dismissed) this.sql.run("INSERT OR IGNORE INTO dismissed_findings VALUES (?)", id);
    else this.sql.run("DELETE FROM dismissed_findings WHERE finding_id = ?", id);
  }

  /** Null for a cell that was not watched. */
  rowSteps(cellId: string): StoredRowStep[] | null {
    const row = this.sql.get<{ steps: string | null }>("SELECT steps FROM row_steps WHERE cell_id = ?", cellId);
    return row ? fromJson(row.steps) : [];
  }

  #select(clause: string, ...parameters: unknown[]): FindingRow[] {
    return this.sql
      .all<Omit<FindingRow, "dismissed"> & { dismissed: number }>(`${FINDINGS} ${clause}`, ...parameters)
      .map((row) => ({ ...row, dismissed: row.dismissed === 1 }));
  }
}

/** The first of each id. */
export function distinct<Row extends { id: string }>(rows: Row[]): Row[] {
  const seen = new Set<string>();
  return rows.filter(({ id }) => !seen.has(id) && seen.add(id));
}

export function toRecorded({ id, kind, line, message, cellId, dismissed }: FindingRow): RecordedFinding {
  return { id, kind, line, message, cellId, dismissed };
}

/** What a cell's card shows. */
export function toCellFindings(rows: FindingRow[]): RecordedFinding[] {
  return rows.filter(({ telling }) => telling !== "known").map(toRecorded);
}
