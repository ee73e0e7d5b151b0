import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { stderrLog } from "../../src/base/log";
import { defaultConfig, type Config } from "../../src/core/config/config";
import { KernelFactory, type StartOptions } from "../../src/core/execution/kernel-factory";
import type { ExecuteRequest, Execution, Kernel } from "../../src/core/kernels/kernel";
import { openMemoryDatabase } from "../../src/core/store/open";
import { Store } from "../../src/core/store/store";
import type { Output } from "../../src/protocol/cell";
import type { Generation } from "../../src/protocol/generation";
import { activated } from "./environments";
import { temporaryFolder } from "./folders";
import { SCIENCE_PYTHON } from "./toolchain";

export interface TestKernelOptions extends Partial<StartOptions> {
  /** Python or Rscript; the science prefix's Python if neither this nor `environment` is given. */
  interpreter?: string;
  /** The files of a new workspace. */
  files?: Record<string, string | Buffer>;
  store?: Store;
  config?: Partial<Config>;
  graceMs?: number;
  /** Outlives the test, for a `before` hook. Close it with `factory.close()`. */
  keep?: boolean;
}

export interface TestKernel {
  kernel: Kernel;
  factory: KernelFactory;
  store: Store;
  workspace: string;
  /** What `onGeneration` was given. */
  generations: Generation[];
  /** Another kernel from the same factory, with the same store and workspace. */
  startAnother(options?: TestKernelOptions): Promise<TestKernel>;
  run(code: string, request?: Partial<ExecuteRequest>): Promise<Execution>;
  /** Runs a cell that must succeed, and gives the repr of its trailing expression. */
  value(code: string): Promise<string | null>;
  /** Runs a cell and stops it once it has printed something. */
  stopAtOutput(code: string, request?: Partial<ExecuteRequest>): Promise<Execution>;
}

const open = new Set<KernelFactory>();

afterEach(async () => {
  await Promise.all([...open].map((factory) => factory.close()));
  open.clear();
});

/** A real kernel with a store in memory. It is closed after the test. */
export async function startKernel(options: TestKernelOptions = {}): Promise<TestKernel> {
  const { config, graceMs } = options;
  const factory = new KernelFactory({ log: stderrLog, config: () => ({ ...defaultConfig(), ...config }), graceMs });
  if (!options.keep) open.add(factory);
  return startIn(factory, options);
}

async function startIn(factory: KernelFactory, options: TestKernelOptions): Promise<TestKernel> {
  const { interpreter = SCIENCE_PYTHON, files, store = new Store(openMemoryDatabase()) } = options;
  const environment = options.environment ?? (await activated(interpreter));
  const workspace = options.workspace ?? temporaryFolder(files);
  const generations: Generation[] = [];
  const kernel = await factory.start({
    supervisor: environment.language === "r" ? await activated(SCIENCE_PYTHON) : undefined,
    owner: { sessionKey: "test", agentId: "root", parentAgentId: null, role: "foreground" },
    generations: store.generations,
    sandbox: false,
    signal: new AbortController().signal,
    onGeneration: (generation) => generations.push(generation),
    onActivity: () => undefined,
    ...options,
    environment,
    workspace,
  });
  const startAnother = (another?: TestKernelOptions) => startIn(factory, { store, workspace, ...another });
  return { kernel, factory, store, workspace, generations, startAnother, ...cellsOf(kernel) };
}

/** The ways of `TestKernel` to run a cell, for any kernel. */
export function cellsOf(kernel: Kernel): Pick<TestKernel, "run" | "value" | "stopAtOutput"> {
  const run: TestKernel["run"] = (code, request) =>
    kernel.execute({
      cellId: randomUUID(),
      code,
      signal: new AbortController().signal,
      onOutput: () => undefined,
      onHostCall: ({ method }) => Promise.reject(new Error(`This test does not answer host.${method}.`)),
      ...request,
    });
  return {
    run,
    async value(code) {
      const { status, error, value } = await run(code);
      assert.equal(status, "ok", error?.traceback || error?.message);
      return value;
    },
    stopAtOutput(code, request) {
      const stop = new AbortController();
      const onOutput = (output: Output) => {
        request?.onOutput?.(output);
        stop.abort();
      };
      return run(code, { ...request, signal: stop.signal, onOutput });
    },
  };
}
