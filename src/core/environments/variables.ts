// The variables that a kernel starts with, as far as they follow from files and need no program to be run.
import { join } from "node:path";
import { z } from "zod";
import type { Environment } from "../../protocol/environment";
import { MODEL_KEY_NAMES } from "../config/providers";
import { bytesOf, jsonOf, pathsIn } from "./disk";
import { interpolate, readDotenv } from "./dotenv-file";
import { pathsOf, programFolders, splitList, type Machine, type Variables } from "./machine";
import { isCondaPrefix, isVenv } from "./prefix";

/** What no kernel may see: the variables that the config takes keys from, and the keys themselves under any name. */
export interface Secrets {
  names: string[];
  values: string[];
}

/** `BASH_ENV` names a file that every `bash -c` reads, which could put another Python first. */
const NEVER_INHERITED = /^(ELECTRON_.*|VSCODE_.*|PYTHONHOME|PYTHONEXECUTABLE|__PYVENV_LAUNCHER__|BASH_ENV)$/;
const OF_ACTIVE_ENVIRONMENT =
  /^(VIRTUAL_ENV(_PROMPT)?|CONDA_(PREFIX(_\d+)?|DEFAULT_ENV|SHLVL|PROMPT_MODIFIER)|POETRY_ACTIVE|PIXI_(IN_SHELL|PROJECT_.*|ENVIRONMENT_.*))$/;

export function inheritable(variables: Variables, secrets: Secrets): Variables {
  return Object.fromEntries(Object.entries(variables).filter(([name, value]) => isInheritable(name, value, secrets)));
}

function isInheritable(name: string, value: string, secrets: Secrets): boolean {
  const namesKey = [...MODEL_KEY_NAMES, ...secrets.names].some((key) => key.toUpperCase() === name.toUpperCase());
  return !NEVER_INHERITED.test(name) && !namesKey && !secrets.values.includes(value);
}

/** The workspace's `.env`. `${NAME}` stands for an earlier line or an inherited variable, but never for a secret. */
export async function workspaceVariables(
  workspace: string,
  machine: Machine,
  secrets: Secrets,
): Promise<{ declared: Variables; warnings: string[] }> {
  const bytes = await bytesOf(join(workspace, ".env"));
  if (bytes === null) return { declared: {}, warnings: [] };
  const { assignments, unreadLines } = readDotenv(bytes);
  const spelled = (name: string): string => (machine.platform === "win32" ? name.toUpperCase() : name);
  const known = new Map(Object.entries(inheritable(machine.variables, secrets)));
  const declared = new Map<string, string>();
  for (const assignment of assignments) {
    const name = spelled(assignment.name);
    const value = interpolate(assignment.value ?? "", (other) => known.get(spelled(other))).replaceAll("\0", "");
    declared.delete(name);
    if (!isInheritable(name, value, secrets)) continue;
    known.set(name, value);
    // No process can be given a name with these characters.
    if (assignment.value !== null && !/[=\0]/.test(name)) declared.set(name, value);
  }
  return { declared: Object.fromEntries(declared), warnings: unreadLines.length > 0 ? [unread(unreadLines)] : [] };
}

/** It does not quote the lines, which may hold passwords. */
function unread(lines: number[]): string {
  const shown = lines.slice(0, 10).join(", ") + (lines.length > 10 ? " and more" : "");
  return `The workspace's .env sets nothing at ${lines.length === 1 ? "line" : "lines"} ${shown}. Write NAME=value, close each quote, and save it as UTF-8.`;
}

/** Leaves whatever environment Assay itself was started in, and enters this one. */
export function enter(environment: Environment, outside: Variables, platform: NodeJS.Platform): Variables {
  const paths = pathsOf(platform);
  const variables = Object.fromEntries(Object.entries(outside).filter(([name]) => !OF_ACTIVE_ENVIRONMENT.test(name)));
  const own = programFolders(environment, platform);
  const left = outside.VIRTUAL_ENV ? ["bin", "Scripts"].map((name) => paths.join(outside.VIRTUAL_ENV ?? "", name)) : [];
  const inherited = splitList(outside.PATH ?? (platform === "win32" ? "" : "/usr/bin:/bin"), platform);
  variables.PATH = [...own, ...inherited.filter((folder) => !own.includes(folder) && !left.includes(folder))].join(
    paths.delimiter,
  );

  if (isVenv(environment)) variables.VIRTUAL_ENV = environment.root;
  if (environment.kind === "pyenv") variables.PYENV_VERSION = paths.basename(environment.root);
  if (environment.language === "r") delete variables.R_HOME;
  if (isCondaPrefix(environment)) {
    variables.CONDA_PREFIX = environment.root;
    variables.CONDA_DEFAULT_ENV =
      paths.basename(paths.dirname(environment.root)) === "envs" ? paths.basename(environment.root) : environment.root;
    variables.CONDA_SHLVL = "1";
  }
  return variables;
}

const variablesSchema = z.record(z.string().regex(/^\w+$/), z.string());
const stateSchema = z.object({ env_vars: variablesSchema });

/** What a conda prefix's packages declare, and what `conda env config vars set` stored. */
export async function declaredVariables(root: string): Promise<Variables> {
  const files = await Promise.all((await pathsIn(join(root, "etc", "conda", "env_vars.d"))).map(jsonOf));
  const state = stateSchema.safeParse(await jsonOf(join(root, "conda-meta", "state"))).data;
  const sets = [...files.map((file) => variablesSchema.safeParse(file).data), state?.env_vars];
  return Object.fromEntries(
    sets.flatMap((set) => Object.entries(set ?? {})).filter(([, value]) => value !== "***unset***"),
  );
}
