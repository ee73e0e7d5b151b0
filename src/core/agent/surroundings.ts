import { messageOf } from "../../base/errors";
import type { Environment } from "../../protocol/environment";
import { readInstructions } from "../tools/instructions";
import { surveyWorkspace } from "../tools/survey";
import type { Services } from "./tree/services";

export interface WorkspaceFacts {
  dataFiles: string;
  instructions: string;
  memory: string;
  skills: { name: string; description: string }[];
}

/** What a prompt says of the workspace. It is read once for a run and all its children. */
export class Surroundings {
  #facts: Promise<WorkspaceFacts> | undefined;
  readonly #packages = new Map<string, Promise<Record<string, string> | null>>();

  constructor(private readonly services: Services) {}

  forget(): void {
    this.#facts = undefined;
    this.#packages.clear();
  }

  facts(): Promise<WorkspaceFacts> {
    return (this.#facts ??= this.#read());
  }

  /** Null where only a cell can tell, as on another machine. */
  packages(environment: Environment): Promise<Record<string, string> | null> {
    const key = `${environment.name}\0${environment.interpreter}`;
    const packages = this.#packages.get(key) ?? this.services.environments.packages(environment).catch(() => null);
    this.#packages.set(key, packages);
    return packages;
  }

  async #read(): Promise<WorkspaceFacts> {
    const { workspace, toolbox, memory, log } = this.services;
    const instructions = readInstructions(workspace).catch((error: unknown) => {
      log.warn(`AGENTS.md is left out of the prompt. ${messageOf(error)}`);
      return "";
    });
    const [dataFiles, skills] = await Promise.all([surveyWorkspace(workspace), toolbox.skills.list()]);
    return { dataFiles, skills, instructions: await instructions, memory: memory.read() };
  }
}
