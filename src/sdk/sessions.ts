import type { Core } from "../core/core";
import {
  exportSnapshot,
  ingest,
  readSnapshot,
  restoreSnapshot,
  type SessionSnapshot,
} from "../core/sessions/snapshots";
import type { Store } from "../core/store/store";
import type { SessionSummary } from "../protocol/conversation";
import { checkOptions, sessionKeyOf, type SessionOption } from "./options";

/** A message from another program. Any other field is kept as it is. */
export interface ImportedMessage {
  role: string;
  content?: unknown;
  [field: string]: unknown;
}

export interface IngestOptions {
  /** Merged into the session's. */
  metadata?: Record<string, unknown>;
  /** Stamped on each message that names none. */
  source?: string;
}

export class SessionsApi {
  readonly #core: Core;
  readonly #store: Store;

  /** @internal */
  constructor(core: Core) {
    this.#core = core;
    this.#store = core.services.store;
  }

  /** Most recently used first. */
  list(): SessionSummary[] {
    return this.#store.sessions.list();
  }

  /** A copy, without the blocks of context providers; null for an unknown key. */
  get(sessionKey: string): SessionSnapshot | null {
    return readSnapshot(this.#store, sessionKey);
  }

  /** A copy with all that `restore` needs to give the model the same history. Known secrets are masked. */
  export(sessionKey: string): SessionSnapshot | null {
    return this.#core.services.secrets.mask.all(exportSnapshot(this.#store, sessionKey));
  }

  /** Appends a transcript, with no model call: all of it, or nothing. */
  ingest(
    sessionKey: string,
    messages: readonly ImportedMessage[],
    options: IngestOptions = {},
  ): Promise<SessionSnapshot> {
    return this.#replace(() => {
      ingest(this.#store, sessionKeyOf({ sessionKey }), messages, options);
      return sessionKey;
    });
  }

  /** Stores an export in a session that has no messages; by default under its own key. */
  restore(snapshot: SessionSnapshot, options: SessionOption = {}): Promise<SessionSnapshot> {
    return this.#replace(() => {
      checkOptions(options);
      return restoreSnapshot(this.#store, snapshot, options.sessionKey);
    });
  }

  /** Stops its runs, ends its kernels and removes its messages and children. */
  async clear(sessionKey: string): Promise<SessionSnapshot> {
    return this.#core.sessions.use(sessionKeyOf({ sessionKey })).clear();
  }

  /** Removes it with its children, history and checkpoints. Resolves to whether it existed. */
  async delete(sessionKey: string): Promise<boolean> {
    return this.#core.sessions.delete(sessionKeyOf({ sessionKey }));
  }

  /** Makes every commit safe from a power cut too. Returns how many open sessions are on disk. */
  flush(): number {
    this.#store.flush();
    return this.#core.sessions.open.filter(({ key }) => this.#store.sessions.get(key)).length;
  }

  /** @param write Returns the key that it wrote under. */
  // eslint-disable-next-line @typescript-eslint/require-await -- a refusal rejects, as in `clear` and `delete`
  async #replace(write: () => string): Promise<SessionSnapshot> {
    const { sessions, services } = this.#core;
    const key = write();
    sessions.get(key).root.transcript.tell({ type: "transcript.replaced" });
    services.emit({ type: "sessions.changed" });
    return this.get(key) as SessionSnapshot;
  }
}
