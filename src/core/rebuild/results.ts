import { wholeOf } from "../provenance/differences/databases";
import type { Graph } from "../provenance/graph/graph";
import type { Subject } from "../provenance/graph/state";
import { cellSeqOf } from "../store/tables/graph";

/** A file that no cell made, a database's log, or one that the work itself has done away with. */
export function isNoResult({ store, cells }: Graph, { row: { path, cellId }, file }: Subject): boolean {
  const maker = cellId === null ? undefined : cells.get(cellId);
  if (!maker || wholeOf(path) !== path) return true;
  if (file !== "missing") return false;
  const [repeat] = store.cells.repeatsOf(store.cells.firstRunOf(maker.cellId));
  const isStillWritten = repeat === undefined || cells.get(repeat)?.writers.has(path) === true;
  return !isStillWritten || cellSeqOf(store.graph.lastUnversionedWrite(path) ?? 0) >= maker.seq;
}
