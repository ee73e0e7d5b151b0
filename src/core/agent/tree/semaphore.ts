/** A child that wants a kernel's place. */
export interface Waiter {
  readonly depth: number;
  /** Whether it has children that are queued or running. */
  readonly hasUnfinishedChildren: boolean;
}

/**
 * Holds a session's running children to a cap; the others queue. A child that has children of its own may be waiting
 * for them, so when all running children are such parents, one more is let in. That cannot deadlock, and exceeds the
 * cap by no more than the depth of the tree.
 */
export class ChildSemaphore {
  readonly #running = new Set<Waiter>();
  readonly #queue = new Map<Waiter, () => void>();

  constructor(private readonly cap: () => number) {}

  acquire(child: Waiter, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const giveUp = (): void => {
        this.#queue.delete(child);
        reject(signal.reason as Error);
      };
      signal.addEventListener("abort", giveUp, { once: true });
      this.#queue.set(child, () => {
        signal.removeEventListener("abort", giveUp);
        resolve();
      });
      this.#dispatch();
    });
  }

  release(child: Waiter): void {
    this.#running.delete(child);
    this.#dispatch();
  }

  /** The deepest goes first, so that parents finish and free their places. */
  #dispatch(): void {
    while (this.#queue.size > 0) {
      const stalled = [...this.#running].every((child) => child.hasUnfinishedChildren);
      if (this.#running.size >= this.cap() && !stalled) return;
      const [next, start] = [...this.#queue].reduce((best, other) => (other[0].depth > best[0].depth ? other : best));
      this.#queue.delete(next);
      this.#running.add(next);
      start();
    }
  }
}
