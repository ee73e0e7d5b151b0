import type { Services } from "../agent/tree/services";
import { openMemoryDatabase } from "../store/open";
import { Store } from "../store/store";
import { TurnListeners } from "./listeners";
import type { WorkspaceSelection } from "./selection";
import { Session } from "./session";
import { takeTurn, type Turn, type TurnOutcome } from "./turn";

/** The sessions that this process has open. Opening one stores nothing. */
export class SessionRegistry {
  readonly listeners: TurnListeners;
  readonly #open = new Map<string, Session>();
  readonly #ephemeral = new Set<Session>();

  constructor(
    private readonly services: Services,
    private readonly selection: WorkspaceSelection,
  ) {
    this.listeners = new TurnListeners(services.log);
  }

  get open(): Session[] {
    return [...this.#open.values()];
  }

  get(key: string): Session {
    const session = this.#open.get(key) ?? new Session(this.services, key, this.selection);
    this.#open.set(key, session);
    return session;
  }

  run(turn: Turn): Promise<TurnOutcome> {
    return turn.ephemeral
      ? this.#runEphemeral(turn)
      : takeTurn(this.get(turn.request.sessionKey), this.listeners, turn);
  }

  /** Resolves to whether it existed. */
  async delete(key: string): Promise<boolean> {
    const session = this.get(key);
    const existed = await session.delete();
    if (!session.busy && this.#open.get(key) === session) this.#open.delete(key);
    return existed;
  }

  async close(): Promise<void> {
    await Promise.all([...this.open, ...this.#ephemeral].map((session) => session.close()));
  }

  /** It starts with no messages, but on the environment and model that its session has chosen. */
  async #runEphemeral(turn: Turn): Promise<TurnOutcome> {
    const { services } = this;
    const key = turn.request.sessionKey;
    const store = new Store(openMemoryDatabase());
    const approver = services.approver?.needsPage ? null : services.approver;
    const unrecorded = { ...services, store, approver, provenance: null, checkpoints: null, emit: () => undefined };
    const session = new Session(unrecorded, key, this.selection);
    this.#ephemeral.add(session);
    try {
      session.selection.set((this.#open.get(key) ?? new Session(services, key, this.selection)).selection.own);
      session.setModel(services.store.sessions.get(key)?.model ?? null);
      return await takeTurn(session, this.listeners, turn);
    } finally {
      await session.close();
      this.#ephemeral.delete(session);
      store.close();
    }
  }
}
