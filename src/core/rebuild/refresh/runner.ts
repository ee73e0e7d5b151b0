// Runs a refresh's steps in the scratch folder, and records them there as any cell is recorded.
import { randomUUID } from "node:crypto";
import { messageOf } from "../../../base/errors";
import { counted } from "../../../base/text";
import { Mutex } from "../../../base/waiting";
import type { Cell } from "../../../protocol/cell";
import type { RefreshOptions } from "../../../protocol/refresh";
import type { Difference } from "../../../protocol/reproduction";
import { CellRun } from "../../execution/cell-run";
import type { HostCall } from "../../kernels/kernel";
import { WAITING_METHODS } from "../../provenance/archive/answers";
import { childrenMadeBy } from "../../provenance/recipe/children";
import { whatRan } from "../../provenance/recipe/what-ran";
import type { Answer } from "../../store/schema/trace";
import type { VersionRow } from "../../store/tables/versions";
import { SharedVariables } from "../../variables/sharing";
import { environmentsOf } from "../environments";
import { CHILD_WITHHELD, RecordedHost } from "../recorded-host";
import { ScratchKernel, STOPPED_EXTRA_MS, type RebuildServices } from "../scratch-kernel";
import { Answers, type AskModel } from "./answers";
import type { Consent } from "./consent";
import { Obstacle } from "./obstacle";
import type { Files, Plan, Product, Run, Runner } from "./schedule";
import { Scratch } from "./scratch";
import type { Lane, Step } from "./steps";

type Wait = (untilSeq: number) => Promise<Files>;

export interface Job extends Pick<RefreshOptions, "env" | "buildEnv" | "allowOutsideWrites"> {
  services: RebuildServices;
  plan: Plan;
  consent: Consent;
  ask: AskModel | undefined;
  warnings: Set<string>;
  /** By cell, the error of each that ran and did not work. */
  failures: Map<string, string>;
  onStep(step: Step): void;
  signal: AbortSignal;
}

export class ScratchRunner implements Runner {
  /** Made when the first step runs. */
  scratch: Scratch | undefined;
  readonly #kernels = new Map<Lane, ScratchKernel>();
  readonly #shared = new Map<Lane, { variables: SharedVariables; parent: Cell; line: number | undefined }>();
  readonly #submitted = new Map<string, unknown>();
  readonly #lanes: Lane[];

  constructor(private readonly job: Job) {
    this.#lanes = [...job.plan.agenda.lanes.keys()];
  }

  check(step: Step): Promise<void> {
    return this.job.consent.check(step);
  }

  isAlive(lane: Lane): boolean {
    return this.#kernels.get(lane)?.kernel.alive ?? true;
  }

  async stop(lane: Lane): Promise<void> {
    const kernel = this.#kernels.get(lane);
    this.#kernels.delete(lane);
    await kernel?.kernel.close("closed");
  }

  async run(step: Step, files: Files, wait: Wait): Promise<Run> {
    const { signal } = this.job;
    signal.throwIfAborted();
    this.job.onStep(step);
    try {
      const scratch = await this.#scratch();
      const kernel = await this.#kernelFor(step, scratch);
      await scratch.place(files);
      const bringBack = await scratch.clearFor(step);
      const cellId = await this.#execute(step, kernel, scratch, wait).finally(bringBack);
      await scratch.provenance.archive.settled();
      return { cellId, products: scratch.productsOf(cellId) };
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof Obstacle ? error : new Obstacle("failed", messageOf(error), step.cellId);
    }
  }

  async compare(old: VersionRow, product: Product): Promise<Difference | null> {
    if (old.sha256 === product.sha256) return null;
    const { services, plan } = this.job;
    const { compareContents } = await import("../../provenance/differences/contents");
    const before = { sha256: old.sha256, file: await plan.contents(old.sha256) };
    const difference = await compareContents(old.path, before, product, services.provenance.archive);
    // With no old file to leave in place, the new one is the result.
    const isGone = plan.targets.stale.get(old.path)?.file === "missing";
    return isGone && difference.kind === "timestamp" ? null : difference;
  }

