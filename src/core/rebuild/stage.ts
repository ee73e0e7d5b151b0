import { mkdir, mkdtemp, realpath, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inSlices, mapInSlices, type Pausable } from "../../base/pacing";
import { isInside } from "../../base/paths";
import { shortHash } from "../../base/text";
import type { Difference } from "../../protocol/reproduction";
import type { Archive } from "../provenance/archive/archive";
import type { FoundFile } from "../provenance/archive/disk";
import { entryLabel } from "../provenance/archive/listings";
import { foldersOf, writablePath } from "../provenance/archive/paths";
import { wholeOf } from "../provenance/differences/databases";
import type { Contents, RecipeCell } from "../provenance/recipe/recipe";
import { Copier } from "./copier";
import type { RecipeInput, Today } from "./today";

/** What readying the folder for one cell did to it. */
export interface Staging {
  folders: string[];
  placed: string[];
  removed: string[];
}

export interface StageOptions {
  archive: Archive;
  contents: Contents;
  today: Today;
  cells: RecipeCell[];
  /** Earlier cells that are not replayed. What they wrote is left out, so that a slice which needs it shows that. */
  skipped: RecipeCell[];
  /** Copies the workspace even where the known inputs should do. */
  whole: boolean;
  /** The artifact. It is never there beforehand, unless a cell read it. */
  target: string;
  /** An old version, or a record: an input that any cell has since replaced comes from Assay's copy. */
  past: boolean;
  /** Every input comes from Assay's copy if it has changed, and what has arrived since is not there. */
  originalInputs?: boolean | undefined;
  /** Those of `Stage.edited` that are in place from the start as they are today, and not cleared away. */
  kept: Set<string>;
  sandboxed: boolean;
}

/** The scratch folder of one replay: today's workspace, without what the replayed cells made. */
export class Stage {
  /** By path. */
  readonly changedInputs = new Map<string, Difference>();
  /** By path; the empty one stands for the whole workspace. */
  readonly warnings = new Map<string, string>();
  /** Files that have changed since the cells ran, that they may read, and that could not be copied. */
  readonly lacking: string[] = [];
  /** What the cells make and others have changed: files, and folders that were added to. With the cells that make each. */
  readonly edited = new Map<string, Set<string>>();
  /** Whether it began as a copy of the workspace, and not with the known inputs only. */
  isWhole = false;
  readonly folder: string;
  /** For the kernels' own temporary files. */
  readonly temporary: string;
  readonly sandboxed: boolean;
  /** Where each file came from: `today`, `replay`, or the hash of Assay's copy. */
  readonly #sources = new Map<string, string>();
  /** Today's files, by the folder that a cell has yet to make for them. */
  readonly #waiting = new Map<string, FoundFile[]>();
  readonly #replayed: Map<string, RecipeCell>;
  readonly #written = new Set<string>();
  readonly #deleters = new Map<string, RecipeCell>();
  readonly #makers = new Map<string, RecipeCell>();
  readonly #copier: Copier;
  readonly #mayReadMore: boolean;
  /** When the first of the cells began. */
  readonly #sinceMs: number;

  private constructor(
    private readonly root: string,
    private readonly options: StageOptions,
  ) {
    const { archive, cells, today } = options;
    this.folder = join(root, "workspace");
    this.temporary = join(root, "tmp");
    // Code that nobody approved, because it ran in the sandbox, must not run outside it now.
    this.sandboxed = options.sandboxed || cells.some(({ trace }) => trace.sandboxed);
    this.#replayed = new Map(cells.map((cell) => [cell.cellId, cell]));
    this.#mayReadMore = cells.some((cell) => today.mayReadMore(cell));
    this.#sinceMs = cells[0] ? today.startOf(cells[0]) : 0;
    this.#copier = new Copier(archive, this.folder, this.sandboxed);
  }

  get keepsEdits(): boolean {
    return this.options.kept.size > 0;
  }

  static async create(options: StageOptions): Promise<Stage> {
    return new Stage(await realpath(await mkdtemp(join(tmpdir(), "assay-replay-"))), options);
  }

