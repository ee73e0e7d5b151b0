import { basename, dirname, isAbsolute, join } from "node:path";
import type { Environment, Language } from "../../protocol/environment";
import { isProgram, namesIn, pathsIn, searchPath, textOf } from "./disk";
import {
  declaredFolders,
  installerFolders,
  poetryFolder,
  programFile,
  pyenvFolder,
  splitList,
  type Machine,
} from "./machine";
import { aliasFolder, storeVersionOf } from "./microsoft-store";
import { poetryEnvironmentsOf } from "./poetry";
import { environmentAt, environmentsIn, isUsable, type DiscoveryContext } from "./prefix";

/** A workspace may be a folder of a million data files; its environments are among the first few or have usual names. */
const MAX_WORKSPACE_ENTRIES = 200;
const CONDA_INSTALLS = ["miniconda3", "miniconda", "anaconda3", "miniforge3", "mambaforge", "micromamba", "conda"];

/** Every working environment in the usual places, nearest first, with repeats. */
export async function discover(context: DiscoveryContext): Promise<Environment[]> {
  const { machine } = context;
  const { WORKON_HOME, VIRTUAL_ENV, CONDA_PREFIX } = machine.variables;
  const collections = [
    poetryFolder(machine),
    join(pyenvFolder(machine), "versions"),
    WORKON_HOME ?? join(machine.home, ".virtualenvs"),
    join(machine.home, ".venvs"),
    join(machine.home, ".local", "share", "virtualenvs"),
  ];
  const [near, conda, collected, installed, onPath] = await Promise.all([
    discoverNearby(context),
    condaPrefixes(machine),
    subfoldersOf(collections),
    installedPrefixes(machine),
    interpretersOnPath(context),
  ]);
  const active = [VIRTUAL_ENV, CONDA_PREFIX].filter((root): root is string => Boolean(root));
  return [...near, ...(await workingIn([...active, ...conda, ...collected, ...installed], context)), ...onPath];
}

/** Those of the workspace and of `ASSAY_ENV_ROOTS`, which are few enough to look at while a cell waits. */
export async function discoverNearby(context: DiscoveryContext): Promise<Environment[]> {
  const { workspace, machine } = context;
  const entries = (await namesIn(workspace)).slice(0, MAX_WORKSPACE_ENTRIES).map((name) => join(workspace, name));
  const prefixes = new Set([
    ...[".venv", "venv", "env", ".conda"].map((name) => join(workspace, name)),
    ...(await subfoldersOf([...declaredFolders(machine), join(workspace, ".pixi", "envs")])),
    ...entries,
    ...entries.map((entry) => join(entry, ".venv")),
  ]);
  return workingIn([...prefixes], context);
}

/** The subfolder of `ASSAY_ENV_ROOTS` with this name, even if it is broken or is listed under another name. */
export async function declaredAs(name: string, context: DiscoveryContext): Promise<Environment | null> {
  const root = (await subfoldersOf(declaredFolders(context.machine))).find((path) => basename(path) === name);
  return root === undefined ? null : environmentAt(root, context);
}

/** The workspace's own environment counts even when it is broken: passing over it would be a silent fallback. */
export async function defaultPython(context: DiscoveryContext): Promise<Environment | null> {
  const { workspace, machine } = context;
  const candidates = [
    join(workspace, ".venv"),
    machine.variables.VIRTUAL_ENV,
    join(workspace, "venv"),
    join(workspace, ".pixi", "envs", "default"),
    join(workspace, ".conda"),
    ...(await poetryEnvironmentsOf(workspace, machine)),
    machine.variables.CONDA_PREFIX,
  ];
  for (const root of candidates) {
    const [first] = root ? await environmentsIn(root, context) : [];
    if (first?.language === "python") return first;
  }
  return (await firstOnPath(["python3", "python"], context)) ?? newestInstalled("python", context);
}

export async function firstOnPath(names: string[], context: DiscoveryContext): Promise<Environment | null> {
  for (const folder of searchPath(context.machine)) {
    for (const name of names) {
      const path = join(folder, programFile(name, context.machine.platform));
      const environment = (await isProgram(path)) ? await environmentAt(path, context) : null;
      if (environment) return environment;
    }
  }
  return null;
}

/** For machines whose installers leave `PATH` alone, as R's does on Windows. */
export async function newestInstalled(language: Language, context: DiscoveryContext): Promise<Environment | null> {
  const installed = await workingIn(await installedPrefixes(context.machine), context);
  const release = ({ version, name }: Environment): string => version ?? name;
  const newestFirst = installed.sort((a, b) => release(b).localeCompare(release(a), "en", { numeric: true }));
  return newestFirst.find((environment) => environment.language === language) ?? null;
}

export async function workingAt(paths: string[], context: DiscoveryContext): Promise<Environment[]> {
  const found = await Promise.all(paths.map((path) => environmentAt(path, context)));
  return working(found.filter((environment) => environment !== null));
}

async function interpretersOnPath(context: DiscoveryContext): Promise<Environment[]> {
  const files = await subfoldersOf(searchPath(context.machine));
  const interpreters = files.filter((path) => /^(python(3(\.\d+)?)?|pypy3|Rscript)(\.exe)?$/.test(basename(path)));
  return (await workingAt(interpreters, context)).filter(({ version }) => !version?.startsWith("2."));
}

async function installedPrefixes(machine: Machine): Promise<string[]> {
  const aliases = aliasFolder(machine);
  const [installed, apps] = await Promise.all([
    subfoldersOf(installerFolders(machine)),
    aliases ? pathsIn(aliases) : [],
  ]);
  // The install manager's `bin` holds only shortcuts to its Pythons.
  return [...installed.filter((root) => basename(root) !== "bin"), ...apps.filter((root) => storeVersionOf(root))];
}

async function condaPrefixes({ home, variables, platform }: Machine): Promise<string[]> {
  const bases = [
    ...[home, join(home, "opt"), variables.PROGRAMDATA ?? "/opt"].flatMap((folder) =>
      CONDA_INSTALLS.map((name) => join(folder, name)),
    ),
    ...[variables.MAMBA_ROOT_PREFIX, variables.CONDA_EXE && dirname(dirname(variables.CONDA_EXE))].flatMap(
      (base) => base ?? [],
    ),
    join(home, ".local", "share", "mamba"),
    join(home, ".conda"),
  ];
  const folders = [
    ...bases.map((base) => join(base, "envs")),
    ...splitList(variables.CONDA_ENVS_PATH, platform),
    ...splitList(variables.CONDA_ENVS_DIRS, platform),
  ];
  // conda, mamba and micromamba all note here each prefix that they make, wherever it is.
  const registered = ((await textOf(join(home, ".conda", "environments.txt"))) ?? "").split(/\r?\n/);
  return [...(await subfoldersOf(folders)), ...registered, ...bases].filter((root) => isAbsolute(root));
}

async function subfoldersOf(folders: string[]): Promise<string[]> {
  return (await Promise.all(folders.map(pathsIn))).flat();
}

async function workingIn(roots: string[], context: DiscoveryContext): Promise<Environment[]> {
  return working((await Promise.all(roots.map((root) => environmentsIn(root, context)))).flat());
}

async function working(environments: Environment[]): Promise<Environment[]> {
  const usable = await Promise.all(environments.map(isUsable));
  return environments.filter((_, index) => usable[index]);
}
