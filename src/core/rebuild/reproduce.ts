import { messageOf } from "../../base/errors";
import { listed } from "../../base/text";
import type { Review } from "../../protocol/project-record";
import type { ReproduceOptions, Reproduction } from "../../protocol/reproduction";
import { planOf } from "../provenance/recipe/plan";
import type { Recipe, RecipeCell } from "../provenance/recipe/recipe";
import { requireAgreement } from "./agreement";
import { environmentsOf } from "./environments";
import { fetchReplacedInputs, withOriginalInputs } from "./original-inputs";
import { historyLeftOut, HOW_TO_ALLOW, mayWriteUnseen, outsideWritesOf, refusalOf } from "./outside-writes";
import { Replay, type ReplayOptions } from "./replay";
import type { RebuildServices } from "./scratch-kernel";
import { Stage } from "./stage";
import type { Subject } from "./subject";
import { Today } from "./today";
import { judge, withFileOnDisk } from "./verdict";

const MAX_LISTED = 3;
/** How code fails that will not make a file, a folder, a table or a row twice. */
const MADE_ALREADY = /already exists|FileExistsError|unique constraint|duplicate key/i;
/** How Python and R fail on a read-only mount. */
const NOT_WRITABLE = /read-only file system|could not open file|cannot open file/i;

interface Attempt {
  scope: Reproduction["scope"];
  cells: RecipeCell[];
  /** The cells that a later attempt would add. */
  skipped: RecipeCell[];
  whole: boolean;
}

interface Tried {
  result: Reproduction;
  edited: Stage["edited"];
  wasWhole: boolean;
}

/** What all the attempts share. */
interface Job extends ReproduceOptions {
  services: RebuildServices;
  subject: Subject;
  today: Today;
  signal: AbortSignal;
}

/** Rebuilds an artifact in fresh kernels and compares. Rejects when it is cancelled, or cannot begin. */
export async function reproduce(
  services: RebuildServices,
  subject: Subject,
  options: ReproduceOptions,
): Promise<Reproduction> {
  const { archive, closing } = services.provenance;
  const signal = AbortSignal.any([closing, ...(options.signal ? [options.signal] : [])]);
  await requireAgreement(services, codeOfRecipe(subject.recipe), options, signal);
  const today = await Today.of(archive, subject.recipe.cells);
  await fetchReplacedInputs(services, subject.recipe.cells, signal);
  if (options.originalInputs) subject = await withOriginalInputs(services, subject, today, signal);
  return withFileOnDisk(archive, subject, await bestAttempt({ ...options, services, subject, today, signal }));
}

export function codeOfRecipe(recipe: Recipe): Review["cells"] {
  const { cells, otherCells } = planOf(recipe);
  return [...cells, ...otherCells];
}

async function bestAttempt(job: Job): Promise<Reproduction> {
  const { cells } = job.subject.recipe;
  const [slice, others] = [cells.filter(({ needed }) => needed), cells.filter(({ needed }) => !needed)];
  const refused = (some: RecipeCell[]): string[] => (job.allowOutsideWrites ? [] : outsideWritesOf(some, job.today));
  const [ofSlice, ofHistory] = [refused(slice), refused(cells)];
  if (ofSlice.length > 0) return failed(refusalOf(ofSlice));

  const goesOn = ofHistory.length === 0 && others.length > 0;
  const narrow: Attempt = { scope: "slice", cells: slice, skipped: goesOn ? others : [], whole: false };
  const { result: first, wasWhole } = await confirmed(job, narrow);
  // No other cell can give a file its old timestamp, or start a kernel that did not start.
  const onlyTime = first.differences.some(({ kind }) => kind === "timestamp");
  if (first.verdict === "identical" || onlyTime || first.cells.length === 0) return first;
  const next: Attempt = {
    scope: goesOn ? "history" : "slice",
    cells: goesOn ? cells : slice,
    skipped: [],
    whole: true,
  };
  const second = goesOn || !wasWhole ? (await confirmed(job, next)).result : first;
  // A comparison tells more than a failure of the cells that the slice left out.
  const best = second.verdict === "failed" && first.verdict === "different" ? first : second;
  if (ofHistory.length > 0 && best.verdict !== "identical") best.warnings.push(historyLeftOut(ofHistory));
  return best;
}

/**
 * A replay starts without what its cells made. Code that finds such a file may use it, as with a cache. So where others
 * have changed one, the same bytes must also come out with that change in place.
 */
async function confirmed(job: Job, attempt: Attempt): Promise<Tried> {
  const clean = await replay(job, attempt, new Set());
  const { result, edited } = clean;
  let kept = result.verdict === "identical" ? [...edited.keys()] : [];
  while (kept.length > 0) {
    const { result: again } = await replay(job, attempt, new Set(kept));
    if (again.verdict === "identical") break;
    const error = again.error ?? "";
    // Code that will not make something twice fails on it whether or not it was edited. The rest is tried without it.
    const own = MADE_ALREADY.test(error) ? kept.filter((path) => edited.get(path)?.has(again.cells.at(-1) ?? "")) : [];
    if (own.length === 0) {
      const detail = `The result depends on what has changed in ${listed(kept, MAX_LISTED)} since the cells wrote there.`;
      again.differences.unshift({ kind: "input", path: kept[0] ?? "", detail });
      return { ...clean, result: again };
    }
    const named = own.filter((path) => error.includes(`'${path}'`));
    const refused = new Set(named.length > 0 ? named : own);
    kept = kept.filter((path) => !refused.has(path));
  }
  return clean;
}

async function replay(
  { services, subject, today, signal, env, buildEnv, originalInputs, onProgress, allowOutsideWrites = false }: Job,
  { scope, cells, skipped, whole }: Attempt,
  kept: Set<string>,
): Promise<Tried> {
  const { archive } = services.provenance;
  const { recipe, contents, past } = subject;
  const [target, sandboxed] = [recipe.target.path, services.sandboxed()];
  const stage = await Stage.create({
    archive,
    contents,
    today,
    cells,
    skipped,
    whole,
    target,
    past,
    originalInputs,
    kept,
    sandboxed,
  });
  try {
    await stage.fill(signal);
    const environmentFor: ReplayOptions["environmentFor"] = (generation) =>
      environmentsOf(services, generation, { env, buildEnv }, signal);
    const onCell = (cellId: string, done: number): void => onProgress?.({ scope, cellId, done, total: cells.length });
    const warnings = new Set<string>();
    const confined = !allowOutsideWrites && mayWriteUnseen(cells, today);
    const setting = { services, recipe, contents, stage, warnings, confined };
    const outcome = await new Replay(setting, {
      cells,
      targets: [recipe.target],
      environmentFor,
      onCell,
      signal,
    }).run();
    const result = { ...(await judge(archive, subject, outcome, stage)), scope };
    result.warnings = [...warnings, ...stage.warnings.values(), ...result.warnings];
    if (confined && !stage.sandboxed && NOT_WRITABLE.test(result.error ?? "")) {
      result.warnings.push(`A replay may not change files outside the workspace, which may be why. ${HOW_TO_ALLOW}`);
    }
    return { result, edited: stage.edited, wasWhole: stage.isWhole };
  } finally {
    await stage.remove();
  }
}

export function failed(error: unknown): Reproduction {
  const nothing = { cells: [], differences: [], warnings: [], recordedFile: null, replayedFile: null };
  return { verdict: "failed", error: messageOf(error), scope: "slice", ...nothing };
}
