import { setTimeout as sleep } from "node:timers/promises";
import { abortable, Mutex } from "../../base/waiting";
import type { CellResult } from "../../protocol/cell";
import type { Language } from "../../protocol/environment";
import type { ModelSelector } from "../../protocol/model";
import { NO_USAGE, type Usage } from "../../protocol/usage";
import { Budget, Meter } from "../agent/meter";
import { startRun, type RunSetup } from "../agent/run";
import { Agent } from "../agent/tree/agent";
import type { Services } from "../agent/tree/services";
import { createTree } from "../agent/tree/tree";
import type { Model } from "../models/model";
import { trim } from "./archive";
import { clearSession, deleteSession } from "./clearing";
import { recover } from "./recovery";
import { NO_CHOICE, SessionSelection, type WorkspaceSelection } from "./selection";
import { readSnapshot, rootOf, titleOf, type SessionSnapshot } from "./snapshots";

/** Counting a session's messages costs more than a trivial cell, so typed cells do it only now and then. */
const CELLS_BETWEEN_TRIMS = 100;
const CLAIM_INTERVAL_MS = 100;

/** One conversation as this process has it open: its root agent, and the order of what is done to it. */
export class Session {
  readonly root: Agent;
  readonly selection: SessionSelection;
  /** Whether a turn is being taken. */
  running = false;
  readonly #turns = new Mutex();
  /** Of the latest turn that this process took. */
  meter: Meter | undefined;
  readonly #work = new Map<AbortController, Promise<unknown>>();
  /** The clearings and deletions that are asked for. A typed cell takes no turn, but waits for these. */
  readonly #erasures = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();
  #cells = 0;

  constructor(
    readonly services: Services,
    readonly key: string,
    workspace: WorkspaceSelection,
  ) {
    this.selection = new SessionSelection(services, key, workspace);
    this.root = new Agent(createTree(services), rootOf(key), this.selection);
  }

  /** Whether any work is under way or waits to be. */
  get busy(): boolean {
    return this.#work.size > 0 || this.#turns.busy;
  }

  /** The root, or a child that has not ended. */
  agent(agentId: string | undefined): Agent | undefined {
    return agentId === undefined ? this.root : this.root.tree.agents.get(agentId);
  }

  get runUsage(): Usage {
    return this.meter?.usage ?? NO_USAGE;
  }

  /** The given one, else the session's own, else the default. */
  model(selector: ModelSelector = {}): Model {
    const { store, settings, models } = this.services;
    const given = selector.model !== undefined || selector.modelPreset !== undefined;
    return models.resolve(given ? selector : (store.sessions.get(this.key)?.model ?? settings.model));
  }

  setModel(selector: ModelSelector | null): void {
    const { store, models } = this.services;
    if (selector) {
      models.resolve(selector);
      store.sessions.touch(this.key);
    }
    store.sessions.choose(this.key, "model", selector);
  }

  /** What a run of the root starts with: one model throughout, and a new budget unless children are still at work. */
  runSetup(signal: AbortSignal, selector?: ModelSelector): RunSetup {
    const { store, settings } = this.services;
    const budget = (): Budget =>
      this.root.children.budget ?? new Budget(settings.config.limits, (text) => this.root.transcript.warnAgain(text));
    let model: Model | undefined;
    return {
      signal,
      model: () => (model ??= this.model(selector)),
      maxTurns: settings.config.agents.defaults.maxTurns,
      stalls: this.root.stalls,
      secrets: this.services.secrets,
      meter: new Meter(budget, (usage) => {
        this.root.transcript.tell({
          type: "usage",
          usage: store.sessions.spend(this.key, usage),
          runUsage: this.runUsage,
        });
      }),
    };
  }

