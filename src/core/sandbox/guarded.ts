// The parts of a workspace that are run or obeyed outside the sandbox, without anyone having opened them.
import { readFile, realpath } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { assetPath } from "../../base/assets";
import { contains } from "../../base/paths";
import type { Environment } from "../../protocol/environment";
import { discoverNearby } from "../environments/discovery";
import { searchPath } from "../environments/disk";
import { thisMachine, type Machine } from "../environments/machine";
import { pixiProjectOf } from "../environments/pixi";

/**
 * Guarded even when they do not exist. All of `.git` is: its `commondir` and `modules` lead to other hooks, and git
 * replaces its config by a rename, which would undo a mount on that one file.
 */
export const RESERVED = [".git", ".vscode", ".env", ".venv"];
const IF_PRESENT = [
  ...[".assay", ".envrc", ".Rprofile", ".Renviron", ".pixi", ".devcontainer", ".idea"],
  ...[".husky", ".githooks", ".pre-commit-config.yaml"],
];

export function guardedByName(workspace: string, machine: Machine): string[] {
  const onPath = searchPath(machine).filter((folder) => folder !== workspace && contains(workspace, folder));
  return [...[...RESERVED, ...IF_PRESENT].map((name) => join(workspace, name)), ...onPath];
}

/** Assay may itself be installed in the workspace. */
export function ownCode(): string[] {
  return [assetPath("src", "workers"), assetPath("dist")];
}

/** Those that are found without being named. */
export async function environmentsWithin(workspace: string, machine = thisMachine()): Promise<Environment[]> {
  const nearby = await discoverNearby({ workspace, machine });
  return nearby.filter(({ root }) => contains(workspace, root));
}

/** All that decides what starting this environment runs. */
export async function filesOf({ root, interpreter, kind }: Environment, workspace: string): Promise<string[]> {
  const base = dirname(dirname(await realpath(interpreter).catch(() => interpreter)));
  const parts = (prefix: string): string[] =>
    contains(prefix, workspace) ? ["bin", "lib", "etc", "pyvenv.cfg"].map((name) => join(prefix, name)) : [prefix];
  const project = kind === "pixi" ? await pixiProjectOf(root) : null;
  return [...parts(root), ...parts(base), ...(project ? await withScripts(project.manifest) : [])];
}

async function withScripts(manifest: string): Promise<string[]> {
  const text = await readFile(manifest, "utf8").catch(() => "");
  const scripts = [...text.matchAll(/["']([^"'\n]+\.(?:sh|bash))["']/g)];
  return [manifest, ...scripts.map(([, path = ""]) => resolve(dirname(manifest), path))];
}
