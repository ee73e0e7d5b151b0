import type { IncomingHttpHeaders } from "node:http";
import type Anthropic from "@anthropic-ai/sdk";
import { demand, digest, flatten, namedEvent, only, slices, type Answer, type Dialect, type Json } from "./dialect";

const checkBody = only<Anthropic.MessageCreateParamsStreaming & { temperature: number }>(
  ...(["model", "max_tokens", "system", "messages", "tools", "tool_choice", "stream"] as const),
  ...(["thinking", "output_config", "temperature", "metadata", "stop_sequences", "cache_control"] as const),
);
const checkTool = only<Anthropic.Tool>("name", "description", "input_schema", "cache_control");
const BLOCK_CHECKS: Record<string, typeof checkBody | undefined> = {
  text: only<Anthropic.TextBlockParam>("type", "text", "cache_control"),
  image: only<Anthropic.ImageBlockParam>("type", "source", "cache_control"),
  thinking: only<Anthropic.ThinkingBlockParam>("type", "thinking", "signature"),
  redacted_thinking: only<Anthropic.RedactedThinkingBlockParam>("type", "data"),
  tool_use: only<Anthropic.ToolUseBlockParam>("type", "id", "name", "input", "cache_control"),
  tool_result: only<Anthropic.ToolResultBlockParam>("type", "tool_use_id", "content", "is_error", "cache_control"),
};
const STOP_REASONS: Record<string, Anthropic.StopReason> = { length: "max_tokens", content_filter: "refusal" };

/** The models that think only with a budget. The later ones think only adaptively. */
const TAKES_BUDGET = /claude-\w+-4-5/;

/** Anthropic's Messages. A signature holds only for its model, and for all that came before its block. */
export class Messages implements Dialect {
  #ids = 0;
  /** For each call that followed thinking, the digest of the conversation that led to it. */
  readonly #thoughtAfter = new Map<string, string>();

  check(body: Json, headers: IncomingHttpHeaders) {
    demand(headers["anthropic-version"], "anthropic-version: header is required");
    checkBody(body, (field) => `${field}: Extra inputs are not permitted`);
    demand(Number.isInteger(body.max_tokens), "max_tokens: Field required");
    for (const [at, tool] of (body.tools ?? []).entries()) {
      checkTool(tool, (field) => `tools.${at}.custom.${field}: Extra inputs are not permitted`);
      demand(tool.input_schema?.type === "object", `tools.${at}.custom.input_schema.type: Field required`);
    }
    const marks = JSON.stringify(body).split('"cache_control":').length - 1;
    demand(marks <= 4, `A maximum of 4 blocks with cache_control may be provided. Found ${marks}.`);
    demand(body.messages[0]?.role === "user", 'messages: first message must use the "user" role');
    demand(body.messages.at(-1).role === "user", "The conversation must end with a user message.");
    checkPairs(body.messages);
    checkThinkingSettings(body);
    for (const [at, { content }] of body.messages.entries()) {
      demand(content.length > 0, `messages.${at}: all messages must have non-empty content`);
      const before = () => prefixOf(body, at);
      for (const [index, block] of content.entries()) {
        const path = `messages.${at}.content.${index}`;
        checkBlock(block, path);
        if (block.type === "thinking") {
          demand(
            block.signature === digest(before(), block.thinking),
            `${path}: Invalid \`signature\` in \`thinking\` block`,
          );
        }
        const thoughtAfter = this.#thoughtAfter.get(block.id);
        const lost = at === body.messages.length - 2 && content[0].type !== "thinking" && thoughtAfter === before();
        demand(!lost, `${path}: the thinking of the latest assistant message is missing`);
      }
    }
  }

  messages(body: Json) {
    const system = body.system ? [flatten("system", body.system)] : [];
    const turns = body.messages.flatMap(({ role, content }: Json) => {
      if (role === "assistant") return [flatten(role, content)];
      const results = content.filter(isResult).map((block: Json) => flatten("tool", block.content));
      const rest = content.filter((block: Json) => !isResult(block));
      return rest.length > 0 ? [...results, flatten(role, rest)] : results;
    });
    return [...system, ...turns];
  }

  cacheable(body: Json) {
    const blocks = body.messages.flatMap((message: Json) => message.content);
    return { pieces: [body.tools, ...(body.system ?? []), ...blocks], marked: true };
  }

  async *events(answer: Answer, body: Json) {
    for await (const event of this.#events(answer, body)) {
      yield namedEvent(event);
      if (event.type === "message_start") yield namedEvent({ type: "ping" });
    }
  }

  errorBody(message: string, code = "invalid_request_error") {
    return { type: "error", error: { type: code, message } };
  }

  async *#events(answer: Answer, body: Json): AsyncIterable<Anthropic.RawMessageStreamEvent> {
    const {
      prompt_tokens = 0,
      completion_tokens = 0,
      prompt_tokens_details: cache,
      completion_tokens_details,
    } = answer.usage ?? {};
    const [read, written] = [cache?.cached_tokens ?? 0, cache?.cache_write_tokens ?? 0];
    const input = {
      input_tokens: prompt_tokens - read - written,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: written,
    };
    const usage = { ...input, output_tokens: Math.min(1, completion_tokens) } as Anthropic.Usage;
    const message = {
      id: "msg_1",
      type: "message",
      role: "assistant",
      model: body.model,
      content: [],
      stop_reason: null,
      usage,
    };
    yield { type: "message_start", message: message as unknown as Anthropic.Message };

