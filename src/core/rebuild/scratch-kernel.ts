import { readFile } from "node:fs/promises";
import { AssayError } from "../../base/errors";
import type { Environment, Selection } from "../../protocol/environment";
import type { AgentEvent, Emit } from "../../protocol/events";
import type { Generation } from "../../protocol/generation";
import { launch, type KernelServices } from "../execution/launch";
import type { Kernel } from "../kernels/kernel";
import type { Provenance } from "../provenance/provenance";
import type { Contents } from "../provenance/recipe/recipe";
import type { Trace } from "../store/schema/trace";
import type { ProjectRecord } from "../travel/project-record";
import type { Reviewer } from "./agreement";

/** A statement that was stopped gets as long as its whole cell had, and this much more. */
export const STOPPED_EXTRA_MS = 500;

export interface RebuildServices extends KernelServices {
  provenance: Provenance;
  /** Whether the client that asks has its kernels run in the sandbox. */
  sandboxed(): boolean;
  /** Throws unless code may run in this workspace. */
  checkTrust(): void;
  record: ProjectRecord;
  reviewer: Reviewer;
  /** Those that the client was started with. */
  pinnedEnvironments(): Selection;
  emit: Emit;
}

/** Where such a kernel works, and for whom. */
export interface Site {
  services: RebuildServices;
  owner: Pick<Generation, "sessionKey" | "agentId" | "parentAgentId" | "role">;
  /** `temporary` is for the kernel's own temporary files. */
  stage: { folder: string; temporary: string; sandboxed: boolean };
  /** Where it can be, the disk outside the scratch folder is read-only. */
  confined: boolean;
  warnings: Set<string>;
}

export interface Start {
  environment: Environment;
  /** What supervises R. */
  python: Environment | null;
  seed: number | undefined;
}

/** A fresh kernel whose workspace is a scratch folder. */
export class ScratchKernel {
  /** The workspace, as recorded code must name it. */
  readonly folder: string;
  #context: string | undefined;

  private constructor(
    readonly kernel: Kernel,
    private readonly site: Site,
  ) {
    this.folder = kernel.sharesFiles ? kernel.cwd : `${kernel.scratch}/replay`;
  }

  static async start(site: Site, { environment, python, seed }: Start, signal: AbortSignal): Promise<ScratchKernel> {
    const { services, stage, confined } = site;
    const { parentAgentId, role, ...key } = site.owner;
    const ignore = (): void => undefined;
    const tell = (event: AgentEvent): void => services.emit({ ...event, ...key });
    const kernel = await launch(
      { services, frontend: { key, tell, setActivity: ignore, warn: ignore }, parentAgentId },
      { environment, supervisor: python, sandbox: stage.sandboxed },
      { role, seed, signal, scratchWorkspace: stage.folder, scratchTemporary: confined ? stage.temporary : undefined },
    );
    const started = new ScratchKernel(kernel, site);
    try {
      await started.#isolate(signal);
      return started;
    } catch (error) {
      await kernel.close("closed");
      throw error;
    }
  }

  /** Points the absolute paths of the recorded workspace at the scratch folder. */
  redirect(text: string, recorded: string): string {
    const workspace = this.kernel.sharesFiles ? recorded : this.kernel.cwd;
    if (this.folder === workspace || workspace.length < 2) return text;
    const spellings = [
      (path: string) => path.replaceAll("\\", "\\\\"),
      String,
      (path: string) => path.replaceAll("\\", "/"),
    ];
    // Windows ignores case, and VS Code writes a drive's letter in the other one.
    const onWindows = /^([a-z]:|\\)\\/i.test(workspace);
    const fold = (path: string): string => (onWindows ? path.toLowerCase() : path);
    const to = new Map(spellings.map((spell) => [fold(spell(workspace)), spell(this.folder)]));
    const from = [...to.keys()].map((path) => path.replace(/[^\w\s]/g, (c) => (c < "\x7f" ? `\\${c}` : c)));
    // An environment that lives in the workspace stays where it is.
    const pattern = new RegExp(`(?:${from.join("|")})(?![\\w.-]|[\\\\/]+\\.(?:venv|pixi))`, onWindows ? "gi" : "g");
    return text.replace(pattern, (found) => to.get(fold(found)) ?? found);
  }

  async setContext(context: Trace["context"], contents: Contents, signal: AbortSignal): Promise<void> {
    if (!context || context.sha256 === this.#context) return;
    const file = await contents(context.sha256);
    if (file === null) {
      this.site.warnings.add("A cell used `context`, which is not here. A record holds it only with --with-inputs.");
      return;
    }
    const value = { text: await readFile(file, "utf8"), json: context.json };
    await this.kernel.setContext(value, signal);
    if (this.site.owner.role === "refresh") this.site.services.provenance.noteContext(this.kernel, value);
    this.#context = context.sha256;
  }

  async #isolate(signal: AbortSignal): Promise<void> {
    const { kernel, site } = this;
    const { workspace } = site.services;
    if (kernel.sharesFiles && kernel.cwd !== site.stage.folder) return;
    if (kernel.generation.language === "python") {
      const real = kernel.sharesFiles ? workspace : kernel.cwd;
      await kernel.request("provenance.isolate", { folder: this.folder, real }, signal);
    } else if (!kernel.sharesFiles) {
      throw new AssayError(
        "provenance.remote-r",
        "R cells on another file system cannot be replayed in a scratch folder.",
        {
          remedy: "Name a local environment to replay them on.",
        },
      );
    }
    site.warnings.add(
      "The scratch folder could not be mounted over the workspace here. Absolute paths in the code were redirected, and " +
        "Python's own writes to the workspace refused. A path that R, compiled code or a subprocess works out for itself " +
        "cannot be guarded.",
    );
  }
}
