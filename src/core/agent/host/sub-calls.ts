import { z } from "zod";
import { AssayError, messageOf } from "../../../base/errors";
import type { Claim } from "../../execution/journal";
import type { Model } from "../../models/model";
import { modelIdentity } from "../../models/selector";
import { callModel } from "../run";
import { hostMethod, modelNamed, type CallSite } from "./site";

const BATCH_PROMPTS = 50_000;

/** `host.llm`. After a failure no further request starts, and those under way are awaited and kept. */
export const llm = hostMethod(
  {
    prompt_or_prompts: z
      .unknown()
      .refine(
        (given) => !Array.isArray(given) || given.length <= BATCH_PROMPTS,
        `too many for one batch, which takes ${BATCH_PROMPTS}`,
      )
      .pipe(z.union([z.string(), z.array(z.string())], { error: "expected a str or a list of str" })),
    model: z.string().nullish(),
    fresh: z.boolean().nullish(),
  },
  async ({ prompt_or_prompts: given, fresh, ...args }, site, { signal }) => {
    const { cell, subCalls } = site;
    const prompts = [given].flat();
    const model = modelNamed(site, args.model);
    let failure: { index: number; error: unknown } | undefined;

    cell.countSubCalls({ total: prompts.length });
    const requests = prompts.map((prompt) => ({
      prompt,
      claim: cell.journal.claim(["llm", modelIdentity(model.info), prompt], fresh ?? false),
    }));
    const answers = await Promise.all(
      requests.map(async ({ prompt, claim }, index) => {
        if (claim.kind === "stored") {
          cell.countSubCalls({ finished: 1, reused: 1, tokensSaved: claim.tokens });
          return claim.answer;
        }
        return subCalls(async () => {
          try {
            return failure ? undefined : await pay(site, model, prompt, claim, signal);
          } catch (error) {
            failure ??= { index, error };
            return undefined;
          }
        });
      }),
    );

    if (!failure) return typeof given === "string" ? answers[0] : answers;
    if (typeof given === "string") throw failure.error;
    for (const { claim } of requests) claim.giveBack();
    const finished = answers.filter((answer) => answer !== undefined).length;
    throw new AssayError(
      "model.sub-call",
      `Sub-call ${failure.index + 1} of ${prompts.length} failed. ${messageOf(failure.error)}`,
      {
        remedy: `${finished} finished. Make the same call again: it pays only for the rest.`,
        cause: failure.error,
      },
    );
  },
);

async function pay(
  { run, cell }: CallSite,
  model: Model,
  prompt: string,
  claim: Extract<Claim, { kind: "new" }>,
  signal: AbortSignal,
): Promise<string> {
  signal.throwIfAborted();
  const { text, usage, truncated } = await callModel(run, model, {
    messages: [{ role: "user", text: prompt }],
    tools: [],
    signal,
  });
  claim.record(text, usage.totalTokens);
  cell.countSubCalls({ finished: 1 });
  const fault = truncated ? "cut off at the model's length limit" : text.trim() === "" && "empty";
  const warning = fault && `The answer to a sub-call was ${fault}.`;
  if (warning && !cell.notes.includes(warning)) cell.notes.push(warning);
  return text;
}
