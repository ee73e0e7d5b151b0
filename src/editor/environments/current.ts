import * as vscode from "vscode";
import type { Environment } from "../../protocol/environment";
import { LANGUAGE_NAMES } from "../../sdk/variables";
import { AssayError, isTooOld, messageOf, OLDEST_PYTHON } from "../../sdk/workbench";
import type { EditorContext } from "../context";

export interface CurrentEnvironments {
  python: Environment | null;
  r: Environment | null;
  /** Why no Python cell can run. */
  problem?: string;
}

/** What the session's next cell would run on. Never rejects. */
export async function currentEnvironments(
  { workbench }: EditorContext,
  sessionKey: string,
): Promise<CurrentEnvironments> {
  const found: CurrentEnvironments = { python: null, r: null };
  if (!vscode.workspace.isTrusted) return found;
  try {
    const selection = await workbench.selection(sessionKey);
    found.python = selection.python;
    found.r = await workbench.environments.rFor(selection);
    if (!found.python) return { ...found, problem: "No Python was found." };
    requireRecent(await workbench.environments.resolve(nameOrPath(found.python)));
    return found;
  } catch (error) {
    return { ...found, problem: messageOf(error) };
  }
}

export function requireRecent(environment: Environment): void {
  if (!isTooOld(environment)) return;
  const message = `${environment.name} has ${runtimeOf(environment)}, and Assay needs ${OLDEST_PYTHON} or later.`;
  throw new AssayError("environment.too-old", message);
}

/** What selects exactly this environment. Two languages of one prefix may share a name. */
export function nameOrPath(environment: Environment): string {
  return environment.launcher ?? environment.interpreter;
}

/** Such as "Python 3.12.1". */
export function runtimeOf({ language, version, launcher }: Environment): string {
  if (launcher !== undefined) return "launcher";
  return `${LANGUAGE_NAMES[language]} ${version ?? ""}`.trim();
}
