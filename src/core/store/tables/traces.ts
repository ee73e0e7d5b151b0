import type { Cell } from "../../../protocol/cell";
import { fromJson, type Sql } from "../database/sql";
import type { Answer, Input, Trace } from "../schema/trace";

/** A cell as slicing sees it. */
export interface Step {
  seq: number;
  cellId: string;
  generationId: string;
  status: Cell["status"];
  trace: Trace;
}

type StepRow = Omit<Step, "trace"> & { trace: string | null };

const STEPS = `SELECT seq, cell_id AS cellId, generation_id AS generationId, status, trace
  FROM cells LEFT JOIN traces USING (cell_id)`;

export class TraceTable {
  constructor(private readonly sql: Sql) {}

  save(cellId: string, trace: Trace, inputs: Input[], answers: Answer[]): void {
    this.sql.run(
      "INSERT OR REPLACE INTO traces VALUES (?, ?, ?, ?, ?)",
      ...[cellId, JSON.stringify(trace), trace.context?.sha256 ?? null, listToJson(inputs), listToJson(answers)],
    );
  }

  setInputs(cellId: string, inputs: Input[]): void {
    this.sql.run("UPDATE traces SET inputs = ? WHERE cell_id = ?", listToJson(inputs), cellId);
  }

  inputs(cellId: string): Input[] {
    return this.#list("inputs", cellId);
  }

  answers(cellId: string): Answer[] {
    return this.#list("answers", cellId);
  }

  step(cellId: string): Step | undefined {
    const row = this.sql.get<StepRow>(`${STEPS} WHERE cell_id = ? AND generation_id IS NOT NULL`, cellId);
    return row && toStep(row);
  }

  /** A generation's cells before the given one, newest first. */
  stepsBefore(generationId: string, seq: number, limit: number): Step[] {
    const query = `${STEPS} WHERE generation_id = ? AND seq < ? ORDER BY seq DESC LIMIT ?`;
    return this.sql.all<StepRow>(query, generationId, seq, limit).map(toStep);
  }

  /** The cells of a session that reached a kernel, oldest first. */
  stepsOfSession(sessionKey: string): Step[] {
    const query = `${STEPS} WHERE session_key = ? AND generation_id IS NOT NULL ORDER BY seq`;
    return this.sql.all<StepRow>(query, sessionKey).map(toStep);
  }

  lastCellSeq(): number {
    return this.sql.get<{ seq: number | null }>("SELECT max(seq) AS seq FROM cells")?.seq ?? 0;
  }

  #list<Item>(column: "inputs" | "answers", cellId: string): Item[] {
    const row = this.sql.get<{ list: string | null }>(`SELECT ${column} AS list FROM traces WHERE cell_id = ?`, cellId);
    return fromJson<Item[] | null>(row?.list ?? null) ?? [];
  }
}

function toStep(row: StepRow): Step {
  const untraced: Trace = row.status === "ok" ? { effects: {} } : { effects: { opaque: true }, unseen: true };
  return { ...row, trace: row.trace === null ? untraced : fromJson(row.trace) };
}

function listToJson(list: unknown[]): string | null {
  return list.length > 0 ? JSON.stringify(list) : null;
}
