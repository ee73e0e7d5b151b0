import { readlink, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { AssayError, codeOf } from "../../../base/errors";
import { contains, expandTilde } from "../../../base/paths";
import { isSecretPath } from "../../../base/secret-files";
import { assayHome } from "../../../base/home";
import type { Protection } from "../../sandbox/policy";
import { OutsideWorkspaceError } from "../tool";

export interface FileScope {
  workspace: string;
  dataFolders(): string[];
  /** The sandbox's rules, as absolute paths. Under them, data folders are read-only. */
  protect?: Protection | Promise<Protection> | undefined;
}

export interface ResolvedPath {
  /** With every symlink resolved. The only path to open. */
  real: string;
  /** For the model and the user: relative to the workspace where it can be, with forward slashes. */
  shown: string;
}

export type Permission = "allowed" | "outside" | "secret" | "protected";
type Access = "read" | "write";

const MAX_LINKS = 40;

/** Which paths the file tools may touch, as of one call. */
export class Confinement {
  private constructor(
    private readonly scope: FileScope,
    private readonly workspace: string,
    private readonly dataFolders: string[],
    private readonly own: string[],
    private readonly protect: Protection | undefined,
  ) {}

  static async of(scope: FileScope): Promise<Confinement> {
    const real = (paths: string[]): Promise<string[]> =>
      Promise.all(paths.map((path) => followLinks(resolve(scope.workspace, path)).catch(() => resolve(path))));
    const protect = await scope.protect;
    return new Confinement(
      scope,
      await followLinks(resolve(scope.workspace)),
      await real(scope.dataFolders()),
      await real(["config.json", "workspaces"].map((name) => join(assayHome(), name))),
      protect && { unreadable: await real(protect.unreadable), unwritable: await real(protect.unwritable) },
    );
  }

  /** The path need not exist. Throws when it is not allowed. */
  async resolve(path: string, access: Access): Promise<ResolvedPath> {
    const written = resolve(this.scope.workspace, expandTilde(path));
    const shown = this.#show(written);
    // On Windows, merely looking at a UNC path contacts its server.
    const foreign = written.startsWith("\\\\") && !this.#roots().some((root) => contains(root, written));
    const real = foreign ? written : await followLinks(written);
    switch (this.check({ real, shown }, access)) {
      case "allowed":
        return { real, shown };
      case "secret":
        throw secretError(shown);
      case "protected":
        throw new AssayError("tool.protected", `The approval mode "sandbox" does not let tools ${access} ${shown}.`, {
          remedy: "Only the user can change that, with the approval setting.",
        });
      case "outside": {
        const isFolder = !foreign && (await stat(real).catch(() => null))?.isDirectory() === true;
        const folder = isFolder ? real : dirname(real);
        throw new OutsideWorkspaceError(
          `${shown} ${real === written ? "is" : `leads to ${real},`} outside the workspace and its data folders. ` +
            `The user can add ${folder} as a data folder (tools.dataFolders in the config).`,
          folder,
        );
      }
    }
  }

  check({ real, shown }: ResolvedPath, access: Access): Permission {
    // Without regard to case, since a name that does not exist yet is not corrected by the filesystem.
    const under = (folders: string[]): boolean => folders.some((f) => contains(f.toLowerCase(), real.toLowerCase()));
    const root = this.#roots().find((folder) => contains(folder, real));
    if (under(this.own) || isSecretPath(basename(shown)) || isSecretPath(root ? relative(root, real) : real)) {
      return "secret";
    }
    if (this.protect && under(this.protect.unreadable)) return "protected";
    if (this.protect && access === "write" && (root !== this.workspace || under(this.protect.unwritable))) {
      return "protected";
    }
    return root === undefined ? "outside" : "allowed";
  }

  #roots(): string[] {
    return [this.workspace, ...this.dataFolders];
  }

  #show(path: string): string {
    const root = [resolve(this.scope.workspace), this.workspace].find((folder) => contains(folder, path));
    return (root === undefined ? path : relative(root, path) || ".").split(sep).join("/");
  }
}

export function secretError(shown: string): AssayError {
  return new AssayError("tool.secret", `${shown} may hold keys or passwords, so tools neither read nor write it.`, {
    remedy: "Ask the user for what you need from it.",
  });
}

/** Like `realpath`, but also for a path that does not exist yet, and through a dangling link. */
async function followLinks(path: string, links = 0): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (codeOf(error) !== "ENOENT" || dirname(path) === path || links > MAX_LINKS) throw error;
  }
  const parent = await followLinks(dirname(path), links);
  const candidate = join(parent, basename(path));
  const target = await readlink(candidate).catch(() => null);
  return target === null ? candidate : followLinks(resolve(parent, target), links + 1);
}
