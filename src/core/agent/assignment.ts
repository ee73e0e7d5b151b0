import { AssayError } from "../../base/errors";
import type { Selection } from "../../protocol/environment";
import type { GenerationOrigin } from "../../protocol/generation";
import { sameEnvironment } from "../environments/identity";
import type { Kernel } from "../kernels/kernel";
import { GenerationTable } from "../store/tables/generations";
import type { SharedVariables } from "../variables/sharing";

export type JsonSchema = Record<string, unknown> | boolean;

/** Gives the reason that an output does not fit, or null. */
export type OutputCheck = (output: unknown) => string | null;

export interface AssignmentOptions {
  name: string;
  /** The parent's, at the moment that it delegated. */
  selection: Selection;
  output: { schema: JsonSchema; check: OutputCheck } | null;
  share: { variables: SharedVariables; origin: GenerationOrigin } | null;
}

/** What makes an agent a child: what it is given, and what it owes. */
export class Assignment {
  constructor(private readonly options: AssignmentOptions) {}

  get name(): string {
    return this.options.name;
  }

  get schema(): JsonSchema | undefined {
    return this.options.output?.schema;
  }

  get shared(): SharedVariables | undefined {
    return this.options.share?.variables;
  }

  checkOutput(output: unknown): void {
    const reason = this.options.output?.check(output);
    if (!reason) return;
    throw new AssayError("delegation.output", `The output does not fit the output_schema: ${reason}.`, {
      remedy: "Repair it, and call host.submit_output again.",
    });
  }

  /** Loads the shared variables into a new kernel, unless the child has since chosen another environment. */
  async loadShared(kernel: Kernel, generations: GenerationTable, signal: AbortSignal): Promise<void> {
    const { share, selection } = this.options;
    if (!share || !sameEnvironment(kernel.generation.requested, selection.python)) return;
    await share.variables.loadInto(kernel, signal);
    generations.setOrigin(kernel.generation.generationId, share.origin);
  }
}
