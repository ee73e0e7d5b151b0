import { AssayError } from "../../base/errors";
import type { HostCall } from "../kernels/kernel";
import { answerKey } from "../provenance/archive/answers";
import type { Answer } from "../store/schema/trace";

/** One cell's recorded answers. Each is given once, in order among those to the same question. */
export class RecordedHost {
  readonly #left: Map<string, Answer[]>;

  constructor(answers: Answer[]) {
    this.#left = Map.groupBy(answers, ({ method, key }) => `${method} ${key}`);
  }

  /** A loop that polls may go round more often than it did, and gets the last answer again. */
  take({ method, params }: HostCall): Answer | undefined {
    // Older records have no keys for some methods.
    const key = this.#left.has(`${method} `) ? "" : answerKey(method, params);
    const answers = this.#left.get(`${method} ${key}`);
    return key === "" && answers?.length === 1 ? answers[0] : answers?.shift();
  }
}

/** What children have submitted in a replay. Their cells computed it, so their parents get it in place of the record. */
export class Submissions {
  readonly #outputs = new Map<unknown, unknown>();

  note(agentId: string, { method, params }: HostCall): void {
    if (method === "submit_output") this.#outputs.set(agentId, (params as { output?: unknown }).output ?? null);
  }

  /** The recorded outcome of a call, with today's output of each child that it tells of. */
  applyTo(outcome: unknown): unknown {
    if (Array.isArray(outcome)) return outcome.map((item) => this.applyTo(item));
    const result = (outcome ?? {}) as { child_id?: unknown; output?: unknown };
    const isRenewed = (result.output ?? null) !== null && this.#outputs.has(result.child_id);
    return isRenewed ? { ...result, output: this.#outputs.get(result.child_id) } : outcome;
  }
}

export function outcomeOf(answer: Answer | undefined, method: string): unknown {
  if (!answer) {
    throw new AssayError(
      "provenance.unrecorded-call",
      `The replay called host.${method} with something that the recorded cell did not ask. A replay never asks a model or a tool.`,
      {
        remedy: "Run the cells again in a session, to record new answers.",
      },
    );
  }
  if (answer.error !== undefined) throw new Error(answer.error);
  return answer.result ?? null;
}
