// The cells that a replay must run. It runs them whole, so it needs all that any statement of theirs needs.
import type { Pausable } from "../../base/pacing";
import { isInside } from "../../base/paths";
import type { Input } from "../store/schema/trace";
import { firstStatementOf } from "../store/tables/graph";
import type { Step } from "../store/tables/traces";
import type { VersionRow } from "../store/tables/versions";
import type { Archive } from "./archive/archive";
import type { Graph } from "./graph/graph";
import type { CellNode, Node } from "./graph/nodes";

/**
 * `slice`: all that the cells need, through variables and files. `history`: every earlier cell of each generation too.
 * `sources` and `record` add to those two the cells behind children's words, which a state depends on and a replay
 * does not.
 */
export type Reach = "slice" | "history" | "sources" | "record";

/** In the order in which they began. */
export function* cellsNeededBy(graph: Graph, cellIds: string[], reach: Reach): Pausable<CellNode[]> {
  const starts = cellIds.flatMap((cellId) => graph.cells.get(cellId)?.anyStatement ?? []);
  return yield* closure(graph, starts, reach);
}

/** The cells that would rebuild a variable as it was after a cell. */
export function* cellsThatBuild(graph: Graph, asOfCellId: string, name: string): Pausable<CellNode[]> {
  const cell = graph.cells.get(asOfCellId);
  const value =
    cell && graph.variables.valueOf(name, { generationId: cell.generationId, before: firstStatementOf(cell.seq + 1) });
  return yield* closure(graph, value ? [value] : [], "slice");
}

/** What must run before these nodes, were each statement a cell of its own. */
export function* nodesNeededBy(graph: Graph, starts: Node[]): Pausable<Set<Node>> {
  const reached = new Set(starts);
  // A Set's iterator also visits what is added while it runs.
  for (const node of reached) {
    for (const source of neededBy(graph, node)) reached.add(source);
    yield;
  }
  return reached;
}

/** The version that a cell read, if a cell wrote it. */
export function producerOf(archive: Archive, step: Step, { path, sha256 }: Input): VersionRow | undefined {
  const version = sha256 === null ? undefined : archive.versions.matching(path, sha256, step.trace.horizon ?? 0);
  return version?.cellId ? version : undefined;
}

function* closure(graph: Graph, starts: Node[], reach: Reach): Pausable<CellNode[]> {
  const cells = new Set<CellNode>();
  const reached = new Set(starts);
  // A Set's iterator also visits what is added while it runs.
  for (const node of reached) {
    for (const source of reach === "record" || reach === "sources" ? graph.sources(node) : neededBy(graph, node))
      reached.add(source);
    if (node.type === "statement" && !cells.has(node.cell)) {
      cells.add(node.cell);
      for (const read of node.cell.appended.values()) reached.add(read);
      const before = reach === "slice" || reach === "sources" ? undefined : cellBefore(graph, node.cell);
      reached.add(node.cell.anyStatement).add((before ?? node.cell).anyStatement);
    }
    yield;
  }
  return [...cells].sort((a, b) => a.seq - b.seq);
}

function neededBy(graph: Graph, node: Node): Node[] {
  if (node.type === "junction" && node.only === "data") return [];
  if (node.type !== "read" || isInside(node.input.path)) return graph.sources(node);
  // A file outside the workspace is still there, so another kernel's work is not done again for it.
  return graph.originOf(node).writers.filter(({ cell }) => cell.generationId === node.cell.generationId);
}

function cellBefore({ cells, store }: Graph, { generationId, seq }: CellNode): CellNode | undefined {
  const previous = cells.of(store.graph.cellBefore(generationId, seq));
  const origin = previous ? undefined : cells.generation(generationId)?.origin;
  return origin && origin.names.length > 0 ? cells.get(origin.asOfCellId) : previous;
}
