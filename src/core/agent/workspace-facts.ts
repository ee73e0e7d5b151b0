import { messageOf } from "../../base/errors";
import type { Log } from "../../base/log";
import { abortable } from "../../base/waiting";
import type { Environment, Language, Selection } from "../../protocol/environment";
import type { EnvironmentCatalog } from "../environments/catalog";
import { listProjectFiles, type ProjectFiles } from "../tools/files/project-files";
import { readInstructions } from "../tools/files/instructions";
import type { Skills } from "../tools/skills/skills";
import type { Memory } from "./memory";

export interface WorkspaceContents extends ProjectFiles {
  instructions: string;
  memory: string;
  skills: { name: string; description: string }[];
}

/** `packages` is null where only a cell can tell, as on another machine. */
export type DescribedEnvironment = Environment & { packages: Record<string, string> | null };

interface Sources {
  workspace: string;
  environments: Pick<EnvironmentCatalog, "packages" | "rFor">;
  skills: Pick<Skills, "list">;
  memory: Pick<Memory, "read">;
  log: Log;
}

/** What a prompt says of the workspace. It is read once for a run and all its children. */
export class WorkspaceFacts {
  #contents: Promise<WorkspaceContents> | undefined;
  readonly #packages = new Map<string, Promise<DescribedEnvironment["packages"]>>();

  constructor(private readonly sources: Sources) {}

  refresh(): void {
    this.#contents = undefined;
    this.#packages.clear();
  }

  contents(signal: AbortSignal): Promise<WorkspaceContents> {
    return abortable((this.#contents ??= this.#read()), signal);
  }

  /** Those that the next cell of each language would run on. */
  async environments(
    selection: Selection,
    signal: AbortSignal,
  ): Promise<Record<Language, DescribedEnvironment | null>> {
    const findR = this.sources.environments.rFor(selection, signal);
    const both = Promise.all([this.#describe(selection.python), findR.then((found) => this.#describe(found))]);
    const [python, r] = await abortable(both, signal);
    return { python, r };
  }

  async #describe(environment: Environment | null): Promise<DescribedEnvironment | null> {
    if (!environment) return null;
    const key = `${environment.name}\0${environment.interpreter}`;
    const packages = this.#packages.get(key) ?? this.sources.environments.packages(environment).catch(() => null);
    this.#packages.set(key, packages);
    return { ...environment, packages: await packages };
  }

  async #read(): Promise<WorkspaceContents> {
    const { workspace, memory, log } = this.sources;
    const instructions = readInstructions(workspace).catch((error: unknown) => {
      log.warn(`AGENTS.md is left out of the prompt. ${messageOf(error)}`);
      return "";
    });
    const [files, skills] = await Promise.all([listProjectFiles(workspace), this.sources.skills.list()]);
    return { ...files, skills, instructions: await instructions, memory: memory.read() };
  }
}
