import { constants, copyFile, mkdir, realpath, rm, stat, symlink, utimes } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { codeOf } from "../../base/errors";
import { contains } from "../../base/paths";
import { isSecretPath } from "../../base/secret-files";
import { SKIPPED } from "../../base/skipped-folders";
import type { Archive } from "../provenance/archive/archive";
import type { FoundFile } from "../provenance/archive/disk";
import { writablePath } from "../provenance/archive/paths";

const LIMITS = { files: 20_000, fileBytes: 256 * 1024 * 1024, totalBytes: 2 * 1024 ** 3 };
/** A workspace within these is copied whole for every replay. */
const SMALL = { files: 500, totalBytes: 32 * 1024 * 1024 };
const MAX_CHANGED_FILES = 100_000;

/**
 * Copies the workspace's files into a replay's scratch folder. What a link to the outside leads to is copied too, or the
 * replay would write through it. In the sandbox the link stays: there it may read no more than the cell could.
 */
export class Copier {
  #room = LIMITS.totalBytes;

  constructor(
    private readonly archive: Archive,
    private readonly folder: string,
    private readonly sandboxed: boolean,
  ) {}

  async isWorkspaceSmall(): Promise<boolean> {
    const found = await this.#scan("", 0, SMALL.files);
    const bytes = found.reduce((sum, file) => sum + file.bytes, 0);
    // A link may lead to any amount.
    return found.length < SMALL.files && bytes <= SMALL.totalBytes && found.every(({ type }) => type !== "other");
  }

  /** The workspace's entries up to the limit. `complete` says that they include all that changed since that time. */
  async survey(sinceMs: number): Promise<{ files: FoundFile[]; complete: boolean }> {
    const files = new Map<string, FoundFile>();
    let complete = true;
    const add = async (folder: string): Promise<void> => {
      const room = Math.max(0, LIMITS.files - files.size);
      const some = await this.#scan(folder, 0, room);
      const changed = some.length < room ? [] : await this.#scan(folder, sinceMs, MAX_CHANGED_FILES);
      complete &&= changed.length < MAX_CHANGED_FILES;
      for (const file of [...some, ...changed]) files.set(file.path, file);
    };
    await add("");
    const entered = new Set<string>();
    // A Map's iterator also visits what is added while it runs.
    for (const link of files.values()) {
      const target = link.type === "other" ? await this.#follow(link.path).catch(() => null) : null;
      if (!target) continue;
      const changedMs = Math.max(link.changedMs, target.changedMs);
      files.set(link.path, { ...target, path: link.path, changedMs });
      if (target.type !== "folder" || entered.has(target.path)) continue;
      entered.add(target.path);
      await add(link.path);
    }
    return { files: [...files.values()], complete };
  }

  /** Gives the entries that it could not copy. Those that changed since that time come first, whatever their size. */
  async bringAll(entries: FoundFile[], sinceMs: number, signal: AbortSignal): Promise<FoundFile[]> {
    const isOld = ({ changedMs }: FoundFile): number => Number(changedMs < sinceMs);
    const left: FoundFile[] = [];
    for (const entry of entries.toSorted((a, b) => isOld(a) - isOld(b) || a.bytes - b.bytes)) {
      signal.throwIfAborted();
      const { path, type, bytes } = entry;
      try {
        if (type === "other") {
          await this.#relink(path).catch(() => undefined);
        } else if (type === "folder") {
          await mkdir(await writablePath(this.folder, path), { recursive: true });
        } else if (bytes <= Math.min(this.#room, isOld(entry) ? LIMITS.fileBytes : Infinity)) {
          await this.bring(path, { written: false });
          this.#room -= bytes;
        } else {
          left.push(entry);
        }
      } catch (error) {
        // What has gone since, or what no cell could read either, is not missed.
        if (!["ENOENT", "EACCES"].includes(String(codeOf(error)))) left.push(entry);
      }
    }
    return left;
  }

  /** A large file outside the workspace is linked to, unless the replay is known to write it. */
  async bring(path: string, { written }: { written: boolean }): Promise<void> {
    const { root, real } = await this.#resolve(path);
    if (contains(root, real)) return this.#isHidden(relative(root, real)) ? undefined : this.copy(real, path);
    if (!this.sandboxed && (written || (await stat(real)).size <= LIMITS.fileBytes)) return this.copy(real, path);
    if (written) return;
    const target = await this.#vacate(path).catch(() => null);
    // It may be there already, beneath a folder that is a link.
    if (target) await symlink(real, target);
  }

  /** The copy keeps the file's time, by which code may choose the newest. */
  async copy(source: string, path: string): Promise<void> {
    if (this.#isHidden(path)) return;
    const [target, { atimeMs, mtimeMs }] = await Promise.all([this.#vacate(path), stat(source)]);
    await copyFile(source, target, constants.COPYFILE_FICLONE);
    await utimes(target, atimeMs / 1000, mtimeMs / 1000);
  }

  /** What to copy in a link's place, by its real path. Null where it is to stay a link. */
  async #follow(path: string): Promise<FoundFile | null> {
    const { root, real } = await this.#resolve(path);
    if (contains(root, real) || this.sandboxed) return null;
    const [file] = await this.archive.disk.run("stat", { paths: [real] });
    return file && file.type !== "other" ? { ...file, path: real } : null;
  }

  async #relink(path: string): Promise<void> {
    const { root, real } = await this.#resolve(path);
    if (real === join(root, path) || !(contains(root, real) || this.sandboxed)) return;
    const leadsTo = contains(root, real) ? relative(dirname(join(root, path)), real) || "." : real;
    await symlink(leadsTo, await this.#vacate(path));
  }

  async #scan(folder: string, sinceMs: number, maxEntries: number): Promise<FoundFile[]> {
    const { workspace, disk } = this.archive;
    const found = await disk.run("scan", { root: join(workspace, folder), skip: SKIPPED, sinceMs, maxEntries });
    return folder === "" ? found : found.map((file) => ({ ...file, path: `${folder}/${file.path}` }));
  }

  async #resolve(path: string): Promise<{ root: string; real: string }> {
    const { workspace } = this.archive;
    const [root, real] = await Promise.all([realpath(workspace), realpath(join(workspace, path))]);
    return { root, real };
  }

  /** The sandbox hides such files from cells, so a replay in it gets no copy. */
  #isHidden(path: string): boolean {
    return this.sandboxed && isSecretPath(path);
  }

  async #vacate(path: string): Promise<string> {
    const target = await writablePath(this.folder, path);
    await mkdir(dirname(target), { recursive: true });
    await rm(target, { force: true });
    return target;
  }
}
