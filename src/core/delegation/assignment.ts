import { AssayError } from "../../base/errors";
import type { Selection } from "../../protocol/environment";
import type { GenerationOrigin } from "../../protocol/generation";
import type { Agent } from "../agent/agent";
import { sameEnvironment } from "../environments/identity";
import type { Kernel } from "../kernels/kernel";
import type { SharedVariables } from "../variables/sharing";
import type { JsonSchema, OutputCheck } from "./output-schema";

export interface Terms {
  parent: Agent;
  name: string;
  /** The parent's, at the moment that it delegated. */
  selection: Selection;
  output: { schema: JsonSchema; check: OutputCheck } | null;
  share: { variables: SharedVariables; origin: GenerationOrigin } | null;
}

/** What makes an agent a child: whose it is, what it is given, and what it owes. */
export class Assignment {
  constructor(private readonly terms: Terms) {}

  get parent(): Agent {
    return this.terms.parent;
  }

  get name(): string {
    return this.terms.name;
  }

  get schema(): JsonSchema | undefined {
    return this.terms.output?.schema;
  }

  get shared(): SharedVariables | undefined {
    return this.terms.share?.variables;
  }

  checkOutput(output: unknown): void {
    const reason = this.terms.output?.check(output);
    if (!reason) return;
    throw new AssayError("delegation.output", `The output does not fit the output_schema: ${reason}.`, {
      remedy: "Repair it, and call host.submit_output again.",
    });
  }

  /** Loads the shared variables into a new kernel, unless the child has since chosen another environment. */
  async handOver(kernel: Kernel, signal: AbortSignal): Promise<void> {
    const { share, selection, parent } = this.terms;
    if (!share || !sameEnvironment(kernel.generation.requested, selection.python)) return;
    await share.variables.loadInto(kernel, signal);
    parent.services.store.generations.setOrigin(kernel.generation.generationId, share.origin);
  }
}
