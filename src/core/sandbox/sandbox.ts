import { rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { AssayError } from "../../base/errors";
import { contains, expandTilde } from "../../base/paths";
import { quoteWord } from "../../base/shell";
import type { Environment } from "../../protocol/environment";
import type { Config } from "../config/config";
import type { ActivatedEnvironment, Confine } from "../environments/environment";
import { thisMachine, type Machine } from "../environments/machine";
import type { Restrictions } from "./blocked";
import { protectiveMounts, type Mount } from "./container-mounts";
import { isCredential, withoutCredentials } from "./credentials";
import { environmentsWithin, filesOf, guardedByName, ownCode } from "./guarded";
import { hiddenPaths, secretDotenv, sparingBuilds } from "./hidden";
import { Ledger } from "./ledger";
import type { Policy, Protection } from "./policy";
import { copyMatplotlibSettings, kernelVariables, makePrivateFolder, toolVariables } from "./private-folder";
import { requireMechanism } from "./support";

/** What a tool that runs for an environment may do beyond reading. */
export interface Allowance {
  workspace: string;
  environment: Environment;
  writable?: string[];
  network?: boolean;
}

/** The rules, for a kernel on this machine. */
export interface KernelSandbox {
  /** What follows these words runs inside, with the kernel's variables. */
  prefix: string[];
  cwd: string;
  /** Its private folder, which the caller removes. */
  temporary: string;
  rVariables: Record<string, string>;
  restrictions: Restrictions;
  /** To be called when the kernel has ended. Absent where it cannot write to the workspace. */
  leave: (() => Promise<void>) | undefined;
}

/** The rules, for a container. It sees nothing of this machine but the workspace. */
export interface ContainerSandbox {
  /** To go over the workspace, in this order. */
  mounts: Mount[];
  network: boolean;
  /** To be called when the container has ended. */
  leave: () => Promise<void>;
}

/** The rules of the approval mode `sandbox`, for kernels, containers and tools. */
export class Sandbox {
  /** By root. They may lie where no search would find them. */
  readonly #named = new Map<string, Environment>();

  constructor(private readonly options: { config: () => Config; configPath?: string; machine?: Machine }) {}

  get #machine(): Machine {
    return this.options.machine ?? thisMachine();
  }

  /** Keeps the sandboxes that start from now on from writing to this environment. */
  guard(environment: Environment): void {
    if (environment.launcher === undefined) this.#named.set(environment.root, environment);
  }

  /** The same rules, for the file tools. */
  async protection(workspace: string): Promise<Protection> {
    const environments = await this.#environments(workspace);
    const unwritable = [...guardedByName(workspace, this.#machine), ...(await programFiles(environments, workspace))];
    return { unreadable: await this.#hidden(workspace), unwritable };
  }

  /** @param standIn For a replay: the folder that takes the workspace's place. */
  async forKernel(
    workspace: string,
    standIn: string | undefined,
    python: ActivatedEnvironment,
    environment: ActivatedEnvironment,
  ): Promise<KernelSandbox> {
    const mechanism = await requireMechanism(workspace);
    requireOwnFolder(workspace);
    const { network } = this.options.config().sandbox;
    const environments = [...(await this.#environments(workspace)), python, environment];
    const code = await programFiles(environments, workspace);
    const temporary = await makePrivateFolder();
    const confine = (variables: Record<string, string>): Record<string, string> => ({
      ...withoutCredentials(variables),
      ...kernelVariables(temporary),
    });
    const leave = standIn === undefined ? await new Ledger(workspace).enter(environments, mechanism.mounts) : undefined;
    try {
      const variables = confine(python.variables);
      const hidden = await sparingBuilds(await this.#hidden(workspace, python.variables), [
        python.root,
        environment.root,
      ]);
      const prefix = await mechanism.prefix({
        workspace,
        standIn,
        writable: standIn === undefined ? [workspace] : [],
        guarded: standIn === undefined ? [...guardedByName(workspace, this.#machine), ...code] : code,
        hidden: [...hidden, ...(await secretDotenv(workspace, variables))],
        needed: await this.#needed(workspace, [python, environment], python.variables),
        temporary,
        network,
      });
      await copyMatplotlibSettings(temporary, python.variables);
      const cwd = mechanism.mounts ? workspace : (standIn ?? workspace);
      return {
        prefix: [...prefix, "/bin/sh", await writeStartScript(temporary, variables)],
        cwd,
        temporary,
        rVariables: confine(environment.variables),
        restrictions: { network, outOfSight: mechanism.outOfSight, inSight: [cwd, temporary] },
        leave,
      };
    } catch (error) {
      await Promise.all([leave?.(), rm(temporary, { recursive: true, force: true })]);
      throw error;
    }
  }

  async forContainer(
    workspace: string,
    standIn: string | undefined,
    python: ActivatedEnvironment,
  ): Promise<ContainerSandbox> {
    requireOwnFolder(workspace);
    const { network } = this.options.config().sandbox;
    const environments = await this.#environments(workspace);
    const leave = await new Ledger(workspace).enter(environments, true);
    try {
      const guarded = [...guardedByName(workspace, this.#machine), ...(await programFiles(environments, workspace))];
      const hidden = [...(await this.#hidden(workspace)), ...(await secretDotenv(workspace, python.forwarded))];
      const mounts = standIn === undefined ? await protectiveMounts(workspace, guarded, hidden) : [];
      return { mounts, network, leave };
    } catch (error) {
      await leave();
      throw error;
    }
  }

  /** Gives `work` the means to run commands in a sandbox, which is set up only if it does. */
  async confining<T>(allowance: Allowance, work: (confine: Confine) => Promise<T>): Promise<T> {
    const { workspace, environment, writable = [], network = this.options.config().sandbox.network } = allowance;
    const undo: (() => Promise<void>)[] = [];
    const confine: Confine = async (command) => {
      const mechanism = await requireMechanism(workspace);
      requireOwnFolder(workspace);
      const temporary = await makePrivateFolder();
      undo.push(() => rm(temporary, { recursive: true, force: true }));
      const environments = [...(await this.#environments(workspace)), environment];
      const code = await programFiles(environments, workspace);
      if (writable.includes(workspace)) undo.push(await new Ledger(workspace).enter(environments, mechanism.mounts));
      const opened = (path: string): boolean =>
        writable.some((other) => other !== workspace && (contains(other, path) || contains(path, other)));
      const policy: Policy = {
        workspace,
        writable,
        guarded: [...guardedByName(workspace, this.#machine), ...code].filter(
          (path) => contains(workspace, path) && !opened(path),
        ),
        hidden: [
          ...(await sparingBuilds(await this.#hidden(workspace), [environment.root])),
          ...(await secretDotenv(workspace)),
        ],
        needed: [
          ...(await this.#needed(workspace, [environment], this.#machine.variables)),
          ...command.filter((word) => isAbsolute(word)),
        ],
        temporary,
        network,
      };
      const unset = Object.keys(this.#machine.variables).flatMap((name) => (isCredential(name) ? ["-u", name] : []));
      const set = Object.entries(toolVariables(temporary)).map(([name, value]) => `${name}=${value}`);
      return ["/usr/bin/env", ...unset, ...set, ...(await mechanism.prefix(policy)), ...command];
    };
    try {
      return await work(confine);
    } finally {
      await Promise.all(undo.map((step) => step()));
    }
  }

  async #environments(workspace: string): Promise<Environment[]> {
    return [...(await environmentsWithin(workspace, this.#machine)), ...this.#named.values()];
  }

  #hidden(workspace: string, variables?: Record<string, string>): Promise<string[]> {
    return hiddenPaths(workspace, this.options.configPath, this.#machine, variables);
  }

  async #needed(
    workspace: string,
    environments: Environment[],
    { PATH = "", PYTHONPATH = "" }: Record<string, string | undefined>,
  ): Promise<string[]> {
    const data = this.options.config().tools.dataFolders.map((folder) => resolve(workspace, expandTilde(folder)));
    const searched = [PATH, PYTHONPATH].flatMap((list) => list.split(delimiter)).filter((path) => isAbsolute(path));
    const interpreters = environments.map(({ interpreter }) => interpreter).filter((path) => isAbsolute(path));
    return [homedir(), ...data, ...searched, ...interpreters, ...(await programFiles(environments, workspace))];
  }
}

async function programFiles(environments: Environment[], workspace: string): Promise<string[]> {
  const local = environments.filter(({ launcher }) => launcher === undefined);
  return [...new Set([...ownCode(), ...(await Promise.all(local.map((each) => filesOf(each, workspace)))).flat()])];
}

function requireOwnFolder(workspace: string): void {
  if (!contains(workspace, homedir())) return;
  const problem = `The workspace ${workspace} holds your home folder, whose start-up files a cell could then change.`;
  throw new AssayError("sandbox.workspace", `${problem} Nothing was run.`, {
    remedy: 'Open a project folder, or choose the approval mode "ask" or "auto".',
  });
}

/** The variables are set inside the sandbox, where `LD_PRELOAD` does no harm, and appear on no command line. */
async function writeStartScript(folder: string, variables: Record<string, string>): Promise<string> {
  const exports = Object.entries(variables)
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => `command export ${name}=${quoteWord(value)} 2>/dev/null\n`);
  const script = join(folder, "start.sh");
  await writeFile(script, `/bin/rm -f "$0"\n${exports.join("")}exec "$@"\n`, { mode: 0o600 });
  return script;
}
