// Which cells a project's record holds: those behind its artifacts, and no others.
import { inSlices } from "../../base/pacing";
import { isInside } from "../../base/paths";
import type { ArtifactSummary } from "../../protocol/artifact";
import type { Archive } from "../provenance/archive/archive";
import type { Graph } from "../provenance/graph/graph";
import type { CellNode, Node } from "../provenance/graph/nodes";
import { cellsNeededBy } from "../provenance/slice";
import type { Run } from "./format";

/** A variable that is added to in every cell would otherwise make the record quadratic. */
const NEEDS_IN_KERNEL = 10;

/** @param saved The runs of the record as it stands in the workspace. */
export function resultsAmong(archive: Archive, all: ArtifactSummary[], saved: Map<string, Run>): ArtifactSummary[] {
  return all.filter(({ path, kind, cellId, state, stale, content }) => {
    if (cellId === null || !archive.store.graph.cell(cellId)) return false;
    const isSaved = saved.get(cellId)?.outputs.some((output) => output.path === path && !output.gone) === true;
    // A file that Assay has had here was deleted. One that it never had is a result which is kept out of git.
    if (kind === "file") return state !== "missing" || (isSaved && content !== "stored");
    // A cell that saves its figure also shows it. The file decides whether that cell is still wanted.
    return archive.versions.filesOf(cellId).length === 0 && (isSaved || !stale);
  });
}

/** These cells, and all that states, Reproduce and Refresh need with them. */
export async function cellsBehind(graph: Graph, cellIds: string[]): Promise<CellNode[]> {
  const wanted = new Set(cellIds);
  for (;;) {
    const cells = await inSlices(cellsNeededBy(graph, [...wanted], "sources"));
    for (const { cellId } of cells) wanted.add(cellId);
    const { size } = wanted;
    for (const cell of cells) for (const other of companionsOf(graph, cell)) wanted.add(other);
    if (wanted.size === size) return cells;
  }
}

/** Its first run, which gives it its place, and the cells that cleared away what it read. */
function companionsOf({ store, cells }: Graph, { cellId, seq }: CellNode): string[] {
  const paths = store.graph.inputs(seq).flatMap(({ path }) => (isInside(path) ? path : []));
  const removers = paths.flatMap((path) => {
    const statement = store.graph.lastUnversionedWrite(path);
    const remover = statement === undefined ? undefined : cells.statement(statement)?.cell;
    return remover && remover.seq > seq ? remover.cellId : [];
  });
  return [store.cells.firstRunOf(cellId), ...removers];
}

/** The cells from which one took variables, files or answers directly. */
export function nearestBehind(graph: Graph, cell: CellNode): string[] {
  const others = new Set<CellNode>();
  const reached = new Set<Node>([cell.anyStatement, ...cell.appended.values()]);
  // A Set's iterator also visits what is added while it runs.
  for (const node of reached) {
    if (node.type === "statement" && node.cell !== cell) others.add(node.cell);
    else for (const source of graph.sources(node)) reached.add(source);
  }
  const { own = [], foreign = [] } = Object.groupBy(others, ({ generationId }) =>
    generationId === cell.generationId ? "own" : "foreign",
  );
  const latest = own.sort((a, b) => a.seq - b.seq).slice(-NEEDS_IN_KERNEL);
  return [...latest, ...foreign].map(({ cellId }) => cellId).sort();
}
