import { createHash } from "node:crypto";
import { basename, dirname, join } from "node:path";
import { isPresent, pathsIn, realPathOf } from "./disk";
import { type Machine, poetryFolder } from "./machine";

/** The environments that Poetry keeps for a project outside of it, newest Python first. */
export async function poetryEnvironmentsOf(project: string, machine: Machine): Promise<string[]> {
  if (!(await isPresent(join(project, "pyproject.toml")))) return [];
  // Poetry names them NAME-HASH-pyX.Y, where HASH stands for the project's folder.
  const folder = await realPathOf(project);
  const hashed = machine.platform === "win32" ? folder.toLowerCase() : folder;
  const hash = createHash("sha256").update(hashed).digest("base64url").slice(0, 8);
  const own = (await pathsIn(poetryFolder(machine))).filter((root) => basename(root).includes(`-${hash}-py`));
  return own.sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
}

/** The project of a Poetry environment: the folder around it, or the workspace. Any other cannot be told. */
export async function poetryProjectOf(root: string, workspace: string, machine: Machine): Promise<string | null> {
  if (await isPresent(join(dirname(root), "poetry.lock"))) return dirname(root);
  return (await poetryEnvironmentsOf(workspace, machine)).includes(root) ? workspace : null;
}
