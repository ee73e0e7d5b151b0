import { AssayError } from "../base/errors";
import type { Core } from "../core/core";
import type { KernelSlot } from "../core/execution/kernel-slot";
import type { Session } from "../core/sessions/session";
import { listVariables } from "../core/variables/inspection";
import type { CheckpointResult, RestoreResult, Variable } from "../protocol/variables";
import {
  sessionKeyOf,
  type ExecuteOptions,
  type KernelOptions,
  type RestoreOptions,
  type SessionOption,
} from "./options";

/** The kernels of a session's root agent. Without a `language`, each call is about both. */
export class KernelsApi {
  readonly #core: Core;

  /** @internal */
  constructor(core: Core) {
    this.#core = core;
  }

  /** Python's, or R's if only that kernel runs. With an `agentId`, a running child's. It starts no kernel, and waits for a running cell. */
  async variables(options: ExecuteOptions & { agentId?: string } = {}): Promise<Variable[]> {
    const [kernel] = this.#slots(options).flatMap((slot) => slot.kernel ?? []);
    return kernel ? (await listVariables(kernel, options.signal)).variables : [];
  }

  /** Stops the running cell. Its variables stay, and a run goes on with the next turn. */
  // eslint-disable-next-line @typescript-eslint/require-await -- bad options reject, as in the other calls
  async interrupt(options: SessionOption = {}): Promise<void> {
    this.#session(options).root.interrupt();
  }

  /** Ends the kernels. The next cell starts a new generation. */
  async restart(options: KernelOptions = {}): Promise<void> {
    const slots = this.#slots(options);
    const ran = slots.some((slot) => slot.kernel);
    await Promise.all(slots.map((slot) => slot.end("restarted")));
    if (ran) this.#session(options).root.transcript.notice("info", "The kernel was restarted. Its variables are gone.");
  }

  /** Saves the variables now. Resolves to what was saved of the first kernel, or to null if none runs. */
  async checkpoint(options: KernelOptions = {}): Promise<CheckpointResult | null> {
    const kernels = this.#slots(options).flatMap((slot) => slot.kernel ?? []);
    const [first] = await Promise.all(kernels.map((kernel) => this.#core.services.checkpoints.write(kernel)));
    return first ?? null;
  }

  /** Loads the last checkpoints into new generations, and tells the model what exists. No cell is run again. */
  async restore(options: RestoreOptions = {}): Promise<RestoreResult> {
    const session = this.#core.sessions.use(sessionKeyOf(options));
    const all = this.#slots(options);
    const { earlier = false } = options;
    // A live kernel is replaced only when there is nothing else to bring back.
    const gone = all.filter((slot) => slot.restorable && !earlier);
    const results = await session.stoppable(options.signal, async (signal) => {
      session.services.checkTrust();
      const restored: RestoreResult[] = [];
      for (const slot of gone.length > 0 ? gone : all) {
        const result = await slot.restore(signal, { earlier });
        if (result) restored.push(result);
      }
      return restored;
    });
    const [first] = results;
    if (!first) {
      const what = earlier ? "earlier checkpoint" : "checkpoint";
      throw new AssayError("checkpoint.none", `This session has no ${what} to restore.`, {
        remedy: "Run the cells that made its variables again.",
      });
    }
    return {
      ...first,
      restored: results.flatMap(({ restored }) => restored),
      missing: results.flatMap(({ missing }) => missing),
    };
  }

  #slots({ agentId, language, ...options }: KernelOptions & { agentId?: string }): KernelSlot[] {
    const agent = this.#session(options).agent(agentId);
    if (!agent) return [];
    return language ? [agent.runner.kernels[language]] : agent.runner.slots;
  }

  #session(options: SessionOption): Session {
    return this.#core.sessions.get(sessionKeyOf(options));
  }
}
