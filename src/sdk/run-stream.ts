import { AssayError } from "../base/errors";
import { abortable } from "../base/waiting";
import type { RunResult } from "../core/agent/hooks";
import type { Turn, TurnOutcome } from "../core/sessions/turn";
import { resultOrThrow } from "./run-error";
import { lastEvent, project, type StreamEvent } from "./stream-events";

const QUEUE_EVENTS = 256;

/** A run in progress. While 256 events wait unread, the run is held back. */
export class RunStream {
  readonly #queue: StreamEvent[] = [];
  readonly #cancel = new AbortController();
  readonly #result: Promise<RunResult>;
  #change = Promise.withResolvers<undefined>();
  #read = false;
  #awaited = false;
  #done = false;

  /** @internal */
  constructor(start: (turn: Pick<Turn, "signal" | "observe">) => Promise<TurnOutcome>, outer: AbortSignal | undefined) {
    const outcome = start({
      signal: outer ? AbortSignal.any([outer, this.#cancel.signal]) : this.#cancel.signal,
      observe: (event, signal) => this.#offer(project(event), signal),
    });
    this.#result = outcome
      .then((ended) => {
        this.#queue.push(lastEvent(ended.result));
        return resultOrThrow(ended);
      })
      .finally(() => {
        this.#done = true;
        this.#changed();
      });
    // Someone who only reads the events learns of a failure from the last one.
    this.#result.catch(() => undefined);
  }

  /** Whether the run has ended. */
  get done(): boolean {
    return this.#done;
  }

  /** Leaving the loop early cancels the run. */
  events(): AsyncGenerator<StreamEvent, void> {
    if (this.#read)
      throw new AssayError("usage.stream", "The events of a run can only be consumed once.", {
        remedy: "Keep the events that you need from the first loop.",
      });
    this.#read = true;
    return this.#drain();
  }

  /** Rejects with a `RunError` if the run failed. If nobody reads the events, only the latest are kept. */
  wait(): Promise<RunResult> {
    this.#awaited = true;
    this.#changed();
    return this.#result;
  }

  async text(): Promise<string> {
    return (await this.wait()).content;
  }

  /** Resolves when the run has ended. */
  async cancel(): Promise<void> {
    this.#cancel.abort();
    await this.#result.catch(() => undefined);
  }

  async *#drain(): AsyncGenerator<StreamEvent, void> {
    try {
      while (this.#queue.length > 0 || !this.#done) {
        const event = this.#queue.shift();
        if (!event) await this.#change.promise;
        else {
          this.#changed();
          yield event;
        }
      }
    } finally {
      await this.cancel();
    }
  }

  async #offer(event: StreamEvent | undefined, signal: AbortSignal): Promise<void> {
    if (!event) return;
    while (this.#queue.length >= QUEUE_EVENTS && !signal.aborted) {
      if (this.#awaited && !this.#read) this.#queue.shift();
      else await abortable(this.#change.promise, signal).catch(() => undefined);
    }
    this.#queue.push(event);
    this.#changed();
  }

  #changed(): void {
    this.#change.resolve(undefined);
    this.#change = Promise.withResolvers();
  }
}
