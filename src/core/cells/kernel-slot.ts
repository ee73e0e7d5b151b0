import { AssayError, codeOf, messageOf } from "../../base/errors";
import { listed } from "../../base/text";
import { Turnstile } from "../../base/waiting";
import type { Environment, Language, Selection } from "../../protocol/environment";
import type { EndedReason } from "../../protocol/generation";
import type { RestoreResult } from "../../protocol/variables";
import { sameEnvironment } from "../environments/identity";
import type { Kernel } from "../kernels/kernel";
import { noteMessage } from "../transcript/model-history";
import type { CheckpointChoice, Checkpoints } from "../variables/checkpoints";
import { listVariables } from "../variables/inspection";
import { describeLoss, describeRestore, describeStay, describeSwitch } from "./kernel-news";
import { launch, targetOf, type KernelOwner, type KernelTarget } from "./launch";

const NAMED_VARIABLES = 200;

/** What an agent's next cell should run on. */
export interface EnvironmentChoice {
  current(signal?: AbortSignal): Promise<Selection>;
  /** Changes the choice for that environment's language. */
  choose(environment: Environment): void;
  /** Takes back a change that could not be carried out, wherever it was made. */
  revert(environment: Environment): void;
}

export interface SlotOptions extends KernelOwner {
  language: Language;
  choice: EnvironmentChoice;
  /** Null where variables are not kept: in children and ephemeral runs. */
  checkpoints: Checkpoints | null;
  /** Gives a kernel what it should hold before a cell, if it does not yet. */
  prepare(kernel: Kernel, signal: AbortSignal): Promise<void>;
  /** A kernel came or went. */
  onChange(): void;
}

/** The place of one agent's kernel for one language, which one generation after another fills. */
export class KernelSlot {
  #live: { kernel: Kernel; target: KernelTarget } | undefined;
  /** The kernel was shut down to free memory, and comes back from its checkpoint. */
  #dormant = false;
  /** The generation whose loss the model has heard of. */
  #mourned: string | undefined;
  /** Set while an idle kernel is checkpointed and ended, which a second call of `end` must not cut short. */
  #retiring: Promise<void> | undefined;
  /** The switch that the model has heard of, and that no cell has carried out yet. */
  #foretold: KernelTarget | undefined;
  readonly #turns = new Turnstile();
  readonly #closing = new AbortController();

  constructor(private readonly options: SlotOptions) {}

  get kernel(): Kernel | undefined {
    return this.#live?.kernel.alive ? this.#live.kernel : undefined;
  }

  /** Whether a cell could start at once. */
  get idle(): boolean {
    return this.kernel !== undefined && !this.#turns.busy;
  }

  /** Whether a checkpoint holds variables that no kernel has. */
  get restorable(): boolean {
    return !this.kernel && this.#hasCheckpoint();
  }

