// Writes that did not happen. After `if n > 0: save(path)` was passed over, the file is what it is only while n is 0.
import type { Store } from "../../store/store";
import { firstStatementOf } from "../../store/tables/graph";
import type { VersionRow } from "../../store/tables/versions";
import type { Cells } from "./cells";
import { junction, remembered, type Node, type ReadNode, type StatementNode } from "./nodes";

export class SkippedWrites {
  readonly #byPath = new Map<string, number[]>();
  readonly #sinceVersion = new Map<number, Node | undefined>();

  constructor(
    private readonly store: Store,
    private readonly cells: Cells,
  ) {}

  /** The cell that wrote a version, and those that could replace it on today's data. A replay runs them all. */
  cellsDeciding(row: VersionRow): string[] {
    return row.cellId === null ? [] : [row.cellId, ...this.#since(row).map(({ cell }) => cell.cellId)];
  }

  /** The statements that could have replaced a version. There are none once something has. */
  #since(row: VersionRow): StatementNode[] {
    if (this.#of(row.path).length === 0 || this.store.versions.latest(row.path)?.seq !== row.seq) return [];
    return this.#between(row.path, this.#writerOf(row) ?? Infinity, Infinity);
  }

  /** The same as one node. It is no source of the version, since those statements may have read that. */
  nodeSince(row: VersionRow): Node | undefined {
    return remembered(this.#sinceVersion, row.seq, () => hedged(this.#since(row)));
  }

  /** Those that could have replaced a file before it was read. For a file of the user's, only the same kernel's count. */
  nodeBefore({ cell, input }: ReadNode, version: VersionRow | undefined): Node | undefined {
    if (this.#of(input.path).length === 0) return undefined;
    const writer = version && this.#writerOf(version);
    const all = this.#between(input.path, writer ?? -1, firstStatementOf(cell.seq) + (input.statement ?? 0));
    return hedged(all.filter((one) => writer !== undefined || one.cell.generationId === cell.generationId));
  }

  #of(path: string): number[] {
    return remembered(this.#byPath, path, () => this.store.graph.skippedWrites(path));
  }

  #writerOf({ cellId, path }: VersionRow): number | undefined {
    const cell = cellId === null ? undefined : this.cells.get(cellId);
    return cell && (cell.writers.get(path)?.at(-1)?.id ?? firstStatementOf(cell.seq));
  }

  /** Of a cell that ran several times, only the last run counts. */
  #between(path: string, after: number, before: number): StatementNode[] {
    const ids = this.#of(path).filter((id) => id > after && id < before);
    const statements = ids.flatMap((id) => this.cells.statement(id) ?? []);
    const keyOf = ({ cell, line }: StatementNode): string => `${line} ${this.store.cells.get(cell.cellId)?.code}`;
    return [...new Map(statements.map((statement) => [keyOf(statement), statement])).values()];
  }
}

function hedged(statements: StatementNode[]): Node | undefined {
  return statements.length > 0 ? junction(() => statements, { maybe: "A write that the code passed over" }) : undefined;
}