  /** Before the first cell. A large workspace is copied only if the cells may read more than their known inputs. */
  async fill(signal: AbortSignal): Promise<void> {
    const { today } = this.options;
    await Promise.all([mkdir(this.folder), mkdir(this.temporary)]);
    await inSlices(this.#index());
    this.isWhole = this.options.whole || this.#mayReadMore || (await this.#copier.isWorkspaceSmall());
    if (this.isWhole) {
      const { files, complete } = await this.#copier.survey(this.#sinceMs);
      await this.#bringAll(await inSlices(this.#choose(files)), signal);
      if (!complete) this.lacking.push("the rest of the workspace");
    }
    for (const path of this.#written) {
      if (this.#isKept(path) && today.fileAt(path)) await this.#bring(path);
    }
    // A file that a cell will edit in place is there before that, for any cell that lists its folder.
    for (const [input, cell] of await inSlices(this.#editedInPlace())) await this.#place(input, cell);
  }

  /** Before each cell. */
  async prepare(cell: RecipeCell, signal: AbortSignal): Promise<Staging> {
    const { deleted = [], created = [] } = cell.trace;
    const folders = await inSlices(this.#foldersFor(cell));
    for (const folder of folders) await this.#attempt(folder, (path) => mkdir(path, { recursive: true }));
    // A rename makes a file look new to the watcher, though the cell may have read it.
    const read = new Set(cell.inputs.filter(({ kind }) => kind === undefined).map(({ path }) => path));
    const removed = created.filter((path) => !read.has(path) && !this.#isKept(path));
    if (this.options.originalInputs) await this.#removeArrivals(cell);
    for (const path of removed) {
      await this.#attempt(path, (file) => rm(file, { force: true }));
      this.#sources.delete(path);
    }
    const placed = new Set<string>();
    const wanted = await mapInSlices(cell.inputs, (input) => (this.#needsPlacing(input, cell) ? [input] : []));
    for (const input of wanted.flat()) {
      signal.throwIfAborted();
      if (await this.#place(input, cell)) placed.add(input.path);
    }
    // What a cell only deletes has to exist, and may hold anything.
    for (const path of deleted) {
      if (await this.#attempt(path, (file) => writeFile(file, "", { flag: "wx" }))) placed.add(path);
      this.#sources.delete(path);
    }
    for (const path of cell.outputs) {
      if (cell.needed) this.#sources.set(path, "replay");
      else this.#sources.delete(path);
    }
    return { folders, placed: [...placed], removed };
  }

  /** After each cell: the folders that it made get the other files that they hold today. */
  async finish({ trace }: RecipeCell, signal: AbortSignal): Promise<void> {
    for (const folder of trace.made ?? []) {
      const files = this.#waiting.get(folder);
      this.#waiting.delete(folder);
      if (files && (await this.#attempt(folder, stat))) await this.#bringAll(files, signal);
    }
  }

  /** Whether the folder holds this file of the workspace, as it is today. */
  hasTodays(path: string): boolean {
    return this.#sources.get(path) === "today";
  }

  /** For a kernel with a workspace of its own: which files to take from that. Null if the known inputs are all. */
  changesWanted(): { sinceMs: number; written: string[]; made: string[] } | null {
    if (!this.#mayReadMore) return null;
    return { sinceMs: this.#sinceMs, written: [...this.#written], made: [...this.#makers.keys()] };
  }

  async remove(): Promise<void> {
    await this.options.archive.disk.run("remove", { folder: this.root }).catch(() => undefined);
  }

  /** What the cell would now find where it listed or looked, and did not find then. */
  async #removeArrivals({ inputs }: RecipeCell): Promise<void> {
    for (const input of inputs.filter(({ kind, entries }) => kind === "absent" || entries)) {
      const before = new Set(input.entries?.map((name) => entryLabel(input.path, name)));
      for (const path of this.options.today.changeOf(input).found.map((label) => label.replace(/\/$/, ""))) {
        if (before.has(path) || this.#sources.get(path) === "replay") continue;
        await this.#attempt(path, (file) => rm(file, { recursive: true, force: true }));
        this.#sources.delete(path);
      }
    }
  }

  *#index(): Pausable<void> {
    const { cells, today, target, past } = this.options;
    for (const cell of cells) {
      for (const path of cell.trace.deleted ?? []) this.#deleters.set(path, cell);
      for (const folder of cell.trace.made ?? []) this.#makers.set(folder, cell);
      for (const path of cell.outputs) {
        this.#written.add(path);
        const isEdited = today.fileAt(path) && !this.#replayed.has(today.writerOf(path) ?? "");
        if (isEdited && !past && wholeOf(path) !== wholeOf(target)) this.#noteEdited(wholeOf(path), cell);
        yield;
      }
    }
  }

  /** The first read of each of the user's files that the cells go on to replace, and of which Assay has a copy. */
  *#editedInPlace(): Pausable<[RecipeInput, RecipeCell][]> {
    const found: [RecipeInput, RecipeCell][] = [];
    const unmet = new Set(this.#written);
    for (const cell of this.options.cells) {
      for (const input of cell.inputs) {
        const isFirst = input.kind === undefined && unmet.delete(input.path);
        if (isFirst && !input.madeBy && this.#takesCopy(input, cell)) found.push([input, cell]);
        yield;
      }
      for (const path of cell.outputs) unmet.delete(path);
    }
    return found;
  }

  /** Those of today's entries that are there from the start. */
  *#choose(entries: FoundFile[]): Pausable<FoundFile[]> {
    const { skipped, today, kept } = this.options;
    const earlier = new Set(skipped.map(({ cellId }) => cellId));
    // A log goes with its database: beside another one it would corrupt that.
    const rebuilt = new Set([...this.#written].map(wholeOf));
    const looksAbout = (cell: RecipeCell): boolean =>
      today.mayReadMore(cell) || cell.inputs.some(({ kind }) => kind === "absent");
    const lookers = new Set(this.options.past ? [] : [...new Set(this.#makers.values())].filter(looksAbout));
    const chosen: FoundFile[] = [];
    for (const entry of entries) {
      yield;
      const { path } = entry;
      if (rebuilt.has(wholeOf(path)) || this.#makers.has(path) || earlier.has(today.writerOf(path) ?? "")) continue;
      const folder = foldersOf(path).findLast((outer) => this.#makers.has(outer));
      const maker = folder === undefined ? undefined : this.#makers.get(folder);
      if (folder !== undefined && maker && lookers.has(maker)) this.#noteEdited(folder, maker);
      if (folder === undefined || kept.has(folder)) chosen.push(entry);
      else if (!this.#waiting.get(folder)?.push(entry)) this.#waiting.set(folder, [entry]);
    }
    return chosen;
  }

  async #bringAll(entries: FoundFile[], signal: AbortSignal): Promise<void> {
    const sinceMs = this.#sinceMs;
    const left = new Set(await this.#copier.bringAll(entries, sinceMs, signal));
    for (const entry of entries) if (!left.has(entry) && entry.type === "file") this.#sources.set(entry.path, "today");
    if (left.size === 0 || !this.#mayReadMore) return;
    this.warnings.set("", "Only a part of the workspace could be copied for the replay.");
    // A file that is as it was when the cells ran cannot be why their result would differ now.
    for (const { path, changedMs } of left) if (changedMs >= sinceMs) this.lacking.push(path);
  }

  /** Those that the cell found, or that lead to its files, and that it does not make itself. */
  *#foldersFor({ trace, inputs, outputs }: RecipeCell): Pausable<string[]> {
    const { folders = [], made = [], deleted = [] } = trace;
    const wanted = new Set(folders);
    for (const input of inputs) {
      const found = input.kind === undefined ? [input.path] : this.options.today.changeOf(input).found;
      // A folder's label ends in a slash, so it counts as on its own way.
      for (const path of found.filter(isInside)) for (const folder of foldersOf(path)) wanted.add(folder);
      yield;
    }
    for (const path of [...outputs, ...deleted, ...made]) {
      for (const folder of foldersOf(path)) wanted.add(folder);
      yield;
    }
    const own = new Set(made);
    return [...wanted].filter((folder) => ![...foldersOf(folder), folder].some((outer) => own.has(outer)));
  }

  /** Also notes how the input differs from what was read. */
  #needsPlacing(input: RecipeInput, reader: RecipeCell): boolean {
    const { today, past } = this.options;
    const { path, kind, madeBy } = input;
    const change = today.changeOf(input).kind;
    if (this.#replayed.has(madeBy ?? "")) {
      if (change === "modified") this.#noteRebuilt(path);
      return false;
    }
    if (kind === undefined && !past && this.#sources.get(path) === "replay") {
      const detail = `${path} was edited after a cell wrote it and before another read it. The replay has no such edit.`;
      if (input.sha256 !== null && reader.needed) this.changedInputs.set(path, { kind: "input", path, detail });
      return false;
    }
    if (kind === undefined) return change !== "same" || (isInside(path) && this.#sources.get(path) !== "today");
    if (this.options.originalInputs && kind === "listing") return false;
    if (this.#written.has(path) || this.#makers.has(path) || this.#deleters.has(path)) return false;
    this.#noteChange(input);
    // A link has come with the rest of the workspace.
    return kind === "present" && !input.leadsTo && change === "same" && isInside(path) && !this.#sources.has(path);
  }

  #noteEdited(path: string, { cellId }: RecipeCell): void {
    this.edited.set(path, (this.edited.get(path) ?? new Set<string>()).add(cellId));
  }

  #noteRebuilt(path: string): void {
    const writer = this.options.today.writerOf(path);
    if (this.#replayed.has(writer ?? "")) return;
    this.warnings.set(
      path,
      writer
        ? `Another cell has written ${path} since. The replay rebuilt the version that was read.`
        : `${path} has been edited since. The replay rebuilt it, without that edit.`,
    );
  }

  #noteChange(input: RecipeInput): void {
    const { today } = this.options;
    const { path } = input;
    const { kind, part, detail } = today.changeOf(input);
    if (kind === "same" || kind === "unknown" || (this.options.originalInputs && kind === "added")) return;
    const hashes = input.keyId
      ? ""
      : ` (${shortHash(input.sha256)} then, ${shortHash(today.fileAt(path)?.sha256)} now)`;
    const said =
      kind === "deleted"
        ? `The input ${path} no longer exists.`
        : kind === "added"
          ? `${path} did not exist when the code looked for it, and does now.`
          : `The input ${part ? `${part} in ` : ""}${path} has changed since it was read${hashes}.`;
    this.changedInputs.set(part ? `${path}\0${part}` : path, { kind: "input", path, detail: detail ?? said });
  }

  /** Whether it put a file there. */
  async #place(input: RecipeInput, reader: RecipeCell): Promise<boolean> {
    const { today, contents } = this.options;
    const { path, sha256 } = input;
    const { kind: change, found } = today.changeOf(input);
    if (this.#isKept(path)) return false;
    const kept = change !== "same" && sha256 && this.#takesCopy(input, reader) ? await contents(sha256) : null;
    if (kept && sha256) {
      if (this.#sources.get(path) !== sha256) await this.#copier.copy(kept, path);
      this.#sources.set(path, sha256);
      const how = change === "deleted" ? "deleted" : "modified";
      this.warnings.set(path, `${path} has since been ${how}. The replay used Assay's copy of it.`);
      return true;
    }
    if (input.kind === undefined) this.#noteChange(input);
    // An earlier cell of the history may have been given Assay's copy.
    if (change === "deleted" && this.#sources.delete(path))
      await this.#attempt(path, (file) => rm(file, { force: true }));
    if (!isInside(path) || !found.includes(path) || this.#sources.get(path) === "today") return false;
    await this.#bring(path);
    return true;
  }

  /** An input is taken as it is today, unless the cells that are asked about changed it themselves. */
  #takesCopy({ path, superseded, carried, madeBy }: RecipeInput, reader: RecipeCell): boolean {
    const { today, past } = this.options;
    const exists = today.fileAt(path) !== null;
    const writer = today.writerOf(path);
    if (!isInside(path)) return false;
    if (this.options.originalInputs) return true;
    // Assay may hold the bytes of a user's file only because the artifact is a copy of it.
    if (past) return exists ? Boolean(superseded && writer) : Boolean(superseded ?? carried ?? madeBy);
    const changer = exists ? this.#replayed.get(writer ?? "") : this.#deleters.get(path);
    if (superseded && changer) return changer.needed || !reader.needed;
    // That the artifact itself is no longer what the cell made of it is told apart.
    return Boolean(superseded) && path === this.options.target && !writer;
  }

  async #bring(path: string): Promise<void> {
    await this.#copier.bring(path, { written: this.#written.has(path) });
    this.#sources.set(path, "today");
  }

  #isKept(path: string): boolean {
    return this.options.kept.has(wholeOf(path)) && this.#written.has(path);
  }

  /** Whether it worked. A label beneath a link that leads out of the folder is left alone. */
  #attempt(label: string, work: (path: string) => Promise<unknown>): Promise<boolean> {
    return writablePath(this.folder, label)
      .then(work)
      .then(
        () => true,
        () => false,
      );
  }
}
