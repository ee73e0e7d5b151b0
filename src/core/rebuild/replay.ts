import { utimes } from "node:fs/promises";
import { join } from "node:path";
import { AssayError, messageOf } from "../../base/errors";
import { Mutex } from "../../base/waiting";
import type { EnvironmentSnapshot } from "../../protocol/artifact";
import type { Environment } from "../../protocol/environment";
import type { Execution, HostCall } from "../kernels/kernel";
import { WAITING_METHODS } from "../provenance/archive/answers";
import { figureLike } from "../provenance/capture/figures";
import type { Content } from "../provenance/differences/contents";
import { keepLogOf, logsOf } from "../provenance/differences/databases";
import { childrenMadeBy } from "../provenance/recipe/children";
import type { Recipe, RecipeCell, RecipeGeneration } from "../provenance/recipe/recipe";
import type { Answer } from "../store/schema/trace";
import { SharedVariables } from "../variables/sharing";
import { CHILD_WITHHELD, outcomeOf, RecordedHost, withNewOutputs } from "./recorded-host";
import { ReplayKernel, type Setting } from "./replay-kernel";
import type { Staging } from "./stage";

/** A time that no write gives a file, so that any write shows. */
const LONG_AGO = new Date("2001-01-01T00:00:00Z");

/** What the cell that made the artifact made this time. */
export interface Product extends Content {
  /** A database's write-ahead log. */
  log: Content | null;
}

export interface Outcome {
  cells: string[];
  /** By path, for each target whose cell ran. */
  made: Map<string, { product: Product | null; environment: EnvironmentSnapshot }>;
  /** The first thing that went wrong, and had not gone wrong the first time. */
  failure: string | null;
}

export interface ReplayOptions {
  cells: RecipeCell[];
  /** The replay ends when the cells of all these have run. */
  targets: Recipe["target"][];
  environmentFor(generation: RecipeGeneration): Promise<{ environment: Environment; python: Environment | null }>;
  onCell(cellId: string, done: number): void;
  signal: AbortSignal;
}

/**
 * Runs some recorded cells once, with a fresh kernel for each generation. A child's cells run inside the `host` call
 * that waited for them, as they did the first time.
 */
export class Replay {
  readonly #outcome: Outcome = { cells: [], made: new Map(), failure: null };
  /** By cell, those that are yet to be made. */
  readonly #targets: Map<string, Recipe["target"][]>;
  readonly #pending: Set<RecipeCell>;
  /** These three are by generation. */
  readonly #cells: Map<string, RecipeCell[]>;
  readonly #generations: Map<string, RecipeGeneration>;
  readonly #restoredFrom: Set<string>;
  /** By the cell that shared variables with them. */
  readonly #children: Map<string, RecipeGeneration[]>;
  /** By the generation that each stands for. */
  readonly #kernels = new Map<string, ReplayKernel>();
  readonly #started: ReplayKernel[] = [];
  readonly #shared = new Map<string, SharedVariables>();
  readonly #carried: SharedVariables[] = [];
  /** By child, the output that its cells have submitted in this replay. */
  readonly #submitted = new Map<string, unknown>();
  readonly #over = new AbortController();
  readonly #signal: AbortSignal;

