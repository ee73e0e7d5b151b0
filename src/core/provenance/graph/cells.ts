import { AssayError } from "../../../base/errors";
import type { Generation } from "../../../protocol/generation";
import type { Store } from "../../store/store";
import { cellSeqOf, firstStatementOf, type GraphCell, type StatementRow } from "../../store/tables/graph";
import { ANY_NAME } from "../../store/tables/indexing";
import { MAX_GRAPH_CELLS, MAX_GRAPH_READS } from "../archive/limits";
import { junction, remembered, type CellNode, type ReadNode, type StatementNode } from "./nodes";

/** The cells that one query has reached. Each is read from the store once. */
export class Cells {
  readonly #bySeq = new Map<number, CellNode | undefined>();
  readonly #byId = new Map<string, CellNode | undefined>();
  readonly #generations = new Map<string, Generation | undefined>();
  #reads = 0;

  constructor(private readonly store: Store) {}

  get(cellId: string): CellNode | undefined {
    return remembered(this.#byId, cellId, () => this.of(this.store.graph.cell(cellId)));
  }

  of(row: GraphCell | undefined): CellNode | undefined {
    return row && remembered(this.#bySeq, row.seq, () => this.#load(row));
  }

  statement(id: number): StatementNode | undefined {
    const seq = cellSeqOf(id);
    const cell = this.#bySeq.get(seq) ?? this.of(this.store.graph.cellAt(seq));
    return cell?.statements[id - firstStatementOf(seq)];
  }

  generation(generationId: string): Generation | undefined {
    return remembered(this.#generations, generationId, () => this.store.generations.get(generationId));
  }

  #load(row: GraphCell): CellNode {
    const cell: CellNode = {
      ...row,
      statements: [],
      looseReads: undefined,
      writers: new Map(),
      appended: new Map(),
      anyStatement: junction(() => cell.statements),
    };
    const stored = this.store.graph.statements(row.seq);
    for (const fields of stored.length > 0 ? stored : [untraced(row)]) {
      const reads = fields.rereads.map((path): ReadNode => ({
        type: "read",
        cell,
        own: true,
        input: { path, sha256: null, statement: cell.statements.length },
      }));
      const statement: StatementNode = { type: "statement", cell, reads, ...fields };
      cell.statements.push(statement);
      for (const path of fields.writes) remembered(cell.writers, path, () => []).push(statement);
    }
    const loose: ReadNode[] = [];
    const inputs = this.store.graph.inputs(row.seq);
    for (const input of inputs) {
      const position = input.statement ?? (cell.statements.length === 1 ? 0 : -1);
      const read: ReadNode = { type: "read", cell, input };
      if (input.appended) cell.appended.set(input.path, read);
      else (cell.statements[position]?.reads ?? loose).push(read);
    }
    if (loose.length > 0) cell.looseReads = junction(() => loose);
    this.#reads += inputs.length;
    this.#checkSize();
    return cell;
  }

  #checkSize(): void {
    if (this.#bySeq.size < MAX_GRAPH_CELLS && this.#reads <= MAX_GRAPH_READS) return;
    const [cells, reads] = [MAX_GRAPH_CELLS, MAX_GRAPH_READS].map((limit) => limit.toLocaleString("en-US"));
    throw new AssayError(
      "provenance.too-large",
      `This reaches more than ${cells} cells or ${reads} reads of files, which is more than Assay follows at once.`,
      { remedy: "Ask about fewer artifacts at a time, or make the result in a new kernel from fewer, larger files." },
    );
  }
}

/** A cell without a trace did nothing, if it ran well. Otherwise it may have done anything. */
function untraced({ seq, status, endedAt }: GraphCell): StatementRow {
  const idle = { id: firstStatementOf(seq), line: null, horizon: null, writes: [], rereads: [], children: [] };
  if (status === "ok") return { ...idle, uses: [], doubt: null };
  const doubt = endedAt ? "A cell was cut off before Assay could record what it read." : "A cell is still running.";
  return { ...idle, uses: [ANY_NAME], doubt };
}
