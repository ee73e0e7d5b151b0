import type { ModelMessage, ToolSpec } from "../../protocol/model";
import { NO_USAGE, type Usage } from "../../protocol/usage";
import type { ModelRequest, Reply } from "./model";

const BYTES_PER_TOKEN = 4;
const TOKENS_PER_MESSAGE = 4;
const TOKENS_PER_IMAGE = 1000;

/** The counts that a provider gave for one reply. */
export interface ReportedUsage {
  promptTokens?: number;
  completionTokens?: number;
  totalTokens?: number;
}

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

/** Takes what the provider reported and estimates the rest. A count of zero is a placeholder, not a report. */
export function usageOf(
  reported: ReportedUsage,
  request: Pick<ModelRequest, "messages" | "tools">,
  reply: Pick<Reply, "text" | "reasoning" | "toolCalls">,
): Usage {
  const { promptTokens: prompt = 0, completionTokens: completion = 0, totalTokens: total = 0 } = reported;
  const guessPrompt = (): number => estimateTokens(request.messages, request.tools);
  const guessCompletion = (): number =>
    estimateTokens([{ role: "assistant", text: reply.reasoning + reply.text, toolCalls: reply.toolCalls }]);

  const providerTokens = Math.max(total, prompt + completion);
  // Whatever a total holds beyond the prompt, such as hidden reasoning, counts as completion.
  if (prompt && (total || completion)) return usage(prompt, providerTokens - prompt, providerTokens);
  if (total > completion) {
    const completed = completion || Math.round(total / (1 + guessPrompt() / guessCompletion()));
    return usage(total - completed, completed, total);
  }
  return usage(prompt || guessPrompt(), completion || guessCompletion(), providerTokens);
}

function usage(promptTokens: number, completionTokens: number, providerTokens: number): Usage {
  const totalTokens = promptTokens + completionTokens;
  const estimatedTokens = totalTokens - providerTokens;
  return { ...NO_USAGE, promptTokens, completionTokens, totalTokens, providerTokens, estimatedTokens, costUsd: null };
}

function textTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}
