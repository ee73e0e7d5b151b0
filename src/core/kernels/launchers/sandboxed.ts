import { readdir, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import type { ActivatedEnvironment } from "../../environments/environment";
import { explainBlocked } from "../../sandbox/blocked";
import { standInPrefix } from "../../sandbox/bubblewrap";
import { filesOf, ownCode } from "../../sandbox/guarded";
import { Sandbox, type ContainerSandbox } from "../../sandbox/sandbox";
import { requireBubblewrap } from "../../sandbox/support";
import type { KernelProcess, Launch, LaunchRequest } from "./launcher";
import { localLaunch, supervisorCommand } from "./local";
import { whenOrphaned } from "./orphaned";
import { startProcess } from "./process";

const CACHE_VARIABLE = /^(XDG_(CACHE|CONFIG)_HOME|MPLCONFIGDIR|HF_HOME|\w+_CACHE(_DIR)?)$/;

export async function launchSandboxed(
  sandbox: Sandbox,
  { python, workspace, scratchWorkspace }: LaunchRequest,
  environment: ActivatedEnvironment,
): Promise<Launch> {
  const rules = await sandbox.forKernel(workspace, scratchWorkspace, python, environment);
  const { prefix, cwd, temporary, rVariables, restrictions, leave } = rules;
  const process = startProcess([...prefix, ...supervisorCommand(python.interpreter)], { variables: {}, cwd });
  // A sandbox dies with Assay, with no time to clean up.
  void process.ended.then(whenOrphaned(["/bin/rm", "-rf", temporary], {}));
  return {
    process: leave ? endingWith(leave, process) : process,
    bootstrap: false,
    sharesFiles: true,
    cwd,
    temporaryFolder: temporary,
    privateFolder: temporary,
    rVariables,
    annotate: (execution) => explainBlocked(execution, restrictions),
  };
}

/** Has a container started under the sandbox's rules. */
export async function launchEnclosed(
  sandbox: Sandbox,
  { python, workspace, scratchWorkspace }: LaunchRequest,
  start: (rules: ContainerSandbox) => Promise<Launch>,
): Promise<Launch> {
  const rules = await sandbox.forContainer(workspace, scratchWorkspace, python);
  try {
    const launch = await start(rules);
    return {
      ...launch,
      process: endingWith(rules.leave, launch.process),
      annotate: (execution) => explainBlocked(execution, { network: rules.network, outOfSight: [], inSight: [] }),
    };
  } catch (error) {
    await rules.leave();
    throw error;
  }
}

/** A kernel outside the sandbox that finds `standIn` at the workspace's path. Null where nothing can be mounted. */
export async function launchWithStandIn(
  request: LaunchRequest,
  standIn: string,
  environment: ActivatedEnvironment,
): Promise<Launch | null> {
  const { python, workspace, scratchTemporary } = request;
  const program = process.platform === "linux" ? await requireBubblewrap(workspace).catch(() => null) : null;
  if (program === null) return null;
  const kept = [...ownCode(), ...(await filesOf(python, workspace)), ...(await filesOf(environment, workspace))];
  const writable = scratchTemporary ? [scratchTemporary, ...(await cacheFolders(python.variables))] : undefined;
  const prefix = await standInPrefix(program, workspace, standIn, kept, writable);
  const own = scratchTemporary ? { TMPDIR: scratchTemporary } : undefined;
  const variables = { ...python.variables, ...own };
  const launch = localLaunch(
    startProcess([...prefix, ...supervisorCommand(python.interpreter)], { variables }),
    request,
  );
  return {
    ...launch,
    cwd: workspace,
    temporaryFolder: scratchTemporary ?? launch.temporaryFolder,
    rVariables: { ...environment.variables, ...own },
  };
}

/** Where libraries keep caches and settings. Some, such as Matplotlib, ignore settings in a folder they cannot write. */
async function cacheFolders(variables: Record<string, string>): Promise<string[]> {
  const home = variables.HOME ?? homedir();
  const entries = await readdir(home, { withFileTypes: true }).catch(() => []);
  const hidden = entries.filter((entry) => entry.name.startsWith(".") && !entry.isFile());
  const named = Object.entries(variables).filter(([name, value]) => CACHE_VARIABLE.test(name) && isAbsolute(value));
  const folders = [...hidden.map(({ name }) => join(home, name)), ...named.map(([, value]) => value)];
  return (await Promise.all(folders.map((folder) => realpath(folder).catch(() => [])))).flat();
}

/** A ledger that cannot be written must not keep a dead kernel from being seen as dead. */
function endingWith(leave: () => Promise<void>, process: KernelProcess): KernelProcess {
  return { ...process, ended: process.ended.finally(() => leave().catch(() => undefined)) };
}
