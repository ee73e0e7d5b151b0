import type { AgentKey } from "../../protocol/agent";
import type { Language } from "../../protocol/environment";
import type { CellRun } from "../cells/cell-run";
import { KernelSlot, type EnvironmentChoice } from "../cells/kernel-slot";
import type { KernelOwner } from "../cells/launch";
import type { Assignment } from "../delegation/assignment";
import { Children } from "../delegation/children";
import type { Kernel } from "../kernels/kernel";
import type { Services } from "../services";
import { Transcript } from "../transcript/transcript";
import { BackgroundCells } from "./background";
import { Inbox } from "./inbox";
import type { RunContext } from "./run-context";
import type { Tree } from "./tree";

/** What a root and a child both are: a conversation, its kernels, and the work that it has started. */
export class Agent implements KernelOwner {
  readonly services: Services;
  readonly transcript: Transcript;
  readonly inbox: Inbox;
  readonly kernels: Record<Language, KernelSlot>;
  readonly children = new Children(this);
  readonly background = new BackgroundCells(this);
  /** Stays for later runs, like any variable, until a run gives another. */
  context: RunContext | null = null;
  /** By model: how many tokens its provider last counted for each one that Assay estimated. */
  readonly tokenScales = new Map<string, number>();
  /** Each with a promise of its end. */
  readonly #cells = new Map<CellRun, Promise<unknown>>();
  readonly #furnished = new WeakMap<Kernel, RunContext | null>();

  /** @param assignment Null for a session's root. */
  constructor(
    readonly tree: Tree,
    readonly key: AgentKey,
    readonly choice: EnvironmentChoice,
    readonly assignment: Assignment | null,
  ) {
    const services = (this.services = tree.services);
    this.transcript = new Transcript(key, services.store, services.emit);
    this.inbox = new Inbox(this.transcript);
    const slot = (language: Language): KernelSlot =>
      new KernelSlot({
        services,
        transcript: this.transcript,
        parentAgentId: this.parentAgentId,
        preload: language === "python" ? assignment?.shared?.modules : undefined,
        language,
        choice,
        checkpoints: assignment ? null : services.checkpoints,
        prepare: (kernel, signal) => (language === "python" ? this.#furnish(kernel, signal) : Promise.resolve()),
        onChange: () => this.transcript.tell({ type: "restorable", restorable: this.restorable }),
      });
    this.kernels = { python: slot("python"), r: slot("r") };
    tree.agents.set(key.agentId, this);
  }

  get parentAgentId(): string | null {
    return this.assignment?.parent.key.agentId ?? null;
  }

  /** 0 for a root. */
  get depth(): number {
    return this.assignment ? this.assignment.parent.depth + 1 : 0;
  }

  get slots(): KernelSlot[] {
    return Object.values(this.kernels);
  }

  get restorable(): boolean {
    return this.slots.some((slot) => slot.restorable);
  }

  /** The cells that wait or run, background ones included. */
  get cells(): CellRun[] {
    return [...this.#cells.keys()];
  }

  /** Counts the cell as this agent's while `work` runs, and stops it when the signal aborts. */
  async attend<T>(cell: CellRun, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const stop = (): void => cell.stop();
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    const ended = Promise.withResolvers<undefined>();
    this.#cells.set(cell, ended.promise);
    try {
      return await work();
    } finally {
      this.#cells.delete(cell);
      ended.resolve(undefined);
      signal.removeEventListener("abort", stop);
    }
  }

  /** Stops the cells of the foreground kernels. Their variables stay. */
  interrupt(): void {
    for (const cell of this.cells) if (cell.cell.author !== "background") cell.stop();
  }

  /** Tells the model what has happened to its kernels and background cells since its last run. */
  async catchUp(signal: AbortSignal): Promise<void> {
    const losses = await Promise.all(this.slots.map((slot) => slot.news(signal)));
    const news = [...losses.flatMap((loss) => loss ?? []), ...this.background.takeNews()];
    if (news.length > 0) this.transcript.note(news.join("\n"));
  }

  /** Ends all that the agent has started, and drops what it holds from its conversation. It can then begin another. */
  async forget(options: { checkpoint: boolean }): Promise<void> {
    await this.#halt();
    await Promise.all(this.slots.map((slot) => slot.end("restarted", options)));
    this.background.takeNews();
    this.tree.approvals.revoke();
    this.context = null;
  }

  /** Ends the agent, and all that it has started. */
  async close(): Promise<void> {
    await Promise.all([this.#halt(), ...this.slots.map((slot) => slot.close())]);
    this.tree.agents.delete(this.key.agentId);
  }

  async #halt(): Promise<void> {
    for (const cell of this.cells) cell.stop();
    await Promise.all([this.children.stopAll(), ...this.#cells.values()]);
  }

  async #furnish(kernel: Kernel, signal: AbortSignal): Promise<void> {
    if (!this.#furnished.has(kernel)) {
      await this.assignment?.handOver(kernel, signal);
      this.#furnished.set(kernel, null);
    }
    const { context } = this;
    if (context && this.#furnished.get(kernel) !== context) {
      await kernel.setContext(context, signal);
      this.services.provenance?.noteContext(kernel, context);
      this.#furnished.set(kernel, context);
    }
  }
}
