import type { Cell } from "../../../protocol/cell";
import { fromJson, type Sql } from "../database/sql";
import { toCellFindings, type FindingTable } from "./findings";

/** The fields of a cell that no query filters on share one JSON column. */
type Outcome = Pick<
  Cell,
  "environmentName" | "outputs" | "error" | "note" | "artifacts" | "undoable" | "subCalls" | "tables"
>;
type Row = Omit<Cell, keyof Outcome | "findings"> & { outcome: string };

const COLUMNS = `cell_id AS cellId, session_key AS sessionKey, agent_id AS agentId, generation_id AS generationId,
  language, author, status, code, started_at AS startedAt, ended_at AS endedAt, outcome`;

export class CellTable {
  constructor(
    private readonly sql: Sql,
    private readonly processId: string,
    private readonly findings: FindingTable,
  ) {}

  /** Cells are ordered by their dispatch, which for one that waited for approval is later than its first save. */
  save(cell: Cell): void {
    const { environmentName, outputs, error, note, artifacts, undoable, subCalls, tables } = cell;
    const outcome: Outcome = { environmentName, outputs, error, note, artifacts, undoable, subCalls, tables };
    const changing = [cell.status, cell.endedAt ? null : this.processId, cell.endedAt, JSON.stringify(outcome)];
    const update = "UPDATE cells SET status = ?, running_on = ?, ended_at = ?, outcome = ? WHERE cell_id = ?";
    if (cell.endedAt && this.sql.run(update, ...changing, cell.cellId) > 0) return;
    this.sql.run(
      `INSERT OR REPLACE INTO cells (status, running_on, ended_at, outcome, cell_id, session_key, agent_id,
         generation_id, language, author, code, started_at)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...changing,
      ...[cell.cellId, cell.sessionKey, cell.agentId, cell.generationId, cell.language, cell.author, cell.code],
      cell.startedAt,
    );
  }

  amend(cellId: string, change: Partial<Pick<Cell, "artifacts" | "undoable">>): Cell | undefined {
    const patch = JSON.stringify(change);
    this.sql.run("UPDATE cells SET outcome = json_patch(outcome, ?) WHERE cell_id = ?", patch, cellId);
    return this.get(cellId);
  }

  get(cellId: string): Cell | undefined {
    return this.#select("WHERE cell_id = ?", cellId)[0];
  }

  ofGeneration(generationId: string): Cell[] {
    return this.#select("WHERE generation_id = ? ORDER BY seq", generationId);
  }

  ofSession(sessionKey: string): Cell[] {
    return this.#select("WHERE session_key = ? ORDER BY seq", sessionKey);
  }

  /** Newest first. */
  latestIds(sessionKey: string, count: number): string[] {
    const select = "SELECT cell_id AS cellId FROM cells WHERE session_key = ? ORDER BY seq DESC LIMIT ?";
    return this.sql.all<Pick<Cell, "cellId">>(select, sessionKey, count).map(({ cellId }) => cellId);
  }

  unfinishedOn(processId: string): Cell[] {
    return this.#select("WHERE running_on = ? ORDER BY seq", processId);
  }

  #select(clause: string, ...parameters: unknown[]): Cell[] {
    return this.sql.all<Row>(`SELECT ${COLUMNS} FROM cells ${clause}`, ...parameters).map(({ outcome, ...row }) => ({
      ...row,
      ...fromJson<Outcome>(outcome),
      findings: toCellFindings(this.findings.ofCell(row.cellId)),
    }));
  }
}
