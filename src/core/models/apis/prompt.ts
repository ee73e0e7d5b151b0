import type { ModelMessage, ProviderData } from "../../../protocol/model";
import type { PresetSettings } from "../../config/models";
import type { Endpoint } from "../endpoint";
import { hasImages, withAlternatingRoles, withoutImages, withoutTools } from "../history";
import type { ModelFacts } from "../http/facts";
import type { Feature, Quirk } from "../http/quirks";
import type { ModelRequest } from "../model";
import type { Prompt } from "./api";

/** One model on one server. */
export interface Target {
  endpoint: Endpoint;
  modelId: string;
  preset: PresetSettings;
}

/** Fits a request to a model: without what it rejects, and without what belongs to other models. */
export function promptFor(request: ModelRequest, target: Target, quirks: Set<Quirk>, facts: ModelFacts): Prompt {
  const { endpoint, modelId, preset } = target;
  let { messages, tools } = request;
  messages = withOwnData(messages, target, !quirks.has("no-provider-data") && !quirks.has("stale-reasoning"));
  if (quirks.has("no-images") || preset.images === false) messages = withoutImages(messages);
  if (quirks.has("no-tools")) ({ messages, tools } = withoutTools({ messages, tools }));
  if (quirks.has("alternating-roles")) messages = withAlternatingRoles(messages);
  return {
    endpoint,
    modelId,
    messages,
    tools,
    temperature: quirks.has("no-temperature") ? undefined : preset.temperature,
    maxTokens: quirks.has("no-max-tokens") ? undefined : preset.maxTokens,
    effort: quirks.has("no-reasoning-effort") ? undefined : preset.reasoningEffort,
    continues: request.tools.length > 0 || messages.some(({ role }) => role === "assistant"),
    quirks,
    facts,
  };
}

/** What a prompt holds that a server might reject. */
export function featuresOf({ endpoint, messages, tools, temperature, maxTokens, effort }: Prompt): Set<Feature> {
  const has: Record<Feature, boolean> = {
    temperature: temperature !== undefined,
    "max-tokens": maxTokens !== undefined || endpoint.api === "messages",
    effort: effort !== undefined,
    tools: tools.length > 0,
    images: messages.some(hasImages),
    "provider-data": messages.some((message) => message.role === "assistant" && message.providerData !== undefined),
    chat: endpoint.api === "chat",
    responses: endpoint.api === "responses",
    messages: endpoint.api === "messages",
    "default-api": !endpoint.apiIsSet,
  };
  return new Set((Object.keys(has) as Feature[]).filter((feature) => has[feature]));
}

/** Keeps the `providerData` that this model made through this API, back to where its reasoning last began afresh. */
function withOwnData(messages: ModelMessage[], { endpoint, modelId }: Target, wanted: boolean): ModelMessage[] {
  const own = (message: ModelMessage): ProviderData | undefined => {
    const data = message.role === "assistant" ? message.providerData : undefined;
    if (data?.provider !== endpoint.provider) return undefined;
    return (data.api ?? "chat") === endpoint.api && (data.model ?? modelId) === modelId ? data : undefined;
  };
  const start = wanted ? messages.findLastIndex((message) => own(message)?.afresh) : Infinity;
  return messages.map((message, at) =>
    message.role === "assistant" ? { ...message, providerData: at >= start ? own(message) : undefined } : message,
  );
}
