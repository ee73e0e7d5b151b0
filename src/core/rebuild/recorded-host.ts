import { AssayError } from "../../base/errors";
import type { HostCall } from "../kernels/kernel";
import { answerKey } from "../provenance/archive/answers";
import type { Answer } from "../store/schema/trace";

export const CHILD_WITHHELD =
  "The project's record leaves out what a child answered. The cell that asked got only the child's id and how it ended.";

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

/** A call's recorded outcome, in which each child that has `submitted` again has its new output. */
export function withNewOutputs(outcome: unknown, submitted: ReadonlyMap<string, unknown>): unknown {
  if (Array.isArray(outcome)) return outcome.map((item) => withNewOutputs(item, submitted));
  const { child_id: child, stop_reason: ended } = (outcome ?? {}) as Record<string, unknown>;
  const isNew = typeof child === "string" && ended && submitted.has(child);
  return isNew ? { ...(outcome as object), output: submitted.get(child) } : outcome;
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
  if (answer.withheld && answer.result === undefined) {
    throw new AssayError("provenance.withheld", `The project's record leaves out the answer to host.${method}.`, {
      remedy: "Whoever ran the cell can add it with `assay provenance --save --with-answers`.",
    });
  }
  if (answer.error !== undefined) throw new Error(answer.error);
  return answer.result ?? null;
}
