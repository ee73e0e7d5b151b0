import { AssayError } from "../../../base/errors";
import type { ModelMessage, ModelToolCall } from "../../../protocol/model";
import type { Endpoint } from "../endpoint";
import type { ReportedUsage } from "../estimate";
import { uniqueCallIds } from "../history";
import { nameOf, PassingError } from "../http/failure";
import type { Reply } from "../model";
import { ThinkTags, type Delta } from "../think-tags";

const MAX_REPLY_CHARACTERS = 4_000_000;
const MAX_TOOL_CALLS = 256;

// The finish reasons of all three APIs, and of the servers that imitate them.
const CUT_OFF =
  /^(length|max_(output_)?tokens|model_length|model_context_window_exceeded|reasoning_deadline_exceeded)$/;
const WORTH_A_RETRY = /insufficient_system_resource|malformed_function_call|unexpected_tool_call|schema_enforcement/;
const BROKEN_OFF = /error|abort|cancel|queued|in_progress|incomplete|pause_turn|steered|max_messages/;
const FILTERED = /content_filter|safety|prohibited|recitation|refusal/;

/** A reply while it arrives, whatever the API. */
export class Draft {
  /** An id is empty when the server gave none. */
  readonly calls: ModelToolCall[] = [];
  usage: ReportedUsage = {};
  /** Empty until the server has said why the reply ended. */
  finishReason = "";
  readonly #tags = new ThinkTags();
  #reasoning = "";

  constructor(private readonly endpoint: Endpoint) {}

  get empty(): boolean {
    return this.#size() === 0;
  }

  say(piece: string | null | undefined): Delta[] {
    return piece ? this.#tags.push(piece) : [];
  }

  think(delta: string | null | undefined): Delta[] {
    if (!delta) return [];
    this.#reasoning += delta;
    return [{ type: "reasoning", delta }];
  }

  /** Keeps the next block of text, or of reasoning, from running on from the last. */
  paragraph(type: Delta["type"]): Delta[] {
    if (type === "text") return this.#tags.text ? this.say("\n\n") : [];
    return this.#reasoning && !this.#reasoning.endsWith("\n\n") ? this.think("\n\n") : [];
  }

  /** Takes the latest counts. A server may leave out, or set to zero, those that it gave before. */
  report(usage: ReportedUsage): void {
    const given = Object.entries(usage).filter(([name, value]) => value || (name === "costUsd" && value === 0));
    this.usage = { ...this.usage, ...Object.fromEntries(given) };
  }

  checkSize(): void {
    if (this.#size() <= MAX_REPLY_CHARACTERS && this.calls.length <= MAX_TOOL_CALLS) return;
    const limits = `${MAX_REPLY_CHARACTERS.toLocaleString("en")} characters or ${MAX_TOOL_CALLS} tool calls`;
    throw this.#error("model.too-large", `sent a reply of over ${limits}`, "Set maxTokens in a model preset.");
  }

  /** The last deltas, at the end of the stream. Throws unless the server said that the reply is whole. */
  end(): Delta[] {
    const reason = this.finishReason.toLowerCase();
    if (!reason) {
      throw this.#error("model.stream", "ended its stream with no finish reason, so the reply is incomplete");
    }
    if (WORTH_A_RETRY.test(reason))
      throw new PassingError(this.#error("model.stream", `broke off its reply (${reason})`));
    if (BROKEN_OFF.test(reason)) throw this.#error("model.stream", `broke off its reply (${reason})`);
    if (FILTERED.test(reason)) {
      throw this.#error("model.filtered", `withheld its reply (${reason})`, "Rephrase, or choose another model.");
    }
    return this.#tags.end();
  }

  /** The reply that follows these messages. */
  content(messages: ModelMessage[]): Omit<Reply, "usage"> {
    const truncated = CUT_OFF.test(this.finishReason.toLowerCase());
    const uniqueId = uniqueCallIds(messages);
    const toolCalls = this.calls.map(({ id, name, arguments: written }) => ({
      id: uniqueId(id),
      name: name || "unnamed",
      arguments: written.trim() || truncated ? written : "{}",
    }));
    return { text: this.#tags.text, reasoning: this.#reasoning + this.#tags.reasoning, toolCalls, truncated };
  }

  #size(): number {
    const prose = this.#tags.text.length + this.#tags.reasoning.length + this.#reasoning.length;
    return this.calls.reduce((size, call) => size + call.name.length + call.arguments.length, prose);
  }

  #error(code: string, what: string, remedy = "Try again, or choose another model."): AssayError {
    return new AssayError(code, `${nameOf(this.endpoint)} ${what}.`, { remedy });
  }
}
