import type Anthropic from "@anthropic-ai/sdk";
import type { Image, ModelMessage } from "../../../../protocol/model";
import { withPortableCalls } from "../../history";
import type { Fields } from "../../http/lenient";
import type { Prompt } from "../api";
import { blocksOf, type Block } from "../blocks";
import { argumentsOf, CACHE_MARK, cachePoints, schemaOf, splitSystem, wellFormed } from "../content";

/** The API requires a limit on the reply. The first is for a model that has not said what it allows. */
const MAX_TOKENS = { assumed: 32_000, most: 64_000, afterRefusal: 4096 };
const LEAST_BUDGET = 1024;
/** What an effort means to the models that take a number of thinking tokens. */
const BUDGETS: Record<string, number> = {
  minimal: 1024,
  low: 2048,
  medium: 8192,
  high: 16_384,
  xhigh: 24_576,
  max: 32_768,
};
const IMAGE_TYPES = ["image/jpeg", "image/png", "image/gif", "image/webp"] as const;

interface Turn {
  role: "user" | "assistant";
  content: Anthropic.ContentBlockParam[];
}

export function messagesBody(prompt: Prompt, extra: Fields): Fields {
  const { modelId, tools, facts, quirks } = prompt;
  const [instructions, conversation] = splitSystem(withPortableCalls(prompt.messages, /^[\w-]{1,64}$/));
  const turns = turnsOf(conversation);
  const mark = prompt.continues && !quirks.has("no-cache-marks") ? CACHE_MARK : undefined;
  for (const at of cachePoints(turns)) Object.assign(turns[at]?.content.at(-1) ?? {}, mark);

  const usual = Math.min(facts.maxOutputTokens ?? MAX_TOKENS.assumed, MAX_TOKENS.most);
  const maxTokens = prompt.maxTokens ?? (quirks.has("no-max-tokens") ? MAX_TOKENS.afterRefusal : usual);
  const thinking = thinkingOf(prompt, turns, maxTokens);
  const thinks = thinking.thinking !== undefined && thinking.thinking.type !== "disabled";
  const settings: Omit<Anthropic.MessageCreateParams, "model" | "messages"> = {
    max_tokens: maxTokens,
    ...thinking,
    system: instructions ? [{ type: "text", text: instructions, ...mark }] : undefined,
    tools:
      tools.length > 0
        ? tools.map((tool) => ({
            name: tool.name,
            description: tool.description,
            input_schema: { ...schemaOf(tool), type: "object" },
          }))
        : undefined,
  };
  // Thinking allows no temperature.
  const temperature = thinks ? undefined : prompt.temperature;
  return { ...settings, temperature, ...extra, model: modelId, messages: turns, stream: true };
}

function thinkingOf(
  { effort, facts, quirks }: Prompt,
  turns: Turn[],
  maxTokens: number,
): Pick<Anthropic.MessageCreateParams, "thinking" | "output_config"> {
  if (!effort) return {};
  if (effort === "none") return { thinking: { type: "disabled" } };
  if (facts.adaptiveThinking !== false && !quirks.has("thinking-budget")) {
    const level = (effort === "minimal" ? "low" : effort) as Anthropic.OutputConfig["effort"];
    return { thinking: { type: "adaptive", display: "summarized" }, output_config: { effort: level } };
  }
  // Half of the limit is left for the answer.
  const budget = Math.max(LEAST_BUDGET, Math.min(BUDGETS[effort] ?? 8192, Math.floor(maxTokens / 2)));
  return budget < maxTokens && mayThink(turns) ? { thinking: { type: "enabled", budget_tokens: budget } } : {};
}

/** With a budget, thinking cannot begin in the middle of a chain of tool calls, such as one that another model began. */
function mayThink(turns: Turn[]): boolean {
  const question = turns.findLastIndex(({ role, content }) => role === "user" && content[0]?.type !== "tool_result");
  const opening = turns[question + 1]?.content[0];
  return !opening || opening.type === "thinking" || opening.type === "redacted_thinking";
}

/** The roles alternate, so the results of a batch of calls are one message, with whatever the user added after them. */
function turnsOf(messages: ModelMessage[]): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    if (turns.at(-1)?.role !== role) turns.push({ role, content: [] });
    turns.at(-1)?.content.push(...contentOf(message));
  }
  return turns[0]?.role === "assistant" ? [{ role: "user", content: textAndImages("") }, ...turns] : turns;
}

function contentOf(message: ModelMessage): Anthropic.ContentBlockParam[] {
  switch (message.role) {
    case "system":
      return textAndImages(message.text);
    case "user":
      return textAndImages(message.text, message.images);
    case "assistant":
      return blocksOf(message).map(blockOf);
    case "tool":
      return [
        { type: "tool_result", tool_use_id: message.toolCallId, content: textAndImages(message.text, message.images) },
      ];
  }
}

function blockOf(block: Block): Anthropic.ContentBlockParam {
  switch (block.type) {
    case "reasoning":
      return block.wire as unknown as Anthropic.ThinkingBlockParam;
    case "text":
      return { type: "text", text: wellFormed(block.text) };
    case "call":
      return { type: "tool_use", id: block.call.id, name: block.call.name, input: JSON.parse(argumentsOf(block.call)) };
  }
}

function textAndImages(text: string, images: Image[] = []): (Anthropic.TextBlockParam | Anthropic.ImageBlockParam)[] {
  const pictures = images.map(({ mimeType, data }): Anthropic.TextBlockParam | Anthropic.ImageBlockParam => {
    const type = IMAGE_TYPES.find((type) => type === mimeType);
    if (!type) return { type: "text", text: `[An image of type ${mimeType} here cannot be shown to you.]` };
    return { type: "image", source: { type: "base64", media_type: type, data } };
  });
  return [{ type: "text", text: wellFormed(text) }, ...pictures];
}
