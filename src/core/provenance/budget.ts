import { dirname } from "node:path";
import type { Archive } from "./archive/archive";
import { filesUnder, freeOldest } from "./retention";

/** Of the budget: how far below it to free, and how much must be added before a store that stays over is tried again. */
const SLACK = 0.2;

export interface StoreSize {
  /** The whole data folder, with the database and the checkpoints. */
  totalBytes: number;
  versionBytes: number;
  budgetBytes: number;
}

/** Keeps the contents of versions within a size, as far as freeing what can be rebuilt allows. */
export class Budget {
  /** Counted once, and then added to, so that most cells cost no query. It may err on the high side. */
  #bytes: number | undefined;
  #retryAtBytes = 0;
  #freeing = false;

  constructor(
    private readonly archive: Archive,
    private readonly limitBytes: () => number,
    private readonly busySinceMs: () => number,
  ) {}

  /** Call after versions of this size were added. Any freeing goes on in the background. */
  spend(bytes: number): void {
    this.#bytes = this.#bytes === undefined ? this.archive.versions.storedBytes() : this.#bytes + bytes;
    if (!this.#freeing && this.#isDue()) void this.archive.later(this.#free());
  }

  async size(): Promise<StoreSize> {
    const { archive } = this;
    const files = await filesUnder(archive, dirname(archive.blobs));
    const totalBytes = files.reduce((sum, { bytes }) => sum + bytes, 0);
    return { totalBytes, versionBytes: archive.versions.storedBytes(), budgetBytes: this.limitBytes() };
  }

  #isDue(): boolean {
    return (this.#bytes ?? 0) > Math.max(this.limitBytes(), this.#retryAtBytes);
  }

  async #free(): Promise<void> {
    const { archive } = this;
    this.#freeing = true;
    try {
      while (this.#isDue()) {
        const limit = this.limitBytes();
        const before = (this.#bytes = archive.versions.storedBytes());
        // Should this fail, the next cell does not try again at once.
        this.#retryAtBytes = before > limit ? before + limit * SLACK : 0;
        if (before <= limit) return;
        await freeOldest(archive, before - limit * (1 - SLACK), this.busySinceMs);
        const addedMeanwhile = this.#bytes - before;
        this.#bytes = archive.versions.storedBytes();
        const left = this.#bytes - addedMeanwhile;
        this.#retryAtBytes = left > limit ? left + limit * SLACK : 0;
      }
    } finally {
      this.#freeing = false;
    }
  }
}
