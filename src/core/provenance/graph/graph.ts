import { isInside } from "../../../base/paths";
import type { Store } from "../../store/store";
import { firstStatementOf } from "../../store/tables/graph";
import { OUTPUT, type ChildAnswer } from "../../store/tables/indexing";
import type { VersionRow } from "../../store/tables/versions";
import { Bindings } from "./bindings";
import { Cells } from "./cells";
import {
  junction,
  remembered,
  type CellNode,
  type Node,
  type Origin,
  type ReadNode,
  type StatementNode,
  type VersionNode,
} from "./nodes";
import { SkippedWrites } from "./skipped-writes";
import { Variables } from "./variables";

/**
 * The stored graph of files, variables and statements, as one query sees it. A node is read when it is first reached,
 * so a query costs as much as the part that it visits. Make a new one for each query: it does not see later cells.
 */
export class Graph {
  readonly cells: Cells;
  readonly variables: Variables;
  readonly skippedWrites: SkippedWrites;
  readonly #bindings: Bindings;
  readonly #versions = new Map<number, VersionNode>();
  readonly #origins = new Map<ReadNode, Origin>();
  readonly #sources = new Map<Node, Node[]>();
  readonly #answers = new Map<string, Node>();

  constructor(readonly store: Store) {
    this.cells = new Cells(store);
    this.skippedWrites = new SkippedWrites(store, this.cells);
    this.#bindings = new Bindings(store.graph);
    this.variables = new Variables(store.graph, this.cells, this.#bindings);
  }

  version(row: VersionRow): VersionNode {
    return remembered(this.#versions, row.seq, () => ({ type: "version", row }));
  }

  /** What a node was made from, as it was recorded. */
  sources(node: Node): Node[] {
    return remembered(this.#sources, node, () => {
      switch (node.type) {
        case "junction":
          return node.sources();
        case "statement":
          return this.#usedBy(node);
        case "version":
          return this.#writersOf(node.row);
        case "read": {
          const { version, writers } = this.originOf(node);
          const skipped = [this.skippedWrites.nodeBefore(node, version) ?? []].flat();
          if (version) return [this.version(version), ...skipped];
          return [...writers, ...(node.own ? appendedTo(node.cell, node.input.path) : []), ...skipped];
        }
      }
    });
  }

  originOf(read: ReadNode): Origin {
    return remembered(this.#origins, read, () => (read.own ? this.#fromOwnCell(read) : this.#fromEarlier(read)));
  }

  #usedBy(statement: StatementNode): Node[] {
    const { cell, reads, children, until } = statement;
    const variables = this.variables.usedBy(statement);
    const loose = cell.looseReads ? [cell.looseReads] : [];
    if (until === undefined) {
      return [...hedged(reads), ...loose, ...variables, ...children.map((child) => this.#answer(child))];
    }
    const isEarlier = (read: Node): boolean => {
      const maker = read.type === "read" ? this.originOf(read).version?.cellId : undefined;
      return ((maker ? this.cells.get(maker)?.seq : undefined) ?? 0) < until;
    };
    const answers = children.filter(({ afterSeq }) => afterSeq < until).map((child) => this.#answer(child));
    return [...[...reads, ...(cell.looseReads?.sources() ?? [])].filter(isEarlier), ...variables, ...answers];
  }

  #writersOf({ cellId, path }: VersionRow): Node[] {
    const cell = cellId === null ? undefined : this.cells.get(cellId);
    return cell ? [...(cell.writers.get(path) ?? [cell.anyStatement]), ...appendedTo(cell, path)] : [];
  }

  #fromOwnCell({ cell, input: { path, statement = 0 } }: ReadNode): Origin {
    const all = cell.writers.get(path) ?? [];
    const writers = all.filter(({ id }) => id < firstStatementOf(cell.seq) + statement);
    const version = writers.length === all.length ? this.store.versions.madeBy(cell.cellId, path) : undefined;
    if (!version) return { writers, expected: undefined };
    const newest = this.store.versions.matching(path, version.sha256);
    return { version, rewritten: laterThan(version, newest), writers, expected: { path, sha256: version.sha256 } };
  }

  #fromEarlier({ cell, input }: ReadNode): Origin {
    const { path, kind, sha256, replaced } = input;
    if (kind !== undefined) return { writers: [], expected: input };
    if (!isInside(path)) {
      const id = this.store.graph.lastUnversionedWrite(path, firstStatementOf(cell.seq));
      return { writers: [(id === undefined ? undefined : this.cells.statement(id)) ?? []].flat(), expected: input };
    }
    const newest = sha256 === null ? undefined : this.store.versions.matching(path, sha256);
    if (!newest) return { writers: [], expected: input };
    const horizon = cell.statements[0]?.horizon ?? 0;
    const version = newest.seq <= horizon ? newest : this.store.versions.matching(path, newest.sha256, horizon);
    return { version, rewritten: replaced ? undefined : laterThan(version, newest), writers: [], expected: input };
  }

  /** What a child handed over: the output that it submitted, or else words, which may rest on all that it saw. */
  #answer({ agentId, afterSeq }: ChildAnswer): Node {
    const sources = (): Node[] => {
      const generations = this.store.graph.generationsOf(agentId);
      const before = firstStatementOf(afterSeq + 1);
      const submissions = generations.flatMap(
        (generationId) => this.#bindings.last(OUTPUT, { generationId, before })?.statement ?? [],
      );
      if (submissions.length > 0) return [this.cells.statement(Math.max(...submissions)) ?? []].flat();
      const cells = generations.flatMap((id) => this.store.graph.cellsOf(id)).filter(({ seq }) => seq <= afterSeq);
      const seen = (): Node[] => cells.flatMap((row) => this.cells.of(row)?.statements ?? []);
      return [junction(seen, { maybe: "A child's answer", only: "data" })];
    };
    return remembered(this.#answers, `${agentId} ${afterSeq}`, () => junction(sources, { fromChild: true }));
  }
}

function hedged(reads: ReadNode[]): Node[] {
  const unsure = reads.filter(({ input }) => input.perhaps);
  if (unsure.length === 0) return reads;
  const maybe = "Code whose reads could not be told from another program's";
  return [...reads.filter(({ input }) => !input.perhaps), junction(() => unsure, { maybe })];
}

function appendedTo({ appended }: CellNode, path: string): ReadNode[] {
  return [appended.get(path) ?? []].flat();
}

function laterThan(version: VersionRow | undefined, newest: VersionRow | undefined): VersionRow | undefined {
  return newest?.cellId && newest.seq > (version?.seq ?? 0) ? newest : undefined;
}
