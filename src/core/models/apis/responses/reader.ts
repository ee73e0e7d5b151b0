import { z } from "zod";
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
    item_id: text,
    output_index: count,
    summary_index: count,
    item: lenient(fields),
    response: lenient(responseSchema),
    ...responseSchema.shape,
  })
  .catch({});

type Event = z.infer<typeof eventSchema>;

/** Deltas are for the user's eyes. Calls, and all that goes back, are taken from the finished items. */
export class ResponsesReader implements ReplyReader {
  readonly #blocks: StoredBlock[] = [];
  #finishedItems = 0;
  /** The part that was last streamed of each kind, until its item is finished. */
  readonly #streaming: Partial<Record<Delta["type"], string>> = {};
  #unfinishedCall: Fields | undefined;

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
        if (event.item?.type === "function_call") this.#unfinishedCall = event.item;
        return [];
      case "response.output_item.done":
        return this.#finish(event.item ?? {});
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

  #finish(wire: Fields): Delta[] {
    const item = itemSchema.parse(wire);
    this.#finishedItems += 1;
    switch (item.type) {
      case "function_call":
        this.#unfinishedCall = undefined;
        this.draft.calls.push({ id: item.call_id ?? "", name: item.name ?? "", arguments: item.arguments ?? "" });
        this.#blocks.push({ type: "call", id: "", wire: { id: item.id ?? undefined } });
        return [];
      case "message": {
        const said = (item.content ?? []).map((part) => part.text ?? part.refusal).join("");
        this.#blocks.push({
          type: "text",
          text: said,
          wire: { id: item.id ?? undefined, phase: item.phase ?? undefined },
        });
        return this.#unlessStreamed("text", said);
      }
      case "reasoning": {
        // With nothing stored at the server, an item that holds only an id would be refused.
        if (item.encrypted_content || item.content?.length) this.#blocks.push({ type: "reasoning", wire });
        const shown = (item.summary?.length ? item.summary : item.content) ?? [];
        return this.#unlessStreamed("reasoning", shown.map((part) => part.text).join("\n\n"));
      }
      default:
        return [];
    }
  }

  #unlessStreamed(type: Delta["type"], whole: string): Delta[] {
    const deltas = this.#streaming[type] === undefined && whole ? this.#stream(type, { delta: whole }) : [];
    this.#streaming[type] = undefined;
    return deltas;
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
    // Some servers give the items new ids here, so they are matched by their number.
    const deltas = (output ?? []).slice(this.#finishedItems).flatMap((item) => this.#finish(item));
    if (this.#unfinishedCall) this.#finish(this.#unfinishedCall);
    this.draft.finishReason = incomplete_details?.reason ?? status ?? "completed";
    return deltas;
  }
}
