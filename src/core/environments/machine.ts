import { homedir } from "node:os";
import { posix, resolve, win32 } from "node:path";
import type { Environment } from "../../protocol/environment";

export type Variables = Record<string, string>;

/** What the surroundings decide. Everything that differs between platforms follows from it in this file. */
export interface Machine {
  platform: NodeJS.Platform;
  home: string;
  variables: Variables;
}

export function thisMachine(variables: NodeJS.ProcessEnv = process.env): Machine {
  return { platform: process.platform, home: homedir(), variables: normalizeNames(variables, process.platform) };
}

/** Windows ignores the case of a variable's name, so `Path` and `PATH` must not both exist. */
export function normalizeNames(variables: NodeJS.ProcessEnv, platform: NodeJS.Platform): Variables {
  const normalized: Variables = {};
  for (const [name, value] of Object.entries(variables)) {
    if (value !== undefined) normalized[platform === "win32" ? name.toUpperCase() : name] = value;
  }
  return normalized;
}

export function pathsOf(platform: NodeJS.Platform): typeof posix {
  return platform === "win32" ? win32 : posix;
}

/** The entries of a list such as `PATH`. */
export function splitList(list: string | undefined, platform: NodeJS.Platform): string[] {
  return (list ?? "").split(pathsOf(platform).delimiter).filter((entry) => entry !== "");
}

/** The folders whose subfolders the user has declared to be environments. */
export function declaredFolders({ platform, variables }: Machine): string[] {
  return splitList(variables.ASSAY_ENV_ROOTS, platform).map((folder) => resolve(folder));
}

/** Where a prefix may keep its interpreters, in order of preference. */
export function interpreterPlaces(root: string, platform: NodeJS.Platform): { python: string[]; r: string[] } {
  const under = (...places: string[]): string[] => places.map((place) => pathsOf(platform).join(root, place));
  return platform === "win32"
    ? {
        python: under("Scripts/python.exe", "python.exe"),
        r: under("lib/R/bin/Rscript.exe", "Scripts/Rscript.exe", "bin/Rscript.exe"),
      }
    : { python: under("bin/python", "bin/python3"), r: under("bin/Rscript") };
}

/** The folders that activation puts first on `PATH`. */
export function programFolders(environment: Environment, platform: NodeJS.Platform): string[] {
  const paths = pathsOf(platform);
  const own = paths.dirname(environment.interpreter);
  if (platform !== "win32") return [own];
  const conda = environment.kind === "conda" || environment.kind === "pixi";
  const places = conda
    ? [".", "Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts", "bin"]
    : ["Scripts"];
  return [...new Set([own, ...places.map((place) => paths.join(environment.root, place))])];
}

export function programFile(name: string, platform: NodeJS.Platform): string {
  return platform === "win32" ? `${name}.exe` : name;
}

export function poetryFolder({ platform, home, variables }: Machine): string {
  const paths = pathsOf(platform);
  if (variables.POETRY_VIRTUALENVS_PATH) return variables.POETRY_VIRTUALENVS_PATH;
  if (variables.POETRY_CACHE_DIR) return paths.join(variables.POETRY_CACHE_DIR, "virtualenvs");
  if (platform === "darwin") return paths.join(home, "Library/Caches/pypoetry/virtualenvs");
  return platform === "win32"
    ? paths.join(variables.LOCALAPPDATA ?? paths.join(home, "AppData/Local"), "pypoetry/Cache/virtualenvs")
    : paths.join(variables.XDG_CACHE_HOME ?? paths.join(home, ".cache"), "pypoetry/virtualenvs");
}

export function pyenvFolder({ platform, home, variables }: Machine): string {
  return variables.PYENV_ROOT ?? pathsOf(platform).join(home, platform === "win32" ? ".pyenv/pyenv-win" : ".pyenv");
}

/** Folders whose subfolders are interpreters that an installer put there, often without touching `PATH`. */
export function installerFolders({ platform, home, variables }: Machine): string[] {
  const paths = pathsOf(platform);
  const data = platform === "win32" ? variables.APPDATA : (variables.XDG_DATA_HOME ?? paths.join(home, ".local/share"));
  const folders = [variables.UV_PYTHON_INSTALL_DIR ?? (data && paths.join(data, "uv/python"))];
  if (platform === "win32") {
    folders.push(variables.LOCALAPPDATA && paths.join(variables.LOCALAPPDATA, "Programs/Python"));
    // Python's install manager keeps its `pythoncore-3.14-64` and the like here.
    folders.push(variables.LOCALAPPDATA && paths.join(variables.LOCALAPPDATA, "Python"));
    folders.push(variables.PROGRAMFILES && paths.join(variables.PROGRAMFILES, "R"));
  } else {
    folders.push(platform === "darwin" ? "/Library/Frameworks/Python.framework/Versions" : "/opt/R");
  }
  return folders.filter((folder): folder is string => Boolean(folder));
}

/** Where `pip install --user` puts packages for a Python such as `3.12`. */
export function userSiteFolders({ platform, home, variables }: Machine, version: string): string[] {
  const paths = pathsOf(platform);
  if (variables.PYTHONNOUSERSITE) return [];
  if (platform === "win32") {
    const base = variables.PYTHONUSERBASE ?? paths.join(variables.APPDATA ?? home, "Python");
    return [paths.join(base, `Python${version.replace(".", "")}`, "site-packages")];
  }
  const plain = paths.join(
    variables.PYTHONUSERBASE ?? paths.join(home, ".local"),
    `lib/python${version}/site-packages`,
  );
  return platform === "darwin"
    ? [paths.join(home, `Library/Python/${version}/lib/python/site-packages`), plain]
    : [plain];
}

/** R's default personal library for a version such as `4.5`. `built` is R's own name for its platform. */
export function userLibrary({ platform, home, variables }: Machine, version: string, built: string): string {
  const paths = pathsOf(platform);
  if (platform === "win32") return paths.join(variables.LOCALAPPDATA ?? home, "R/win-library", version);
  if (platform !== "darwin") return paths.join(home, "R", `${built}-library`, version);
  return paths.join(home, "Library/R", built.startsWith("aarch64") ? "arm64" : "x86_64", version, "library");
}
