import { z } from "zod";
import type { ModelToolCall } from "../../../../protocol/model";
import { ReportedError } from "../../http/failure";
import { count, fields, lenient, text, type Fields } from "../../http/lenient";
import type { Delta } from "../../think-tags";
import type { ReplyReader } from "../api";
import { echoOf, type StoredBlock } from "../blocks";
import type { Draft } from "../draft";

const parts = lenient(z.array(z.object({ text, refusal: text })));
const itemSchema = z.object({
  type: text,
  id: text,
  phase: text,
  call_id: text,
  name: text,
  arguments: text,
  content: parts,
  summary: parts,
  encrypted_content: text,
});
const responseSchema = z.object({
  status: text,
  error: z.unknown().optional(),
  incomplete_details: lenient(z.object({ reason: text })),
  output: lenient(z.array(fields)),
  usage: lenient(
    z.object({
      input_tokens: count,
      output_tokens: count,
      total_tokens: count,
      input_tokens_details: lenient(z.object({ cached_tokens: count, cache_write_tokens: count })),
      output_tokens_details: lenient(z.object({ reasoning_tokens: count })),
    }),
  ),
});
const eventSchema = z
  .object({
    type: text,
    delta: text,
    arguments: text,
    item_id: text,
    output_index: count,
    summary_index: count,
    item: lenient(fields),
    response: lenient(responseSchema),
    ...responseSchema.shape,
  })
  .catch({});

type Event = z.infer<typeof eventSchema>;

const ITEM_TYPES = { text: "message", reasoning: "reasoning" };

/** An item as the stream has given it so far. */
interface StreamedItem {
  index: number | null | undefined;
  wire: Fields;
  finished: boolean;
}

/** Deltas are for the user's eyes. Calls, and all that goes back, are taken from the items when the reply ends. */
export class ResponsesReader implements ReplyReader {
  readonly #items: StreamedItem[] = [];
  #blocks: StoredBlock[] = [];
  /** The part that was last streamed of each kind, until its item is finished. */
  readonly #streaming: Partial<Record<Delta["type"], string>> = {};

  constructor(private readonly draft: Draft) {}

  add(data: unknown): Delta[] {
    const event = eventSchema.parse(data);
    switch (event.type) {
      case "response.output_text.delta":
      case "response.refusal.delta":
        return this.#stream("text", event);
      case "response.reasoning_summary_text.delta":
      case "response.reasoning_text.delta":
        return this.#stream("reasoning", event);
      case "response.output_item.added":
        this.#items.push({ index: event.output_index, wire: event.item ?? {}, finished: false });
        return [];
      case "response.function_call_arguments.delta":
      case "response.function_call_arguments.done": {
        const wire = this.#unfinished("function_call", event.item_id, event.output_index)?.wire;
        if (wire) wire.arguments = event.arguments ?? (text.parse(wire.arguments) ?? "") + (event.delta ?? "");
        return [];
      }
      case "response.output_item.done":
        return this.#finish(event.item ?? {}, event.output_index);
      case "response.completed":
      case "response.incomplete":
      case "response.failed":
        return this.#end({ status: event.type.slice("response.".length), ...event.response });
      case "error":
        throw new ReportedError(event.error ?? data);
      default:
        return event.output || event.error ? this.#end(event) : [];
    }
  }

  echo(callIds: string[]): Fields {
    return echoOf(this.#blocks, callIds);
  }

  #stream(type: Delta["type"], { delta, item_id, output_index, summary_index }: Event): Delta[] {
    const part = `${item_id ?? output_index} ${summary_index}`;
    const gap = this.#streaming[type] === part ? [] : this.draft.paragraph(type);
    this.#streaming[type] = part;
    return [...gap, ...(type === "text" ? this.draft.say(delta) : this.draft.think(delta))];
  }

  /** Servers leave out ids and indexes, or give new ones, so the latest of its type stands in. */
  #unfinished(type: unknown, id: unknown, index: StreamedItem["index"]): StreamedItem | undefined {
    const open = this.#items.filter(({ wire, finished }) => !finished && wire.type === type);
    return (
      open.find(({ wire }) => id && wire.id === id) ??
      open.find((item) => typeof index === "number" && item.index === index) ??
      open.at(-1)
    );
  }

  #finish(wire: Fields, index: StreamedItem["index"]): Delta[] {
    const begun = this.#unfinished(wire.type, wire.id, index);
    if (begun) Object.assign(begun, { wire, finished: true });
    else this.#items.push({ index, wire, finished: true });
    return (["text", "reasoning"] as const).flatMap((type) => {
      if (wire.type !== ITEM_TYPES[type]) return [];
      const deltas = this.#unlessStreamed(type, [wire]);
      this.#streaming[type] = undefined;
      return deltas;
    });
  }

  #unlessStreamed(type: Delta["type"], items: Fields[]): Delta[] {
    const whole = items.map(wordsOf).filter(Boolean).join("\n\n");
    return this.#streaming[type] === undefined && whole ? this.#stream(type, { delta: whole }) : [];
  }

  #end({ status, error, incomplete_details, output, usage }: z.infer<typeof responseSchema>): Delta[] {
    this.draft.report({
      promptTokens: usage?.input_tokens,
      completionTokens: usage?.output_tokens,
      totalTokens: usage?.total_tokens,
      cachedTokens: usage?.input_tokens_details?.cached_tokens,
      cacheWriteTokens: usage?.input_tokens_details?.cache_write_tokens,
      reasoningTokens: usage?.output_tokens_details?.reasoning_tokens,
    });
    if (error || status === "failed") throw new ReportedError(error || "no reason given");
    this.draft.finishReason = incomplete_details?.reason ?? status ?? "completed";

    // Some servers finish only some items in the stream, and others list none here. The fuller account is taken whole.
    const finished = this.#items.flatMap(({ wire, finished }) => (finished ? [wire] : []));
    const listsMore = output && output.length > finished.length && output.length >= this.#items.length;
    const items = listsMore ? output : this.#items.map(({ wire }) => wire);
    const calls = items.filter(({ type }) => type === "function_call").map(callOf);
    this.draft.calls.splice(0, Infinity, ...calls);
    this.#blocks = items.flatMap(blockOf);
    return (["reasoning", "text"] as const).flatMap((type) => {
      const ofType = (wire: Fields): boolean => wire.type === ITEM_TYPES[type];
      return this.#unlessStreamed(type, items.filter(ofType).slice(finished.filter(ofType).length));
    });
  }
}

function callOf(wire: Fields): ModelToolCall {
  const item = itemSchema.parse(wire);
  return { id: item.call_id ?? "", name: item.name ?? "", arguments: item.arguments ?? "" };
}

/** What people are shown of a message or of reasoning. */
function wordsOf(wire: Fields): string {
  const { type, content, summary } = itemSchema.parse(wire);
  if (type === "message") return (content ?? []).map((part) => part.text ?? part.refusal).join("");
  return ((summary?.length ? summary : content) ?? []).map((part) => part.text).join("\n\n");
}

function blockOf(wire: Fields): StoredBlock[] {
  const item = itemSchema.parse(wire);
  const id = item.id ?? undefined;
  switch (item.type) {
    case "function_call":
      return [{ type: "call", id: "", wire: { id } }];
    case "message":
      return [{ type: "text", text: wordsOf(wire), wire: { id, phase: item.phase ?? undefined } }];
    case "reasoning":
      // With nothing stored at the server, an item that holds only an id would be refused.
      return item.encrypted_content || item.content?.length ? [{ type: "reasoning", wire }] : [];
    default:
      return [];
  }
}
