import { rm } from "node:fs/promises";
import { isAbsolute, join, resolve } from "node:path";
import { AssayError, messageOf } from "../../base/errors";
import type { Log } from "../../base/log";
import { abortable } from "../../base/waiting";
import { OLDEST_PYTHON, type Environment, type Selection } from "../../protocol/environment";
import type { Config } from "../config/config";
import { activate, missingEnvironment, requireUsable, type ActivationOptions } from "./activation";
import {
  declaredAs,
  defaultPython,
  discover,
  discoverNearby,
  firstOnPath,
  newestInstalled,
  workingAt,
} from "./discovery";
import { findProgram, isFolder, isPresent, pathsIn } from "./disk";
import type { ActivatedEnvironment, Confine } from "./environment";
import { EnvironmentNames } from "./identity";
import { installCommands, showCommands } from "./install";
import { thisMachine, type Machine } from "./machine";
import { readPackages } from "./packages";
import { environmentAt, environmentsIn, isUsable, type DiscoveryContext } from "./prefix";
import { runProgram } from "./program";
import { ActivationScripts, type Cache } from "./scripts";
import { enter, inheritable, type Secrets } from "./variables";

const EXTERNAL_SOURCE_TIMEOUT_MS = 10_000;
/** Local model servers take stand-in keys such as "none", which other variables may hold by chance. */
const MIN_KEY_LENGTH = 12;

type Settings = Pick<Config, "launchers" | "providers">;

export interface CatalogOptions {
  workspace: string;
  config: Settings;
  secretNames: string[];
  cache: Cache;
  log: Log;
  /** Stands in for this process's platform, home folder and variables. */
  machine?: Machine;
}

export interface InstallPlan {
  command: string;
  /** Under `confine`, the sandbox must allow the network and writes to the environment. */
  run(options: { signal: AbortSignal; onOutput(text: string): void; confine?: Confine }): Promise<void>;
}

/** The environments that one workspace can use: finds them, activates them, and installs into them. */
export class EnvironmentCatalog {
  #options: CatalogOptions;
  readonly #names = new EnvironmentNames();
  readonly #scripts: ActivationScripts;
  #external: (() => Promise<string[]>) | undefined;
  #discovered: Promise<Environment[]> | undefined;

