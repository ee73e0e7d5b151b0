/** A longer timer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Settles like `work`, or rejects with the signal's reason as soon as it aborts. The work itself goes on. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise<T>((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    if (signal.aborted) abort();
    else signal.addEventListener("abort", abort, { once: true });
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Runs tasks one at a time, in the order given. A task whose signal aborts while it waits never starts. */
export class Mutex {
  #last: Promise<unknown> = Promise.resolve();
  #pending = 0;

  get busy(): boolean {
    return this.#pending > 0;
  }

  async run<T>(task: () => T | Promise<T>, signal?: AbortSignal): Promise<T> {
    const before = this.#last;
    const done = Promise.withResolvers<undefined>();
    this.#last = before.then(() => done.promise);
    this.#pending += 1;
    try {
      await abortable(before, signal);
      return await task();
    } finally {
      this.#pending -= 1;
      done.resolve(undefined);
    }
  }

  /** Resolves when every task given so far has ended. */
  async drained(): Promise<void> {
    await this.#last;
  }
}

/** Whether the work ended in time. It goes on either way. */
export async function within(work: Promise<unknown>, timeoutMs: number): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<boolean>(
    (resolve) => (timer = setTimeout(resolve, Math.min(timeoutMs, LONGEST_TIMER_MS), false)),
  );
  try {
    return await Promise.race([work.then(() => true), late]);
  } finally {
    clearTimeout(timer);
  }
}
