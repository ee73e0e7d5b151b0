import { join } from "node:path";
import { AssayError } from "../../base/errors";
import type { Environment } from "../../protocol/environment";
import { applyChanges } from "./changes";
import { firstWhere, isFolder, isPresent } from "./disk";
import type { ActivatedEnvironment, Confine } from "./environment";
import { interpreterPlaces, normalizeNames, pathsOf, programFolders, splitList, type Variables } from "./machine";
import { isCondaPrefix, isUsable, type DiscoveryContext } from "./prefix";
import type { ActivationScripts } from "./scripts";
import { declaredVariables, enter, inheritable, workspaceVariables, type Secrets } from "./variables";

export interface ActivationOptions {
  signal?: AbortSignal;
  /** Whatever activation runs goes through this, and the result is marked `confined`. */
  confine?: Confine;
  /** For R: the selected Python, which its subprocesses and reticulate are to find. */
  python?: Environment | null;
}

export async function activate(
  environment: Environment,
  context: DiscoveryContext & { secrets: Secrets; scripts: ActivationScripts },
  { signal, confine, python }: ActivationOptions,
): Promise<ActivatedEnvironment> {
  const { workspace, machine, secrets, scripts } = context;
  signal?.throwIfAborted();
  const [{ declared, warnings }] = await Promise.all([
    workspaceVariables(workspace, machine, secrets),
    requireUsable(environment),
  ]);
  const inherited = inheritable(machine.variables, secrets);
  if (environment.launcher !== undefined)
    return { ...environment, variables: inherited, dotenv: declared, forwarded: declared, warnings };

  const outside = { ...inherited, ...declared };
  let variables = enter(environment, outside, machine.platform);
  if (isCondaPrefix(environment) || (await hasCondaScripts(environment))) {
    const stored = normalizeNames(await declaredVariables(environment.root), machine.platform);
    const entered = { ...variables, CONDA_PREFIX: environment.root, ...stored };
    const { changes, failures } = await scripts.outcome({
      environment,
      machine,
      workspace,
      inherited,
      outside,
      entered,
      confine,
      signal,
    });
    for (const failure of failures)
      warnings.push(`The environment ${environment.name} was not fully activated: ${failure}`);
    variables = applyChanges(entered, changes);
    putFirst(variables, "PATH", programFolders(environment, machine.platform), machine.platform);
  }
  await preferOwnLibrary(variables, environment, machine.platform);
  if (python) await exposePython(variables, environment, python, machine.platform);
  return {
    ...environment,
    variables: inheritable(variables, secrets),
    dotenv: declared,
    warnings,
    confined: confine !== undefined,
  };
}

export async function requireUsable(environment: Environment): Promise<void> {
  if (await isUsable(environment)) return;
  const { name, root, interpreter } = environment;
  let cause = `${interpreter} is a dangling link or cannot be run, or its venv has no pyvenv.cfg`;
  if (!(await isPresent(interpreter))) cause = `${(await isPresent(root)) ? interpreter : root} no longer exists`;
  throw missingEnvironment(name, cause);
}

export function missingEnvironment(name: string, cause: string): AssayError {
  return new AssayError("environment.missing", `The environment ${name} cannot be used: ${cause}.`, {
    remedy: 'Repair it, or choose another with "Select Environment" or --env.',
  });
}

/** A prefix can have them and lack conda's records: image builds delete those, and a venv can be made over one. */
function hasCondaScripts({ root }: Environment): Promise<boolean> {
  return isFolder(join(root, "etc", "conda", "activate.d"));
}

/** R looks in the user's personal library before its own. That is right for a system's R alone: it was built for it. */
async function preferOwnLibrary(
  variables: Variables,
  environment: Environment,
  platform: NodeJS.Platform,
): Promise<void> {
  const library = join(environment.root, "lib", "R", "library");
  const ofSystem = environment.kind === "system" && (await isFolder(join(library, "base")));
  if (!ofSystem && (await isFolder(library))) putFirst(variables, "R_LIBS", [library], platform);
}

async function exposePython(
  variables: Variables,
  r: Environment,
  python: Environment,
  platform: NodeJS.Platform,
): Promise<void> {
  variables.RETICULATE_PYTHON = python.interpreter;
  putFirst(variables, "PATH", programFolders(python, platform), platform);
  // Where that folder may hold another R, or other compilers, the selected R stays ahead.
  const hasR = (await firstWhere(interpreterPlaces(python.root, platform).r, isPresent)) !== undefined;
  if (hasR || python.kind === "system") putFirst(variables, "PATH", programFolders(r, platform), platform);
}

function putFirst(variables: Variables, name: string, folders: string[], platform: NodeJS.Platform): void {
  variables[name] = [...new Set([...folders, ...splitList(variables[name], platform)])].join(
    pathsOf(platform).delimiter,
  );
}
