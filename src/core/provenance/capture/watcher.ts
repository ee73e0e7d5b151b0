import { randomBytes } from "node:crypto";
import { type FSWatcher, watch } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join, posix, sep } from "node:path";
import { setImmediate as nextTurn, setTimeout as delay } from "node:timers/promises";
import { codeOf, messageOf } from "../../../base/errors";
import type { Log } from "../../../base/log";
import { SKIPPED } from "../../../base/skipped-folders";
import { within } from "../../../base/waiting";
import { KERNEL_LIMITS } from "../../kernels/settings";
import type { Disk, FoundFile } from "../archive/disk";
import { MAX_FILES_PER_CELL, MAX_WATCHED_FOLDERS } from "../archive/limits";

/** File times come from a clock that lags by up to one tick. */
const TICK_MS = KERNEL_LIMITS.clockTickMs;
/** The most coarse file times there are, on FAT. */
const COARSE_MS = 2000;
/** Linux drops events without a word once 16,384 are queued. */
const FLOOD_EVENTS = 16_000;
/** The first cell gets a head start on the thread that walks the workspace. */
const FIRST_WALK_DELAY_MS = 20;
const COOKIE_WAIT_MS = 1000;
const WATCHES_PER_TURN = 100;
const MAX_UNSORTED = 1000;
/** Assay's own passing files, and those of editors. */
const PASSING = /^\.assay-.*\.tmp$|\.sw[px]$|~$|^\.#|\.vsctmp$|^\.nfs\d/;

/** What the watcher hears while one cell runs. */
export class Window {
  readonly paths = new Set<string>();
  /** Those of `paths` that were created, moved or removed. */
  readonly appeared = new Set<string>();
  /** How often each file was created, moved or removed, where every such event is heard. */
  readonly moves = new Map<string, number>();
  /** Folders whose watch began after the cell did. */
  readonly late = new Set<string>();
  events = 0;
  /** More files changed than `changes` gives. */
  overflowed = false;

  constructor(readonly sinceMs: number) {}
}

/**
 * Finds the files that changed while a cell ran, at a cost that does not grow with the workspace. Linux has a watch for
 * each folder, and queues an event before the call that caused it returns. Other systems watch the tree as one, and
 * report some time later. Where watching fails, each question is a scan.
 */
export class Watcher {
  readonly #watches = new Map<string, FSWatcher>();
  readonly #windows = new Set<Window>();
  readonly #cookies = new Map<string, () => void>();
  /** Paths that appeared, and may be folders to watch. */
  #unsorted = new Set<string>();
  #sorting: Promise<void> | undefined;
  #state: "new" | "watching" | "scanning" | "closed" = "new";
  #opened = false;

  constructor(
    private readonly root: string,
    private readonly disk: Disk,
    private readonly log: Log,
    private readonly platform: NodeJS.Platform = process.platform,
  ) {}

  get scanning(): boolean {
    return this.#state === "scanning";
  }

