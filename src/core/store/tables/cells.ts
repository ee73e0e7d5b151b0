import type { Cell } from "../../../protocol/cell";
import { fromJson, type Sql } from "../database/sql";
import { toCellFindings, type FindingTable } from "./findings";

/** The fields of a cell that no query filters on share one JSON column. */
type Outcome = Pick<
  Cell,
  "environmentName" | "outputs" | "error" | "note" | "artifacts" | "undoable" | "subCalls" | "tables" | "quoted"
>;
type Row = Omit<Cell, keyof Outcome | "findings" | "repeats"> & { outcome: string; repeats: string | null };

const COLUMNS = `cell_id AS cellId, session_key AS sessionKey, agent_id AS agentId, generation_id AS generationId,
  language, author, status, code, started_at AS startedAt, ended_at AS endedAt, outcome, repeats`;

export class CellTable {
  constructor(
    private readonly sql: Sql,
    private readonly processId: string,
    private readonly findings: FindingTable,
  ) {}

  /** Cells are ordered by their dispatch, which for one that waited for approval is later than its first save. */
  save(cell: Cell): void {
    const { environmentName, outputs, error, note, artifacts, undoable, subCalls, tables, quoted } = cell;
    const outcome: Outcome = { environmentName, outputs, error, note, artifacts, undoable, subCalls, tables, quoted };
    const changing = [cell.status, cell.endedAt ? null : this.processId, cell.endedAt, JSON.stringify(outcome)];
    const update = "UPDATE cells SET status = ?, running_on = ?, ended_at = ?, outcome = ? WHERE cell_id = ?";
    if (cell.endedAt && this.sql.run(update, ...changing, cell.cellId) > 0) return;
    this.sql.run(
      `INSERT OR REPLACE INTO cells (status, running_on, ended_at, outcome, cell_id, session_key, agent_id,
         generation_id, language, author, code, started_at, repeats)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...changing,
      ...[cell.cellId, cell.sessionKey, cell.agentId, cell.generationId, cell.language, cell.author, cell.code],
      ...[cell.startedAt, cell.repeats ?? null],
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

  /** Of every session. Newest first. */
  latestOfWorkspace(count: number): string[] {
    return this.#ids("WHERE generation_id IS NOT NULL ORDER BY seq DESC LIMIT ?", count);
  }

  ofGeneration(generationId: string): Cell[] {
    return this.#select("WHERE generation_id = ? ORDER BY seq", generationId);
  }

  ofSession(sessionKey: string): Cell[] {
    return this.#select("WHERE session_key = ? ORDER BY seq", sessionKey);
  }

  /** Newest first. */
  latestIds(sessionKey: string, count: number): string[] {
    return this.#ids("WHERE session_key = ? ORDER BY seq DESC LIMIT ?", sessionKey, count);
  }

  /** The cell that a refresh repeated with this one; otherwise this one. */
  firstRunOf(cellId: string): string {
    return this.sql.get<Pick<Row, "repeats">>("SELECT repeats FROM cells WHERE cell_id = ?", cellId)?.repeats ?? cellId;
  }

  /** The cells with which refreshes repeated one. Newest first. */
  repeatsOf(cellId: string): string[] {
    return this.#ids("WHERE repeats = ? ORDER BY seq DESC", cellId);
  }

  /** Those that ran well, have output, made no file or figure, and are the last to have run their code. */
  thatOnlyPrinted(): string[] {
    return this.#ids(
      `WHERE seq IN (SELECT max(seq) FROM cells WHERE status = 'ok' AND generation_id IS NOT NULL GROUP BY code)
         AND NOT EXISTS (SELECT 1 FROM versions WHERE versions.cell_id IN (cells.cell_id, cells.repeats))
         AND json_array_length(outcome, '$.outputs') > 0
       ORDER BY seq`,
    );
  }

  unfinishedOn(processId: string): Cell[] {
    return this.#select("WHERE running_on = ? ORDER BY seq", processId);
  }

  #ids(clause: string, ...parameters: unknown[]): string[] {
    const rows = this.sql.all<Pick<Cell, "cellId">>(`SELECT cell_id AS cellId FROM cells ${clause}`, ...parameters);
    return rows.map(({ cellId }) => cellId);
  }

  #select(clause: string, ...parameters: unknown[]): Cell[] {
    return this.sql
      .all<Row>(`SELECT ${COLUMNS} FROM cells ${clause}`, ...parameters)
      .map(({ outcome, repeats, ...row }) => ({
        ...row,
        ...(repeats !== null && { repeats }),
        ...fromJson<Outcome>(outcome),
        findings: toCellFindings(this.findings.ofCell(row.cellId)),
      }));
  }
}
