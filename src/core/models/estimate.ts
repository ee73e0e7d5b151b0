import type { ModelMessage, ToolSpec } from "../../protocol/model";
import type { Usage } from "../../protocol/usage";
import type { ModelRequest, Reply } from "./model";
import type { BilledTokens, Pricing } from "./prices";

const BYTES_PER_TOKEN = 4;
const TOKENS_PER_MESSAGE = 4;
const TOKENS_PER_IMAGE = 1000;

/** The counts that a provider gave for one reply, and what it says that it charged. */
export type ReportedUsage = Partial<
  Record<keyof BilledTokens | "totalTokens" | "reasoningTokens" | "costUsd", number | null>
>;

/** The rough size of a prompt, for any model's tokenizer. */
export function estimateTokens(messages: ModelMessage[], tools: ToolSpec[] = []): number {
  let tokens = tools.length > 0 ? textTokens(JSON.stringify(tools)) : 0;
  for (const message of messages) {
    tokens += TOKENS_PER_MESSAGE + textTokens(message.text);
    if (message.role === "assistant") {
      for (const call of message.toolCalls ?? []) tokens += textTokens(call.name) + textTokens(call.arguments);
    } else if (message.role !== "system") {
      tokens += TOKENS_PER_IMAGE * (message.images?.length ?? 0);
    }
  }
  return tokens;
}

type Request = Pick<ModelRequest, "messages" | "tools">;
type Content = Pick<Reply, "text" | "reasoning" | "toolCalls">;
type Counts = Pick<Usage, "promptTokens" | "completionTokens" | "providerTokens">;

/** Takes what the provider reported and estimates the rest. A count of zero is a placeholder, not a report. */
export function usageOf(reported: ReportedUsage, request: Request, reply: Content, pricing?: Pricing): Usage {
  const { promptTokens, completionTokens, providerTokens } = countsOf(reported, request, reply);
  const totalTokens = promptTokens + completionTokens;
  const cachedTokens = Math.min(reported.cachedTokens ?? 0, promptTokens);
  const cacheWriteTokens = Math.min(reported.cacheWriteTokens ?? 0, promptTokens - cachedTokens);
  // Gemini leaves its thinking out of the completion, and counts it only in the total.
  const hidden = reported.completionTokens ? completionTokens - reported.completionTokens : 0;
  return {
    promptTokens,
    completionTokens,
    totalTokens,
    providerTokens,
    estimatedTokens: totalTokens - providerTokens,
    cachedTokens,
    reasoningTokens: Math.min(reported.reasoningTokens ?? hidden, completionTokens),
    costUsd: pricing?.({ promptTokens, cachedTokens, cacheWriteTokens, completionTokens }) ?? null,
  };
}

function countsOf(reported: ReportedUsage, request: Request, reply: Content): Counts {
  const prompt = reported.promptTokens ?? 0;
  const completion = reported.completionTokens ?? 0;
  const total = reported.totalTokens ?? 0;
  const guessPrompt = (): number => estimateTokens(request.messages, request.tools);
  const guessCompletion = (): number =>
    estimateTokens([{ role: "assistant", text: reply.reasoning + reply.text, toolCalls: reply.toolCalls }]);

  const providerTokens = Math.max(total, prompt + completion);
  // Whatever a total holds beyond the prompt, such as hidden reasoning, counts as completion.
  if (prompt && (total || completion)) return counts(prompt, providerTokens - prompt, providerTokens);
  if (total > completion) {
    const completed = completion || Math.round(total / (1 + guessPrompt() / guessCompletion()));
    return counts(total - completed, completed, total);
  }
  return counts(prompt || guessPrompt(), completion || guessCompletion(), providerTokens);
}

function counts(promptTokens: number, completionTokens: number, providerTokens: number): Counts {
  return { promptTokens, completionTokens, providerTokens };
}

function textTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}
