import type OpenAI from "openai";
import type { Image, ModelMessage } from "../../../../protocol/model";
import { withImagesAfterResults, withPortableCalls } from "../../history";
import type { Fields } from "../../http/lenient";
import type { Prompt } from "../api";
import { blocksOf, type Block } from "../blocks";
import { argumentsOf, cacheKey, dataUrl, schemaOf, splitSystem, wellFormed } from "../content";

type Item = OpenAI.Responses.ResponseInputItem;
type Content = OpenAI.Responses.ResponseInputText | OpenAI.Responses.ResponseInputImage;

/** Models that reason even when no effort is set. */
const REASONS = /^(o\d|gpt-([5-9]|\d\d+(?!-turbo)))(?!.*-chat)/;

export function responsesBody(prompt: Prompt, extra: Fields): Fields {
  const { endpoint, modelId, tools, effort, quirks } = prompt;
  // The servers that imitate this API take only text as a tool's output.
  const messages = endpoint.vendor ? prompt.messages : withImagesAfterResults(prompt.messages);
  const [instructions, conversation] = splitSystem(withPortableCalls(messages, /^[\w-]{1,64}$/));
  const summarised = (effort ? effort !== "none" : REASONS.test(modelId)) && !quirks.has("no-reasoning-summary");
  const settings: OpenAI.Responses.ResponseCreateParams = {
    store: false,
    include: quirks.has("no-encrypted-reasoning") ? undefined : ["reasoning.encrypted_content"],
    reasoning:
      effort || summarised
        ? { effort: effort as OpenAI.ReasoningEffort | undefined, summary: summarised ? "auto" : undefined }
        : undefined,
    temperature: prompt.temperature,
    max_output_tokens: prompt.maxTokens,
    prompt_cache_key: cacheKey(prompt),
    // Strict is the default here, and would make every optional parameter required.
    tools:
      tools.length > 0
        ? tools.map((tool) => ({ type: "function", ...tool, parameters: schemaOf(tool), strict: false }))
        : undefined,
  };
  return { ...settings, ...extra, model: modelId, instructions, input: conversation.flatMap(itemsOf), stream: true };
}

function itemsOf(message: ModelMessage): Item[] {
  switch (message.role) {
    case "system":
      return [{ type: "message", role: "system", content: wellFormed(message.text) }];
    case "user":
      return [{ type: "message", role: "user", content: contentOf(message.text, message.images) }];
    case "assistant":
      return blocksOf(message).map(itemOf);
    case "tool":
      return [
        { type: "function_call_output", call_id: message.toolCallId, output: contentOf(message.text, message.images) },
      ];
  }
}

function itemOf(block: Block): Item {
  switch (block.type) {
    case "reasoning":
      return block.wire as unknown as OpenAI.Responses.ResponseReasoningItem;
    case "call": {
      const { id, name } = block.call;
      return { ...block.wire, type: "function_call", call_id: id, name, arguments: argumentsOf(block.call) };
    }
    case "text": {
      const text = wellFormed(block.text);
      const { id, ...labels } = block.wire ?? {};
      if (typeof id !== "string") return { ...labels, type: "message", role: "assistant", content: text };
      const content = [{ type: "output_text" as const, text, annotations: [] }];
      return { ...labels, id, type: "message", role: "assistant", status: "completed", content };
    }
  }
}

function contentOf(text: string, images: Image[] = []): string | Content[] {
  if (images.length === 0) return wellFormed(text);
  const pictures = images.map((image): Content => ({ type: "input_image", image_url: dataUrl(image), detail: "auto" }));
  return [{ type: "input_text", text: wellFormed(text) }, ...pictures];
}
