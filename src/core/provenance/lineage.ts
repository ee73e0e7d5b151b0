import type { Lineage, LineageEdge, LineageNode } from "../../protocol/lineage";
import type { VersionRow } from "../store/tables/versions";
import type { Archive } from "./archive/archive";
import { producerOf, sliceOf } from "./slice";

const MAX_CELLS = 60;
const MAX_INPUTS_PER_CELL = 8;

export function lineageOf(archive: Archive, row: VersionRow): Lineage {
  const slice = sliceOf(archive, row.cellId === null ? [] : [row.cellId], "slice");
  const nodes = new Map<string, LineageNode>();
  const edges: LineageEdge[] = [];
  const file = (path: string, sha256: string | null, made: VersionRow | undefined): string => {
    const id = `file:${path}@${made?.version ?? sha256 ?? ""}`;
    if (nodes.has(id)) return id;
    nodes.set(id, { id, type: "file", path, sha256, version: made?.version ?? null });
    if (made?.cellId && nodes.has(made.cellId)) edges.push({ from: made.cellId, to: id, kind: "wrote" });
    return id;
  };

  const steps = slice.steps.slice(-MAX_CELLS);
  const omitted = { cells: slice.steps.length - steps.length, inputs: 0 };
  for (const step of steps) {
    const cell = archive.store.cells.get(step.cellId);
    if (!cell) continue;
    const { cellId, sessionKey, agentId, language, status, code } = cell;
    const inputs = archive.traces.inputs(cellId).filter(({ inferred, replaced }) => !(inferred && replaced));
    omitted.inputs += Math.max(inputs.length - MAX_INPUTS_PER_CELL, 0);
    for (const input of inputs.slice(0, MAX_INPUTS_PER_CELL)) {
      edges.push({ from: file(input.path, input.sha256, producerOf(archive, step, input)), to: cellId, kind: "read" });
    }
    const sources = [...(slice.sources.get(cellId) ?? [])].filter((source) => nodes.has(source));
    edges.push(...sources.map((from) => ({ from, to: cellId, kind: "variables" as const })));
    nodes.set(cellId, { id: cellId, type: "cell", cellId, sessionKey, agentId, language, status, code });
  }
  file(row.path, row.sha256, row);
  return { nodes: [...nodes.values()], edges, omitted };
}
