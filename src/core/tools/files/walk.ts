import type { Dirent } from "node:fs";
import { opendir, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { isSearched, SKIPPED } from "../../../base/skipped-folders";
import type { Confinement, ResolvedPath } from "./confinement";

export interface Entry extends ResolvedPath {
  /** `outside` is a link that leaves the allowed folders; `hidden` is a key file, or off limits in the sandbox. */
  kind: "file" | "folder" | "outside" | "hidden" | "broken" | "special";
}

const MAX_ENTRIES_PER_FOLDER = 5000;
const byName = new Intl.Collator("en", { numeric: true });

/** A breadth-first walk that enters no environment, cache or version control folder below its start. */
export class Walk {
  /** False once a limit on entries was reached, or a folder could not be read. */
  complete = true;

  constructor(
    private readonly confinement: Confinement,
    private readonly options: { maxDepth: number; maxEntries: number; hidden: boolean },
  ) {}

  async *entries(start: ResolvedPath, signal: AbortSignal): AsyncGenerator<Entry> {
    const queue = [{ folder: start, depth: 1 }];
    const entered = new Set([start.real]);
    let left = this.options.maxEntries;
    for (const { folder, depth } of queue) {
      signal.throwIfAborted();
      const children = await this.#children(folder, depth === 1);
      if (depth > 1 && children.some(({ name }) => SKIPPED.markers.includes(name))) continue;
      for (const child of children) {
        if (!this.options.hidden && child.name.startsWith(".")) continue;
        if (left-- === 0) {
          this.complete = false;
          return;
        }
        const entry = await this.#classify(folder, child);
        yield entry;
        if (entry.kind !== "folder" || depth >= this.options.maxDepth) continue;
        if (!isSearched(child.name) || entered.has(entry.real)) continue;
        entered.add(entry.real);
        queue.push({ folder: entry, depth: depth + 1 });
      }
    }
  }

  async #children(folder: ResolvedPath, isStart: boolean): Promise<Dirent[]> {
    const children: Dirent[] = [];
    try {
      for await (const child of await opendir(folder.real, { bufferSize: 256 })) {
        if (children.push(child) < MAX_ENTRIES_PER_FOLDER) continue;
        this.complete = false;
        break;
      }
    } catch (error) {
      if (isStart) throw error;
      this.complete = false;
    }
    // Links go last, so that a folder is entered under its own name.
    return children.sort(
      (a, b) => Number(a.isSymbolicLink()) - Number(b.isSymbolicLink()) || byName.compare(a.name, b.name),
    );
  }

  async #classify(folder: ResolvedPath, child: Dirent): Promise<Entry> {
    const shown = folder.shown === "." ? child.name : `${folder.shown}/${child.name}`;
    let real = join(folder.real, child.name);
    let type: Pick<Dirent, "isFile" | "isDirectory"> = child;
    if (child.isSymbolicLink()) {
      try {
        real = await realpath(real);
        type = await stat(real);
      } catch {
        return { real, shown, kind: "broken" };
      }
    }
    const permission = this.confinement.check({ real, shown }, "read");
    if (permission !== "allowed") return { real, shown, kind: permission === "outside" ? "outside" : "hidden" };
    return { real, shown, kind: type.isFile() ? "file" : type.isDirectory() ? "folder" : "special" };
  }
}

/** Zero for a file that has gone since it was listed. */
export async function sizeOf(entry: Entry): Promise<number> {
  return (await stat(entry.real).catch(() => null))?.size ?? 0;
}
