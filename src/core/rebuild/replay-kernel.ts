import { join } from "node:path";
import { z } from "zod";
import type { Execution, HostCallHandler, Kernel } from "../kernels/kernel";
import { EnvironmentTracker } from "../provenance/capture/environment";
import { changedThere, fetchInto, mayFetch } from "../provenance/capture/kernel-files";
import { parseReport } from "../provenance/capture/report";
import type { Contents, Recipe, RecipeCell } from "../provenance/recipe/recipe";
import { whatRan } from "../provenance/recipe/what-ran";
import { SharedVariables } from "../variables/sharing";
import { ScratchKernel, STOPPED_EXTRA_MS, type Site, type Start } from "./scratch-kernel";
import type { Stage, Staging } from "./stage";

/** Of the changed files that a kernel on another machine copies from its own workspace. */
const MAX_CHANGED_BYTES = 2 * 1024 ** 3;
const REPLAY_AGENT = "replay";

/** What all the kernels of one replay share. */
export interface Setting extends Omit<Site, "owner"> {
  recipe: Recipe;
  contents: Contents;
  stage: Stage;
}

/** Runs recorded cells in a scratch folder, which may be on another machine. */
export class ReplayKernel {
  readonly kernel: Kernel;
  readonly environment: EnvironmentTracker;
  busy = false;
  /** Whether the far side may have changed files that have not been taken: at first, and once a folder is made. */
  #hasChangesLeft = true;

  private constructor(
    private readonly scratch: ScratchKernel,
    private readonly setting: Setting,
  ) {
    const { provenance, environments } = setting.services;
    this.kernel = scratch.kernel;
    this.environment = new EnvironmentTracker(provenance.archive, environments, this.kernel.generation);
  }

  static async start(setting: Setting, start: Start, signal: AbortSignal): Promise<ReplayKernel> {
    const { sessionKey } = setting.recipe.target;
    const owner = { sessionKey, agentId: REPLAY_AGENT, parentAgentId: null, role: "replay" } as const;
    return new ReplayKernel(await ScratchKernel.start({ ...setting, owner }, start, signal), setting);
  }

  /** Runs as much of the cell as ran then. */
  async run(cell: RecipeCell, staging: Staging, onHostCall: HostCallHandler, signal: AbortSignal): Promise<Execution> {
    if (!this.kernel.sharesFiles) await this.#send(cell, staging, signal);
    await this.scratch.setContext(cell.trace.context, this.setting.contents, signal);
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

  redirect(text: string, recorded = this.setting.recipe.workspace): string {
    return this.scratch.redirect(text, recorded);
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
      this.setting.warnings.add(
        `Line ${line} of the cell ${cellId.slice(0, 8)} failed. The result does not rest on it, so the replay went on. ${error}`,
      );
    }
    const report = parseReport(execution);
    this.environment.report(report?.installed);
    if (report && !kernel.sharesFiles) {
      const written = new Set([
        ...report.writes.filter(mayFetch),
        ...(report.native ? await changedThere(kernel) : []),
      ]);
      for (const path of written)
        await fetchInto(kernel, `${this.scratch.folder}/${path}`, this.setting.stage.folder, path);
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
      await kernel.sendFile(join(setting.stage.folder, path), `${this.scratch.folder}/${path}`, signal);
    }
  }
}