  /** The scratch folder stays, for its files to be installed. */
  async stopAll(): Promise<void> {
    await Promise.all([...this.#kernels.keys()].map((lane) => this.stop(lane)));
    await Promise.all([...this.#shared.values()].map(({ variables }) => variables.dispose()));
  }

  async #scratch(): Promise<Scratch> {
    if (this.scratch) return this.scratch;
    const { services, plan, signal } = this.job;
    const steps = [...plan.agenda.neededUntil.keys()];
    // Code that nobody approved, because it ran in the sandbox, must not run outside it now.
    const sandboxed = services.sandboxed() || steps.some(({ trace }) => trace.sandboxed);
    const sinceMs = steps.reduce((first, { records }) => Math.min(first, Date.parse(records[0].startedAt)), Infinity);
    this.scratch = await Scratch.create(services.provenance.archive, sandboxed);
    await this.scratch.fill(sinceMs, signal);
    return this.scratch;
  }

  async #kernelFor({ lane, generation, cellId }: Step, scratch: Scratch): Promise<ScratchKernel> {
    const known = this.#kernels.get(lane);
    if (known) return known;
    const { services, allowOutsideWrites, warnings, signal } = this.job;
    const { sessionKey, agentId, parentAgentId, origin } = lane.generation;
    const kernel = await ScratchKernel.start(
      {
        services: { ...services, store: scratch.store, provenance: scratch.provenance, emit: () => undefined },
        owner: { sessionKey, agentId, parentAgentId, role: "refresh" },
        stage: scratch,
        confined: !allowOutsideWrites,
        warnings,
      },
      { ...(await environmentsOf(services, generation, this.job, signal)), seed: generation.seed ?? undefined },
      signal,
    );
    this.#kernels.set(lane, kernel);
    if (!kernel.kernel.sharesFiles) {
      await this.stop(lane);
      const problem = `Its cells ran on ${generation.requested.name}, which has files of its own.`;
      throw new Obstacle("unsafe", `${problem} Name a local environment to rebuild it on.`, cellId);
    }
    const shared = this.#shared.get(lane);
    if (shared && origin) {
      const { variables, parent, line } = shared;
      await variables.loadInto(kernel.kernel, signal);
      const from = { generationId: parent.generationId ?? "", asOfCellId: parent.cellId, line };
      scratch.store.generations.setOrigin(kernel.kernel.generation.generationId, { ...origin, ...from });
    }
    return kernel;
  }

  async #execute(step: Step, kernel: ScratchKernel, scratch: Scratch, wait: Wait): Promise<string> {
    const { services, plan, consent, ask, signal } = this.job;
    const { cellId, trace, records, imports } = step;
    const recorded = services.store.cells.get(records[0].cellId);
    if (!recorded) throw new Obstacle("failed", "A cell that it needs is no longer on record.", cellId);
    const { sessionKey, agentId, language, author, startedAt, endedAt } = recorded;
    const { status } = records[0];
    const { finished, broken } = whatRan({ code: imports?.code ?? recorded.code, status, trace });
    const run = new CellRun(
      { ...services, store: scratch.store, provenance: scratch.provenance },
      { key: { sessionKey, agentId }, show: () => undefined, tell: () => undefined },
      { code: finished + broken, language, author, runId: randomUUID(), repeats: imports ? undefined : cellId },
    );
    const given = services.store.traces.answers(recorded.cellId);
    const answers = new Answers(given, this.#submitted, ask);
    if (given.some(({ withheld, result }) => withheld && result)) this.job.warnings.add(CHILD_WITHHELD);
    const first = new RecordedHost(step.answers);
    const mutex = new Mutex();
    const waits: Promise<void>[] = [];
    const answer = async (call: HostCall): Promise<unknown> => {
      const then = first.take(call);
      if (call.method === "delegate") await this.#share(step, run.cell, kernel, call, then);
      if (call.method === "submit_output")
        this.#submitted.set(agentId, (call.params as { output?: unknown }).output ?? null);
      if (WAITING_METHODS.has(call.method)) {
        waits.push(mutex.run(async () => scratch.place(await wait(then?.afterSeq ?? 0))));
        await waits.at(-1);
      }
      return JSON.parse(kernel.redirect(JSON.stringify((await answers.to(call)) ?? null), services.workspace));
    };

    const wasStopped = status !== "ok" && status !== "error";
    const allowedMs = Date.parse(endedAt ?? startedAt) - Date.parse(startedAt) + STOPPED_EXTRA_MS;
    const stop = AbortSignal.any([signal, ...(wasStopped ? [AbortSignal.timeout(allowedMs)] : [])]);
    const onAbort = (): void => run.stop();
    stop.addEventListener("abort", onAbort);
    try {
      signal.throwIfAborted();
      await kernel.setContext(trace.context, plan.contents, signal);
      const code = kernel.redirect(run.cell.code, trace.workspace ?? services.workspace);
      await run.dispatch(kernel.kernel, answer, { code, seed: trace.chance?.seed });
    } finally {
      stop.removeEventListener("abort", onAbort);
      await mutex.drained();
    }
    run.commit((_, save) => scratch.store.write(save));
    signal.throwIfAborted();
    // The cell may have caught the error of one, and must not then count as rebuilt.
    await Promise.all(waits);
    if (answers.unanswered > 0) {
      consent.needs.modelCalls += answers.unanswered;
      const calls = counted(answers.unanswered, "call");
      throw new Obstacle("consent", `Its prompts have changed, so it needs ${calls} to a model.`, cellId);
    }
    const stoppedAt = scratch.store.traces.step(run.cell.cellId)?.trace.stoppedAt ?? 0;
    const gotAsFar = run.cell.status === "ok" || (status !== "ok" && stoppedAt >= (trace.stoppedAt ?? 0));
    if (!gotAsFar) {
      const error = describeFailure(run.cell, stoppedAt, scratch);
      this.job.failures.set(cellId, error);
      throw new Obstacle("failed", error, cellId);
    }
    if (imports) scratch.importsOf.set(run.cell.cellId, cellId);
    return run.cell.cellId;
  }

  /** Takes the variables for the children that this call made. */
  async #share(
    step: Step,
    parent: Cell,
    { kernel }: ScratchKernel,
    call: HostCall,
    then: Answer | undefined,
  ): Promise<void> {
    const generations = this.#lanes.map(({ generation }) => generation);
    const children = new Set(childrenMadeBy(step, then, generations));
    for (const lane of this.#lanes.filter((one) => children.has(one.generation) && !this.#shared.has(one))) {
      const variables = await SharedVariables.export(
        kernel,
        call.request,
        lane.generation.origin?.names ?? [],
        call.signal,
      );
      this.#shared.set(lane, { variables, parent, line: call.line });
    }
  }
}

function describeFailure({ status, error }: Cell, line: number, { lacking }: Scratch): string {
  const cause = error ? `${error.name}: ${error.message}` : `It was ${status}.`;
  const hint = lacking.find((path) => cause.includes(path));
  const where = line > 0 ? ` at line ${line}` : "";
  return `A cell failed${where}. ${cause}${hint ? ` (${hint} was too large to copy into the scratch folder.)` : ""}`;
}

/** For a dry run: each step runs, and changes all that it wrote. */
export class DryRunner implements Runner {
  constructor(private readonly job: Job) {}

  check(step: Step): Promise<void> {
    return this.job.consent.check(step);
  }

  async run(step: Step, _files: Files, wait: Wait): Promise<Run> {
    this.job.onStep(step);
    if (step.waitsUntil > step.seq) await wait(step.waitsUntil);
    const rows = (step.imports ? [] : step.records).flatMap(({ cellId }) =>
      this.job.services.store.versions.ofCell(cellId),
    );
    const products = rows.map((row) => [row.path, { ...row, sha256: "", file: "" }] as const);
    return { cellId: step.cellId, products: new Map(products) };
  }

  compare = (): Promise<null> => Promise.resolve(null);
  isAlive = (): boolean => true;
  stop = (): Promise<void> => Promise.resolve();
}
