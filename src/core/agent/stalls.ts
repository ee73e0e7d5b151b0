import type { Stall } from "../../protocol/conversation";
import type { Model, ModelEvent, ModelRequest, Reply } from "../models/model";

/** A model may well think for longer. This is when a person starts to wonder. */
const SILENCE_MS = 10_000;

/** The requests of one agent, and of those below it, whose server has gone silent. */
export class Stalls {
  /** Oldest first, each with the way to ask again. */
  readonly #stalled = new Map<Stall, AbortController>();

  constructor(
    private readonly show: (stall: Stall | null) => void,
    private readonly parent?: Stalls,
  ) {}

  get longest(): Stall | null {
    return this.#stalled.keys().next().value ?? null;
  }

  /** Drops each stalled request, and makes it again. False when there is none. */
  retry(): boolean {
    const attempts = [...this.#stalled.values()];
    for (const attempt of attempts) attempt.abort();
    return attempts.length > 0;
  }

  /** Like `model.reply`. */
  async watch(model: Model, request: ModelRequest): Promise<Reply> {
    for (let retries = 1; ; retries += 1) {
      const attempt = new AbortController();
      try {
        return await this.#attempt(model, request, attempt);
      } catch (error) {
        request.signal.throwIfAborted();
        if (!attempt.signal.aborted) throw error;
        await request.onEvent?.({ type: "retry", attempt: retries, delayMs: 0, reason: "The server was silent." });
      }
    }
  }

  async #attempt(model: Model, request: ModelRequest, attempt: AbortController): Promise<Reply> {
    const signal = AbortSignal.any([request.signal, attempt.signal]);
    let timer: NodeJS.Timeout | undefined;
    let stall: Stall | undefined;
    const listen = (midReply: boolean, afterMs = 0): void => {
      timer = setTimeout(() => {
        const since = new Date(Date.now() - SILENCE_MS).toISOString();
        stall = { model: model.info.model, destination: model.info.destination, since, midReply };
        this.#set(stall, attempt);
      }, afterMs + SILENCE_MS);
    };
    const heard = (): void => {
      clearTimeout(timer);
      if (stall) this.#set(stall, null);
      stall = undefined;
    };

    let begun = false;
    // The time that a slow reader takes over an event is not the server's.
    const onEvent = async (event: ModelEvent): Promise<void> => {
      heard();
      begun = event.type !== "retry" && (begun || event.type === "text" || event.type === "reasoning");
      await request.onEvent?.(event);
      if (!signal.aborted) listen(begun, event.type === "retry" ? event.delayMs : 0);
    };
    listen(false);
    try {
      return await model.reply({ ...request, signal, onEvent });
    } finally {
      heard();
    }
  }

  #set(stall: Stall, attempt: AbortController | null): void {
    const shown = this.longest;
    if (attempt) this.#stalled.set(stall, attempt);
    else this.#stalled.delete(stall);
    if (this.longest !== shown) this.show(this.longest);
    if (this.parent) this.parent.#set(stall, attempt);
  }
}
