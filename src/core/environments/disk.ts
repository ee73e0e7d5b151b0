// Discovery looks in many places that may be absent or closed to this user. Here both read as "nothing there".
import { access, constants, lstat, readdir, readFile, realpath, stat } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { type Machine, programFile, splitList } from "./machine";
import { isAppAlias } from "./microsoft-store";

const MAX_TEXT_BYTES = 8 * 1024 * 1024;

/** True for a dangling link too. */
export async function isPresent(path: string): Promise<boolean> {
  return (await lstat(path).catch(() => null)) !== null;
}

export async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => null))?.isDirectory() ?? false;
}

export async function isProgram(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return isAppAlias(path);
  }
}

export async function namesIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).sort();
}

export async function pathsIn(folder: string): Promise<string[]> {
  return (await namesIn(folder)).map((name) => join(folder, name));
}

/** Null for anything but a regular file of modest size: reading a pipe would never end. */
export async function bytesOf(path: string): Promise<Buffer | null> {
  const status = await stat(path).catch(() => null);
  if (!status?.isFile() || status.size > MAX_TEXT_BYTES) return null;
  return readFile(path).catch(() => null);
}

export async function textOf(path: string): Promise<string | null> {
  return (await bytesOf(path))?.toString() ?? null;
}

export async function jsonOf(path: string): Promise<unknown> {
  try {
    return JSON.parse((await textOf(path)) ?? "null");
  } catch {
    return null;
  }
}

export function realPathOf(path: string): Promise<string> {
  return realpath(path).catch(() => path);
}

/** Changes whenever the file does, or an entry of the folder comes or goes. */
export async function stampOf(path: string): Promise<string> {
  const status = await stat(path, { bigint: true }).catch(() => null);
  return status ? [status.ino, status.size, status.mtimeNs].join(":") : "absent";
}

export async function firstWhere(
  paths: string[],
  test: (path: string) => Promise<boolean>,
): Promise<string | undefined> {
  for (const path of paths) if (await test(path)) return path;
  return undefined;
}

/** The absolute entries of `PATH`. A relative one would name whatever the workspace holds. */
export function searchPath(machine: Machine): string[] {
  return splitList(machine.variables.PATH, machine.platform).filter((folder) => isAbsolute(folder));
}

/** Looks on `PATH`, then where the tools' installers put them: an editor started from a dock has a short `PATH`. */
export function findProgram(name: string, machine: Machine): Promise<string | undefined> {
  const usual = [".local/bin", ".cargo/bin", ".pixi/bin"].map((folder) => join(machine.home, folder));
  const places = [...searchPath(machine), ...usual].map((folder) => join(folder, programFile(name, machine.platform)));
  return firstWhere(places, isProgram);
}
