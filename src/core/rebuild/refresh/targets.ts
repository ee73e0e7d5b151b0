// What a refresh is to bring up to date.
import { AssayError } from "../../../base/errors";
import { mapInSlices } from "../../../base/pacing";
import { printedNumbers } from "../../numbers/printed";
import type { Archive } from "../../provenance/archive/archive";
import { labelOf } from "../../provenance/archive/paths";
import type { Graph } from "../../provenance/graph/graph";
import type { CellNode } from "../../provenance/graph/nodes";
import { States, type Subject } from "../../provenance/graph/state";
import { allSubjects, dependentsOf } from "../../provenance/records";
import { isNoResult } from "../results";

/** Code that only looks at a table. Its numbers are no results. */
const GLANCE = /\.(?:head|tail|info|sample|glimpse)\(|\b(?:head|tail|glimpse|View)\(|^\s*str\(/m;

export interface Targets {
  /** By path, each file and figure that has a cell to rebuild it, and needs that. */
  stale: Map<string, Subject>;
  /** By path, those that need it and are left alone, with the reason. */
  spared: Map<string, string>;
  /** The results that were asked for, by name or through their data. Without any, all count. */
  named: Set<string> | undefined;
  /** Cells that made no file, and printed numbers from data that has since changed. */
  printers: CellNode[];
}

interface Choice {
  results: Set<string>;
  /** The named files that no cell wrote, and the results that are made from them. */
  sources: Set<string>;
  dependents: string[];
}

export async function targetsOf(archive: Archive, graph: Graph, paths: string[] | undefined): Promise<Targets> {
  const subjects = await allSubjects(archive);
  const choice = paths?.length ? await choiceOf(archive, paths) : undefined;
  const named = choice && new Set([...choice.results, ...choice.dependents]);
  const ids = choice?.sources.size === 0 ? [] : archive.store.cells.thatOnlyPrinted();
  const cells = (await mapInSlices(ids, (cellId) => graph.cells.get(cellId) ?? [])).flat();
  const versions = await mapInSlices(subjects, ({ row }) => graph.version(row));
  const states = await States.ofNodes(archive, graph, [...versions, ...cells.map(({ anyStatement }) => anyStatement)]);

  const targets: Targets = { stale: new Map(), spared: new Map(), named, printers: [] };
  await mapInSlices(subjects, (subject) => {
    const { path, cellId } = subject.row;
    const { state } = states.summary(subject);
    const isNamed = choice?.results.has(path) === true;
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
    const isChosen = changes.some(({ paths: [cause = ""] }) => choice?.sources.has(cause) ?? true);
    return isChosen && changes.every(({ kind }) => kind !== "deleted") && printsResults(archive, cell);
  };
  targets.printers = (await mapInSlices(cells, (cell) => (isOutdated(cell) ? cell : []))).flat();
  return targets;
}

/** A file that no cell wrote stands for all that is made from it, printed numbers included. */
async function choiceOf(archive: Archive, paths: string[]): Promise<Choice> {
  const choice: Choice = { results: new Set(), sources: new Set(), dependents: [] };
  for (const path of paths) {
    const label = labelOf(archive.workspace, path);
    const latest = archive.versions.latest(label);
    if (!latest?.cellId && archive.store.graph.readersOf(label).length > 0) {
      choice.sources.add(label);
      choice.dependents.push(...(await dependentsOf(archive, label)).map((dependent) => dependent.path));
    } else if (latest) choice.results.add(label);
    else {
      const problem = `Assay has no record of ${path}: no cell in this workspace wrote or read it.`;
      throw new AssayError("provenance.unknown", problem, {
        remedy:
          "Name a result or its data, or nothing to refresh all that is stale. `assay artifacts` lists the results.",
      });
    }
  }
  return choice;
}

function printsResults({ store }: Archive, { cellId }: CellNode): boolean {
  const cell = store.cells.get(cellId);
  if (!cell) return false;
  const numbers = printedNumbers(cell);
  return GLANCE.test(cell.code) ? numbers.some(({ isPValue }) => isPValue) : numbers.length > 0;
}
