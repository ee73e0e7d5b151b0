import { mapPausing, type Pausable } from "../../../base/pacing";
import type { RecordedFinding } from "../../../protocol/finding";
import { distinct, toRecorded, type FindingRow } from "../../store/tables/findings";
import type { VersionRow } from "../../store/tables/versions";
import type { Graph } from "../graph/graph";
import { remembered } from "../graph/nodes";
import { partOf, sourcesOf } from "./sources";

/** The findings of the statements that a version rests on, oldest first. */
export function* findingsOf(graph: Graph, row: VersionRow): Pausable<RecordedFinding[]> {
  const byCell = new Map<string, FindingRow[]>();
  const found = yield* mapPausing(yield* sourcesOf(graph, row), (source) => {
    const { cellId } = source.cell;
    return partOf(
      source,
      remembered(byCell, cellId, () => graph.store.findings.ofCell(cellId)),
    );
  });
  return distinct(found.flat()).map(toRecorded);
}
