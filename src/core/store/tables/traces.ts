import { batchesOf, type Pausable } from "../../../base/pacing";
import type { Cell } from "../../../protocol/cell";
import { fromJson, type Sql } from "../database/sql";
import type { Answer, Input, Trace } from "../schema/trace";
import type { GraphTable } from "./graph";
import { indexTrace } from "./indexing";

/** More in one transaction would hold up the thread. */
const INPUTS_PER_COMMIT = 2000;

/** A cell as a replay sees it. */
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
  constructor(
    private readonly sql: Sql,
    private readonly graph: GraphTable,
  ) {}

  /** Writes the cell's part of the graph too. */
  save(cellId: string, trace: Trace, inputs: Input[], answers: Answer[]): void {
    this.sql.write(() => {
      this.sql.run(
        "INSERT OR REPLACE INTO traces (cell_id, trace, context, answers) VALUES (?, ?, ?, ?)",
        ...[cellId, JSON.stringify(trace), trace.context?.sha256 ?? null, listToJson(answers)],
      );
      const cell = this.graph.cell(cellId);
      if (!cell) return;
      this.graph.setStatements(cell, indexTrace(trace, answers));
      this.graph.setInputs(cell.seq, inputs);
    });
  }

  /** Replaces the first inputs of a cell, which stay until the last of the new ones is in. */
  *replacingInputs(cellId: string, count: number, inputs: Input[]): Pausable<void> {
    const batches = inputs.length > 0 ? batchesOf(inputs, INPUTS_PER_COMMIT) : [[]];
    for (const [index, batch] of batches.entries()) {
      this.sql.write(() => {
        const cell = this.graph.cell(cellId);
        if (!cell) return;
        this.graph.addInputs(cell.seq, count + index * INPUTS_PER_COMMIT, batch);
        if (index === batches.length - 1) this.graph.dropInputs(cell.seq, count);
      });
      yield;
    }
  }

  inputs(cellId: string): Input[] {
    const cell = this.graph.cell(cellId);
    return cell ? this.graph.inputs(cell.seq) : [];
  }

  answers(cellId: string): Answer[] {
    const row = this.sql.get<{ answers: string | null }>("SELECT answers FROM traces WHERE cell_id = ?", cellId);
    return fromJson<Answer[] | null>(row?.answers ?? null) ?? [];
  }

  step(cellId: string): Step | undefined {
    const row = this.sql.get<StepRow>(`${STEPS} WHERE cell_id = ? AND generation_id IS NOT NULL`, cellId);
    return row && toStep(row);
  }

  /** The cells of a session that reached a kernel, oldest first, without those that refreshes ran. */
  stepsOfSession(sessionKey: string): Step[] {
    const query = `${STEPS} WHERE session_key = ? 
      AND generation_id IN (SELECT generation_id FROM generations WHERE role != 'refresh') ORDER BY seq`;
    return this.sql.all<StepRow>(query, sessionKey).map(toStep);
  }

  lastCellSeq(): number {
    return this.sql.get<{ seq: number | null }>("SELECT max(seq) AS seq FROM cells")?.seq ?? 0;
  }
}

function toStep(row: StepRow): Step {
  const untraced: Trace = row.status === "ok" ? { effects: {} } : { effects: { opaque: true }, unseen: true };
  return { ...row, trace: row.trace === null ? untraced : fromJson(row.trace) };
}

function listToJson(list: unknown[]): string | null {
  return list.length > 0 ? JSON.stringify(list) : null;
}
