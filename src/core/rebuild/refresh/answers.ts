// What the `host` object tells a cell that is run on new data: the recorded answers, wherever the question is the same.
import { z } from "zod";
import { AssayError } from "../../../base/errors";
import type { HostCall } from "../../kernels/kernel";
import { answerKey, promptKeys } from "../../provenance/archive/answers";
import type { Answer } from "../../store/schema/trace";
import { outcomeOf, RecordedHost, withNewOutputs } from "../recorded-host";

/** The answers to some prompts, in their order. */
export type AskModel = (prompts: string[], model: string | undefined, signal: AbortSignal) => Promise<string[]>;

const question = z.object({
  prompt_or_prompts: z.union([z.string(), z.array(z.string())]),
  model: z.string().nullish(),
});

export class Answers {
  /** How many prompts had no recorded answer, and were not sent. */
  unanswered = 0;
  readonly #host: RecordedHost;
  readonly #byPrompt = new Map<string, string[]>();
  /** Lets a cell go on past a prompt that is not sent, so that the rest can be counted. */
  readonly #standIn: string;

  /** @param submitted By child, the output that it has submitted anew. */
  constructor(
    recorded: Answer[],
    private readonly submitted: Map<string, unknown>,
    private readonly ask: AskModel | undefined,
  ) {
    this.#host = new RecordedHost(recorded);
    const replies = recorded.filter(
      ({ method, error, withheld }) => method === "llm" && error === undefined && !withheld,
    );
    for (const { key, parts = [key], result } of replies) {
      const texts = [result].flat().map(String);
      for (const [index, part] of parts.length === texts.length ? parts.entries() : []) {
        this.#byPrompt.set(part, [...(this.#byPrompt.get(part) ?? []), texts[index] ?? ""]);
      }
    }
    this.#standIn = [...this.#byPrompt.values()][0]?.[0] ?? "";
  }

  async to(call: HostCall): Promise<unknown> {
    const recorded = this.#host.take(call);
    const mustAsk = recorded?.withheld === true && call.method === "llm";
    if (recorded && !mustAsk) return withNewOutputs(outcomeOf(recorded, call.method), this.submitted);
    if (call.method === "llm") return this.#toNewPrompts(call);
    // New data may give a cell more files to name.
    if (call.method === "save_artifact" || call.method === "send_files") return null;
    const what = call.method === "delegate" ? "gave a child another task" : `called host.${call.method} in another way`;
    throw new AssayError("provenance.unrecorded-call", `On the new data, the cell ${what} than it did before.`, {
      remedy: "Have the agent run it again.",
    });
  }

  async #toNewPrompts({ params, signal }: HostCall): Promise<unknown> {
    const { prompt_or_prompts: given, model } = question.parse(params);
    const keys = promptKeys("llm", params) ?? [answerKey("llm", params)];
    const known = keys.map((key) => this.#byPrompt.get(key)?.shift());
    const prompts = [given].flat().filter((_, index) => known[index] === undefined);
    if (!this.ask) this.unanswered += prompts.length;
    const fresh = prompts.length > 0 ? ((await this.ask?.(prompts, model ?? undefined, signal)) ?? []) : [];
    const texts = known.map((text) => text ?? fresh.shift() ?? this.#standIn);
    return typeof given === "string" ? texts[0] : texts;
  }
}
