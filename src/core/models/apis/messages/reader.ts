import { z } from "zod";
import type { ModelToolCall } from "../../../../protocol/model";
import { ReportedError } from "../../http/failure";
import { count, lenient, text, type Fields } from "../../http/lenient";
import type { Delta } from "../../think-tags";
import type { ReplyReader } from "../api";
import { echoOf, type StoredBlock } from "../blocks";
import type { Draft } from "../draft";

const usageSchema = lenient(
  z.object({
    input_tokens: count,
    cache_read_input_tokens: count,
    cache_creation_input_tokens: count,
    output_tokens: count,
    output_tokens_details: lenient(z.object({ thinking_tokens: count })),
  }),
);
/** A content block, or a delta of one. */
const pieceSchema = z.object({
  type: text,
  text,
  thinking: text,
  signature: text,
  data: text,
  id: text,
  name: text,
  input: z.unknown().optional(),
  partial_json: text,
  stop_reason: text,
});
const eventSchema = z
  .object({
    type: text,
    index: count,
    message: lenient(z.object({ usage: usageSchema })),
    content_block: lenient(pieceSchema),
    delta: lenient(pieceSchema),
    usage: usageSchema,
    error: z.unknown().optional(),
    // Of a whole message.
    content: lenient(z.array(pieceSchema)),
    stop_reason: text,
  })
  .catch({});

type Piece = z.infer<typeof pieceSchema>;
/** Takes the deltas of one block. */
type Sink = (piece: Piece) => Delta[];

export class MessagesReader implements ReplyReader {
  readonly #blocks: StoredBlock[] = [];
  readonly #sinks = new Map<number, Sink>();
  readonly #input = { uncached: 0, read: 0, written: 0 };

  constructor(private readonly draft: Draft) {}

  add(data: unknown): Delta[] {
    const event = eventSchema.parse(data);
    if (event.error) throw new ReportedError(event.error);
    this.#count(event.message?.usage ?? event.usage);
    this.draft.finishReason = event.delta?.stop_reason ?? event.stop_reason ?? this.draft.finishReason;
    if (event.content) return event.content.flatMap((block, index) => this.#start(index, block));
    if (event.content_block) return this.#start(event.index ?? 0, event.content_block);
    if (event.type !== "content_block_delta" || !event.delta) return [];
    return this.#sinks.get(event.index ?? 0)?.(event.delta) ?? [];
  }

  echo(callIds: string[]): Fields | undefined {
    return this.#blocks.some(({ type }) => type === "reasoning") ? echoOf(this.#blocks, callIds) : undefined;
  }

  #start(index: number, block: Piece): Delta[] {
    const sink = this.#sinkFor(block);
    this.#sinks.set(index, sink);
    const gap =
      block.type === "text"
        ? this.draft.paragraph("text")
        : block.type === "thinking"
          ? this.draft.paragraph("reasoning")
          : [];
    return [...gap, ...sink(block)];
  }

  #sinkFor({ type, id, name, input, data }: Piece): Sink {
    switch (type) {
      case "text": {
        const block = { type: "text" as const, text: "" };
        this.#blocks.push(block);
        return ({ text }) => {
          block.text += text ?? "";
          return this.draft.say(text);
        };
      }
      case "thinking": {
        const wire = { type, thinking: "", signature: "" };
        this.#blocks.push({ type: "reasoning", wire });
        return ({ thinking, signature }) => {
          wire.thinking += thinking ?? "";
          wire.signature = signature || wire.signature;
          return this.draft.think(thinking);
        };
      }
      case "redacted_thinking":
        this.#blocks.push({ type: "reasoning", wire: { type, data } });
        return () => [];
      case "tool_use": {
        // A stream opens the call with an empty input, which its deltas replace.
        const whole = JSON.stringify(input ?? {});
        const call: ModelToolCall = { id: id ?? "", name: name ?? "", arguments: whole === "{}" ? "" : whole };
        let streamed = "";
        this.draft.calls.push(call);
        this.#blocks.push({ type: "call", id: "" });
        return ({ partial_json }) => {
          if (partial_json) call.arguments = streamed += partial_json;
          return [];
        };
      }
      default:
        return () => [];
    }
  }

  /** Here `input_tokens` leaves out what was read from the cache or written to it. */
  #count(usage: z.infer<typeof usageSchema>): void {
    if (!usage) return;
    const input = this.#input;
    input.uncached = usage.input_tokens || input.uncached;
    input.read = usage.cache_read_input_tokens || input.read;
    input.written = usage.cache_creation_input_tokens || input.written;
    this.draft.report({
      promptTokens: input.uncached + input.read + input.written,
      cachedTokens: input.read,
      cacheWriteTokens: input.written,
      completionTokens: usage.output_tokens,
      reasoningTokens: usage.output_tokens_details?.thinking_tokens,
    });
  }
}
