import type { Image, ModelMessage } from "../../../../protocol/model";
import type { Endpoint } from "../../endpoint";
import { withImagesAfterResults, withPortableCalls } from "../../history";
import type { Fields } from "../../http/lenient";
import type { Prompt } from "../api";
import { argumentsOf, CACHE_MARK, cacheKey, cachePoints, dataUrl, schemaOf, wellFormed } from "../content";

/** Gemini accepts this in place of a signature, on a call that it did not make itself. */
const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

/** Ids change only where they must: some models read the tool's name from the id that they gave. */
const CALL_IDS = { any: /./, openAi: /^.{1,40}$/, claude: /^[\w-]{1,64}$/, short: /^[A-Za-z\d]{9}$/ };

export function chatBody(prompt: Prompt, extra: Fields): Fields {
  const { endpoint, modelId, tools, effort, quirks } = prompt;
  const openAi = endpoint.builtIn?.api === "responses";
  const openRouter = endpoint.provider === "openrouter" || endpoint.destination === "openrouter.ai";
  const claude = openRouter && /claude/i.test(modelId);

  const ids = CALL_IDS[quirks.has("short-call-ids") ? "short" : claude ? "claude" : openAi ? "openAi" : "any"];
  const messages = withImagesAfterResults(withPortableCalls(prompt.messages, ids));
  // Claude caches only up to a mark. The other models behind OpenRouter cache by themselves.
  const marking = claude && prompt.continues && !quirks.has("no-cache-marks");
  const marked = new Set(marking ? [0, ...cachePoints(messages)] : []);
  const wire = messages.map((message, at) => {
    if (message.role === "assistant") return assistantMessage(message, endpoint);
    const parts = partsOf(message.text, message.role === "system" ? [] : message.images);
    if (marked.has(at)) Object.assign(parts.at(-1) ?? {}, CACHE_MARK);
    return {
      role: message.role,
      tool_call_id: message.role === "tool" ? message.toolCallId : undefined,
      content: marking || parts.length > 1 ? parts : wellFormed(message.text),
    };
  });

  const settings = {
    temperature: prompt.temperature,
    [openAi !== quirks.has("other-token-field") ? "max_completion_tokens" : "max_tokens"]: prompt.maxTokens,
    ...(openRouter ? { reasoning: effort && { effort } } : { reasoning_effort: effort }),
    stream_options: quirks.has("no-stream-options") ? undefined : { include_usage: true },
    store: openAi && endpoint.atVendor && !quirks.has("no-store-field") ? false : undefined,
    prompt_cache_key: cacheKey(prompt),
    tools:
      tools.length > 0
        ? tools.map((tool) => ({ type: "function", function: { ...tool, parameters: schemaOf(tool) } }))
        : undefined,
  };
  return { ...settings, ...extra, model: modelId, messages: wire, stream: true };
}

function partsOf(text: string, images: Image[] = []): Fields[] {
  const pictures = images.map((image) => ({ type: "image_url", image_url: { url: dataUrl(image) } }));
  return [{ type: "text", text: wellFormed(text) }, ...pictures];
}

function assistantMessage(message: ModelMessage & { role: "assistant" }, endpoint: Endpoint): Fields {
  const { calls: callExtras, ...fields } = (message.providerData?.fields ?? {}) as { calls?: Fields };
  const demands = endpoint.builtIn?.demands;
  const calls = (message.toolCalls ?? []).map((call, index) => ({
    id: call.id,
    type: "function",
    function: { name: call.name, arguments: argumentsOf(call) },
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
