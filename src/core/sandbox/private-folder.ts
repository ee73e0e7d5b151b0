import { randomBytes } from "node:crypto";
import { cp, mkdir, realpath } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";

/** A socket's path has at most 103 bytes, of which the folder's name and multiprocessing take 62. macOS's own has 56. */
const MAX_PARENT_BYTES = 41;

/** The one place outside the workspace that a sandboxed process can write. It is named like any kernel's folder. */
export async function makePrivateFolder(): Promise<string> {
  const usual = await realpath(tmpdir());
  const parent = Buffer.byteLength(usual) > MAX_PARENT_BYTES ? await realpath("/tmp") : usual;
  const folder = join(parent, `assay-kernel-${randomBytes(8).toString("hex")}`);
  await mkdir(folder, { mode: 0o700 });
  return folder;
}

/** Sends temporary files there, and the caches of the libraries that complain of a read-only home. */
export function kernelVariables(folder: string): Record<string, string> {
  const caches = { MPLCONFIGDIR: join(folder, "matplotlib"), NUMBA_CACHE_DIR: join(folder, "numba") };
  return { TMPDIR: folder, TMP: folder, TEMP: folder, ...caches };
}

/** The user's own caches stay read-only: what is put there is later installed elsewhere. */
export function toolVariables(folder: string): Record<string, string> {
  const caches = ["XDG_CACHE_HOME", "PIP_CACHE_DIR", "UV_CACHE_DIR", "POETRY_CACHE_DIR", "PIXI_CACHE_DIR"];
  const places = [...caches, "CONDA_PKGS_DIRS"].map((name) => [name, join(folder, name.toLowerCase())] as const);
  return { ...kernelVariables(folder), ...Object.fromEntries(places), UV_LINK_MODE: "copy" };
}

/** Keeps the user's styles, and saves each kernel a search for fonts. */
export async function copyMatplotlibSettings(folder: string, variables: Record<string, string>): Promise<void> {
  const { MPLCONFIGDIR, XDG_CONFIG_HOME = join(homedir(), ".config") } = variables;
  const { XDG_CACHE_HOME = join(homedir(), ".cache") } = variables;
  const usual = [
    join(homedir(), ".matplotlib"),
    join(XDG_CONFIG_HOME, "matplotlib"),
    join(XDG_CACHE_HOME, "matplotlib"),
  ];
  for (const source of MPLCONFIGDIR ? [MPLCONFIGDIR] : usual) {
    const filter = (path: string): boolean =>
      /^$|^.(matplotlibrc|fontlist.*\.json|stylelib.*)$/.test(path.slice(source.length));
    await cp(source, join(folder, "matplotlib"), { recursive: true, filter }).catch(() => undefined);
  }
}
