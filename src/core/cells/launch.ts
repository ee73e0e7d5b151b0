import { AssayError } from "../../base/errors";
import type { Environment, Language, Selection } from "../../protocol/environment";
import type { KernelRole } from "../../protocol/generation";
import type { Kernel } from "../kernels/kernel";
import type { Services } from "../services";
import type { Transcript } from "../transcript/transcript";

/** The agent that a kernel belongs to. */
export interface KernelOwner {
  services: Services;
  transcript: Transcript;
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

export async function targetOf(
  { environments, settings }: Services,
  selection: Selection,
  language: Language,
  signal: AbortSignal,
): Promise<KernelTarget> {
  const sandbox = settings.approval === "sandbox";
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

/** Activates the target and starts a kernel on it, in the owner's name. What activation missed is added to `notes`. */
export async function launch(
  { services, transcript, parentAgentId, preload }: KernelOwner,
  { environment, supervisor, sandbox }: KernelTarget,
  role: KernelRole,
  signal: AbortSignal,
  notes: string[] = [],
): Promise<Kernel> {
  const { environments, provenance } = services;
  try {
    const activated = await environments.activate(environment, { signal, python: supervisor });
    for (const warning of activated.warnings) transcript.warn(warning);
    notes.push(...activated.warnings);
    const kernel = await services.kernels.start({
      environment: activated,
      supervisor: supervisor ? await environments.activate(supervisor, { signal }) : undefined,
      workspace: services.workspace,
      owner: { ...transcript.key, parentAgentId, role },
      generations: services.store.generations,
      observers: provenance?.observers,
      sandbox,
      preload,
      signal,
      onGeneration: (generation) => transcript.tell({ type: "generation", generation }),
      onActivity: (text) => transcript.setActivity(text),
    });
    provenance?.adopt(kernel);
    return kernel;
  } finally {
    transcript.setActivity(null);
  }
}

/** Gives the imports of later kernels a head start. A fault is left for their launch to meet and report. */
export function expectLaunches(
  services: Services,
  { python }: Selection,
  preload: string[],
  wanted: Promise<unknown>,
): void {
  if (!python || preload.length === 0 || services.settings.approval === "sandbox") return;
  services.environments.activate(python).then(
    (activated) => services.kernels.expect(activated, services.workspace, preload, wanted),
    () => undefined,
  );
}
