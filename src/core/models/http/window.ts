import { AssayError } from "../../../base/errors";
import type { ModelMessage } from "../../../protocol/model";
import { estimateTokens } from "../estimate";
import type { ModelRequest } from "../model";
import type { ModelFacts } from "./facts";
import type { Runtime } from "./server-facts";

/** In this many tokens or fewer, Assay's instructions and tools leave little room for the work. */
const SMALL_WINDOW_TOKENS = 8192;
/** No server's context is so small that it would cut a shorter prompt to half. */
const SHORTEST_CUT_PROMPT_TOKENS = 4096;
const LEAST_REPLY_TOKENS = 64;

const HOW_TO_RAISE: Record<Runtime, string> = {
  ollama:
    'Raise "Context length" in the settings of the Ollama app, or start the server with OLLAMA_CONTEXT_LENGTH=32768. ' +
    "A num_ctx in the model's Modelfile overrides both.",
  lmstudio: 'Load the model in LM Studio with a "Context Length" of 32768.',
  "llama.cpp": "Start llama-server with -c 32768.",
  vllm: "Start vLLM with --max-model-len 32768.",
};

type Prompt = Pick<ModelRequest, "messages" | "tools">;

export function smallWindowWarning(model: string, { runtime, windowTokens }: ModelFacts): string | undefined {
  if (!runtime || !windowTokens || windowTokens > SMALL_WINDOW_TOKENS) return undefined;
  return (
    `${model} runs with a context window of only ${windowTokens.toLocaleString("en")} tokens, so the conversation ` +
    `will soon have to be summarised. ${HOW_TO_RAISE[runtime]}`
  );
}

/** For a server whose window is unknown, and whose count of the prompt is far too low. */
export function cutPromptWarning(
  server: string,
  sent: Prompt,
  readTokens: number,
  runtime?: Runtime,
): string | undefined {
  // A low estimate on purpose: it leaves out tools and images, which servers count in their own ways.
  const sentTokens = Math.round(sent.messages.reduce((length, { text }) => length + text.length, 0) / 4);
  if (sentTokens < SHORTEST_CUT_PROMPT_TOKENS || readTokens * 2 > sentTokens) return undefined;
  const remedy = runtime
    ? HOW_TO_RAISE[runtime]
    : "Raise the server's context length, and give the model's preset that contextWindowTokens.";
  return (
    `${server} read ${readTokens} tokens of a prompt of about ${sentTokens}: its context setting seems to be ` +
    `cutting the prompt. ${remedy}`
  );
}

/**
 * Ollama and LM Studio never refuse a long prompt: they drop its oldest messages, the question first, and say nothing.
 * So a prompt that may not fit is refused here, as any other server would, and the caller summarises it.
 */
export class WindowGuard {
  /** The last prompt that the server read whole, and its count of it. */
  #measured: { prompt: Prompt; tokens: number } | undefined;

  check(model: string, prompt: Prompt, facts: ModelFacts): void {
    const tokens = this.#predict(prompt);
    if (dropsMessages(facts) && tokens + LEAST_REPLY_TOKENS > facts.windowTokens) {
      throw overflow(model, `about ${tokens.toLocaleString("en")}`, facts);
    }
  }

  /** Takes the server's count. One that fills the window means that the prompt was cut to fit. */
  record(model: string, prompt: Prompt, tokens: number, facts: ModelFacts): void {
    if (dropsMessages(facts) && tokens >= facts.windowTokens - 1) throw overflow(model, "more", facts);
    // A count that leaves out what was cached is no measure of the prompt.
    if (tokens * 2 > estimateTokens(prompt.messages, prompt.tools)) this.#measured = { prompt, tokens };
  }

  #predict({ messages, tools }: Prompt): number {
    const known = this.#measured?.prompt;
    const extendsKnown =
      known?.tools.length === tools.length && known.messages.every(({ text }, at) => text === messages[at]?.text);
    if (this.#measured && extendsKnown)
      return this.#measured.tokens + mostTokens(messages.slice(known.messages.length));
    const system = messages.filter(({ role }) => role === "system");
    return estimateTokens(system, tools) + mostTokens(messages.filter(({ role }) => role !== "system"));
  }
}

function dropsMessages(facts: ModelFacts): facts is ModelFacts & { runtime: Runtime; windowTokens: number } {
  return (facts.runtime === "ollama" || facts.runtime === "lmstudio") && facts.windowTokens !== undefined;
}

/** Errs high. Local models spend a token on each digit and sign, so a table costs thrice what its length suggests. */
function mostTokens(messages: ModelMessage[]): number {
  return messages.reduce((tokens, message) => {
    const calls = message.role === "assistant" ? (message.toolCalls ?? []) : [];
    const written = [message.text, ...calls.map((call) => JSON.stringify(call))].join("\n");
    const pieces = written.match(/ ?[A-Z]?[a-z]{1,7}| +|[^]/gu)?.length ?? 0;
    return tokens + pieces + 8 + estimateTokens([{ ...message, text: "", ...(calls.length > 0 && { toolCalls: [] }) }]);
  }, 0);
}

function overflow(model: string, needed: string, facts: { runtime: Runtime; windowTokens: number }): AssayError {
  const window = facts.windowTokens.toLocaleString("en");
  return new AssayError(
    "model.context-overflow",
    `${model} runs with a context window of ${window} tokens, and the prompt needs ${needed}.`,
    { remedy: HOW_TO_RAISE[facts.runtime] },
  );
}