  constructor(
    private readonly setting: Setting,
    private readonly options: ReplayOptions,
  ) {
    const { generations } = setting.recipe;
    this.#pending = new Set(options.cells);
    this.#targets = targetsByCell(options);
    this.#cells = Map.groupBy(options.cells, ({ generationId }) => generationId);
    this.#generations = new Map(generations.map((generation) => [generation.generationId, generation]));
    this.#restoredFrom = new Set(
      generations.flatMap(({ origin }) => (origin?.kind === "checkpoint" ? origin.generationId : [])),
    );
    this.#children = Map.groupBy(generations, ({ origin }) => (origin?.kind === "share" ? origin.asOfCellId : ""));
    this.#signal = AbortSignal.any([options.signal, this.#over.signal]);
  }

  /** Rejects only when it is cancelled. */
  async run(): Promise<Outcome> {
    try {
      await this.#advance(Infinity);
    } finally {
      await Promise.all(this.#started.map(({ kernel }) => kernel.close("closed")));
      await Promise.all([...this.#shared.values(), ...this.#carried].map((shared) => shared.dispose()));
    }
    this.options.signal.throwIfAborted();
    return this.#outcome;
  }

  async #advance(untilSeq: number): Promise<void> {
    for (const cell of this.#pending) {
      if (cell.seq > untilSeq || this.#signal.aborted) return;
      if (this.#kernels.get(cell.generationId)?.busy) continue;
      this.#pending.delete(cell);
      this.options.onCell(cell.cellId, this.#outcome.cells.length);
      try {
        const kernel = await this.#kernelFor(cell.generationId);
        this.#outcome.cells.push(cell.cellId);
        await this.#play(cell, kernel);
        if (!this.#isStillNeeded(cell.generationId)) await kernel.kernel.close("closed");
      } catch (error) {
        this.#end(messageOf(error));
      }
    }
  }

  async #play(cell: RecipeCell, kernel: ReplayKernel): Promise<void> {
    const { stage } = this.setting;
    const targets = this.#targets.get(cell.cellId) ?? [];
    const staging = await stage.prepare(cell, this.#signal);
    const own = targets.filter(({ cellId }) => cellId === cell.cellId);
    for (const path of own.flatMap((target) => [target.path, ...logsOf(target.path)])) {
      await utimes(join(stage.folder, path), LONG_AGO, LONG_AGO).catch(() => undefined);
    }
    const execution = await this.#execute(cell, kernel, staging);
    if (this.#signal.aborted) return;
    const failure = execution.status === "ok" ? null : describeFailure(cell, execution);
    const { made } = this.#outcome;
    const environment = targets.length > 0 && (await kernel.environment.snapshot());
    for (const target of targets) {
      if (environment) made.set(target.path, { product: await this.#productOf(target, execution), environment });
    }
    if (this.#targets.delete(cell.cellId) && this.#targets.size === 0) {
      return this.#end(cell.status === "ok" || !targets.every(({ path }) => made.get(path)?.product) ? failure : null);
    }
    await stage.finish(cell, this.#signal);
    if (failure !== null && cell.status === "ok") {
      // A cell that only the history has may fail without harm to the result.
      if (cell.needed || !kernel.kernel.alive) this.#end(failure);
      else this.setting.warnings.add(failure);
    }
  }

  async #execute(cell: RecipeCell, kernel: ReplayKernel, staging: Staging): Promise<Execution> {
    const host = new RecordedHost(cell.answers);
    const mutex = new Mutex();
    const answer = async (call: HostCall): Promise<unknown> => {
      const recorded = host.take(call);
      if (recorded?.withheld && recorded.result) this.setting.warnings.add(CHILD_WITHHELD);
      if (call.method === "delegate") await this.#share(cell, kernel, call, recorded);
      if (WAITING_METHODS.has(call.method)) await mutex.run(() => this.#advance(recorded?.afterSeq ?? 0));
      const outcome = withNewOutputs(outcomeOf(recorded, call.method), this.#submitted);
      if (call.method === "submit_output") {
        const { output = null } = call.params as { output?: unknown };
        this.#submitted.set(this.#generation(cell.generationId).agentId, output);
      }
      return JSON.parse(kernel.redirect(JSON.stringify(outcome)));
    };
    kernel.busy = true;
    try {
      return await kernel.run(cell, staging, answer, this.#signal);
    } finally {
      await mutex.drained();
      kernel.busy = false;
    }
  }

  /** Takes the variables for the children that this call made. */
  async #share(cell: RecipeCell, parent: ReplayKernel, call: HostCall, recorded: Answer | undefined): Promise<void> {
    for (const { generationId, origin } of childrenMadeBy(cell, recorded, this.#children.get(cell.cellId) ?? [])) {
      if (!origin || this.#shared.has(generationId) || !this.#hasPending(generationId)) continue;
      this.#shared.set(
        generationId,
        await SharedVariables.export(parent.kernel, call.request, origin.names, call.signal),
      );
    }
  }

  async #kernelFor(generationId: string): Promise<ReplayKernel> {
    const known = this.#kernels.get(generationId);
    if (known) return known;
    const kernel = await this.#inherit(this.#generation(generationId));
    this.#kernels.set(generationId, kernel);
    return kernel;
  }

  /** A kernel that holds what the generation began with. */
  async #inherit(generation: RecipeGeneration): Promise<ReplayKernel> {
    const { origin } = generation;
    const earlier = this.#cells.get(origin?.generationId ?? "") ?? [];
    if (origin?.kind !== "checkpoint" || !this.#hasCellsBehind(generation)) {
      const kernel = await this.#start(generation);
      await this.#shared.get(generation.generationId)?.loadInto(kernel.kernel, this.#signal);
      return kernel;
    }
    const asOf = this.setting.recipe.cells.find(({ cellId }) => cellId === origin.asOfCellId)?.seq ?? Infinity;
    let kernel = this.#kernels.get(origin.generationId);
    // That kernel holds the checkpoint's state, unless it has gone on past it, or has an heir already.
    if (kernel?.kernel.alive && earlier.every(({ seq }) => seq <= asOf)) {
      this.#kernels.delete(origin.generationId);
    } else {
      kernel = await this.#inherit(this.#generation(origin.generationId));
      for (const cell of earlier.filter(({ seq }) => seq <= asOf)) await this.#play(cell, kernel);
    }
    // A restore brings back variables, and not options, seeds or the working folder.
    const variables = await kernel.pack(origin.names, this.#signal);
    if (!variables) {
      await kernel.kernel.request("provenance.unseed", {}, this.#signal);
      return kernel;
    }
    this.#carried.push(variables);
    await kernel.kernel.close("closed");
    const heir = await this.#start(generation);
    await variables.loadInto(heir.kernel, this.#signal);
    return heir;
  }

  async #start(generation: RecipeGeneration): Promise<ReplayKernel> {
    const { environment, python } = await this.options.environmentFor(generation);
    const kernel = await ReplayKernel.start(this.setting, { environment, python, seed: generation.seed }, this.#signal);
    this.#started.push(kernel);
    return kernel;
  }

  async #productOf({ path, kind }: Recipe["target"], { displays }: Execution): Promise<Product | null> {
    const { services, stage } = this.setting;
    const { archive } = services.provenance;
    if (kind === "figure") {
      const figure = figureLike(path, displays);
      const stored = figure && (await archive.put(figure.content, figure.encoding));
      return stored ? { sha256: stored.sha256, file: archive.blobPath(stored.sha256), log: null } : null;
    }
    const [file] = await archive.keep([join(stage.folder, path)]);
    const log = await keepLogOf(archive, join(stage.folder, path));
    if (!file || [file, log ?? file].every(({ modifiedMs }) => modifiedMs === LONG_AGO.getTime())) return null;
    return { sha256: file.sha256, file: file.stored ? archive.blobPath(file.sha256) : null, log };
  }

  /** Whether this replay has a cell of a generation from which this one was restored, directly or not. */
  #hasCellsBehind({ origin }: RecipeGeneration): boolean {
    const earlier = this.#generations.get(origin?.generationId ?? "");
    if (origin?.kind !== "checkpoint" || !earlier) return false;
    return this.#cells.has(earlier.generationId) || this.#hasCellsBehind(earlier);
  }

  /** A generation's cells run in their order. */
  #hasPending(generationId: string): boolean {
    const last = this.#cells.get(generationId)?.at(-1);
    return last !== undefined && this.#pending.has(last);
  }

  #isStillNeeded(generationId: string): boolean {
    return this.#hasPending(generationId) || this.#restoredFrom.has(generationId);
  }

  #generation(generationId: string): RecipeGeneration {
    const generation = this.#generations.get(generationId);
    if (!generation)
      throw new AssayError("provenance.no-generation", `The record lacks the generation ${generationId}.`, {
        remedy: "Export the record again from the workspace that made the file.",
      });
    return generation;
  }

  #end(failure: string | null): void {
    if (this.#signal.aborted) return;
    this.#outcome.failure = failure;
    this.#over.abort();
  }
}

function describeFailure({ cellId }: RecipeCell, { status, error }: Execution): string {
  const cause = error ? `${error.name}: ${error.message}` : `it was ${status}`;
  return `The cell ${cellId.slice(0, 8)} failed in the replay. ${cause}`;
}

/** A file is looked at after the cell that wrote it, and again after each later one that passed over a write to it. */
function targetsByCell({ targets, cells }: ReplayOptions): Map<string, Recipe["target"][]> {
  const byCell = Map.groupBy(targets, ({ cellId }) => cellId);
  const written = new Map<string, Recipe["target"]>();
  for (const { cellId, trace } of cells) {
    const own = byCell.get(cellId) ?? [];
    const skipped = new Set(trace.statements?.flatMap((statement) => statement.skipped ?? []));
    const again = [...skipped].flatMap((path) => written.get(path) ?? []);
    if (again.length > 0) byCell.set(cellId, [...own, ...again]);
    for (const target of own) written.set(target.path, target);
  }
  return byCell;
}
