import { AssayError } from "../../base/errors";
import type { Log } from "../../base/log";
import type { Environment, Language, Selection } from "../../protocol/environment";
import type { KernelRole } from "../../protocol/generation";
import type { EnvironmentCatalog } from "../environments/catalog";
import type { KnownSecrets } from "../environments/known-secrets";
import type { Kernel } from "../kernels/kernel";
import type { Provenance } from "../provenance/provenance";
import type { Store } from "../store/store";
import type { Frontend } from "./frontend";
import type { KernelFactory } from "./kernel-factory";

/** What it takes to start kernels in a workspace, and to record their cells. */
export interface KernelServices {
  workspace: string;
  store: Store;
  kernels: KernelFactory;
  environments: EnvironmentCatalog;
  secrets: KnownSecrets;
  /** Null in an ephemeral run, which leaves nothing on disk. */
  provenance: Provenance | null;
  log: Log;
}

/** Whom a kernel belongs to. */
export interface KernelOwner {
  services: KernelServices;
  frontend: Pick<Frontend, "key" | "tell" | "setActivity" | "warn">;
  parentAgentId: string | null;
  /** Modules that its kernels are known to need. */
  preload?: string[];
}

/** What a kernel runs on. A live kernel whose target is no longer the wanted one is replaced. */
export interface KernelTarget {
  environment: Environment;
  /** The Python that supervises an R kernel. */
  supervisor: Environment | null;
  sandbox: boolean;
}

export interface LaunchOptions {
  role: KernelRole;
  signal: AbortSignal;
  /** Gets what activation missed. */
  notes?: string[];
  /** For a replay: the folder that takes the workspace's place. */
  scratchWorkspace?: string;
  /** With it, where that can be enforced, nothing else can be written but this temporary folder and caches. */
  scratchTemporary?: string;
  /** For a replay: the recorded generation's. */
  seed?: number;
}

export async function targetOf(
  environments: EnvironmentCatalog,
  selection: Selection,
  language: Language,
  sandbox: boolean,
  signal: AbortSignal,
): Promise<KernelTarget> {
  if (!selection.python) {
    throw new AssayError("environment.none", "No Python was found: the workspace has no .venv, and none is on PATH.", {
      remedy: "Select an environment, or pass one with --env.",
    });
  }
  if (language === "python") return { environment: selection.python, supervisor: null, sandbox };
  const environment = await environments.rFor(selection, signal);
  if (environment) return { environment, supervisor: selection.python, sandbox };
  throw new AssayError("environment.no-r", `No R is selected, and the environment ${selection.python.name} has none.`, {
    remedy: "Select an environment that has R, or use Python.",
  });
}

/** Activates the target and starts a kernel on it, in the owner's name. Every kernel starts here. */
export async function launch(
  { services, frontend, parentAgentId, preload }: KernelOwner,
  { environment, supervisor, sandbox }: KernelTarget,
  { role, signal, notes, scratchWorkspace, scratchTemporary, seed }: LaunchOptions,
): Promise<Kernel> {
  const { environments, provenance } = services;
  try {
    const activated = await environments.activate(environment, { signal, python: supervisor });
    services.secrets.learn(activated.variables);
    for (const warning of activated.warnings) frontend.warn(warning);
    notes?.push(...activated.warnings);
    const kernel = await services.kernels.start({
      environment: activated,
      supervisor: supervisor ? await environments.activate(supervisor, { signal }) : undefined,
      workspace: services.workspace,
      scratchWorkspace,
      scratchTemporary,
      owner: { ...frontend.key, parentAgentId, role },
      generations: services.store.generations,
      observers: provenance?.observers,
      sandbox,
      preload,
      seed,
      signal,
      onGeneration: (generation) => frontend.tell({ type: "generation", generation }),
      onActivity: (text) => frontend.setActivity(text),
    });
    if (role !== "replay") provenance?.adopt(kernel, environments, activated.dotenv);
    return kernel;
  } finally {
    frontend.setActivity(null);
  }
}

/** Gives the imports of later kernels a head start. A fault is left for their launch to meet and report. */
export function expectLaunches(
  { environments, kernels, workspace }: KernelServices,
  { python }: Selection,
  preload: string[],
  wanted: Promise<unknown>,
): void {
  if (!python || preload.length === 0) return;
  environments.activate(python).then(
    (activated) => kernels.expect(activated, workspace, preload, wanted),
    () => undefined,
  );
}
