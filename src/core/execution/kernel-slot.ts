import { AssayError, codeOf, messageOf } from "../../base/errors";
import { listed } from "../../base/text";
import { Mutex } from "../../base/waiting";
import type { Environment, Language, Selection } from "../../protocol/environment";
import type { EndedReason } from "../../protocol/generation";
import type { RestoreResult } from "../../protocol/variables";
import { sameEnvironment } from "../environments/identity";
import type { Kernel } from "../kernels/kernel";
import type { CheckpointChoice, Checkpoints } from "../variables/checkpoints";
import { listVariables } from "../variables/inspection";
import type { Frontend } from "./frontend";
import { launch, targetOf, type KernelOwner, type KernelTarget } from "./launch";
import { describeLoss, describeRestore, describeStay, describeSwitch } from "./notes";

const NAMED_VARIABLES = 200;

/** What the next cell should run on. */
export interface EnvironmentChoice {
  current(signal?: AbortSignal): Promise<Selection>;
  /** Changes the choice for that environment's language. */
  choose(environment: Environment): void;
  /** Takes back a change that could not be carried out, wherever it was made. */
  revert(environment: Environment): void;
}

export interface SlotOptions extends KernelOwner {
  frontend: Frontend;
  language: Language;
  choice: EnvironmentChoice;
  /** Whether the next kernel belongs in the sandbox. */
  sandboxed: () => boolean;
  /** Null where variables are not kept: in children and ephemeral runs. */
  checkpoints: Checkpoints | null;
  /** A kernel came or went. */
  onChange(): void;
}

/** The place of one frontend's kernel for one language, which one generation after another fills. */
export class KernelSlot {
  #live: { kernel: Kernel; target: KernelTarget } | undefined;
  /** The kernel was shut down to free memory, and comes back from its checkpoint. */
  #suspended = false;
  /** The generation whose loss has been reported. */
  #reportedLoss: string | undefined;
  /** Set while an idle kernel is checkpointed and ended, which a second call of `end` must not cut short. */
  #saving: Promise<void> | undefined;
  /** The switch that has been announced, and that no cell has carried out yet. */
  #announcedSwitch: KernelTarget | undefined;
  readonly #mutex = new Mutex();
  readonly #closing = new AbortController();

  constructor(private readonly options: SlotOptions) {}

  get kernel(): Kernel | undefined {
    return this.#live?.kernel.alive ? this.#live.kernel : undefined;
  }

  /** Whether a cell could start at once. */
  get idle(): boolean {
    return this.kernel !== undefined && !this.#mutex.busy;
  }

  /** Whether a checkpoint holds variables that no kernel has. */
  get restorable(): boolean {
    return !this.kernel && this.#hasCheckpoint();
  }

