// Tells what is at a path from its files alone. Nothing here runs a program.
import { basename, dirname, join } from "node:path";
import type { Environment, EnvironmentKind, Language } from "../../protocol/environment";
import { firstWhere, isFolder, isPresent, isProgram, namesIn, realPathOf, textOf } from "./disk";
import { declaredFolders, interpreterPlaces, poetryFolder, programFile, pyenvFolder, type Machine } from "./machine";
import { isAppAlias, pythonBehindAlias, storeVersionOf } from "./microsoft-store";
import { pixiProjectOf } from "./pixi";
import { behindShim } from "./pyenv";

export interface DiscoveryContext {
  workspace: string;
  machine: Machine;
}

/** The environment of an interpreter or a prefix, whether or not it still works. Python comes before R. */
export async function environmentAt(path: string, context: DiscoveryContext): Promise<Environment | null> {
  if (await isFolder(path)) return (await environmentsIn(path, context))[0] ?? null;
  const file = basename(path);
  if (/^R(script)?(\.exe)?$/.test(file)) {
    return ofInterpreter(join(dirname(path), programFile("Rscript", context.machine.platform)), "r", context);
  }
  return /python|pypy/i.test(file) ? ofInterpreter(path, "python", context) : null;
}

/** A prefix's Python and its R, as far as it has them. */
export async function environmentsIn(root: string, context: DiscoveryContext): Promise<Environment[]> {
  const places = interpreterPlaces(root, context.machine.platform);
  const [python, r] = await Promise.all([firstWhere(places.python, isPresent), firstWhere(places.r, isPresent)]);
  // A venv that has lost its interpreter is a broken environment, to be reported, and not an absent one.
  const expected = python ?? ((await isPresent(join(root, "pyvenv.cfg"))) ? places.python[0] : undefined);
  const found: Environment[] = [];
  if (expected) found.push(await describe(root, expected, "python", context));
  if (r) found.push(await describe(root, r, "r", context));
  return found;
}

async function ofInterpreter(path: string, language: Language, context: DiscoveryContext): Promise<Environment | null> {
  const shim = await behindShim(path, context);
  if (shim) return shim.interpreter === null ? null : ofInterpreter(shim.interpreter, language, context);
  const behind = (await isAppAlias(path)) ? await pythonBehindAlias(path) : undefined;
  if (behind !== undefined) return behind === null ? null : describe(dirname(behind), behind, language, context);
  const root = rootOf(path, context.machine);
  if (!(await isPresent(path)) && !(await isPresent(join(root, "pyvenv.cfg")))) return null;
  const environment = await describe(root, path, language, context);
  if (environment.kind !== "system" || declaredFolders(context.machine).includes(dirname(root))) return environment;

  // A link from a plain folder, such as ~/bin, stands for the conda prefix or pyenv version that it leads into.
  const target = await realPathOf(path);
  const linked = await describe(rootOf(target, context.machine), target, language, context);
  if (linked.kind !== "system") return linked;
  return { ...linked, interpreter: path, name: basename(path).replace(/\.exe$/i, "") };
}

function rootOf(interpreter: string, { platform }: Machine): string {
  const folder = dirname(interpreter).replace(/(?<=[\\/]bin)[\\/]x64$/i, "");
  if (platform === "win32" && !/^(Scripts|bin)$/i.test(basename(folder))) return folder;
  return dirname(folder).replace(/[\\/]lib[\\/]R$/i, "");
}

async function describe(
  root: string,
  interpreter: string,
  language: Language,
  context: DiscoveryContext,
): Promise<Environment> {
  const { kind, version } = await makerOf(root, language, context);
  const known = version ?? (language === "python" ? await versionByLayout(root, interpreter) : undefined);
  return {
    name: await nameOf(root, kind, context),
    language,
    interpreter,
    root,
    kind,
    ...(known && { version: known }),
  };
}

async function makerOf(
  root: string,
  language: Language,
  { machine }: DiscoveryContext,
): Promise<{ kind: EnvironmentKind; version?: string }> {
  const venv = await venvSettings(root);
  if (venv && language === "python") {
    const version = /^\d+(\.\d+){1,2}/.exec(venv.version ?? venv.version_info ?? "")?.[0];
    const inProject = basename(root) === ".venv" && (await isPresent(join(dirname(root), "poetry.lock")));
    if (inProject || dirname(root) === poetryFolder(machine)) return { kind: "poetry", version };
    return { kind: "uv" in venv ? "uv" : "venv", version };
  }
  if (await isFolder(join(root, "conda-meta"))) {
    const record = language === "python" ? /^python-(\d[^-]*)-[^-]+\.json$/ : /^r-base-(\d[^-]*)-[^-]+\.json$/;
    const version = (await namesIn(join(root, "conda-meta"))).map((name) => record.exec(name)?.[1]).find(Boolean);
    return { kind: (await pixiProjectOf(root)) ? "pixi" : "conda", version };
  }
  if (
    dirname(root) === join(pyenvFolder(machine), "versions") ||
    /[\\/]\.?pyenv(-win)?[\\/]versions$/.test(dirname(root))
  ) {
    return { kind: "pyenv", version: /^\d+\.\d+\.\d+/.exec(basename(root))?.[0] };
  }
  return { kind: "system", version: storeVersionOf(root) };
}

/** The keys of `pyvenv.cfg`, or null where there is none. */
export async function venvSettings(root: string): Promise<Partial<Record<string, string>> | null> {
  const text = await textOf(join(root, "pyvenv.cfg"));
  if (text === null) return null;
  const pairs = text.split("\n").map((line) => line.split("="));
  return Object.fromEntries(pairs.map(([key = "", ...value]) => [key.trim(), value.join("=").trim()]));
}

async function versionByLayout(root: string, interpreter: string): Promise<string | undefined> {
  const named = /(?:python|pypy)(\d+\.\d+)/.exec(basename(await realPathOf(interpreter)))?.[1];
  if (named) return named;
  const libraries = (await namesIn(join(root, "lib"))).flatMap((name) => /^python(3\.\d+)$/.exec(name)?.[1] ?? []);
  if (libraries.length === 1) return libraries[0];
  const minor = (await namesIn(root)).map((name) => /^python3(\d+)\.dll$/i.exec(name)?.[1]).find(Boolean);
  return minor && `3.${minor}`;
}

async function nameOf(root: string, kind: EnvironmentKind, { workspace }: DiscoveryContext): Promise<string> {
  const project = kind === "pixi" ? await pixiProjectOf(root) : null;
  if (project) return `${basename(dirname(project.manifest))}:${project.environment}`;
  const fromStore = storeVersionOf(root);
  if (fromStore) return `store-python${fromStore}`;
  const folder = basename(root);
  // Every project has a `.venv`, so the bare word is kept for the workspace's own.
  const everywhere = /^\.(venv|env|conda)$/.test(folder);
  return everywhere && dirname(root) !== workspace ? `${basename(dirname(root))}/${folder}` : folder || root;
}

/** Whether its interpreter can be started. What a launcher leads to is not known until it is. */
export async function isUsable(environment: Environment): Promise<boolean> {
  if (environment.launcher !== undefined) return true;
  // Without this file a venv's interpreter still starts, but as the Python that it was made from.
  if (isVenv(environment) && !(await isPresent(join(environment.root, "pyvenv.cfg")))) return false;
  return isProgram(environment.interpreter);
}

export function isVenv({ kind }: Environment): boolean {
  return kind === "venv" || kind === "uv" || kind === "poetry";
}

export function isCondaPrefix({ kind }: Environment): boolean {
  return kind === "conda" || kind === "pixi";
}