  /** Runs a cell that the user typed. It waits for the kernel, but not for a run to end. */
  execute(code: string, language: Language, outer?: AbortSignal): Promise<CellResult> {
    return this.stoppable(outer, async (signal) => {
      const { root } = this;
      if (this.#erasures.size > 0) await abortable(Promise.allSettled(this.#erasures), signal).catch(() => undefined);
      if (this.#cells++ % CELLS_BETWEEN_TRIMS === 0) {
        this.name(code);
        trim(this.services.store, root.key);
      }
      recover(this.services.store, this.services.emit);
      root.tree.workspaceFacts.refresh();
      const run = startRun(this.runSetup(signal));
      const { result } = await root.runCell(run, { code, language, author: "user" });
      if (signal.aborted) await Promise.all([root.children.stopAll(run), root.background.stopAll(run.id)]);
      return result;
    });
  }

  /** Resolves to the summary; "" when no more than `keep` messages are left to summarise. */
  compact(keep: number, outer?: AbortSignal): Promise<string> {
    return this.stoppable(outer, (signal) =>
      this.inTurn(signal, () => this.root.compact(this.runSetup(signal), { messages: keep })),
    );
  }

  /** Gives `work` a signal that aborts with `outer`, and when the session is stopped or closed while it runs. */
  async stoppable<T>(outer: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const controller = new AbortController();
    const stop = (): void => controller.abort();
    if (outer?.aborted) stop();
    outer?.addEventListener("abort", stop);
    const done = work(controller.signal);
    this.#work.set(controller, done);
    try {
      return await done;
    } finally {
      this.#work.delete(controller);
      outer?.removeEventListener("abort", stop);
    }
  }

  /** Runs `work` after the earlier turns of this session, in this process and in any other. */
  inTurn<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    return this.#turns.run(() => whileClaimed(this.root, signal, work), signal);
  }

  /** Stores the session, under a title made from this text unless it has one. */
  name(text: string): void {
    const { store, emit } = this.services;
    store.sessions.touch(this.key);
    if (store.sessions.nameIfUntitled(this.key, titleOf(text))) emit({ type: "sessions.changed" });
  }

  /** Stops the runs, the typed cells and every child. Resolves when they have ended. */
  async stop(): Promise<void> {
    for (const controller of this.#work.keys()) controller.abort();
    await Promise.allSettled([...this.#work.values(), this.root.children.stopAll()]);
  }

  /** Resolves to the emptied session. */
  clear(): Promise<SessionSnapshot> {
    return this.#erase(async () => {
      await clearSession(this.root, { archive: false });
      return readSnapshot(this.services.store, this.key) as SessionSnapshot;
    });
  }

  /** Resolves to whether it existed. */
  delete(): Promise<boolean> {
    return this.#erase(async (existed) => {
      await deleteSession(this.root);
      this.selection.set(NO_CHOICE);
      this.#cells = 0;
      return existed;
    });
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.stop();
    await this.#turns.drained();
    await this.root.close();
  }

  /** Stops all earlier work, and does `work` before any later. Stop does not cancel it, and closing waits for it. */
  #erase<T>(work: (existed: boolean) => Promise<T>): Promise<T> {
    const stopped = this.stop();
    const erased = this.#turns.run(async () => {
      await stopped;
      const existed = this.services.store.sessions.get(this.key) !== undefined;
      return whileClaimed(this.root, this.#closing.signal, () => work(existed));
    });
    this.#erasures.add(erased);
    return erased.finally(() => this.#erasures.delete(erased));
  }
}

/** Stores the root's session, and runs `work` once no other process takes a turn in it. The signal ends only that wait. */
async function whileClaimed<T>(root: Agent, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const { store, emit } = root.services;
  const { sessionKey } = root.key;
  try {
    for (;;) {
      recover(store, emit);
      store.sessions.touch(sessionKey);
      if (store.sessions.claim(sessionKey)) break;
      root.transcript.setActivity("Waiting for a run of this session in another window or program");
      await sleep(CLAIM_INTERVAL_MS, undefined, { signal });
    }
  } finally {
    root.transcript.setActivity(null);
  }
  try {
    return await work();
  } finally {
    store.sessions.release(sessionKey);
  }
}
