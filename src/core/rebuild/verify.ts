// Reproduces many artifacts. One replay of all their cells settles those that hold, and only the rest get their own.
import { AssayError } from "../../base/errors";
import { inSlices } from "../../base/pacing";
import type { Verification, VerifyOptions } from "../../protocol/project-record";
import type { Reproduction } from "../../protocol/reproduction";
import type { Archive } from "../provenance/archive/archive";
import { labelOf } from "../provenance/archive/paths";
import { keepLogOf, wholeOf } from "../provenance/differences/databases";
import { compareEnvironments } from "../provenance/differences/environments";
import { Graph } from "../provenance/graph/graph";
import { archivedContents, cellsOf, type Recipe } from "../provenance/recipe/recipe";
import { listArtifacts } from "../provenance/records";
import { cellsNeededBy } from "../provenance/slice";
import { resultsAmong } from "../travel/choose";
import { readFolder } from "../travel/folder";
import { runsIn } from "../travel/format";
import { ignoredByGit } from "../travel/git";
import type { VersionRow } from "../store/tables/versions";
import { requireAgreement } from "./agreement";
import { environmentsOf } from "./environments";
import { fetchReplacedInputs } from "./original-inputs";
import { mayWriteUnseen, outsideWritesOf } from "./outside-writes";
import { isNoResult } from "./results";
import { Replay } from "./replay";
import { codeOfRecipe, failed, reproduce } from "./reproduce";
import type { RebuildServices } from "./scratch-kernel";
import { Stage } from "./stage";
import { subjectOf } from "./subject";
import { Today } from "./today";

interface Candidate {
  row: VersionRow;
  /** The file is as it was recorded, or is one that git is not meant to bring along. */
  isIntact: boolean;
  isStale: boolean;
}

/** Rejects when it is cancelled, is given a path that is no artifact, or may not run the code. */
export async function verify(services: RebuildServices, given: VerifyOptions): Promise<Verification> {
  const { archive, closing } = services.provenance;
  const signal = AbortSignal.any([closing, ...(given.signal ? [given.signal] : [])]);
  let cellsRun = 0;
  const options: VerifyOptions & { signal: AbortSignal } = {
    ...given,
    signal,
    onProgress(progress) {
      cellsRun += 1;
      given.onProgress?.(progress);
    },
  };
  const candidates = await candidatesOf(services, given.paths);
  const everything = await recipeFor(archive, candidates);
  if (everything) await requireAgreement(services, codeOfRecipe(everything), options, signal);
  // An environment that cannot be had would fail each file in turn.
  for (const generation of everything?.generations ?? []) await environmentsOf(services, generation, options, signal);

  const likely = [];
  for (const candidate of candidates.filter(({ isIntact, isStale }) => isIntact && !isStale)) {
    if (candidate.row.kind === "figure" || !(await keepLogOf(archive, candidate.row.path))) likely.push(candidate);
  }
  const settled = await replayTogether(services, likely, options);
  const files: Verification["files"] = [];
  for (const { row, isIntact } of candidates) {
    const alone = async (): Promise<Reproduction> =>
      reproduce(services, { ...(await subjectOf(archive, row, { past: false })), mayBeAbsent: isIntact }, options);
    const result = settled.get(row.path) ?? (await alone().catch(failed));
    signal.throwIfAborted();
    files.push({ path: row.path, ...result });
  }
  return { holds: files.length > 0 && files.every(({ verdict }) => verdict === "identical"), files, cellsRun };
}

