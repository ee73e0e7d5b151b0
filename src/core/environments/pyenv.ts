import { basename, dirname, join } from "node:path";
import { firstWhere, isFolder, isProgram, namesIn, searchPath, textOf } from "./disk";
import type { Machine } from "./machine";

/**
 * What a pyenv shim would run in the workspace, or null when the path is no shim. A shim decides anew in each folder,
 * so it cannot stand for one environment.
 */
export async function behindShim(
  path: string,
  context: { workspace: string; machine: Machine },
): Promise<{ interpreter: string | null } | null> {
  const shims = dirname(path);
  const pyenv = dirname(shims);
  if (basename(shims) !== "shims" || !(await isFolder(join(pyenv, "versions")))) return null;

  const installed = await namesIn(join(pyenv, "versions"));
  const newestFirst = installed.sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
  const folders = (await wantedVersions(pyenv, context.workspace, context.machine)).flatMap((wanted) => {
    if (wanted === "system") return searchPath(context.machine).filter((folder) => basename(folder) !== "shims");
    const version = installed.includes(wanted) ? wanted : newestFirst.find((name) => name.startsWith(`${wanted}.`));
    return version === undefined ? [] : [join(pyenv, "versions", version, "bin")];
  });
  const places = folders.map((folder) => join(folder, basename(path)));
  return { interpreter: (await firstWhere(places, isProgram)) ?? null };
}

async function wantedVersions(pyenv: string, workspace: string, machine: Machine): Promise<string[]> {
  if (machine.variables.PYENV_VERSION) return machine.variables.PYENV_VERSION.split(":");
  const text = (await nearestVersionFile(workspace)) ?? (await textOf(join(pyenv, "version"))) ?? "";
  const versions = text.replace(/#.*/g, "").split(/\s+/).filter(Boolean);
  return versions.length > 0 ? versions : ["system"];
}

async function nearestVersionFile(folder: string): Promise<string | null> {
  const text = await textOf(join(folder, ".python-version"));
  return text ?? (dirname(folder) === folder ? null : nearestVersionFile(dirname(folder)));
}
