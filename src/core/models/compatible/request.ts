import type { Image, ModelMessage, ModelToolCall } from "../../../protocol/model";
import type { PresetSettings } from "../../config/models";
import type { Endpoint } from "../endpoint";
import { hasImages, withAlternatingRoles, withoutImages, withoutToolCalls } from "../history";
import type { ModelRequest } from "../model";
import type { Quirk } from "./quirks";
import { isJsonObject } from "./tool-calls";

/** Gemini accepts this in place of a signature, on a call that it did not make itself. */
const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

/** One model on one server. */
export interface Target {
  endpoint: Endpoint;
  modelId: string;
  preset: PresetSettings;
}

export interface WireRequest extends Pick<ModelRequest, "messages" | "tools"> {
  body: Record<string, unknown>;
  /** What it holds that a server might reject. */
  features: Set<string>;
}

type Fields = Record<string, unknown>;

/** The chat-completions request for a conversation, with the messages and tools as they are really sent. */
export function wireRequest(request: ModelRequest, target: Target, quirks: Set<Quirk>): WireRequest {
  const { endpoint, modelId, preset } = target;
  let { messages, tools } = request;
  if (quirks.has("no-images") || preset.images === false) messages = withoutImages(messages);
  if (quirks.has("no-tools")) [messages, tools] = [withoutToolCalls(messages), []];
  if (quirks.has("alternating-roles")) messages = withAlternatingRoles(messages);
  const echo = !quirks.has("no-provider-data");

  const completionField = Boolean(endpoint.builtIn?.completionTokensField) !== quirks.has("other-token-field");
  const body: Fields = {
    temperature: quirks.has("no-temperature") ? undefined : preset.temperature,
    [completionField ? "max_completion_tokens" : "max_tokens"]: quirks.has("no-max-tokens")
      ? undefined
      : preset.maxTokens,
    reasoning_effort: quirks.has("no-reasoning-effort") ? undefined : preset.reasoningEffort,
    stream_options: quirks.has("no-stream-options") ? undefined : { include_usage: true },
    tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", function: toolFields(tool) })) : undefined,
  };
  const features = new Set(Object.keys(body).filter((field) => body[field] !== undefined));
  if (features.has("max_tokens") || features.has("max_completion_tokens")) features.add("max-tokens");
  if (messages.some(hasImages)) features.add("images");
  if (echo && messages.some((message) => ownFields(message, endpoint))) features.add("provider-data");

  const fixed = { model: modelId, messages: wireMessages(messages, endpoint, echo), stream: true };
  return { body: { ...body, ...endpoint.extraBody, ...preset.extraBody, ...fixed }, features, messages, tools };
}

function toolFields({ name, description, parameters }: ModelRequest["tools"][number]): Fields {
  // Gemini refuses the keyword that names a schema's dialect.
  const { $schema, ...schema } = parameters;
  return { name, description, parameters: schema };
}

function wireMessages(messages: ModelMessage[], endpoint: Endpoint, echo: boolean): Fields[] {
  const wire: Fields[] = [];
  const toolImages: Image[] = [];
  for (const [index, message] of messages.entries()) {
    switch (message.role) {
      case "system":
        wire.push({ role: "system", content: wellFormed(message.text) });
        break;
      case "user":
        wire.push(userMessage(message.text, message.images ?? []));
        break;
      case "assistant":
        wire.push(assistantMessage(message, endpoint, echo ? ownFields(message, endpoint) : undefined));
        break;
      case "tool":
        wire.push({ role: "tool", tool_call_id: message.toolCallId, content: wellFormed(message.text) });
        // A tool message holds only text, and nothing may come between the results of one batch.
        toolImages.push(...(message.images ?? []));
        if (toolImages.length > 0 && messages[index + 1]?.role !== "tool") {
          wire.push(userMessage("The images of the results above:", toolImages.splice(0)));
        }
    }
  }
  return wire;
}

function userMessage(text: string, images: Image[]): Fields {
  if (images.length === 0) return { role: "user", content: wellFormed(text) };
  const parts = images.map(({ mimeType, data }) => ({
    type: "image_url",
    image_url: { url: `data:${mimeType};base64,${data}` },
  }));
  return { role: "user", content: [{ type: "text", text: wellFormed(text) }, ...parts] };
}

function assistantMessage(message: ModelMessage & { role: "assistant" }, endpoint: Endpoint, own: Fields = {}): Fields {
  const { calls: callExtras, ...fields } = own as { calls?: Fields };
  const demands = endpoint.builtIn?.demands;
  const calls = (message.toolCalls ?? []).map((call, index) => ({
    ...wireCall(call),
    extra_content: callExtras?.[call.id] ?? (demands === "thought-signature" && index === 0 ? UNSIGNED : undefined),
  }));
  return {
    ...(demands === "reasoning-content" ? { reasoning_content: "" } : {}),
    ...fields,
    role: "assistant",
    content: calls.length > 0 && !message.text.trim() ? null : wellFormed(message.text),
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}

/** Servers parse the arguments of earlier calls, and would refuse the whole conversation over one bad call. */
function wireCall({ id, name, arguments: written }: ModelToolCall): Fields {
  const sendable = isJsonObject(written) ? written : JSON.stringify({ invalid_arguments: written });
  return { id, type: "function", function: { name, arguments: sendable.toWellFormed() } };
}

function ownFields(message: ModelMessage, endpoint: Endpoint): Fields | undefined {
  const data = message.role === "assistant" ? message.providerData : undefined;
  return data?.provider === endpoint.provider ? data.fields : undefined;
}

/** Providers refuse blank messages, and the lone surrogates that cut or binary output can hold. */
function wellFormed(text: string): string {
  return /\S/.test(text) ? text.toWellFormed() : "(empty)";
}
