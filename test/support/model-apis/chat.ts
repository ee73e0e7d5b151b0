import type OpenAI from "openai";
import { demand, event, flatten, only, slices, type Answer, type Dialect, type Json } from "./dialect";

const checkBody = only<OpenAI.ChatCompletionCreateParamsStreaming>(
  ...(["model", "messages", "tools", "tool_choice", "stream", "stream_options", "store", "prompt_cache_key"] as const),
  ...(["temperature", "top_p", "seed", "max_tokens", "max_completion_tokens", "reasoning_effort"] as const),
);
const checkMessage = only<
  Omit<OpenAI.ChatCompletionAssistantMessageParam, "role"> & OpenAI.ChatCompletionToolMessageParam
>("role", "content", "tool_calls", "tool_call_id");

/** One server-sent event that carries a chat-completion delta. */
export function deltaEvent(delta: object, finishReason: string | null = null) {
  return event({ choices: [{ index: 0, delta, finish_reason: finishReason }] });
}

/** Chat completions. Servers differ in the fields that they take, so OpenAI's rules hold only for a `gpt-` model. */
export class Chat implements Dialect {
  #calls = 0;

  check(body: Json) {
    demand(
      !(body.tools && /^gpt-(5\.[6-9]|[6-9])/.test(body.model)),
      `Function tools with reasoning_effort are not supported for ${body.model} in /v1/chat/completions. ` +
        "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
    );
    if (!/^gpt-/.test(body.model)) return;
    checkBody(body, (field) => `Unrecognized request argument supplied: ${field}`);
    const awaited = new Set<string>();
    for (const [at, message] of [...body.messages, { role: "user", content: "" }].entries()) {
      checkMessage(message, (field) => `Unknown parameter: 'messages[${at}].${field}'.`);
      if (message.role === "tool") {
        demand(awaited.delete(message.tool_call_id), "A message with role 'tool' must answer one with 'tool_calls'.");
        demand(flatten("tool", message.content).images.length === 0, "Image URLs are only allowed with role 'user'.");
        continue;
      }
      demand(awaited.size === 0, `These tool_call_ids did not have response messages: ${[...awaited]}`);
      for (const [index, { id, function: called }] of (message.tool_calls ?? []).entries()) {
        demand(id.length <= 40, `Invalid 'messages[${at}].tool_calls[${index}].id': string too long.`);
        demand(/^[\w-]+$/.test(called.name), `Invalid 'messages[${at}].tool_calls[${index}].function.name'.`);
        awaited.add(id);
      }
    }
  }

  messages(body: Json) {
    return body.messages.map(({ role, content }: Json) => flatten(role, content));
  }

  cacheable(body: Json) {
    return { pieces: [body.tools, ...body.messages], marked: /claude/.test(body.model) };
  }

  async *events({ text, reasoning, toolCalls, finishReason, usage }: Answer) {
    const delta = (fields: OpenAI.ChatCompletionChunk.Choice.Delta) => deltaEvent(fields);
    yield delta({ role: "assistant", content: "" });
    for (const piece of slices(reasoning)) yield deltaEvent({ reasoning_content: piece });
    for await (const content of text) yield delta({ content });
    for (const [index, { id = `call_${++this.#calls}`, name, written }] of toolCalls.entries()) {
      yield delta({ tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] });
      for (const piece of slices(written)) yield delta({ tool_calls: [{ index, function: { arguments: piece } }] });
    }
    yield deltaEvent({}, finishReason ?? (toolCalls.length > 0 ? "tool_calls" : "stop"));
    if (usage) yield event({ choices: [], usage });
    yield "data: [DONE]\n\n";
  }

  errorBody(message: string, code: string | undefined) {
    return { error: { message, code } };
  }
}
