import { AssayError, messageOf } from "../../base/errors";
import type { Log } from "../../base/log";
import type { Environment } from "../../protocol/environment";
import type { EndedReason, Generation, KernelRole } from "../../protocol/generation";
import type { Config } from "../config/config";
import type { ActivatedEnvironment } from "../environments/environment";
import type { Machine } from "../environments/machine";
import type { Kernel } from "../kernels/kernel";
import type { Launch, LaunchRequest } from "../kernels/launchers/launcher";
import { launchNamed } from "../kernels/launchers/named";
import { launchSandboxed, launchWithStandIn } from "../kernels/launchers/sandboxed";
import { Templates } from "../kernels/launchers/template";
import { Connection } from "../kernels/native/connection";
import { shakeHands } from "../kernels/native/handshake";
import { Leftovers } from "../kernels/native/leftovers";
import { NativeKernel } from "../kernels/native/native-kernel";
import { newSeed } from "../kernels/seeds";
import { Sandbox } from "../sandbox/sandbox";
import type { GenerationTable } from "../store/tables/generations";

const GRACE_MS = 5_000;

export interface FactoryOptions {
  log: Log;
  config: () => Config;
  /** Overrides the config's `findings.enabled`. */
  findings?: () => boolean | undefined;
  /** The config file, which sandboxed kernels may not read. */
  configPath?: string;
  /** By default, with this process's variables. */
  machine?: Machine;
  /** How long an interrupted cell may go on before its kernel is killed. */
  graceMs?: number;
}

export interface StartOptions {
  environment: ActivatedEnvironment;
  /** The Python that supervises an R kernel. */
  supervisor?: ActivatedEnvironment;
  workspace: string;
  owner: { sessionKey: string; agentId: string; parentAgentId: string | null; role: KernelRole };
  generations: GenerationTable;
  observers?: string[];
  sandbox: boolean;
  /** For a replay: mounted over the workspace where possible, else the working folder. */
  scratchWorkspace?: string;
  /** With it, where that can be enforced, nothing else can be written but this temporary folder and caches. */
  scratchTemporary?: string;
  /** Modules that the kernel will import anyway: it may be forked from a process that has them. */
  preload?: string[];
  /** That of a recorded generation, which a kernel that preloads cannot take. By default, a new one. */
  seed?: number;
  signal: AbortSignal;
  /** Called when the generation opens and when it closes. */
  onGeneration(generation: Generation): void;
  onActivity(text: string | null): void;
}

/** The one way to start a kernel, so that none exists without a record or on an interpreter that nobody chose. */
export class KernelFactory {
  readonly sandbox: Sandbox;
  readonly #kernels = new Set<Kernel>();
  readonly #starting = new Set<Promise<Kernel>>();
  readonly #leftovers = new Leftovers();
  readonly #closing = new AbortController();
  readonly #templates: Templates;

  constructor(private readonly options: FactoryOptions) {
    this.sandbox = new Sandbox(options);
    this.#templates = new Templates(options.log);
  }

  get findingsEnabled(): boolean {
    return this.options.findings?.() ?? this.options.config().findings.enabled;
  }

  async start(options: StartOptions): Promise<Kernel> {
    const starting = this.#start(options, AbortSignal.any([options.signal, this.#closing.signal]));
    this.#starting.add(starting);
    try {
      return await starting;
    } finally {
      this.#starting.delete(starting);
    }
  }

