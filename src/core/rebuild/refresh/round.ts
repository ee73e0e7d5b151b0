// One round of a refresh: plan, build in a scratch folder, and install.
import { listed } from "../../../base/text";
import { describeState } from "../../../protocol/artifact-state";
import type { Refresh, RefreshedFile, RefreshOptions } from "../../../protocol/refresh";
import type { Archive } from "../../provenance/archive/archive";
import { Graph } from "../../provenance/graph/graph";
import { archivedContents } from "../../provenance/recipe/recipe";
import { statusesOf } from "../../provenance/records";
import { requireAgreement } from "../agreement";
import type { RebuildServices } from "../scratch-kernel";
import { Agenda } from "./agenda";
import type { AskModel } from "./answers";
import { Consent } from "./consent";
import { harvest } from "./harvest";
import { install } from "./install";
import { Lanes } from "./lanes";
import type { Rerun } from "./numbers";
import { DryRunner, ScratchRunner, type Job } from "./runner";
import { Schedule, type Plan } from "./schedule";
import { Steps, type Step } from "./steps";
import { Supplies } from "./supplies";
import { targetsOf } from "./targets";

const STILL_STALE = "It is still not up to date.";

export interface Round extends Omit<Refresh, "numbers"> {
  reruns: Rerun[];
  /** The files that it dealt with, and that are stale nonetheless. */
  stillStale: string[];
}

export async function runRound(services: RebuildServices, options: RefreshOptions, ask: AskModel): Promise<Round> {
  const { provenance, store } = services;
  const { archive } = provenance;
  const { paths, dryRun = false, onProgress } = options;
  const signal = AbortSignal.any([provenance.closing, ...(options.signal ? [options.signal] : [])]);
  signal.throwIfAborted();
  await services.record.require({ complete: false });
  const plan = await planOf(archive, paths);
  const steps = [...plan.agenda.neededUntil.keys()].sort((a, b) => a.seq - b.seq);
  const cells = steps.flatMap(({ records }) => store.cells.get(records[0].cellId) ?? []);
  if (!dryRun) await requireAgreement(services, cells, options, signal);
  const ran: Step[] = [];
  const most = steps.filter(({ imports }) => !imports).length;
  const job: Job = {
    ...options,
    services,
    plan,
    consent: new Consent(archive, options),
    ask: options.allowModelCalls ? ask : undefined,
    warnings: new Set(),
    failures: new Map(),
    signal,
    onStep(step) {
      if (step.imports) return;
      const total = Math.max(most, ran.length + 1);
      if (!dryRun) onProgress?.({ cellId: step.cellId, done: ran.length, total });
      ran.push(step);
    },
  };

  const runner = new ScratchRunner(job);
  const schedule = new Schedule(plan, dryRun ? new DryRunner(job) : runner);
  try {
    await schedule.run().finally(() => runner.stopAll());
    const harvested = await harvest(archive, plan, schedule, dryRun);
    signal.throwIfAborted();
    const { refreshId, cellIds } =
      runner.scratch && harvested.kept.size > 0
        ? await install(provenance, runner.scratch, harvested, schedule.intermediates)
        : { refreshId: null, cellIds: [] };
    const previous = new Map(ran.map(({ cellId, records }) => [cellId, records[0].cellId]));
    const reruns = cellIds.flatMap((id) => {
      const after = store.cells.get(id);
      const before = store.cells.get(previous.get(after?.repeats ?? "") ?? "");
      return before && after?.repeats ? { cellId: after.repeats, before, after } : [];
    });
    const files = dryRun ? harvested.files : await asTheyStand(archive, plan, harvested.files);
    return {
      refreshId,
      dryRun,
      cells: ran.map(({ cellId }) => cellId),
      files: [...files, ...(await sparedBy(plan))],
      reruns,
      stillStale: files.flatMap(({ path, error }) => (error?.startsWith(STILL_STALE) ? path : [])),
      failures: [...job.failures].map(([cellId, error]) => ({ cellId, error })),
      needs: job.consent.needs,
      warnings: [...job.warnings, ...new Set(harvested.warnings)],
    };
  } finally {
    await runner.scratch?.remove();
  }
}

async function planOf(archive: Archive, paths: string[] | undefined): Promise<Plan> {
  await archive.settled();
  const graph = new Graph(archive.store);
  const targets = await targetsOf(archive, graph, paths);
  const steps = new Steps(graph);
  const supplies = new Supplies(archive, graph, targets.stale);
  const agenda = await Agenda.of(graph, steps, supplies, targets);
  return { graph, targets, supplies, agenda, lanes: new Lanes(steps, agenda), contents: archivedContents(archive) };
}

/** Holds the result against the marks, so that it never says of a file what its state denies. */
async function asTheyStand(
  archive: Archive,
  { targets, agenda }: Plan,
  files: RefreshedFile[],
): Promise<RefreshedFile[]> {
  const states = await statusesOf(
    archive,
    files.map(({ path }) => path),
  );
  return files.map((file, index) => {
    const state = states[index];
    if (!state || file.error !== null) return file;
    const before = targets.stale.get(file.path)?.row.version ?? (state.version > 1 ? state.version - 1 : null);
    const known = file.status === "changed" ? { ...file, versions: { before, after: state.version } } : file;
    if (!state.stale) return known;
    const causes = state.changes.map(({ path }) => path);
    const error = causes.every((path) => agenda.edited.has(path))
      ? `It was made from ${listed(causes)} before its own cells edited that in place. On the edited file they would apply the edit twice.`
      : `${STILL_STALE} ${describeState(state)}`;
    return { ...known, status: file.status === "changed" ? "changed" : "skipped", error };
  });
}

/** Of the files that are left alone: all, or those that were named or that the named ones read. */
async function sparedBy({ targets: { spared, named }, agenda }: Plan): Promise<RefreshedFile[]> {
  const behind = named && spared.size > 0 ? [...(await agenda.behind(agenda.goals.map(({ node }) => node)))] : [];
  const read = new Set(behind.flatMap((node) => (node.type === "read" ? node.input.path : [])));
  return [...spared]
    .filter(([path]) => !named || named.has(path) || read.has(path))
    .map(([path, error]) => ({ path, status: "skipped", differences: [], error }));
}
