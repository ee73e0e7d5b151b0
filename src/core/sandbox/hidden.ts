// What no sandboxed process may read.
import { readFile, realpath } from "node:fs/promises";
import { devNull, homedir } from "node:os";
import { join } from "node:path";
import { assayHome, builtEnvironmentsFolder, defaultConfigPath } from "../../base/home";
import { contains } from "../../base/paths";
import { pathsIn } from "../environments/disk";
import { readDotenv } from "../environments/dotenv-file";
import type { Machine } from "../environments/machine";
import { workspaceVariables } from "../environments/variables";
import { credentialPaths, pointedAt } from "./credentials";

/** Assay's own files and the credentials, with the key files that `.env` or `variables` point to. */
export async function hiddenPaths(
  workspace: string,
  configPath: string | undefined,
  machine: Machine,
  variables: Record<string, string> = {},
): Promise<string[]> {
  const home = assayHome();
  const { declared } = await workspaceVariables(workspace, machine, { names: [], values: [] });
  const paths = [
    ...[home, join(home, "workspaces"), join(home, "sandboxes"), defaultConfigPath(), configPath ?? []].flat(),
    // The server's own credentials are as little a cell's business as the client's.
    ...[process.env, machine.variables].flatMap((each) => credentialPaths(homedir(), each)),
    ...[process.env, machine.variables, declared, variables].flatMap((each) => pointedAt(each, workspace)),
  ];
  const kept = [...new Set(paths)].map(async (path) => {
    const real = await realpath(path).catch(() => path);
    // People turn off a history or a config by leading it to the null device, which every program needs.
    return real === devNull || contains(real, workspace) ? [] : [path];
  });
  return (await Promise.all(kept)).flat();
}

/** For a kernel on an environment that Assay built in its own folder: hides all else in that folder. */
export async function sparingBuilds(hidden: string[], roots: string[]): Promise<string[]> {
  const [home, builds] = [assayHome(), builtEnvironmentsFolder()];
  const real = await realpath(builds).catch(() => builds);
  if (!hidden.includes(home) || !roots.some((root) => contains(builds, root) || contains(real, root))) return hidden;
  const others = (await pathsIn(home)).filter((path) => path !== builds);
  return [...new Set([...hidden.filter((path) => path !== home), ...others])];
}

/** `.env`, if it sets a variable that is not among those given. */
export async function secretDotenv(workspace: string, given: Record<string, string> = {}): Promise<string[]> {
  const path = join(workspace, ".env");
  const bytes = await readFile(path).catch(() => null);
  if (bytes === null) return [];
  const { assignments, unreadLines } = readDotenv(bytes);
  // A line that could not be read may hold a key too.
  return unreadLines.length === 0 && assignments.every(({ name }) => name in given) ? [] : [path];
}
