import { constants, copyFile, mkdir, realpath, rm, stat, symlink } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { contains } from "../../base/paths";
import { isSecretPath } from "../../base/secret-files";
import { SKIPPED } from "../../base/skipped-folders";
import type { Archive } from "../provenance/archive/archive";
import type { FoundFile } from "../provenance/archive/disk";
import { writablePath } from "../provenance/archive/paths";

const LIMITS = { files: 20_000, fileBytes: 256 * 1024 * 1024, totalBytes: 2 * 1024 ** 3 };

/**
 * Copies the workspace's files into a replay's scratch folder. What a link to the outside leads to is copied too, or the
 * replay would write through it. In the sandbox the link stays: there it may read no more than the cell could.
 */
export class Copier {
  constructor(
    private readonly archive: Archive,
    private readonly folder: string,
    private readonly sandboxed: boolean,
  ) {}

  /** Whether all that is wanted could be copied. */
  async bringAll(isWanted: (path: string) => boolean, signal: AbortSignal): Promise<boolean> {
    const found = await this.#scan("");
    for (const { path } of found.filter(({ type }) => type === "other")) {
      if (found.length < LIMITS.files) found.push(...(await this.#follow(path).catch(() => [])));
    }
    const wanted = found.filter(({ path, type }) => type !== "other" && isWanted(path));
    let room = LIMITS.totalBytes;
    let complete = found.length < LIMITS.files;
    for (const { path, type, bytes } of wanted.sort((a, b) => a.bytes - b.bytes)) {
      signal.throwIfAborted();
      try {
        if (type === "folder") {
          await mkdir(await writablePath(this.folder, path), { recursive: true });
        } else if (bytes <= Math.min(room, LIMITS.fileBytes)) {
          await this.bring(path, { written: false });
          room -= bytes;
        } else {
          complete = false;
        }
      } catch {
        complete = false;
      }
    }
    return complete;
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

  async copy(source: string, path: string): Promise<void> {
    if (!this.#isHidden(path)) await copyFile(source, await this.#vacate(path), constants.COPYFILE_FICLONE);
  }

  /** Makes a link again where it is to stay one. Otherwise gives what to copy in its place. */
  async #follow(path: string): Promise<FoundFile[]> {
    const { root, real } = await this.#resolve(path);
    if (real === join(root, path)) return [];
    if (contains(root, real) || this.sandboxed) {
      const leadsTo = contains(root, real) ? relative(dirname(join(root, path)), real) || "." : real;
      await symlink(leadsTo, await this.#vacate(path));
      return [];
    }
    const [file] = await this.archive.disk.run("stat", { paths: [real] });
    return file ? [{ ...file, path }, ...(file.type === "folder" ? await this.#scan(path) : [])] : [];
  }

  async #scan(folder: string): Promise<FoundFile[]> {
    const { workspace, disk } = this.archive;
    const request = { root: join(workspace, folder), skip: SKIPPED, sinceMs: 0, maxEntries: LIMITS.files };
    const found = await disk.run("scan", request);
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
