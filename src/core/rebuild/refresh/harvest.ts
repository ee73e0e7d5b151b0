// Which of a refresh's results go into the workspace. A branch goes in whole, or not at all.
import { messageOf } from "../../../base/errors";
import { listed } from "../../../base/text";
import type { RefreshedFile } from "../../../protocol/refresh";
import type { Archive } from "../../provenance/archive/archive";
import type { Node } from "../../provenance/graph/nodes";
import { checkReplaceable } from "../../provenance/placing";
import type { Goal } from "./agenda";
import { Obstacle } from "./obstacle";
import { isOnlyTime, type Outcome, type Plan, type Product, type Rebuilt, type Schedule } from "./schedule";

const MAX_LISTED = 3;

/** A version to add. */
export interface Result {
  product: Product;
  /** The version that the workspace has. Undefined for a new file. */
  old: Goal["row"];
  /** Whether the bytes in the workspace are to be the product's. Otherwise they stay. */
  replaces: boolean;
}

export interface Harvest {
  files: RefreshedFile[];
  results: Result[];
  /** The goals that were rebuilt, and go in. */
  kept: Map<Goal, Rebuilt>;
  warnings: string[];
}

export async function harvest(archive: Archive, plan: Plan, schedule: Schedule, dryRun: boolean): Promise<Harvest> {
  const outcomes = new Map(schedule.outcomes);
  if (!dryRun)
    for (const [goal, outcome] of outcomes) outcomes.set(goal, await withLastChecks(archive, plan, goal, outcome));
  const withheld = await withheldFor(plan, outcomes);
  const all: Harvest = { files: [], results: [], kept: new Map(), warnings: [] };

  for (const goal of plan.agenda.goals) {
    const { row, step } = goal;
    const outcome = outcomes.get(goal);
    const held = withheld.get(goal);
    if (isRebuilt(outcome) && held === undefined) all.kept.set(goal, outcome);
    if (outcome instanceof Obstacle && !row)
      all.warnings.push(`The numbers of a cell were not refreshed. ${outcome.message}`);
    if (!row || outcome === undefined) continue;
    const add = (status: RefreshedFile["status"], more: Partial<RefreshedFile> = {}): void => {
      all.files.push({ path: row.path, status, differences: [], error: null, ...more });
    };
    if (outcome instanceof Obstacle) {
      const { kind, message, cellId } = outcome;
      const isOwn = cellId === step.cellId || !hasFile(plan, cellId);
      const error = isOwn ? message : `It rests on a file that was not rebuilt. ${message}`;
      add(kind === "failed" && isOwn ? "failed" : "skipped", { error, cellId });
    } else if (held !== undefined) add("skipped", { error: held });
    else if (dryRun && outcome !== "needless") add("skipped");
    else if (outcome === "needless") add("unchanged");
    else if (!outcome.product) add("skipped", { error: "On the new data, its cell no longer makes it." });
    else {
      const { product, difference } = outcome;
      const replaces = isReplaced(plan, outcome);
      all.results.push({ product, old: row, replaces });
      if (replaces) add("changed", { differences: [difference ?? missing(row.path)] });
      else if (!goal.follows) add("unchanged");
    }
  }

  for (const [path, { product, goal }] of schedule.newFiles) {
    if (!all.kept.has(goal) || dryRun) continue;
    const isTaken = product.kind === "file" && (await archive.hash([path]))[0] !== null;
    const error = "The cell now makes this file too, but one of that name is there already.";
    if (!isTaken) all.results.push({ product, old: undefined, replaces: true });
    all.files.push(
      isTaken
        ? { path, status: "skipped", differences: [], error }
        : { path, status: "changed", differences: [{ kind: "missing", path, detail: `${path} is new.` }], error: null },
    );
  }
  return all;
}

function isRebuilt(outcome: Outcome | undefined): outcome is Rebuilt {
  return typeof outcome === "object" && !(outcome instanceof Obstacle);
}

function isReplaced({ targets }: Plan, rebuilt: Rebuilt): boolean {
  const isGone = targets.stale.get(rebuilt.product?.path ?? "")?.file === "missing";
  return isGone || (rebuilt.difference !== null && !isOnlyTime(rebuilt));
}

function missing(path: string): RefreshedFile["differences"][number] {
  return { kind: "missing", path, detail: `${path} was missing, and has been made again as it was.` };
}

function hasFile({ agenda }: Plan, cellId: string | undefined): boolean {
  return agenda.goals.some(({ row, step }) => row && step.cellId === cellId);
}

/** The workspace has not stood still while the cells ran. */
async function withLastChecks(archive: Archive, plan: Plan, { row, step }: Goal, outcome: Outcome): Promise<Outcome> {
  if (!isRebuilt(outcome) || !outcome.product || row?.kind !== "file") return outcome;
  const [file] = await archive.hash([row.path]);
  const isSame = file ? (file.sha256 ?? row.sha256) === row.sha256 : isReplaced(plan, outcome);
  if (!isSame)
    return new Obstacle("consent", "It was changed while the refresh ran, so it is left as it is.", step.cellId);
  if (!isReplaced(plan, outcome)) return outcome;
  return checkReplaceable(archive, outcome.product).then(
    () => outcome,
    (error: unknown) => new Obstacle("failed", messageOf(error), step.cellId),
  );
}

/**
 * The goals that were reached and are held back, with the reasons: a file that leads only to results which could not
 * be rebuilt, and all that was made from one that cannot go in.
 */
async function withheldFor({ agenda }: Plan, outcomes: Map<Goal, Outcome>): Promise<Map<Goal, string>> {
  const withheld = new Map<Goal, string>();
  const stopped = [...outcomes].flatMap(([goal, outcome]) => (outcome instanceof Obstacle && goal.row ? goal : []));
  if (stopped.length === 0) return withheld;
  const nodes = (goals: Goal[]): Node[] => goals.map(({ node }) => node);
  const names = (goals: Goal[]): string =>
    listed(
      goals.flatMap(({ row }) => row?.path ?? []),
      MAX_LISTED,
    );
  const others = [...outcomes.keys()].filter((goal) => !(outcomes.get(goal) instanceof Obstacle));

  const spoiled = await agenda.ahead(nodes(stopped), nodes(others));
  const reason = `It rests on a file that was not replaced: ${names(stopped)}.`;
  for (const goal of others) if (spoiled.has(goal.node)) withheld.set(goal, reason);

  // What can never be rebuilt must not hold back its sources for good.
  const open = stopped.filter((goal) => (outcomes.get(goal) as Obstacle).kind !== "unsafe");
  const behindStopped = await agenda.behind(nodes(open));
  const ends = others.filter((goal) => goal.row && !withheld.has(goal) && !behindStopped.has(goal.node));
  const behindEnds = await agenda.behind(nodes(ends));
  const halfWay = others.filter((goal) => goal.row && behindStopped.has(goal.node) && !behindEnds.has(goal.node));
  const fromThose = await agenda.ahead(nodes(halfWay), nodes(others));
  const why = `It is held back until ${names(open)} can be rebuilt too. To rebuild it alone, name it.`;
  for (const goal of others) if (fromThose.has(goal.node) && !withheld.has(goal)) withheld.set(goal, why);
  return withheld;
}
