// The graph behind an artifact, drawn as cells and files.
import { atOnce, inSlices, type Pausable } from "../../base/pacing";
import type { Lineage, LineageEdge, LineageNode } from "../../protocol/lineage";
import type { VersionRow } from "../store/tables/versions";
import type { Archive } from "./archive/archive";
import { ancestryOf, certainPart, type Ancestry } from "./graph/ancestry";
import { Graph } from "./graph/graph";
import { remembered, type CellNode, type Node, type ReadNode } from "./graph/nodes";

const MAX_CELLS = 60;
const MAX_INPUTS_PER_CELL = 8;

/** The statements of a cell that are drawn as one. A cell that waits for a child and uses its work has two parts. */
interface Part {
  cell: CellNode;
  /** The `seq` of the latest cell that it rests on, which may be its own. */
  latest: number;
  nodes: Node[];
}

export async function lineageOf(archive: Archive, row: VersionRow): Promise<Lineage> {
  const graph = new Graph(archive.store);
  const target = graph.version(row);
  const ancestry = await inSlices(certainPart(await inSlices(ancestryOf(graph, [target], "recorded")), target));
  const partOf = await inSlices(partsOf(ancestry));
  const isResumed = ({ cell, latest }: Part): number => Number(latest > cell.seq);
  const parts = [...new Set(partOf.values())].sort(
    (a, b) => a.latest - b.latest || isResumed(a) - isResumed(b) || b.cell.seq - a.cell.seq,
  );

  const nodes = new Map<string, LineageNode>();
  const edges: LineageEdge[] = [];
  const ids = new Map<Part | undefined, string>();
  const drawn = (sources: Iterable<Node>): string[] => [
    ...new Set([...sources].flatMap((source) => ids.get(partOf.get(source)) ?? [])),
  ];
  const file = (path: string, sha256: string | null, made: VersionRow | undefined): string => {
    const id = `file:${path}@${made?.version ?? sha256 ?? ""}`;
    if (nodes.has(id)) return id;
    nodes.set(id, { id, type: "file", path, sha256, version: made?.version ?? null });
    const writers = made ? drawn(atOnce(nearest(ancestry, [graph.version(made)]))) : [];
    edges.push(...writers.map((from) => ({ from, to: id, kind: "wrote" as const })));
    return id;
  };

  const omitted = { cells: Math.max(parts.length - MAX_CELLS, 0), inputs: 0 };
  for (const part of parts.slice(-MAX_CELLS)) {
    const cell = archive.store.cells.get(part.cell.cellId);
    if (!cell) continue;
    const { cellId, sessionKey, agentId, language, status, code } = cell;
    const id = nodes.has(cellId) ? `${cellId}@${part.latest}` : cellId;
    const sources = await inSlices(nearest(ancestry, part.nodes));
    const appended = [...part.cell.appended.values()].filter((read) => ancestry.has(read));
    const reads = filesAmong([...sources, ...appended]);
    omitted.inputs += Math.max(reads.length - MAX_INPUTS_PER_CELL, 0);
    for (const read of reads.slice(0, MAX_INPUTS_PER_CELL)) {
      const from = file(read.input.path, read.input.sha256, graph.originOf(read).version);
      edges.push({ from, to: id, kind: "read" });
    }
    edges.push(...drawn(sources).map((from) => ({ from, to: id, kind: "variables" as const })));
    nodes.set(id, { id, type: "cell", cellId, sessionKey, agentId, language, status, code });
    ids.set(part, id);
  }
  file(row.path, row.sha256, row);
  return { nodes: [...nodes.values()], edges, omitted };
}

function* partsOf(ancestry: Ancestry): Pausable<Map<Node, Part>> {
  const latestBehind = new Map<Node, number>();
  const parts = new Map<string, Part>();
  const partOf = new Map<Node, Part>();
  for (const [node, sources] of ancestry) {
    const own = node.type === "statement" ? node.cell.seq : 0;
    const latest = sources.reduce((seq, source) => Math.max(seq, latestBehind.get(source) ?? 0), own);
    latestBehind.set(node, latest);
    if (node.type === "statement") {
      const part = remembered(parts, `${own} ${latest}`, () => ({ cell: node.cell, latest, nodes: [] }));
      part.nodes.push(node);
      partOf.set(node, part);
    }
    yield;
  }
  return partOf;
}

/** The statements and reads from which these nodes have their data, with nothing but junctions between. */
function* nearest(ancestry: Ancestry, nodes: Node[]): Pausable<Node[]> {
  const reached = new Set(nodes.flatMap((node) => ancestry.get(node) ?? []));
  for (const node of reached) {
    if (node.type === "junction") for (const source of ancestry.get(node) ?? []) reached.add(source);
    yield;
  }
  return [...reached].filter(({ type }) => type !== "junction");
}

/** One read for each file. What a cell read of its own files lies within it. */
function filesAmong(nodes: Node[]): ReadNode[] {
  const reads = nodes.flatMap((node) => (node.type === "read" && !node.own && !node.input.kind ? [node] : []));
  return [...new Map(reads.map((read) => [`${read.input.path}\0${read.input.sha256 ?? ""}`, read])).values()];
}
