import { realpathSync } from "node:fs";
import type { Environment } from "../../protocol/environment";

/** Whether kernels on the two would be alike. Names do not count, nor does the spelling of a path. */
export function sameEnvironment(a: Environment | null, b: Environment | null): boolean {
  if (!a || !b) return a === b;
  if (a.language !== b.language || a.launcher !== b.launcher) return false;
  return a.interpreter === b.interpreter || identityOf(a) === identityOf(b);
}

/**
 * A prefix is known by its folder, never by its interpreter: two venvs link to one Python and are still two.
 * A system's prefix holds several Pythons, so there the interpreter counts too.
 */
export function identityOf({ language, launcher, kind, root, interpreter }: Environment): string {
  if (launcher !== undefined) return JSON.stringify([language, launcher, interpreter]);
  return JSON.stringify([language, null, canonical(root), kind === "system" && canonical(interpreter)]);
}

function canonical(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
