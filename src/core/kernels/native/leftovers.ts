import { rm } from "node:fs/promises";
import { basename } from "node:path";

const KEEP_MS = 30_000;

/** The private folders of ended kernels. One that died in a cell leaves its own, with the copies that Undo needs. */
export class Leftovers {
  readonly #timers = new Map<string, NodeJS.Timeout>();

  add(folder: string): void {
    // The path is the supervisor's word.
    if (!/^assay-kernel-[0-9a-f]{16}$/.test(basename(folder))) return;
    this.#timers.set(folder, setTimeout(() => void this.#remove(folder), KEEP_MS).unref());
  }

  async removeAll(): Promise<void> {
    await Promise.all([...this.#timers.keys()].map((folder) => this.#remove(folder)));
  }

  async #remove(folder: string): Promise<void> {
    clearTimeout(this.#timers.get(folder));
    await rm(folder, { recursive: true, force: true }).catch(() => undefined);
    this.#timers.delete(folder);
  }
}
