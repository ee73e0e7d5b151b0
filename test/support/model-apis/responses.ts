import { isDeepStrictEqual } from "node:util";
import type OpenAI from "openai";
import { demand, digest, flatten, namedEvent, only, slices, type Answer, type Dialect, type Json } from "./dialect";

type Item = OpenAI.Responses.ResponseOutputItem;
type StreamEvent = OpenAI.Responses.ResponseStreamEvent;
type Unnumbered<E> = E extends unknown ? Omit<E, "sequence_number"> : never;

const checkBody = only<OpenAI.Responses.ResponseCreateParamsStreaming>(
  ...(["model", "instructions", "input", "tools", "tool_choice", "stream", "store", "include", "reasoning"] as const),
  ...(["temperature", "top_p", "max_output_tokens", "prompt_cache_key", "service_tier", "text"] as const),
);
const checkTool = only<OpenAI.Responses.FunctionTool>("type", "name", "description", "parameters", "strict");
const ITEM_CHECKS: Record<string, typeof checkBody | undefined> = {
  message: only<OpenAI.Responses.ResponseOutputMessage>("type", "id", "role", "status", "content", "phase"),
  reasoning: only<OpenAI.Responses.ResponseReasoningItem>("type", "id", "summary", "content", "encrypted_content"),
  function_call: only<OpenAI.Responses.ResponseFunctionToolCall>(
    "type",
    "id",
    "call_id",
    "name",
    "arguments",
    "status",
  ),
  function_call_output: only<OpenAI.Responses.ResponseInputItem.FunctionCallOutput>("type", "call_id", "output"),
};

/** OpenAI's Responses, with nothing stored. */
export class Responses implements Dialect {
  #ids = 0;
  readonly #reasoning = new Map<string, { model: string; item: Item }>();
  /** The id of the reasoning that came just before each item. */
  readonly #ledBy = new Map<string, string>();

  check(body: Json) {
    checkBody(body, (field) => `Unknown parameter: '${field}'.`);
    demand(body.store === false, "This server stores nothing: 'store' must be false.");
    for (const [at, tool] of (body.tools ?? []).entries()) {
      checkTool(tool, (field) => `Unknown parameter: 'tools[${at}].${field}'.`);
      demand(tool.strict === false, `Invalid schema for function '${tool.name}': 'required' must list every key.`);
    }
    const awaited = new Set<string>();
    for (const [at, item] of body.input.entries()) {
      const checkItem = ITEM_CHECKS[item.type];
      demand(checkItem, `Invalid value: '${item.type}' at 'input[${at}].type'.`);
      checkItem(item, (field) => `Unknown parameter: 'input[${at}].${field}'.`);
      const lead = this.#ledBy.get(item.id);
      demand(
        !lead || body.input[at - 1]?.id === lead,
        `Item '${item.id}' of type '${item.type}' was provided without its required 'reasoning' item: '${lead}'.`,
      );
      if (item.type === "reasoning") this.#checkReasoning(item, body.input[at + 1], body.model);
      if (item.type === "function_call") {
        demand(item.call_id.length <= 64, `Invalid 'input[${at}].call_id': string too long.`);
        demand(/^[\w-]+$/.test(item.name), `Invalid 'input[${at}].name': string does not match pattern.`);
        demand(item.id?.startsWith("fc") ?? true, `Invalid 'input[${at}].id': expected an ID that begins with 'fc'.`);
        awaited.add(item.call_id);
      } else if (item.type === "function_call_output") {
        demand(awaited.delete(item.call_id), `No tool call found for function call output ${item.call_id}.`);
      }
      const types = item.role === "assistant" ? ["output_text", "refusal"] : ["input_text", "input_image"];
      const content = item.type === "reasoning" ? [] : (item.content ?? item.output);
      for (const { type } of Array.isArray(content) ? content : []) {
        demand(types.includes(type), `Invalid value: '${type}'. Supported values are: ${types}.`);
      }
    }
    demand(awaited.size === 0, `No tool output found for function call ${[...awaited]}.`);
  }

  messages(body: Json) {
    const messages = body.instructions ? [flatten("system", body.instructions)] : [];
    for (const item of body.input) {
      if (item.type === "message") messages.push(flatten(item.role, item.content));
      if (item.type === "function_call_output") messages.push(flatten("tool", item.output));
      if (item.type === "function_call" && messages.at(-1)?.role !== "assistant")
        messages.push(flatten("assistant", ""));
    }
    return messages;
  }

