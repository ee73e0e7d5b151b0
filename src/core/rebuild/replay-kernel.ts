import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { AssayError } from "../../base/errors";
import type { Environment } from "../../protocol/environment";
import type { AgentEvent, Emit } from "../../protocol/events";
import { launch, type KernelServices } from "../execution/launch";
import type { Execution, HostCallHandler, Kernel } from "../kernels/kernel";
import { EnvironmentTracker } from "../provenance/capture/environment";
import { changedThere, fetchInto, mayFetch } from "../provenance/capture/kernel-files";
import { parseReport } from "../provenance/capture/report";
import type { Provenance } from "../provenance/provenance";
import type { Contents, Recipe, RecipeCell } from "../provenance/recipe/recipe";
import { whatRan } from "../provenance/recipe/what-ran";
import { SharedVariables } from "../variables/sharing";
import type { Stage, Staging } from "./stage";

/** A statement that was stopped gets as long as its whole cell had, and this much more. */
const STOPPED_EXTRA_MS = 500;
/** Of the changed files that a kernel on another machine copies from its own workspace. */
const MAX_CHANGED_BYTES = 2 * 1024 ** 3;
const REPLAY_AGENT = "replay";

export interface RebuildServices extends KernelServices {
  provenance: Provenance;
  /** Whether the client that asks has its kernels run in the sandbox. */
  sandboxed(): boolean;
  /** Throws unless code may run in this workspace. */
  checkTrust(): void;
  emit: Emit;
}

/** What all the kernels of one replay share. */
export interface Setting {
  services: RebuildServices;
  recipe: Recipe;
  contents: Contents;
  stage: Stage;
  warnings: Set<string>;
  /** Where it can be, the disk outside the scratch folder is read-only. */
  confined: boolean;
}

/** A fresh kernel whose workspace is the scratch folder. */
export class ReplayKernel {
  readonly environment: EnvironmentTracker;
  busy = false;
  /** The workspace, as the replayed code must name it. */
  readonly #folder: string;
  #context: string | undefined;
  /** Whether the far side may have changed files that have not been taken: at first, and once a folder is made. */
  #hasChangesLeft = true;

  private constructor(
    readonly kernel: Kernel,
    private readonly setting: Setting,
  ) {
    const { provenance, environments } = setting.services;
    this.environment = new EnvironmentTracker(provenance.archive, environments, kernel.generation);
    this.#folder = kernel.sharesFiles ? kernel.cwd : `${kernel.scratch}/replay`;
  }

  static async start(
    setting: Setting,
    environment: Environment,
    python: Environment | null,
    seed: number | undefined,
    signal: AbortSignal,
  ): Promise<ReplayKernel> {
    const { services, stage, recipe } = setting;
    const key = { sessionKey: recipe.target.sessionKey, agentId: REPLAY_AGENT };
    const ignore = (): void => undefined;
    const tell = (event: AgentEvent): void => services.emit({ ...event, ...key });
    const kernel = await launch(
      { services, frontend: { key, tell, setActivity: ignore, warn: ignore }, parentAgentId: null },
      { environment, supervisor: python, sandbox: stage.sandboxed },
      {
        role: "replay",
        seed,
        signal,
        scratchWorkspace: stage.folder,
        scratchTemporary: setting.confined ? stage.temporary : undefined,
      },
    );
    const started = new ReplayKernel(kernel, setting);
    try {
      await started.#isolate(signal);
      return started;
    } catch (error) {
      await kernel.close("closed");
      throw error;
    }
  }

  /** Runs as much of the cell as ran then. */
  async run(cell: RecipeCell, staging: Staging, onHostCall: HostCallHandler, signal: AbortSignal): Promise<Execution> {
    if (!this.kernel.sharesFiles) await this.#send(cell, staging, signal);
    await this.#setContext(cell, signal);
    const { finished, broken } = whatRan(cell);
    const execute = (code: string, until: AbortSignal): Promise<Execution> =>
      this.#execute(cell, this.redirect(code, cell.trace.workspace), onHostCall, until);
    if (cell.status === "ok" || cell.status === "error") return execute(finished + broken, signal);
    const first = finished === "" ? null : await execute(finished, signal);
    if (first && first.status !== "ok") return first;
    const last = await execute(
      // Its line decides which random numbers it draws.
      finished.replace(/[^\r\n]/g, "") + broken,
      AbortSignal.any([signal, AbortSignal.timeout(cell.durationMs + STOPPED_EXTRA_MS)]),
    );
    return { ...last, displays: [...(first?.displays ?? []), ...last.displays] };
  }

  /** Those of the variables that exist, as a checkpoint would carry them. Null where they cannot be carried. */
  async pack(names: string[], signal: AbortSignal): Promise<SharedVariables | null> {
    const { kernel } = this;
    if (kernel.generation.language !== "python") return null;
    const present = z.array(z.string()).parse(await kernel.request("provenance.present", { names }, signal));
    return SharedVariables.export(kernel, kernel.request.bind(kernel), present, signal).catch(() => null);
  }