async function candidatesOf(services: RebuildServices, paths: string[] = []): Promise<Candidate[]> {
  const { archive } = services.provenance;
  const all = await listArtifacts(archive, {});
  const saved = runsIn((await readFolder(archive.workspace)).files);
  const listed = new Set(
    [...saved.values()].flatMap(({ outputs }) => outputs.flatMap((one) => (one.gone ? [] : one.path))),
  );
  const graph = new Graph(archive.store);
  const results = new Set(resultsAmong(archive, all, saved));
  const byPath = new Map(all.map((summary) => [summary.path, summary]));
  const named = paths.map((path) => {
    const summary = byPath.get(labelOf(archive.workspace, path));
    if (summary) return summary;
    throw new AssayError("provenance.unknown", `Assay has no record of ${path}: no cell in this workspace wrote it.`, {
      remedy: "Name a result, or none to verify all. `assay artifacts` lists them.",
    });
  });
  const chosen = [...new Set(paths.length > 0 ? named : all)].flatMap((summary) => {
    const { path, version, state, changes } = summary;
    const row = archive.versions.get(path, version);
    if (!row) return [];
    // With a record, a file that it does not list was deleted on purpose, or belongs to another branch.
    const isLost =
      state === "missing" && (saved.size === 0 || listed.has(path)) && !isNoResult(graph, { row, file: "missing" });
    const isWanted = paths.length > 0 || ((results.has(summary) || isLost) && wholeOf(path) === path);
    return isWanted ? { row, state, changes } : [];
  });
  const missing = all.filter(({ state }) => state === "missing").map(({ path }) => path);
  const ignored = await ignoredByGit(services.environments, archive.workspace, missing);
  return chosen.map(({ row, state, changes }) => ({
    row,
    isIntact: state === "missing" ? ignored.has(row.path) : state !== "edited",
    isStale: changes.some(({ path }) => !ignored.has(path)),
  }));
}

/** The slices of them all, as one. Undefined if no cell made any of them. */
async function recipeFor(archive: Archive, candidates: Candidate[]): Promise<(Recipe & Targets) | undefined> {
  const rows = candidates.map(({ row }) => row);
  const targets = rows.flatMap(({ cellId, sessionKey, ...row }) =>
    cellId === null || sessionKey === null ? [] : { ...row, cellId, sessionKey },
  );
  const [target] = targets;
  if (!target) return undefined;
  const graph = new Graph(archive.store);
  const makers = rows.flatMap((row) => graph.skippedWrites.cellsDeciding(row));
  const slice = await inSlices(cellsNeededBy(graph, makers, "slice"));
  const steps = slice.flatMap(({ cellId }) => archive.traces.step(cellId) ?? []);
  return {
    target,
    targets,
    environment: archive.snapshots.get(target.snapshotId),
    ...(await cellsOf(archive, steps, () => true)),
  };
}

interface Targets {
  targets: (Recipe["target"] & Pick<VersionRow, "snapshotId">)[];
}

/** By path, those that came out the same. It settles nothing where a replay of one alone would look more closely. */
async function replayTogether(
  services: RebuildServices,
  candidates: Candidate[],
  options: VerifyOptions & { signal: AbortSignal },
): Promise<Map<string, Reproduction>> {
  const { archive } = services.provenance;
  const { signal, allowOutsideWrites, onProgress } = options;
  const settled = new Map<string, Reproduction>();
  const recipe = candidates.length > 1 ? await recipeFor(archive, candidates) : undefined;
  if (!recipe) return settled;
  const { cells, targets } = recipe;
  const today = await Today.of(archive, cells);
  if (!allowOutsideWrites && outsideWritesOf(cells, today).length > 0) return settled;
  await fetchReplacedInputs(services, cells, signal);
  const contents = archivedContents(archive);
  const plain = { skipped: [], whole: false, target: "", past: false, kept: new Set<string>() };
  const stage = await Stage.create({ archive, contents, today, cells, ...plain, sandboxed: services.sandboxed() });
  try {
    await stage.fill(signal);
    if (stage.edited.size > 0 || stage.lacking.length > 0) return settled;
    const warnings = new Set<string>();
    const confined = !allowOutsideWrites && mayWriteUnseen(cells, today);
    const outcome = await new Replay(
      { services, recipe, contents, stage, warnings, confined },
      {
        cells,
        targets,
        environmentFor: (generation) => environmentsOf(services, generation, options, signal),
        onCell: (cellId, done) => onProgress?.({ scope: "slice", cellId, done, total: cells.length }),
        signal,
      },
    ).run();
    if (stage.lacking.length > 0) return settled;
    const code = cells.map((cell) => cell.code);
    for (const { path, sha256, snapshotId } of targets) {
      const made = outcome.made.get(path);
      if (made?.product?.sha256 !== sha256 || made.product.log !== null) continue;
      const changes = compareEnvironments(archive.snapshots.get(snapshotId), made.environment, code);
      const same = {
        verdict: "identical",
        scope: "slice",
        error: null,
        recordedFile: null,
        replayedFile: null,
      } as const;
      const notes = [...warnings, ...changes.map(({ detail }) => detail)];
      settled.set(path, { ...same, cells: outcome.cells, differences: [], warnings: notes });
    }
    return settled;
  } finally {
    await stage.remove();
  }
}
