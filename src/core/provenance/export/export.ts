import { AssayError } from "../../../base/errors";
import { MASKED, type Mask } from "../../../base/mask";
import { mapInSlices } from "../../../base/pacing";
import { listed } from "../../../base/text";
import type { EnvironmentSnapshot } from "../../../protocol/artifact";
import type { Exported, ExportFormat } from "../../../protocol/export";
import { EnvironmentCatalog } from "../../environments/catalog";
import type { VersionRow } from "../../store/tables/versions";
import type { Archive } from "../archive/archive";
import { snapshotOfGeneration } from "../capture/environment";
import { archivedContents, cellsOf, recipeOf, sliceOf, type Cells, type Recipe } from "../recipe/recipe";
import { SET_ORDER } from "../unrepeatable";
import { expectationsOf } from "./expectations";
import { hashSeedsOf } from "./hash-seeds";
import { toNotebook } from "./notebook";
import { pinsOf } from "./pins";
import { portabilityOf } from "./portable";
import { programOf } from "./program";
import { toScript } from "./script";

const MAX_LISTED = 5;

interface Sources {
  archive: Archive;
  environments: EnvironmentCatalog;
  mask: Mask;
}

export async function exportArtifact(sources: Sources, row: VersionRow, format: ExportFormat): Promise<Exported> {
  const recipe = await recipeOf(sources.archive, row);
  const cells = sliceOf(recipe);
  const title = `Rebuilds version ${row.version} of ${row.path} (SHA-256 ${row.sha256}).`;
  return render(sources, cells, [...(await snapshotsOf(sources, cells)), recipe.environment], title, format);
}

export async function exportSession(sources: Sources, sessionKey: string, format: ExportFormat): Promise<Exported> {
  const { archive } = sources;
  const cells = await cellsOf(archive, archive.traces.stepsOfSession(sessionKey), () => true);
  if (cells.cells.length === 0) {
    throw new AssayError(
      "usage.no-cells",
      `The session "${sessionKey}" has run no cell, so there is nothing to export.`,
      {
        remedy: "Choose another session.",
      },
    );
  }
  const title = `The cells of the session "${archive.store.sessions.get(sessionKey)?.title || sessionKey}".`;
  return render(sources, cells, await snapshotsOf(sources, cells), title, format);
}

async function render(
  { archive, mask }: Sources,
  cells: Cells & Partial<Pick<Recipe, "target">>,
  snapshots: EnvironmentSnapshot[],
  title: string,
  format: ExportFormat,
): Promise<Exported> {
  const versions = (await mapInSlices(cells.cells, ({ cellId }) => archive.versions.ofCell(cellId))).flat();
  const written = new Map(versions.sort((a, b) => a.seq - b.seq).map(({ path, sha256 }) => [path, sha256]));
  const expected = expectationsOf(cells.cells, written, cells.target);
  const program = await programOf(cells, archivedContents(archive), expected, format);
  const portability = await portabilityOf(snapshots, cells.cells.map(({ code }) => code).join("\n"));
  const pins = pinsOf(snapshots, { portability, notebook: format === "notebook" ? program.language : null });
  const [inputs, edits] = [[...expected.inputs.keys()], [...expected.edits.keys(), ...expected.edited.keys()]];
  const heading = [title, `Run it in the project's folder, with the packages of ${pins.name}.`];
  if (inputs.length > 0) heading.push(`It reads ${listed(inputs, MAX_LISTED)}.`);
  if (edits.length > 0) heading.push(`It changes ${listed(edits, MAX_LISTED)} in place, and needs the original.`);
  if (cells.cells.some(({ trace }) => trace.workspace)) heading.push("Its code names that folder by its full path.");
  if (cells.cells.some(({ trace }) => trace.chance?.unseeded))
    heading.push("Its code draws random numbers without a seed. The calls of `seed` bring back the recorded ones.");
  const [hashSeed] = hashSeedsOf(cells);
  if (format === "notebook" && hashSeed !== undefined && cells.cells.some(({ code }) => SET_ORDER.test(code)))
    heading.push(`To have sets in their recorded order, start Jupyter with PYTHONHASHSEED=${hashSeed}.`);
  const marks = new Set(program.blocks.flatMap(({ code }) => mask.text(code).match(new RegExp(MASKED, "g")) ?? []));
  if (marks.size > 0)
    heading.push(
      `Secrets are masked in its code. Before you run it, put back the value of ${listed([...marks], MAX_LISTED)}.`,
    );
  if (format === "notebook") return mask.all({ text: toNotebook(program, heading), suffix: ".ipynb", pins });
  return mask.all({ text: toScript(program, heading), suffix: program.language === "r" ? ".R" : ".py", pins });
}

/** For each generation, the snapshot of its last artifact; without one, its environment as it is now. */
function snapshotsOf({ archive, environments }: Sources, { cells }: Cells): Promise<EnvironmentSnapshot[]> {
  const snapshots = [...Map.groupBy(cells, ({ generationId }) => generationId)].flatMap(([generationId, own]) => {
    const last = own.findLast(({ outputs }) => outputs.length > 0);
    const recorded = last && archive.versions.ofCell(last.cellId)[0];
    if (recorded) return [Promise.resolve(archive.snapshots.get(recorded.snapshotId))];
    const generation = archive.store.generations.get(generationId);
    return generation ? [snapshotOfGeneration(archive, environments, generation)] : [];
  });
  return Promise.all(snapshots);
}
