import { AssayError } from "../../base/errors";
import type { Services } from "../agent/tree/services";
import { openMemoryDatabase } from "../store/open";
import { Store } from "../store/store";
import { TurnListeners } from "./listeners";
import type { WorkspaceSelection } from "./selection";
import { Session } from "./session";
import { takeTurn, type Turn, type TurnOutcome } from "./turn";

/**
 * One client's way to the sessions of a workspace. A session takes its approval mode, sandbox, model, environment, keys
 * and variables from the client that first works in it, and keeps them until that client closes. Looking at a session
 * decides nothing, and stores nothing.
 */
export class SessionRegistry {
  readonly listeners: TurnListeners;
  readonly #open = new Map<string, Session>();
  readonly #ephemeral = new Set<Session>();

  constructor(
    private readonly services: Services,
    private readonly selection: WorkspaceSelection,
    /** Shared by all clients. */
    private readonly inUse: Map<string, Session>,
  ) {
    this.listeners = new TurnListeners(services.log);
  }

  /** Those that go by this client's settings. */
  get open(): Session[] {
    return [...this.#open.values()];
  }

  get(key: string): Session {
    const session = this.inUse.get(key) ?? this.#open.get(key) ?? new Session(this.services, key, this.selection);
    if (session.services === this.services) this.#open.set(key, session);
    else this.#open.delete(key);
    return session;
  }

  /** Like `get`, for work. */
  use(key: string): Session {
    const session = this.get(key);
    if (session.services !== this.services) this.#checkJoining(session);
    this.inUse.set(key, session);
    return session;
  }

  run(turn: Turn): Promise<TurnOutcome> {
    return turn.ephemeral
      ? this.#runEphemeral(turn)
      : takeTurn(this.use(turn.request.sessionKey), this.listeners, turn);
  }

  /** Resolves to whether it existed. */
  async delete(key: string): Promise<boolean> {
    const session = this.get(key);
    this.inUse.set(key, session);
    const existed = await session.delete();
    if (!session.busy) this.#forget(session);
    return existed;
  }

  async close(): Promise<void> {
    await Promise.all([...this.open, ...this.#ephemeral].map((session) => session.close()));
    for (const session of this.open) this.#forget(session);
  }

  #forget(session: Session): void {
    for (const sessions of [this.#open, this.inUse])
      if (sessions.get(session.key) === session) sessions.delete(session.key);
  }

  /** A client may join another's session, unless code would then run more freely than it allows. */
  #checkJoining({ key, services }: Session): void {
    this.services.checkTrust();
    const [theirs, ours] = [services.settings.approval, this.services.settings.approval];
    if (ours === "auto" || ours === theirs) return;
    const problem = `Another window or program has the session "${key}" open, with the approval mode ${theirs}.`;
    throw new AssayError("usage.session-in-use", problem, {
      remedy: `Use the mode ${theirs} too, or another session.`,
    });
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
      session.selection.set(
        (this.inUse.get(key) ?? this.#open.get(key) ?? new Session(services, key, this.selection)).selection.own,
      );
      session.setModel(services.store.sessions.get(key)?.model ?? null);
      return await takeTurn(session, this.listeners, turn);
    } finally {
      await session.close();
      this.#ephemeral.delete(session);
      store.close();
    }
  }
}
