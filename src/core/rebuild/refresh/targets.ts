// What a refresh is to bring up to date.
import { AssayError } from "../../../base/errors";
import { mapInSlices } from "../../../base/pacing";
import { printedNumbers } from "../../numbers/printed";
import type { Archive } from "../../provenance/archive/archive";
import { labelOf } from "../../provenance/archive/paths";
import { wholeOf } from "../../provenance/differences/databases";
import type { Graph } from "../../provenance/graph/graph";
import type { CellNode } from "../../provenance/graph/nodes";
import { States, type Subject } from "../../provenance/graph/state";
import { allSubjects } from "../../provenance/records";
import { cellSeqOf } from "../../store/tables/graph";

/** Code that only looks at a table. Its numbers are no results. */
const GLANCE = /\.(?:head|tail|info|sample|glimpse)\(|\b(?:head|tail|glimpse|View)\(|^\s*str\(/m;

export interface Targets {
  /** By path, each file and figure that has a cell to rebuild it, and needs that. */
  stale: Map<string, Subject>;
  /** By path, those that need it and are left alone, with the reason. */
  spared: Map<string, string>;
  /** The paths that were asked for. Without any, all count. */
  named: Set<string> | undefined;
  /** Cells that made no file, and printed numbers from data that has since changed. */
  printers: CellNode[];
}

export async function targetsOf(archive: Archive, graph: Graph, paths: string[] | undefined): Promise<Targets> {
  const subjects = await allSubjects(archive);
  const named = paths?.length ? new Set(paths.map((path) => artifactAt(archive, path))) : undefined;
  const ids = named ? [] : archive.store.cells.thatOnlyPrinted();
  const cells = (await mapInSlices(ids, (cellId) => graph.cells.get(cellId) ?? [])).flat();
  const versions = await mapInSlices(subjects, ({ row }) => graph.version(row));
  const states = await States.ofNodes(archive, graph, [...versions, ...cells.map(({ anyStatement }) => anyStatement)]);

  const targets: Targets = { stale: new Map(), spared: new Map(), named, printers: [] };
  await mapInSlices(subjects, (subject) => {
    const { path, cellId } = subject.row;
    const { state } = states.summary(subject);
    const isNamed = named?.has(path) === true;
    if (state === "current" || (!isNamed && (state === "unknown" || isNoResult(graph, subject)))) return;
    if (cellId === null || !graph.cells.get(cellId) || subject.file === "original") {
      targets.spared.set(path, "No cell is known to have made this file.");
    } else if (state === "edited") {
      targets.spared.set(path, "It was edited by hand, so it is left as it is. To rebuild it, move it away first.");
    } else {
      targets.stale.set(path, subject);
    }
  });
  const isOutdated = (cell: CellNode): boolean => {
    const changes = states.changesBehind(cell.anyStatement);
    return changes.length > 0 && changes.every(({ kind }) => kind !== "deleted") && printsResults(archive, cell);
  };
  targets.printers = (await mapInSlices(cells, (cell) => (isOutdated(cell) ? cell : []))).flat();
  return targets;
}

function artifactAt(archive: Archive, path: string): string {
  const label = labelOf(archive.workspace, path);
  if (archive.versions.latest(label)) return label;
  throw new AssayError("provenance.unknown", `Assay has no record of ${path}: no cell in this workspace wrote it.`, {
    remedy: "Name a result, or none to refresh all that is stale. `assay artifacts` lists them.",
  });
}

/** A file that no cell made, a database's log, or one that the work itself has done away with. */
export function isNoResult({ store, cells }: Graph, { row: { path, cellId }, file }: Subject): boolean {
  const maker = cellId === null ? undefined : cells.get(cellId);
  if (!maker || wholeOf(path) !== path) return true;
  if (file !== "missing") return false;
  const [repeat] = store.cells.repeatsOf(store.cells.firstRunOf(maker.cellId));
  const isStillWritten = repeat === undefined || cells.get(repeat)?.writers.has(path) === true;
  return !isStillWritten || cellSeqOf(store.graph.lastUnversionedWrite(path) ?? 0) >= maker.seq;
}

function printsResults({ store }: Archive, { cellId }: CellNode): boolean {
  const cell = store.cells.get(cellId);
  if (!cell) return false;
  const numbers = printedNumbers(cell);
  return GLANCE.test(cell.code) ? numbers.some(({ isPValue }) => isPValue) : numbers.length > 0;
}