    let index = -1;
    const start = (content_block: Anthropic.RawContentBlockStartEvent["content_block"]) =>
      ({ type: "content_block_start", index: ++index, content_block }) as const;
    const more = (delta: Anthropic.RawContentBlockDelta) => ({ type: "content_block_delta", index, delta }) as const;
    const stop = () => ({ type: "content_block_stop", index }) as const;

    const before = prefixOf(body, body.messages.length);
    const thinks = answer.reasoning !== "" && ["adaptive", "enabled"].includes(body.thinking?.type);
    if (thinks) {
      yield start({ type: "thinking", thinking: "", signature: "" });
      for (const thinking of slices(answer.reasoning)) yield more({ type: "thinking_delta", thinking });
      yield more({ type: "signature_delta", signature: digest(before, answer.reasoning) });
      yield stop();
    }
    let speaking = false;
    for await (const text of answer.text) {
      if (!speaking) yield start({ type: "text", text: "", citations: null });
      speaking = true;
      yield more({ type: "text_delta", text });
    }
    if (speaking) yield stop();
    for (const { id = `toolu_${++this.#ids}`, name, written } of answer.toolCalls) {
      if (thinks) this.#thoughtAfter.set(id, before);
      yield start({ type: "tool_use", id, name, input: {}, caller: { type: "direct" } });
      for (const partial_json of ["", ...slices(written)]) yield more({ type: "input_json_delta", partial_json });
      yield stop();
    }

    const stop_reason = STOP_REASONS[answer.finishReason!] ?? (answer.toolCalls.length > 0 ? "tool_use" : "end_turn");
    const output_tokens_details = { thinking_tokens: completion_tokens_details?.reasoning_tokens ?? 0 };
    yield {
      type: "message_delta",
      delta: { stop_reason, stop_sequence: null, stop_details: null, container: null },
      usage: { ...input, output_tokens: completion_tokens, output_tokens_details, server_tool_use: null },
    };
    yield { type: "message_stop" };
  }
}

function prefixOf({ model, tools, system, messages }: Json, end: number) {
  return digest(model, tools, system, messages.slice(0, end));
}

function isResult(block: Json) {
  return block.type === "tool_result";
}

function checkBlock(block: Json, path: string) {
  const checkFields = BLOCK_CHECKS[block.type];
  demand(checkFields, `${path}: Input tag '${block.type}' does not match any of the expected tags`);
  checkFields(block, (field) => `${path}.${block.type}.${field}: Extra inputs are not permitted`);
  if (block.type === "text") demand(/\S/.test(block.text), `${path}: text blocks must contain non-whitespace text`);
  if (block.type === "image") {
    demand(/^image\/(jpeg|png|gif|webp)$/.test(block.source.media_type), `${path}.source.media_type: Input is invalid`);
  }
  if (block.type === "tool_use") {
    demand(/^[\w-]+$/.test(block.id), `${path}.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'`);
    demand(block.input?.constructor === Object, `${path}.tool_use.input: Input should be a valid dictionary`);
  }
  if (isResult(block)) for (const inner of block.content) checkBlock(inner, `${path}.content`);
}

function checkPairs(messages: Json[]) {
  const seen = new Set<string>();
  let awaited: string[] = [];
  for (const [at, { content }] of messages.entries()) {
    const results: string[] = content.filter(isResult).map((block: Json) => block.tool_use_id);
    demand(
      content.slice(0, results.length).every(isResult) && String(results.toSorted()) === String(awaited.toSorted()),
      `messages.${at}: each \`tool_use\` block must have one \`tool_result\` block at the start of the next message`,
    );
    awaited = content.filter(({ type }: Json) => type === "tool_use").map(({ id }: Json) => id);
    for (const id of awaited) {
      demand(!seen.has(id), `messages.${at - 1}: \`tool_use\` ids must be unique`);
      seen.add(id);
    }
  }
}

function checkThinkingSettings({ model, thinking, output_config, temperature, max_tokens, messages }: Json) {
  if (!thinking || thinking.type === "disabled") return;
  demand(temperature === undefined, "`temperature` may only be set to 1 when thinking is enabled.");
  if (!TAKES_BUDGET.test(model)) {
    demand(thinking.type === "adaptive", '"thinking.type.enabled" is not supported for this model.');
    const levels: Anthropic.OutputConfig["effort"][] = ["low", "medium", "high", "xhigh", "max", undefined];
    demand(levels.includes(output_config?.effort), "output_config.effort: Input should be 'low', 'medium' or 'high'");
    return;
  }
  demand(thinking.type === "enabled", "adaptive thinking is not supported on this model");
  demand(thinking.budget_tokens >= 1024, "thinking.enabled.budget_tokens: Input should be at least 1024");
  demand(thinking.budget_tokens < max_tokens, "`max_tokens` must be greater than `thinking.budget_tokens`.");
  const question = messages.findLastIndex(({ role, content }: Json) => role === "user" && !content.some(isResult));
  const opening = messages[question + 1]?.content[0].type ?? "thinking";
  demand(
    /thinking/.test(opening),
    `messages.${question + 1}.content.0.type: Expected \`thinking\`, but found \`${opening}\`.`,
  );
}