  /** Gives `work` the kernel, alone, on the selected environment. What changed on the way is added to `notes`. */
  use<T>(signal: AbortSignal, notes: string[], work: (kernel: Kernel) => Promise<T>): Promise<T> {
    return this.#turns.run(async () => {
      const kernel = await this.#ready(signal, notes);
      await this.options.prepare(kernel, signal);
      const result = await work(kernel);
      if (!kernel.alive) this.#mourned = kernel.generation.generationId;
      return result;
    }, signal);
  }

  /** Has the variables checkpointed once the kernel is idle. */
  afterCell(): void {
    if (this.kernel) this.options.checkpoints?.afterCell(this.kernel);
  }

  /** Once for each change: whether the next cell will see the variables of the earlier ones. */
  async news(signal: AbortSignal): Promise<string | null> {
    if (this.#dormant) return null;
    if (!this.#live || !this.kernel) return this.#loss();
    const { target } = this.#live;
    const wanted = await this.#target(signal).catch(() => target);
    if (sameTarget(wanted, this.#foretold ?? target)) return null;
    this.#foretold = sameTarget(wanted, target) ? undefined : wanted;
    return this.#foretold ? describeSwitch(target, wanted) : describeStay(target);
  }

  /** The live kernel's variables in words; null without a kernel. */
  async variableNames(signal: AbortSignal): Promise<string | null> {
    const { kernel } = this;
    if (!kernel) return null;
    if (this.#turns.busy) return "unknown, because a cell is running";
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
    return this.#turns.run(async () => {
      if (!this.#hasCheckpoint()) return null;
      const choice = earlier ? await this.#setAside(signal) : "last";
      if (!choice) return null;
      const [, restored] = await this.#revive(await this.#target(signal), choice, signal);
      const text = describeRestore(this.options.language, restored, this.options.services.store.cells);
      const level = restored.missing.length > 0 ? "warning" : "info";
      this.options.transcript.append({ message: noteMessage(text), view: { type: "notice", level, text } });
      return restored;
    }, signal);
  }

  /** Ends the kernel now, also in the middle of a cell. An idle one is checkpointed first, and later cells wait. */
  async end(reason: EndedReason, { checkpoint = true } = {}): Promise<void> {
    const { kernel } = this;
    this.#dormant = false;
    if (!kernel) return;
    if (checkpoint && this.idle) {
      this.#retiring = this.#turns.run(() => this.#retire(kernel, reason)).finally(() => (this.#retiring = undefined));
    }
    await (this.#retiring ?? kernel.close(reason));
  }

  /** Frees the kernel's memory, unless its variables cannot be saved first. */
  shutDown(): Promise<void> {
    return this.#turns.run(async () => {
      const { kernel } = this;
      if (!kernel) return;
      await this.options.checkpoints?.write(kernel);
      await kernel.close("closed");
      this.#dormant = this.#hasCheckpoint();
    });
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#turns.drained();
    await this.end("closed");
  }

  async #ready(cellSignal: AbortSignal, notes: string[]): Promise<Kernel> {
    const target = await this.#target(cellSignal);
    const old = this.kernel && this.#live;
    if (old && sameTarget(old.target, target)) return old.kernel;

    const signal = AbortSignal.any([cellSignal, this.#closing.signal]);
    if (old) return this.#switch(old, target, signal, notes);
    if (this.#dormant) {
      try {
        const [kernel, restored] = await this.#revive(target, "last", signal);
        notes.push(describeRestore(this.options.language, restored, this.options.services.store.cells));
        return kernel;
      } catch (error) {
        signal.throwIfAborted();
        this.#dormant = false;
        notes.push(messageOf(error));
      }
    }
    const loss = this.#loss();
    if (loss) notes.push(loss);
    return this.#occupy(await launch(this.options, target, "foreground", signal, notes), target);
  }

  /** The new kernel starts before the old one ends, so that a failed switch loses nothing. */
  async #switch(
    old: { kernel: Kernel; target: KernelTarget },
    target: KernelTarget,
    signal: AbortSignal,
    notes: string[],
  ): Promise<Kernel> {
    const kernel = await launch(this.options, target, "foreground", signal, notes).catch((error: unknown) => {
      const stays = signal.aborted || codeOf(error) === "environment.missing" || target.sandbox !== old.target.sandbox;
      if (stays) throw error;
      this.options.choice.revert(old.target.environment);
      this.#foretold = undefined;
      throw new AssayError(
        "environment.switch",
        `Could not switch to ${target.environment.name}. ${messageOf(error)}`,
        {
          remedy: `The cell did not run. ${old.target.environment.name} is selected again, with its variables.`,
          cause: error,
        },
      );
    });
    await this.#retire(old.kernel, "switched");
    const news = describeSwitch(old.target, target);
    notes.push(news);
    this.options.transcript.notice("info", news);
    return this.#occupy(kernel, target);
  }

  /** Saves what the kernel holds, so that going back to the earlier checkpoint can be undone. */
  async #setAside(signal: AbortSignal): Promise<CheckpointChoice | null> {
    const { kernel } = this;
    const { transcript, language } = this.options;
    const checkpoints = this.options.checkpoints as Checkpoints;
    if (kernel) await checkpoints.write(kernel, signal);
    return checkpoints.earlier({ ...transcript.key, language }, kernel?.generation);
  }

  async #revive(target: KernelTarget, choice: CheckpointChoice, signal: AbortSignal): Promise<[Kernel, RestoreResult]> {
    const kernel = await launch(this.options, target, "foreground", signal);
    try {
      const restored = await (this.options.checkpoints as Checkpoints).restore(kernel, choice, signal);
      await this.kernel?.close("restarted");
      this.#dormant = false;
      return [this.#occupy(kernel, target), restored];
    } catch (error) {
      await kernel.close("closed");
      throw error;
    }
  }

  #occupy(kernel: Kernel, target: KernelTarget): Kernel {
    const changed = (): void => {
      if (!this.#closing.signal.aborted) this.options.onChange();
    };
    this.#live = { kernel, target };
    this.#foretold = undefined;
    changed();
    void kernel.ended.then(changed);
    return kernel;
  }

  async #retire(kernel: Kernel, reason: EndedReason): Promise<void> {
    await this.options.checkpoints?.write(kernel).catch((error: unknown) => {
      this.options.services.log.warn(`The last checkpoint was not written. ${messageOf(error)}`);
    });
    await kernel.close(reason);
  }

  #loss(): string | null {
    const { services, transcript, language } = this.options;
    const last = services.store.generations.latestForeground(
      transcript.key.sessionKey,
      transcript.key.agentId,
      language,
    );
    if (!last || last.generationId === this.#mourned) return null;
    this.#mourned = last.generationId;
    return services.store.transcript.hasCells(transcript.key) ? describeLoss(last, this.#hasCheckpoint()) : null;
  }

  async #target(signal: AbortSignal): Promise<KernelTarget> {
    const { services, choice, language } = this.options;
    return targetOf(services, await choice.current(signal), language, signal);
  }

  #hasCheckpoint(): boolean {
    const { checkpoints, transcript, language } = this.options;
    return checkpoints?.has(transcript.key.sessionKey, transcript.key.agentId, language) ?? false;
  }
}

function sameTarget(a: KernelTarget, b: KernelTarget): boolean {
  return a.sandbox === b.sandbox && sameEnvironment(a.environment, b.environment);
}
