// Python from the Microsoft Store is reached through app aliases: entries that can be started and listed, but not opened.
import { lstat, readlink } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Machine } from "./machine";

/** A package's folder of aliases is `NAME_PUBLISHER`, and the one that holds its files `NAME_VERSION_ARCH__PUBLISHER`. */
const PYTHON_PACKAGE = /^(PythonSoftwareFoundation\.Python\.(\d+\.\d+))_(?:.*_)?([a-z0-9]+)$/i;
const ALIAS = /[\\/]Microsoft[\\/]WindowsApps[\\/]([^\\/]+[\\/])?[^\\/]+\.exe$/i;

/** `stat` throws on one of these. */
export async function isAppAlias(path: string): Promise<boolean> {
  return ALIAS.test(path) && (await lstat(path).catch(() => null))?.isDirectory() === false;
}

/** It has a subfolder of aliases for each app, and is itself on `PATH`. */
export function aliasFolder({ platform, variables }: Machine): string | undefined {
  if (platform !== "win32" || !variables.LOCALAPPDATA) return undefined;
  return join(variables.LOCALAPPDATA, "Microsoft", "WindowsApps");
}

/** Such as `3.12`, if this is the folder of a Python's aliases. */
export function storeVersionOf(root: string): string | undefined {
  return PYTHON_PACKAGE.exec(basename(root))?.[2];
}

/** Where pip installs for the Python with this folder of aliases, whose own files cannot be changed. */
export function storeSiteFolders(root: string): string[] | undefined {
  const version = storeVersionOf(root)?.replace(".", "");
  if (!version) return undefined;
  const data = join(root, "..", "..", "..", "Packages", basename(root));
  return [join(data, "LocalCache", "local-packages", `Python${version}`, "site-packages")];
}

/**
 * The alias in its package's folder that this one stands for, which is what Python gives as `sys.executable`. Null for
 * any other app's: the `python.exe` that Windows comes with opens the Store, and the install manager's may download.
 */
export async function pythonBehindAlias(alias: string): Promise<string | null> {
  if (storeVersionOf(dirname(alias))) return join(dirname(alias), "python.exe");
  const [, name, , publisher] = PYTHON_PACKAGE.exec(basename(dirname(await readlink(alias).catch(() => "")))) ?? [];
  return name && publisher ? join(dirname(alias), `${name}_${publisher}`, "python.exe") : null;
}