  start(): void {
    if (this.#state !== "new") return;
    this.#state = "watching";
    this.#watch("");
    if (!this.#perFolder) return;
    this.#unsorted.add("");
    setTimeout(() => void this.#sort(), FIRST_WALK_DELAY_MS).unref();
  }

  /** Gives up on events, for good. */
  scanInstead(reason: string): void {
    if (this.#state === "scanning" || this.#state === "closed") return;
    this.#stop("scanning");
    this.log.warn(
      `The workspace cannot be watched (${reason}). ` +
        "Assay scans it after each cell that runs compiled code, R or a subprocess, which is slower.",
    );
  }

  /** What changed before this resolves is not in the window. */
  async open(): Promise<Window> {
    this.start();
    const first = !this.#opened;
    this.#opened = true;
    if (this.#perFolder && !this.scanning) await this.#drain();
    const byTimes = this.scanning || !this.#perFolder;
    let sinceMs = Date.now() - (first ? TICK_MS : 0);
    if (byTimes || (!first && (this.#sorting !== undefined || this.#unsorted.size > 0))) {
      // Where events are late or absent, file times must tell: after a tick, they have caught up with this moment.
      sinceMs = Date.now() + 1;
      await (byTimes ? delay(TICK_MS + 1) : within(this.#sort(), TICK_MS + 1));
    }
    const window = new Window(sinceMs);
    this.#windows.add(window);
    return window;
  }

  /** The files and folders that changed in the window and still exist. */
  async changes(window: Window): Promise<FoundFile[]> {
    const heard = !this.scanning && (this.#perFolder ? await this.#drain() : await this.#roundTrip());
    await this.#sort();
    const walk = { root: this.root, skip: SKIPPED, sinceMs: window.sinceMs };
    const [paths, appeared, late] = [[...window.paths], [...window.appeared], [...window.late]];
    const unsure = !heard || this.scanning || window.events > FLOOD_EVENTS;
    const lists = await Promise.all([
      paths.length + late.length > 0 ? this.disk.run("changes", { ...walk, paths, appeared, late }) : [],
      unsure ? this.disk.run("scan", { ...walk, maxEntries: MAX_FILES_PER_CELL + 1 }) : [],
    ]);
    const found = [...new Map(lists.flat().map((file) => [file.path, file])).values()];
    const changed = found.filter((file) => this.#counts(file, window));
    window.overflowed = Math.max(changed.length, lists[1].length) > MAX_FILES_PER_CELL;
    return changed.slice(0, MAX_FILES_PER_CELL);
  }

  /** The files that were there when the window opened, and are gone. Only Linux can tell. Ask after `changes`. */
  async removals({ moves, events }: Window): Promise<string[]> {
    // A file that came and went has moved an even number of times.
    const odd = [...moves].flatMap(([path, count]) =>
      count % 2 === 1 && !PASSING.test(posix.basename(path)) ? path : [],
    );
    if (odd.length === 0 || events > FLOOD_EVENTS) return [];
    const files = await this.disk.run("stat", { paths: odd.map((path) => join(this.root, path)) });
    return odd.filter((_, index) => !files[index]);
  }

  /** Whether the path may have changed in the window. */
  covers(window: Window, { path, changedMs }: FoundFile): boolean {
    return window.paths.has(path) || changedMs >= window.sinceMs;
  }

  release(window: Window): void {
    this.#windows.delete(window);
  }

  close(): void {
    this.#stop("closed");
  }

  get #perFolder(): boolean {
    return this.platform === "linux";
  }

  #counts(file: FoundFile, window: Window): boolean {
    if (file.type === "other" || PASSING.test(file.path.slice(file.path.lastIndexOf("/") + 1))) return false;
    if (!this.#perFolder && file.changedMs < window.sinceMs) return false;
    const onlyItsMode = window.paths.has(file.path) && !window.appeared.has(file.path);
    return !onlyItsMode || file.modifiedMs >= window.sinceMs - COARSE_MS;
  }

  #hear(folder: string, event: string, name: string | null): void {
    if (name === null) {
      for (const window of this.#windows) window.events = Infinity;
      return;
    }
    const parts = name.split(sep);
    if (parts.some((part) => SKIPPED.names.includes(part))) return;
    const path = folder === "" ? parts.join("/") : `${folder}/${name}`;
    this.#cookies.get(path)?.();
    // A watch reports the removal of its own folder under that folder's name.
    const fileMoved =
      event === "rename" && this.#perFolder && !this.#watches.has(path) && name !== posix.basename(folder);
    for (const window of this.#windows) {
      if (fileMoved && !window.late.has(folder)) window.moves.set(path, (window.moves.get(path) ?? 0) + 1);
      window.events += 1;
      window.paths.add(path);
      if (event === "rename") window.appeared.add(path);
    }
    if (event === "rename" && this.#perFolder && this.#unsorted.add(path).size > MAX_UNSORTED) void this.#sort();
  }

  /** The first turn may end without a look at the descriptors; the second cannot. */
  async #drain(): Promise<boolean> {
    await nextTurn();
    await nextTurn();
    return true;
  }

  /** Events come in order: once that of a new file is here, so are all earlier ones. */
  async #roundTrip(): Promise<boolean> {
    const name = `.assay-${randomBytes(6).toString("hex")}.tmp`;
    const heard = new Promise<void>((resolve) => this.#cookies.set(name, resolve));
    try {
      await writeFile(join(this.root, name), "");
      return await within(heard, COOKIE_WAIT_MS);
    } catch {
      return false;
    } finally {
      this.#cookies.delete(name);
      await rm(join(this.root, name), { force: true }).catch(() => undefined);
    }
  }

  #sort(): Promise<void> {
    if (this.#unsorted.size === 0 && !this.#sorting) return Promise.resolve();
    this.#sorting ??= this.#watchNewFolders()
      .catch((error: unknown) => this.scanInstead(messageOf(error)))
      .finally(() => (this.#sorting = undefined));
    return this.#sorting;
  }

  async #watchNewFolders(): Promise<void> {
    const watchedNow = new Set<string>();
    while (this.#unsorted.size > 0) {
      const paths = [...this.#unsorted];
      this.#unsorted = new Set();
      // A watch follows its folder, not its path.
      for (const path of paths) if (path !== "" && !watchedNow.has(path)) this.#unwatch(path);
      const request = { root: this.root, skip: SKIPPED, paths, maxEntries: MAX_WATCHED_FOLDERS };
      const fresh = (await this.disk.run("folders", request)).filter((folder) => !this.#watches.has(folder));
      if (this.#watches.size + fresh.length > MAX_WATCHED_FOLDERS) throw new Error("it has too many folders");
      for (const [index, folder] of fresh.entries()) {
        if (index % WATCHES_PER_TURN === WATCHES_PER_TURN - 1) await nextTurn();
        this.#watch(folder);
        for (const window of this.#windows) window.late.add(folder);
      }
      // A folder may have got a subfolder between its listing and its watch.
      watchedNow.clear();
      for (const folder of fresh.filter((folder) => this.#watches.has(folder) && !this.#unsorted.has(folder))) {
        this.#unsorted.add(folder);
        watchedNow.add(folder);
      }
    }
  }

  #watch(folder: string): void {
    if (this.#state !== "watching") return;
    try {
      const options = { persistent: false, recursive: !this.#perFolder };
      const watcher = watch(join(this.root, folder), options, (event, name) => this.#hear(folder, event, name));
      watcher.on("error", (error) => this.scanInstead(error.message));
      this.#watches.set(folder, watcher);
    } catch (error) {
      const gone = folder !== "" && ["ENOENT", "ENOTDIR", "EACCES"].includes(codeOf(error) ?? "");
      if (!gone) this.scanInstead(messageOf(error));
    }
  }

  #unwatch(path: string): void {
    if (!this.#watches.has(path)) return;
    for (const [folder, watcher] of this.#watches) {
      if (folder !== path && !folder.startsWith(`${path}/`)) continue;
      watcher.close();
      this.#watches.delete(folder);
    }
  }

  #stop(state: "scanning" | "closed"): void {
    this.#state = state;
    this.#unsorted.clear();
    for (const watcher of this.#watches.values()) watcher.close();
    this.#watches.clear();
  }
}
