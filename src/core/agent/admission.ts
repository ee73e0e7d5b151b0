/** A child that wants a kernel's place. */
export interface Applicant {
  readonly depth: number;
  /** Whether it has children that are queued or running. */
  readonly hasUnfinishedChildren: boolean;
}

/**
 * Holds a session's running children to a cap; the others queue. A child that has children of its own may be waiting
 * for them, so when all running children are such parents, one more is let in. That cannot deadlock, and exceeds the
 * cap by no more than the depth of the tree.
 */
export class Admission {
  readonly #running = new Set<Applicant>();
  readonly #queue = new Map<Applicant, () => void>();

  constructor(private readonly cap: () => number) {}

  enter(applicant: Applicant, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const giveUp = (): void => {
        this.#queue.delete(applicant);
        reject(signal.reason as Error);
      };
      signal.addEventListener("abort", giveUp, { once: true });
      this.#queue.set(applicant, () => {
        signal.removeEventListener("abort", giveUp);
        resolve();
      });
      this.#admit();
    });
  }

  leave(applicant: Applicant): void {
    this.#running.delete(applicant);
    this.#admit();
  }

  /** The deepest goes first, so that parents finish and free their places. */
  #admit(): void {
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
