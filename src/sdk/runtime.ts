import { AssayError } from "../base/errors";
import type { Core } from "../core/core";
import type { ContextProvider, TurnListener } from "../core/sessions/listeners";
import type { Session } from "../core/sessions/session";
import { readSnapshot, type SessionSnapshot } from "../core/sessions/snapshots";
import { checkOptions } from "./options";

export class RuntimeApi {
  readonly #core: Core;

  /** @internal */
  constructor(core: Core) {
    this.#core = core;
  }

  /** The default model; null when none is set. */
  get model(): string | null {
    const { settings, models } = this.#core.services;
    const { model, modelPreset } =
      (settings.model.model ?? settings.model.modelPreset) ? settings.model : (models.defaultSelector ?? {});
    return (modelPreset === undefined ? model : settings.config.modelPresets[modelPreset]?.model) ?? null;
  }

  get workspace(): string {
    return this.#core.services.workspace;
  }

  /** Returns a function that removes it. */
  addContextProvider(provider: ContextProvider): () => void {
    return this.#core.sessions.listeners.addContextProvider(provider);
  }

  /** Called once for each stored turn, after its commit. Returns a function that removes it. */
  onSessionTurnPersisted(listener: TurnListener): () => void {
    return this.#core.sessions.listeners.onPersisted(listener);
  }

  /** Gives the model a summary in place of all messages so far. The messages themselves stay. */
  async compactSession(sessionKey: string): Promise<SessionSnapshot> {
    await this.#stored(sessionKey).compact(0);
    return readSnapshot(this.#core.services.store, sessionKey) as SessionSnapshot;
  }

  /** The same, for all but the latest `maxSuffix` messages. Resolves to the summary, or to "" if none was needed. */
  async compactIdleSession(sessionKey: string, options: { maxSuffix?: number } = {}): Promise<string> {
    checkOptions(options);
    return this.#stored(sessionKey).compact(options.maxSuffix ?? 8);
  }

  #stored(sessionKey: string): Session {
    const { sessions, services } = this.#core;
    if (services.store.sessions.get(sessionKey)) return sessions.use(sessionKey);
    throw new AssayError("usage.unknown-session", `There is no session "${sessionKey}".`, {
      remedy: "sessions.list() gives those that there are.",
    });
  }
}
