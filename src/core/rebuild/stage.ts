import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isInside } from "../../base/paths";
import { shortHash } from "../../base/text";
import type { Difference } from "../../protocol/reproduction";
import type { Archive } from "../provenance/archive/archive";
import { foldersOf, writablePath } from "../provenance/archive/paths";
import type { Contents, RecipeCell } from "../provenance/recipe/recipe";
import { changeOf } from "../provenance/records";
import { Copier } from "./copier";

/** What readying the folder for one cell did to it. */
export interface Staging {
  folders: string[];
  placed: string[];
  removed: string[];
}

/** The scratch folder of one replay. Before each cell, it gets what that cell found in the workspace. */
export class Stage {
  /** By path. */
  readonly changedInputs = new Map<string, Difference>();
  /** By path; the empty one stands for the whole workspace. */
  readonly warnings = new Map<string, string>();
  /** For each path, the recorded hash that its content stands for. */
  readonly #placed = new Map<string, string | null>();
  readonly #replayed: Set<string>;
  readonly #written: Set<string>;
  readonly #copier: Copier;

  private constructor(
    readonly folder: string,
    private readonly archive: Archive,
    private readonly contents: Contents,
    private readonly cells: RecipeCell[],
    readonly sandboxed: boolean,
  ) {
    this.#replayed = new Set(cells.map(({ cellId }) => cellId));
    this.#written = new Set(cells.flatMap(({ outputs }) => outputs));
    this.#copier = new Copier(archive, folder, sandboxed);
  }

  static async create(archive: Archive, contents: Contents, cells: RecipeCell[], inSandbox: boolean): Promise<Stage> {
    // Code that nobody approved, because it ran in the sandbox, must not run outside it now.
    const sandboxed = inSandbox || cells.some(({ trace }) => trace.sandboxed);
    return new Stage(
      await realpath(await mkdtemp(join(tmpdir(), "assay-replay-"))),
      archive,
      contents,
      cells,
      sandboxed,
    );
  }

  /** For the reads that were not seen. What the cells write or make is left out. */
  async copyWorkspace(signal: AbortSignal): Promise<void> {
    const made = new Set(this.cells.flatMap(({ trace }) => trace.made ?? []));
    const isWanted = (path: string): boolean =>
      !this.#written.has(path) && ![...foldersOf(path), path].some((folder) => made.has(folder));
    const complete = await this.#copier.bringAll(isWanted, signal);
    if (!complete) this.warnings.set("", "Only a part of the workspace could be copied for the replay.");
  }

  async prepare(cell: RecipeCell, signal: AbortSignal): Promise<Staging> {
    const { folders: found = [], made = [], created = [], deleted = [] } = cell.trace;
    const inputs = cell.inputs.filter(({ path, sha256, madeBy, kind }) => {
      if (kind !== undefined) return false;
      return !(madeBy !== undefined && this.#replayed.has(madeBy)) && this.#placed.get(path) !== sha256;
    });
    const paths = [...inputs.map(({ path }) => path).filter(isInside), ...cell.outputs, ...deleted, ...made];
    const own = new Set(made);
    const folders = [...new Set([...found, ...paths.flatMap(foldersOf)])].filter(
      (folder) => ![...foldersOf(folder), folder].some((outer) => own.has(outer)),
    );
    for (const folder of folders) await this.#attempt(folder, (path) => mkdir(path, { recursive: true }));
    // A rename makes a file look new to the watcher, though the cell may have read it.
    const removed = created.filter((path) => !cell.inputs.some((input) => input.path === path));
    for (const path of removed) await this.#attempt(path, (file) => rm(file, { force: true }));

    await this.#noteRebuilt(cell);
    const files = await this.archive.hash(inputs.map(({ path }) => path));
    const placed: string[] = [];
    for (const [index, input] of inputs.entries()) {
      signal.throwIfAborted();
      const now = files[index];
      if (await this.#place(input, changeOf(input, now), now?.sha256)) placed.push(input.path);
    }
    // What a cell only deletes has to exist, and may hold anything.
    for (const path of deleted) {
      if (await this.#attempt(path, (file) => writeFile(file, "", { flag: "wx" }))) placed.push(path);
    }
    for (const path of [...cell.outputs, ...deleted]) this.#placed.delete(path);
    return { folders, placed, removed };
  }

  async remove(): Promise<void> {
    await rm(this.folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
  }

  /** An input that the replay makes anew is not the one on disk, if the user has edited that. */
  async #noteRebuilt({ inputs }: RecipeCell): Promise<void> {
    const rebuilt = inputs.filter(({ madeBy, superseded }) => !superseded && this.#replayed.has(madeBy ?? ""));
    const files = await this.archive.hash(rebuilt.map(({ path }) => path));
    for (const [index, input] of rebuilt.entries()) {
      if (changeOf(input, files[index]) !== "modified") continue;
      this.warnings.set(input.path, `${input.path} has been edited since. The replay rebuilt it, without that edit.`);
    }
  }

  /** The user's own edits are replayed as they are, and named. What a cell replaced comes from Assay's copy. */
  async #place(
    input: RecipeCell["inputs"][number],
    change: string | null,
    now: string | null | undefined,
  ): Promise<boolean> {
    const { path, sha256 } = input;
    this.#placed.set(path, sha256);
    const byCell = input.superseded && (!now || this.archive.versions.matching(path, now)?.cellId);
    // Assay may hold the bytes of a user's file only because the artifact is a copy of it.
    const supplied = change === "deleted" && (input.carried ?? input.madeBy);
    const kept = change && sha256 && isInside(path) && (byCell || supplied) ? await this.contents(sha256) : null;
    if (kept) {
      await this.#copier.copy(kept, path);
      if (!input.replaced)
        this.warnings.set(path, `${path} has since been ${change}. The replay used Assay's copy of it.`);
      return true;
    }
    if (change) {
      const hashes = `${shortHash(sha256)} then, ${shortHash(now)} now`;
      const what = change === "deleted" ? "no longer exists" : `has changed since it was read (${hashes})`;
      this.changedInputs.set(path, { kind: "input", path, detail: `The input ${path} ${what}.` });
    }
    if (change === "deleted" || !isInside(path)) return false;
    await this.#copier.bring(path, { written: this.#written.has(path) });
    return true;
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