  constructor(options: CatalogOptions) {
    this.#options = options;
    const { cache, log } = options;
    this.#scripts = new ActivationScripts({
      get: (key) => cache.get(key),
      set(key, value) {
        try {
          cache.set(key, value);
        } catch (error) {
          log.debug(`An activation was not cached: ${messageOf(error)}`);
        }
      },
    });
    for (const launcher of this.#launchers()) this.#names.name(launcher);
  }

  reconfigure(config: Settings, secretNames: string[]): void {
    this.#options = { ...this.#options, config, secretNames };
  }

  /** Adds the interpreters that another program knows, such as the editor's Python extension. */
  setExternalSource(source: () => Promise<string[]>): void {
    this.#external = source;
    this.#discovered = undefined;
  }

  /** Nearest first. `refresh` looks again, and has activation scripts run again. */
  async list({ refresh = false, signal }: { refresh?: boolean; signal?: AbortSignal } = {}): Promise<Environment[]> {
    if (refresh) this.#scripts.forget();
    if (refresh || !this.#discovered) this.#discovered = this.#discover();
    return [...(await abortable(this.#discovered, signal)), ...this.#launchers()];
  }

  /** Takes a name, or the path of an interpreter or a prefix. A relative path starts at the workspace. */
  async resolve(nameOrPath: string, signal?: AbortSignal): Promise<Environment> {
    const found = nameOrPath.trim() === "" ? null : await abortable(this.#find(nameOrPath), signal);
    if (!found) {
      const known = (await this.list({ signal })).map(({ name }) => name).join(", ");
      throw new AssayError(
        "usage.unknown-environment",
        `unknown environment "${nameOrPath}". Known: ${known || "none"}.`,
        {
          remedy: "Give one of these names, or the path of an interpreter.",
        },
      );
    }
    await requireUsable(found);
    return found;
  }

  /** What runs when nobody has chosen. It may be broken, which `activate` reports. */
  async default(signal?: AbortSignal): Promise<Environment | null> {
    const found = await abortable(defaultPython(this.#context), signal);
    return found && this.#names.name(found);
  }

  /** The explicit choice, else the R of the Python's prefix or launcher, else the one on PATH. */
  async rFor({ python, r }: Selection, signal?: AbortSignal): Promise<Environment | null> {
    signal?.throwIfAborted();
    if (r) return r;
    if (python?.launcher !== undefined) return { ...python, language: "r", interpreter: "Rscript" };
    const context = this.#context;
    const beside = python && python.kind !== "system" ? await environmentsIn(python.root, context) : [];
    const found =
      beside.find(({ language }) => language === "r") ??
      (await firstOnPath(["Rscript"], context)) ??
      (await newestInstalled("r", context));
    if (!found) return null;
    // In one prefix the two go by one name, which is the one that the user chose.
    return found.root === python?.root && python.kind !== "system"
      ? { ...found, name: python.name }
      : this.#names.name(found);
  }

  async activate(environment: Environment, options: ActivationOptions = {}): Promise<ActivatedEnvironment> {
    const { name, launcher } = environment;
    if (launcher !== undefined && !Object.hasOwn(this.#options.config.launchers, launcher)) {
      throw missingEnvironment(name, `the config no longer has the launcher "${launcher}"`);
    }
    return activate(environment, { ...this.#context, secrets: this.#secrets, scripts: this.#scripts }, options);
  }

  /** Name to version. Python's names are in their normal form: lower case, with dashes. */
  async packages(environment: Environment, { signal }: { signal?: AbortSignal } = {}): Promise<Record<string, string>> {
    if (environment.launcher !== undefined) {
      throw new AssayError(
        "environment.packages-unknown",
        `The packages of ${environment.name} cannot be read from this machine.`,
        {
          remedy: "Ask in a cell that runs there.",
        },
      );
    }
    await requireUsable(environment);
    return abortable(readPackages(environment, this.#context.machine), signal);
  }

  /** Changes nothing until `run`. Refuses a system's Python with the code `environment.system-managed`. */
  async planInstall(environment: Environment, packages: string[]): Promise<InstallPlan> {
    await requireUsable(environment);
    const { workspace, machine } = this.#context;
    const commands = await installCommands(environment, packages, this.#context);
    const inherited = inheritable(machine.variables, this.#secrets);
    const entered = enter(environment, inherited, machine.platform);
    const own = Object.fromEntries(Object.entries(entered).filter(([name, value]) => inherited[name] !== value));
    // R builds packages with the compilers that a conda prefix's scripts name.
    const unconfined = async (signal: AbortSignal): Promise<Record<string, string>> =>
      environment.language === "r" ? (await this.activate(environment, { signal })).variables : entered;
    return {
      command: showCommands(commands, machine.platform),
      async run({ confine, ...options }) {
        const start = confine
          ? { inherited, variables: own, confine }
          : { inherited: await unconfined(options.signal) };
        for (const command of commands) {
          const { failure } = await runProgram(command, { ...options, ...start, cwd: workspace });
          if (failure === null) continue;
          throw new AssayError(
            "environment.install",
            `Installing ${packages.join(", ")} into ${environment.name} failed (${failure}).`,
            {
              remedy: "Check the names and versions, and the connection to the package index.",
            },
          );
        }
      },
    };
  }

  findTool(name: string): Promise<string | undefined> {
    return findProgram(name, this.#context.machine);
  }

  /** Runs an installer, without the user's keys. Gives how it failed, or null. */
  async runTool(command: string[], cwd: string, signal: AbortSignal): Promise<string | null> {
    const inherited = inheritable(this.#context.machine.variables, this.#secrets);
    const onOutput = (text: string): void => this.#options.log.debug(text);
    return (await runProgram(command, { cwd, inherited, signal, onOutput })).failure;
  }

  /** Makes the workspace's `.venv` from `base`, else from the default Python. A working one is returned as it is. */
  async createVenv(signal: AbortSignal, base?: Environment, confine?: Confine): Promise<Environment> {
    const { workspace, machine } = this.#context;
    const root = join(workspace, ".venv");
    // An empty folder may be holding the place for a sandbox, and so must stay.
    const reserved = (await isFolder(root)) && (await pathsIn(root)).length === 0;
    if (!reserved && (await isPresent(root))) {
      const existing = await environmentAt(root, this.#context);
      if (existing && (await isUsable(existing))) return this.#names.name(existing);
      throw new AssayError("environment.create", `${root} exists and is not a working environment.`, {
        remedy: "Move it away and try again.",
      });
    }
    const python = base ?? (await this.default(signal));
    if (!python)
      throw new AssayError("environment.create", "No Python was found to make a .venv from.", {
        remedy: `Install Python ${OLDEST_PYTHON} or later.`,
      });
    const uv = await findProgram("uv", machine);
    const command = uv
      ? [uv, "venv", "--no-project", "--python", python.interpreter, root]
      : [python.interpreter, "-I", "-m", "venv", root];
    try {
      const inherited = inheritable(machine.variables, this.#secrets);
      const { failure } = await runProgram(command, {
        cwd: workspace,
        inherited,
        confine,
        signal,
        onOutput: (text) => this.#options.log.debug(text),
      });
      if (failure)
        throw new AssayError("environment.create", `Creating ${root} failed (${failure}).`, {
          remedy: "Install uv, or Python's venv module.",
        });
    } catch (error) {
      // Half a venv would become the workspace's default.
      for (const path of reserved ? await pathsIn(root) : [root]) await rm(path, { recursive: true, force: true });
      throw error;
    }
    this.#discovered = undefined;
    return this.resolve(root, signal);
  }

  async #find(text: string): Promise<Environment | null> {
    const context = this.#context;
    const launcher = this.#launchers().find(({ name }) => name === text);
    if (launcher) return launcher;
    const known = this.#names.get(text);
    if (known && known.launcher === undefined) {
      // It may have been made anew, by another tool.
      const now = await environmentAt(known.interpreter, context);
      return now?.root === known.root ? this.#names.name(now) : known;
    }

    const path = /^~[\\/]/.test(text) ? join(context.machine.home, text.slice(2)) : resolve(context.workspace, text);
    const there = await environmentAt(path, context);
    if (there) return this.#names.name(there);
    if (isAbsolute(text)) return null;

    const named = (found: Environment[]): Environment | undefined => found.find(({ name }) => name === text);
    const nearby = (await discoverNearby(context)).map((environment) => this.#names.name(environment));
    const near = named(nearby) ?? (await declaredAs(text, context));
    const program = near ?? (/^(python[\d.]*|Rscript)$/.test(text) ? await firstOnPath([text], context) : null);
    if (program) return this.#names.name(program);
    // It may have been made a moment ago.
    this.#discovered = this.#discover();
    return named(await this.#discovered) ?? (/^python$/.test(text) ? this.default() : null);
  }

  async #discover(): Promise<Environment[]> {
    const context = this.#context;
    const found = await Promise.all([
      discover(context),
      this.#externalPaths().then((paths) => workingAt(paths, context)),
    ]);
    const byName = new Map<string, Environment>();
    for (const environment of found.flat()) {
      const named = this.#names.name(environment);
      if (!byName.has(named.name)) byName.set(named.name, named);
    }
    return [...byName.values()].map((environment) => this.#names.name(environment));
  }

  async #externalPaths(): Promise<string[]> {
    try {
      const paths = this.#external
        ? await abortable(this.#external(), AbortSignal.timeout(EXTERNAL_SOURCE_TIMEOUT_MS))
        : [];
      return paths.filter((path) => isAbsolute(path));
    } catch (error) {
      this.#options.log.warn(`The editor's list of interpreters could not be read: ${messageOf(error)}`);
      return [];
    }
  }

  #launchers(): Environment[] {
    return Object.entries(this.#options.config.launchers).map(([name, { python }]) => ({
      name,
      language: "python",
      interpreter: python,
      root: "",
      kind: "launcher",
      launcher: name,
    }));
  }

  get #context(): DiscoveryContext {
    return { workspace: this.#options.workspace, machine: this.#options.machine ?? thisMachine() };
  }

  get #secrets(): Secrets {
    const keys = Object.values(this.#options.config.providers).flatMap(({ apiKey }) => apiKey ?? []);
    return { names: this.#options.secretNames, values: keys.filter((key) => key.length >= MIN_KEY_LENGTH) };
  }
}
