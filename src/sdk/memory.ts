import type { Core } from "../core/core";
import type { HistoryEntry } from "../core/store/tables/history";
import { checkText, type SessionOption } from "./options";

/** What outlasts a session: one text that the model is always given, and a history that it is not. */
export class MemoryApi {
  readonly #core: Core;

  /** @internal */
  constructor(core: Core) {
    this.#core = core;
  }

  read(): string {
    return this.#core.services.memory.read();
  }

  write(text: string): void {
    checkText(text, "The memory");
    this.#core.services.memory.write(text);
  }

  /** Returns the entry's cursor, which only rises. */
  appendHistory(text: string, { sessionKey }: SessionOption = {}): number {
    checkText(text, "A history entry");
    return this.#core.services.store.history.append(text, sessionKey ?? null);
  }

  /** Oldest first; without a `sessionKey`, all of them. */
  readHistory({ sessionKey }: SessionOption = {}): HistoryEntry[] {
    return this.#core.services.store.history.list(sessionKey);
  }
}