  /** Gives `work` the kernel, alone, on the selected environment. What changed on the way is added to `notes`. */
  use<T>(signal: AbortSignal, notes: string[], work: (kernel: Kernel) => Promise<T>): Promise<T> {
    return this.#mutex.run(async () => {
      const kernel = await this.#ready(signal, notes);
      const result = await work(kernel);
      if (!kernel.alive) this.#reportedLoss = kernel.generation.generationId;
      return result;
    }, signal);
  }

  /** Has the variables checkpointed once the kernel is idle. */
  afterCell(): void {
    if (this.kernel) this.options.checkpoints?.afterCell(this.kernel);
  }

  /** Once for each change: whether the next cell will see the variables of the earlier ones. */
  async news(signal: AbortSignal): Promise<string | null> {
    if (this.#suspended) return null;
    if (!this.#live || !this.kernel) return this.#loss();
    const { target } = this.#live;
    const wanted = await this.#target(signal).catch(() => target);
    if (sameTarget(wanted, this.#announcedSwitch ?? target)) return null;
    this.#announcedSwitch = sameTarget(wanted, target) ? undefined : wanted;
    return this.#announcedSwitch ? describeSwitch(target, wanted) : describeStay(target);
  }

  /** The live kernel's variables in words; null without a kernel. */
  async variableNames(signal: AbortSignal): Promise<string | null> {
    const { kernel } = this;
    if (!kernel) return null;
    if (this.#mutex.busy) return "unknown, because a cell is running";
    try {
      const { variables } = await listVariables(kernel, signal);
      const names = variables.map(({ name, type }) => `${name} (${type})`);
      return listed(names, NAMED_VARIABLES) || "none";
    } catch {
      signal.throwIfAborted();
      return kernel.alive ? "unknown" : null;
    }
  }

  /** Loads a checkpoint into a new generation. If that fails, the present kernel stays. */
  restore(signal: AbortSignal, { earlier = false } = {}): Promise<RestoreResult | null> {
    return this.#mutex.run(async () => {
      if (!this.#hasCheckpoint()) return null;
      const choice = earlier ? await this.#chooseEarlier(signal) : "last";
      if (!choice) return null;
      const [, restored] = await this.#startRestored(await this.#target(signal), choice, signal);
      const text = describeRestore(this.options.language, restored, this.options.services.store.cells);
      const level = restored.missing.length > 0 ? "warning" : "info";
      this.options.frontend.announce(level, text);
      return restored;
    }, signal);
  }

  /** Ends the kernel now, also in the middle of a cell. An idle one is checkpointed first, and later cells wait. */
  async end(reason: EndedReason, { checkpoint = true } = {}): Promise<void> {
    const { kernel } = this;
    this.#suspended = false;
    if (!kernel) return;
    if (checkpoint && this.idle) {
      this.#saving = this.#mutex
        .run(() => this.#saveAndClose(kernel, reason))
        .finally(() => (this.#saving = undefined));
    }
    await (this.#saving ?? kernel.close(reason));
  }

  /** Frees the kernel's memory, unless its variables cannot be saved first. */
  shutDown(): Promise<void> {
    return this.#mutex.run(async () => {
      const { kernel } = this;
      if (!kernel) return;
      await this.options.checkpoints?.write(kernel);
      await kernel.close("closed");
      this.#suspended = this.#hasCheckpoint();
    });
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#mutex.drained();
    await this.end("closed");
  }

  async #ready(cellSignal: AbortSignal, notes: string[]): Promise<Kernel> {
    const target = await this.#target(cellSignal);
    const old = this.kernel && this.#live;
    if (old && sameTarget(old.target, target)) return old.kernel;

    const signal = AbortSignal.any([cellSignal, this.#closing.signal]);
    if (old) return this.#switch(old, target, signal, notes);
    if (this.#suspended) {
      try {
        const [kernel, restored] = await this.#startRestored(target, "last", signal);
        notes.push(describeRestore(this.options.language, restored, this.options.services.store.cells));
        return kernel;
      } catch (error) {
        signal.throwIfAborted();
        this.#suspended = false;
        notes.push(messageOf(error));
      }
    }
    const loss = this.#loss();
    if (loss) notes.push(loss);
    return this.#setKernel(await launch(this.options, target, { role: "foreground", signal, notes }), target);
  }

  /** The new kernel starts before the old one ends, so that a failed switch loses nothing. */
  async #switch(
    old: { kernel: Kernel; target: KernelTarget },
    target: KernelTarget,
    signal: AbortSignal,
    notes: string[],
  ): Promise<Kernel> {
    const kernel = await launch(this.options, target, { role: "foreground", signal, notes }).catch((error: unknown) => {
      const stays = signal.aborted || codeOf(error) === "environment.missing" || target.sandbox !== old.target.sandbox;
      if (stays) throw error;
      this.options.choice.revert(old.target.environment);
      this.#announcedSwitch = undefined;
      throw new AssayError(
        "environment.switch",
        `Could not switch to ${target.environment.name}. ${messageOf(error)}`,
        {
          remedy: `The cell did not run. ${old.target.environment.name} is selected again, with its variables.`,
          cause: error,
        },
      );
    });
    await this.#saveAndClose(old.kernel, "switched");
    const news = describeSwitch(old.target, target);
    notes.push(news);
    this.options.frontend.notice("info", news);
    return this.#setKernel(kernel, target);
  }

  /** Saves what the kernel holds, so that going back to the earlier checkpoint can be undone. */
  async #chooseEarlier(signal: AbortSignal): Promise<CheckpointChoice | null> {
    const { kernel } = this;
    const { frontend, language } = this.options;
    const checkpoints = this.options.checkpoints as Checkpoints;
    if (kernel) await checkpoints.write(kernel, signal);
    return checkpoints.earlier({ ...frontend.key, language }, kernel?.generation);
  }

  async #startRestored(
    target: KernelTarget,
    choice: CheckpointChoice,
    signal: AbortSignal,
  ): Promise<[Kernel, RestoreResult]> {
    const kernel = await launch(this.options, target, { role: "foreground", signal });
    try {
      const restored = await (this.options.checkpoints as Checkpoints).restore(kernel, choice, signal);
      await this.kernel?.close("restarted");
      this.#suspended = false;
      return [this.#setKernel(kernel, target), restored];
    } catch (error) {
      await kernel.close("closed");
      throw error;
    }
  }

  #setKernel(kernel: Kernel, target: KernelTarget): Kernel {
    const changed = (): void => {
      if (!this.#closing.signal.aborted) this.options.onChange();
    };
    this.#live = { kernel, target };
    this.#announcedSwitch = undefined;
    changed();
    void kernel.ended.then(changed);
    return kernel;
  }

  async #saveAndClose(kernel: Kernel, reason: EndedReason): Promise<void> {
    await this.options.checkpoints?.write(kernel).catch((error: unknown) => {
      this.options.services.log.warn(`The last checkpoint was not written. ${messageOf(error)}`);
    });
    await kernel.close(reason);
  }

  #loss(): string | null {
    const { services, frontend, language } = this.options;
    const last = services.store.generations.latestForeground(frontend.key.sessionKey, frontend.key.agentId, language);
    if (!last || last.generationId === this.#reportedLoss) return null;
    this.#reportedLoss = last.generationId;
    return frontend.hasCells() ? describeLoss(last, this.#hasCheckpoint()) : null;
  }

  async #target(signal: AbortSignal): Promise<KernelTarget> {
    const { services, choice, language, sandboxed } = this.options;
    return targetOf(services.environments, await choice.current(signal), language, sandboxed(), signal);
  }

  #hasCheckpoint(): boolean {
    const { checkpoints, frontend, language } = this.options;
    return checkpoints?.has(frontend.key.sessionKey, frontend.key.agentId, language) ?? false;
  }
}

function sameTarget(a: KernelTarget, b: KernelTarget): boolean {
  return a.sandbox === b.sandbox && sameEnvironment(a.environment, b.environment);
}