  cacheable(body: Json) {
    return { pieces: [body.tools, body.instructions, ...body.input], marked: false };
  }

  async *events(answer: Answer, body: Json) {
    let sequence_number = 0;
    for await (const event of this.#events(answer, body)) {
      const numbered = { ...event, sequence_number: sequence_number++ };
      yield namedEvent(numbered);
    }
  }

  errorBody(message: string, code: string | undefined) {
    return { error: { message, type: "invalid_request_error", param: null, code: code ?? null } };
  }

  #checkReasoning(item: Json, next: Json, model: string) {
    const issued = this.#reasoning.get(item.id);
    demand(item.encrypted_content, `Item with id '${item.id}' not found. Items are not persisted when store is false.`);
    demand(
      issued?.model === model && isDeepStrictEqual(issued.item, item),
      `The encrypted content for item ${item.id} could not be verified.`,
    );
    demand(
      this.#ledBy.get(next?.id) === item.id,
      `Item '${item.id}' of type 'reasoning' was provided without its required following item.`,
    );
  }

  async *#events(answer: Answer, body: Json): AsyncIterable<Unnumbered<StreamEvent>> {
    const output: Item[] = [];
    const response = (more: Partial<OpenAI.Responses.Response>) =>
      ({
        id: "resp_1",
        object: "response",
        model: body.model,
        output,
        error: null,
        ...more,
      }) as OpenAI.Responses.Response;
    const added = (item: Item) => ({ type: "response.output_item.added" as const, output_index: output.length, item });
    const done = (item: Item) => {
      const before = output.at(-1);
      if (before?.type === "reasoning") this.#ledBy.set(item.id!, before.id);
      return { type: "response.output_item.done" as const, output_index: output.push(item) - 1, item };
    };
    const within = (item_id: string) => ({ item_id, output_index: output.length });
    yield { type: "response.created", response: response({ status: "in_progress" }) };

    if (answer.reasoning) {
      const id = `rs_${++this.#ids}`;
      const summary = body.reasoning?.summary ? [{ type: "summary_text" as const, text: answer.reasoning }] : [];
      // As at OpenAI, the content is whole only in the finished item.
      yield added({ id, type: "reasoning", summary: [], encrypted_content: "partial" });
      for (const delta of slices(summary[0]?.text ?? "")) {
        yield { type: "response.reasoning_summary_text.delta", ...within(id), summary_index: 0, delta };
      }
      const item: Item = { id, type: "reasoning", summary, encrypted_content: digest(id, answer.reasoning) };
      this.#reasoning.set(id, { model: body.model, item });
      yield done(item);
    }

    const phase = answer.toolCalls.length > 0 ? "commentary" : "final_answer";
    const message = { id: `msg_${++this.#ids}`, type: "message", role: "assistant", phase } as const;
    let text = "";
    for await (const delta of answer.text) {
      if (text === "") yield added({ ...message, status: "in_progress", content: [] });
      text += delta;
      yield { type: "response.output_text.delta", ...within(message.id), content_index: 0, delta, logprobs: [] };
    }
    if (text)
      yield done({ ...message, status: "completed", content: [{ type: "output_text", text, annotations: [] }] });

    for (const { id, name, written } of answer.toolCalls) {
      const call = {
        id: `fc_${++this.#ids}`,
        type: "function_call",
        call_id: id ?? `call_r${this.#ids}`,
        name,
      } as const;
      yield added({ ...call, arguments: "", status: "in_progress" });
      for (const delta of slices(written)) {
        yield { type: "response.function_call_arguments.delta", ...within(call.id), delta };
      }
      yield done({ ...call, arguments: written, status: "completed" });
    }

    const usage = usageOf(answer);
    const reason = ({ length: "max_output_tokens", content_filter: "content_filter" } as const)[answer.finishReason!];
    yield reason
      ? {
          type: "response.incomplete",
          response: response({ status: "incomplete", incomplete_details: { reason }, usage }),
        }
      : { type: "response.completed", response: response({ status: "completed", usage }) };
  }
}

function usageOf({ usage }: Answer): OpenAI.Responses.ResponseUsage | undefined {
  if (!usage) return undefined;
  const { prompt_tokens: input_tokens = 0, completion_tokens: output_tokens = 0 } = usage;
  return {
    input_tokens,
    output_tokens,
    total_tokens: input_tokens + output_tokens,
    input_tokens_details: { cached_tokens: 0, cache_write_tokens: 0, ...usage.prompt_tokens_details },
    output_tokens_details: { reasoning_tokens: 0, ...usage.completion_tokens_details },
  };
}
