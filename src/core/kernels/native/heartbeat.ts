const BEATS = 6;

/** Notices a connection that is lost without closing. It counts beats, so a process that was paused blames nobody. */
export class Heartbeat {
  #missed = 0;
  readonly #timer: NodeJS.Timeout;

  constructor(timeoutMs: number, ping: () => void, onSilence: () => void) {
    this.#timer = setInterval(() => (++this.#missed < BEATS ? ping() : onSilence()), timeoutMs / BEATS).unref();
  }

  heard(): void {
    this.#missed = 0;
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