  /** Points the absolute paths of the recorded workspace at the scratch folder. */
  redirect(text: string, recorded = this.setting.recipe.workspace): string {
    const workspace = this.kernel.sharesFiles ? recorded : this.kernel.cwd;
    if (this.#folder === workspace || workspace.length < 2) return text;
    const spellings = [
      (path: string) => path.replaceAll("\\", "\\\\"),
      String,
      (path: string) => path.replaceAll("\\", "/"),
    ];
    // Windows ignores case, and VS Code writes a drive's letter in the other one.
    const onWindows = /^([a-z]:|\\)\\/i.test(workspace);
    const fold = (path: string): string => (onWindows ? path.toLowerCase() : path);
    const to = new Map(spellings.map((spell) => [fold(spell(workspace)), spell(this.#folder)]));
    const from = [...to.keys()].map((path) => path.replace(/[^\w\s]/g, (c) => (c < "\x7f" ? `\\${c}` : c)));
    // An environment that lives in the workspace stays where it is.
    const pattern = new RegExp(`(?:${from.join("|")})(?![\\w.-]|[\\\\/]+\\.(?:venv|pixi))`, onWindows ? "gi" : "g");
    return text.replace(pattern, (found) => to.get(fold(found)) ?? found);
  }

  async #isolate(signal: AbortSignal): Promise<void> {
    const { kernel, setting } = this;
    const { workspace } = setting.services;
    if (kernel.sharesFiles && kernel.cwd !== setting.stage.folder) return;
    if (kernel.generation.language === "python") {
      const real = kernel.sharesFiles ? workspace : kernel.cwd;
      await kernel.request("provenance.isolate", { folder: this.#folder, real }, signal);
    } else if (!kernel.sharesFiles) {
      throw new AssayError(
        "provenance.remote-r",
        "R cells on another file system cannot be replayed in a scratch folder.",
        {
          remedy: "Name a local environment to replay them on.",
        },
      );
    }
    setting.warnings.add(
      "The scratch folder could not be mounted over the workspace here. Absolute paths in the code were redirected, and " +
        "Python's own writes to the workspace refused. A path that R, compiled code or a subprocess works out for itself " +
        "cannot be guarded.",
    );
  }

  async #execute(
    { cellId, trace, mayFail }: RecipeCell,
    code: string,
    onHostCall: HostCallHandler,
    signal: AbortSignal,
  ): Promise<Execution> {
    const { kernel } = this;
    const execution = await kernel.execute({
      cellId,
      code,
      seed: trace.chance?.seed,
      mayFail,
      signal,
      onOutput: () => undefined,
      onHostCall,
    });
    for (const { line, error } of execution.passedOver ?? []) {
      this.setting.warnings.add(`Line ${line} of the cell ${cellId.slice(0, 8)} failed. The result does not rest on it, so the replay went on. ${error}`);
    }
    const report = parseReport(execution);
    this.environment.report(report?.installed);
    if (report && !kernel.sharesFiles) {
      const written = new Set([
        ...report.writes.filter(mayFetch),
        ...(report.native ? await changedThere(kernel) : []),
      ]);
      for (const path of written) await fetchInto(kernel, `${this.#folder}/${path}`, this.setting.stage.folder, path);
    }
    return execution;
  }

  /** An input comes from the far side's own workspace where that has it, and from this machine otherwise. */
  async #send(cell: RecipeCell, { folders, placed, removed }: Staging, signal: AbortSignal): Promise<void> {
    const { kernel, setting } = this;
    const inputs = cell.inputs.filter(({ path, kind }) => mayFetch(path) && kind !== "listing");
    const theirs = inputs.filter(({ madeBy, replaced }) => madeBy === undefined && !replaced);
    const copy = theirs.map(({ path }) => path);
    const wanted = this.#hasChangesLeft && setting.stage.changesWanted();
    this.#hasChangesLeft = cell.trace.made !== undefined;
    if (wanted) {
      const params = { ...wanted, real: kernel.cwd, maxBytes: MAX_CHANGED_BYTES };
      const left = z.array(z.string()).parse(await kernel.request("provenance.stage_changes", params, signal));
      for (const path of left) setting.stage.lacking.push(path);
    }
    await kernel.request("provenance.stage", { real: kernel.cwd, folders, remove: removed, copy }, signal);
    const hashes = z.array(z.unknown()).parse(await kernel.request("provenance.hashes", { paths: copy }, signal));
    const found = new Set(copy.filter((_, index) => hashes[index] !== null));
    for (const [index, { path, sha256, kind }] of theirs.entries()) {
      if (hashes[index] === null) continue;
      setting.stage.warnings.delete(path);
      if (kind === "present" || (kind === undefined && hashes[index] === (sha256 ?? false)))
        setting.stage.changedInputs.delete(path);
      else
        setting.stage.changedInputs.set(path, {
          kind: "input",
          path,
          detail: `The input ${path} has changed since it was read.`,
        });
    }
    const held = inputs.filter(({ path, madeBy }) => madeBy !== undefined || setting.stage.hasTodays(path));
    const ours = new Set([...placed, ...held.map(({ path }) => path)]);
    for (const path of [...ours].filter((path) => !found.has(path))) {
      await kernel.sendFile(join(setting.stage.folder, path), `${this.#folder}/${path}`, signal);
    }
  }

  async #setContext({ trace: { context } }: RecipeCell, signal: AbortSignal): Promise<void> {
    if (!context || context.sha256 === this.#context) return;
    const file = await this.setting.contents(context.sha256);
    if (file === null) {
      this.setting.warnings.add("A cell used `context`, which is not here. A record holds it only with --with-inputs.");
      return;
    }
    await this.kernel.setContext({ text: await readFile(file, "utf8"), json: context.json }, signal);
    this.#context = context.sha256;
  }
}
