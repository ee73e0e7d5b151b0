// Which versions Reproduce could make again from the workspace as it is. In any doubt, a version is not one of them.
import { stat } from "node:fs/promises";
import { inSlices, mapInSlices, type Pausable } from "../../base/pacing";
import { authorOf, type Author } from "../../protocol/artifact";
import type { VersionRow } from "../store/tables/versions";
import type { Archive } from "./archive/archive";
import { ancestryOf, type Ancestry } from "./graph/ancestry";
import { ReadChecks } from "./graph/checking";
import { Graph } from "./graph/graph";
import { remembered, type CellNode, type Node, type ReadNode } from "./graph/nodes";
import { cellsNeededBy } from "./slice";
import { unrepeatableIn } from "./unrepeatable";

const NO_CODE: Record<Exclude<Author, "cell">, string> = {
  user: "it is your own file or edit",
  "file-tool": "the model typed it",
  unknown: "no known cell wrote it",
};

/** For each version that may be beyond rebuilding, the reason, as a clause. */
export async function obstaclesTo(archive: Archive, rows: VersionRow[]): Promise<Map<VersionRow, string>> {
  const graph = new Graph(archive.store);
  const targets = await mapInSlices(rows, (row) => graph.version(row));
  const ancestry = await inSlices(ancestryOf(graph, targets, "recorded"));
  const cells = await inSlices(cellsNeededBy(graph, [...new Set(rows.flatMap(({ cellId }) => cellId ?? []))], "slice"));
  const reads = new Set([...ancestry.keys(), ...cells.flatMap(readsOf)].filter((node) => node.type === "read"));
  const raw = (await mapInSlices([...reads], (read) => (isRaw(graph, read) ? read : []))).flat();
  const { changed, gone } = await troubledInputs(archive, graph, raw);
  const failing = await failingCells(graph, cells, gone);
  const behind = await inSlices(propagate(archive, graph, ancestry, changed));

  const obstacles = new Map<VersionRow, string>();
  const inSlice = new Map<string | null, string | undefined>();
  for (const row of rows) {
    const author = authorOf(row);
    let obstacle = author === "cell" ? behind.get(graph.version(row)) : NO_CODE[author];
    if (!obstacle && failing.size > 0 && !inSlice.has(row.cellId)) {
      // A replay runs whole cells, so it also fails where another statement of theirs does.
      const needed = await inSlices(cellsNeededBy(graph, [row.cellId ?? ""], "slice"));
      inSlice.set(row.cellId, needed.map((cell) => failing.get(cell)).find(Boolean));
    }
    obstacle ??= inSlice.get(row.cellId);
    if (obstacle) obstacles.set(row, obstacle);
  }
  return obstacles;
}

function readsOf({ statements, looseReads }: CellNode): Node[] {
  return [...statements.flatMap(({ reads }) => reads), ...(looseReads?.sources() ?? [])];
}

/** A replay makes any other input again. */
function isRaw(graph: Graph, read: ReadNode): boolean {
  const { version, writers } = graph.originOf(read);
  return !read.own && !version?.cellId && writers.length === 0;
}

async function troubledInputs(
  archive: Archive,
  graph: Graph,
  reads: ReadNode[],
): Promise<Record<"changed" | "gone", Map<Node, string>>> {
  const [changed, gone] = [new Map<Node, string>(), new Map<Node, string>()];
  const onDisk = reads.filter(({ input }) => !input.replaced);
  const { causes } = await ReadChecks.of(archive, graph, onDisk);
  for (const read of reads) {
    const { path, sha256, replaced, kind } = read.input;
    const { changes = [], doubts = [], overwrites = [] } = causes.get(read) ?? {};
    if (replaced ? !hasCopy(archive, path, sha256) : !kind && changes.some((cause) => cause.kind === "deleted"))
      gone.set(read, `the ${path} that its code read is gone`);
    else if (changes.length + overwrites.length > 0) changed.set(read, `its input ${path} has changed`);
    else if (doubts.length > 0) changed.set(read, `its input ${path} cannot be checked`);
  }
  return { changed: new Map([...changed, ...gone]), gone };
}

function hasCopy({ versions, originals }: Archive, path: string, sha256: string | null): boolean {
  return sha256 !== null && (versions.matching(path, sha256)?.content === "stored" || originals.has(path, sha256));
}

/** The cells that could not run again. */
async function failingCells(graph: Graph, cells: CellNode[], gone: Map<Node, string>): Promise<Map<CellNode, string>> {
  const interpreterOf = ({ generationId }: CellNode): string | undefined => {
    const requested = graph.cells.generation(generationId)?.requested;
    return requested?.launcher === undefined ? requested?.interpreter : undefined;
  };
  const paths = [...new Set(cells.flatMap((cell) => interpreterOf(cell) ?? []))];
  const found = await Promise.all(paths.map((path) => stat(path).catch(() => null)));
  const lost = new Set<string | undefined>(paths.filter((_, index) => !found[index]));
  const failing = new Map<CellNode, string>();
  for (const cell of cells) if (lost.has(interpreterOf(cell))) failing.set(cell, "its environment is gone");
  for (const [read, reason] of gone) if (read.type === "read") failing.set(read.cell, reason);
  return failing;
}

function* propagate(
  archive: Archive,
  graph: Graph,
  ancestry: Ancestry,
  inputs: Map<Node, string>,
): Pausable<Map<Node, string>> {
  const ofCells = new Map<CellNode, { reason?: string }>();
  const own = (node: Node): string | undefined => {
    if (node.type === "statement") {
      if (node.doubt !== null) return "not all of its inputs are known";
      return remembered(ofCells, node.cell, () => ({ reason: obstacleIn(archive, node.cell) })).reason;
    }
    if (node.type !== "version" || node.row.cellId === null) return inputs.get(node);
    if (!graph.cells.get(node.row.cellId)) return `the cell that wrote ${node.row.path} is no longer on record`;
    return node.row.attribution === "ambiguous" ? `it is not certain what wrote ${node.row.path}` : undefined;
  };
  const behind = new Map<Node, string>();
  for (const [node, sources] of ancestry) {
    const obstacle = sources.map((source) => behind.get(source)).find(Boolean) ?? own(node);
    if (obstacle) behind.set(node, obstacle);
    yield;
  }
  return behind;
}

function obstacleIn({ store }: Archive, { cellId, generationId }: CellNode): string | undefined {
  const { code = "", status } = store.cells.get(cellId) ?? {};
  if (status === "interrupted" || status === "crashed") return "a cell behind it did not run to its end";
  const source = unrepeatableIn(code, typeof store.generations.get(generationId)?.seed === "number");
  return source && `it may depend on ${source}`;
}