  /** Makes ready for kernels that will `preload` these modules outside the sandbox, until `wanted` resolves. */
  expect(python: ActivatedEnvironment, workspace: string, preload: string[], wanted: Promise<unknown>): void {
    if (python.launcher !== undefined || python.confined || this.#closing.signal.aborted) return;
    this.#templates.warm({ python, workspace }, preload, wanted);
  }

  /** Ends every kernel that is left, and starts no more. */
  async close(): Promise<void> {
    this.#closing.abort(
      new AssayError("kernel.closed", "Assay has been closed, so no kernel can start.", {
        remedy: "Open it again.",
      }),
    );
    await Promise.allSettled(this.#starting);
    await Promise.all([...this.#kernels].map((kernel) => kernel.close("closed")));
    await Promise.all([this.#leftovers.removeAll(), this.#templates.close()]);
  }

  async #start(options: StartOptions, signal: AbortSignal): Promise<Kernel> {
    signal.throwIfAborted();
    const { environment } = options;
    const wanted = options.seed ?? newSeed();
    const launch = await this.#launch(options, wanted, signal);
    const connection = new Connection(launch);
    const { privateFolder } = launch;
    if (privateFolder) void launch.process.ended.then(() => this.#leftovers.add(privateFolder));
    // A replay repeats cells that were watched when they first ran.
    const findings = this.findingsEnabled && options.owner.role !== "replay";
    const worker = { ...options, findings, seed: wanted };
    const { report, placement, cwd, scratch, seed } = await shakeHands(launch, connection, worker, signal);
    let generation: Generation;
    try {
      const { interpreter, root, runtime, version } = report;
      generation = options.generations.open({
        ...options.owner,
        language: environment.language,
        environment: { interpreter, environmentName: environment.name, environmentRoot: root, runtime, version },
        requested: withoutActivation(environment),
        placement,
        seed,
      });
      options.onGeneration(generation);
    } catch (error) {
      connection.close("The kernel could not be recorded.");
      await connection.ended;
      throw error;
    }
    const kernel: Kernel = new NativeKernel({
      connection,
      generation,
      cwd,
      scratch,
      sharesFiles: launch.sharesFiles,
      sandboxed: options.sandbox,
      watchesTables: findings,
      annotate: launch.annotate,
      graceMs: this.options.graceMs ?? GRACE_MS,
      closeGeneration: (reason, detail) => {
        this.#kernels.delete(kernel);
        if (launch.sharesFiles && !privateFolder) this.#leftovers.add(scratch);
        return this.#closeGeneration(options, generation, reason, detail);
      },
    });
    this.#kernels.add(kernel);
    return kernel;
  }

  async #launch(options: StartOptions, seed: number, signal: AbortSignal): Promise<Launch> {
    const { environment, workspace, scratchWorkspace, scratchTemporary } = options;
    const python = environment.language === "python" ? environment : options.supervisor;
    if (!python) {
      throw new AssayError("kernel.start", "An R kernel needs a Python to supervise it, and none is selected.", {
        remedy: "Select a Python environment as well.",
      });
    }
    if (!options.sandbox && (environment.confined || python.confined)) {
      throw new AssayError("sandbox.changed", "The approval mode changed while the kernel was starting.", {
        remedy: "Run the cell again.",
      });
    }
    const onActivity = (text: string | null): void => options.onActivity(text);
    const request: LaunchRequest = { python, workspace, scratchWorkspace, scratchTemporary, seed, signal, onActivity };
    if (environment.launcher === undefined) {
      if (options.sandbox) return launchSandboxed(this.sandbox, request, environment);
      const mounted = scratchWorkspace && (await launchWithStandIn(request, scratchWorkspace, environment));
      return mounted || this.#templates.launch(request, options.preload ?? []);
    }
    const settings = this.options.config().launchers[environment.launcher];
    if (settings) return launchNamed(settings, request, options.sandbox ? this.sandbox : undefined);
    throw new AssayError("kernel.launcher", `The config has no launcher named ${environment.launcher}.`, {
      remedy: 'Add it under "launchers", or select another environment.',
    });
  }

  /** A store that cannot be written must not keep a dead kernel from being seen as dead. */
  #closeGeneration(options: StartOptions, open: Generation, reason: EndedReason, detail: string | null): Generation {
    let closed: Generation = { ...open, endedAt: new Date().toISOString(), endedReason: reason, endedDetail: detail };
    try {
      closed = options.generations.close(open.generationId, reason, detail) ?? closed;
      options.onGeneration(closed);
    } catch (error) {
      this.options.log.warn(`The end of generation ${open.generationId} was not recorded. ${messageOf(error)}`);
    }
    return closed;
  }
}

/** Variables are never stored. */
function withoutActivation({
  variables,
  warnings,
  dotenv,
  forwarded,
  confined,
  ...environment
}: ActivatedEnvironment): Environment {
  return environment;
}
