import { AssayError } from "../../../base/errors";
import type { Endpoint } from "../endpoint";
import { usageOf, type ReportedUsage } from "../estimate";
import { uniqueCallIds } from "../history";
import type { ModelRequest, Reply } from "../model";
import { ThinkTags, type Delta } from "../think-tags";
import { chunkSchema, type ChunkDelta, type ContentPart } from "./chunk";
import { nameOf, ReportedError } from "./failure";
import { addFragment, type AssembledCall } from "./tool-calls";

const MAX_REPLY_CHARACTERS = 4_000_000;
const MAX_TOOL_CALLS = 256;
const CUT_OFF = new Set(["length", "max_tokens", "model_length", "model_context_window_exceeded"]);
const BROKEN_OFF = /error|abort|insufficient_system_resource|malformed_function_call/;
const FILTERED = /content_filter|safety|prohibited|recitation|refusal/;

type Fields = Record<string, unknown>;

/** Builds one reply from the chunks of its stream. */
export class Assembly {
  readonly #endpoint: Endpoint;
  readonly #tags = new ThinkTags();
  readonly #calls: AssembledCall[] = [];
  readonly #echo: { reasoning_content?: string; reasoning_details?: Fields[]; extra_content?: Fields } = {};
  readonly #usage: ReportedUsage = {};
  #reasoning = "";
  #finishReason = "";

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  get finished(): boolean {
    return this.#finishReason !== "";
  }

  get empty(): boolean {
    return this.#size() === 0;
  }

  get reportedPromptTokens(): number | undefined {
    return this.#usage.promptTokens;
  }

  /** Takes one chunk, and gives what it adds for the user to see. */
  add(data: unknown): Delta[] {
    const { choices, usage, error } = chunkSchema.parse(data);
    const choice = choices?.find(({ index }) => !index);
    if (error || choice?.error) throw new ReportedError(error || choice?.error);
    if (usage?.prompt_tokens) this.#usage.promptTokens = usage.prompt_tokens;
    if (usage?.completion_tokens) this.#usage.completionTokens = usage.completion_tokens;
    if (usage?.total_tokens) this.#usage.totalTokens = usage.total_tokens;
    if (choice?.finish_reason) this.#finishReason = choice.finish_reason.toLowerCase();

    // Some servers close a stream by repeating the whole message.
    const delta = choice?.delta ?? (this.empty ? choice?.message : undefined);
    const deltas = delta ? this.#addDelta(delta) : [];
    if (this.#size() > MAX_REPLY_CHARACTERS || this.#calls.length > MAX_TOOL_CALLS) {
      const limits = `${MAX_REPLY_CHARACTERS.toLocaleString("en")} characters or ${MAX_TOOL_CALLS} tool calls`;
      throw this.#error("model.too-large", `sent a reply of over ${limits}`, "Set maxTokens in a model preset.");
    }
    return deltas;
  }

  /** The last deltas, at the end of the stream. Throws unless the server said that the reply is whole. */
  end(): Delta[] {
    const reason = this.#finishReason;
    if (!reason)
      throw this.#error("model.stream", "ended its stream with no finish reason, so the reply is incomplete");
    if (BROKEN_OFF.test(reason)) throw this.#error("model.stream", `broke off its reply (${reason})`);
    if (FILTERED.test(reason)) {
      throw this.#error("model.filtered", `withheld its reply (${reason})`, "Rephrase, or choose another model.");
    }
    return this.#tags.end();
  }

  reply(request: Pick<ModelRequest, "messages" | "tools">): Reply {
    const truncated = CUT_OFF.has(this.#finishReason);
    const uniqueId = uniqueCallIds(request.messages);
    const calls = this.#calls.map((call) => ({ ...call, id: uniqueId(call.id) }));
    const toolCalls = calls.map(({ id, name, arguments: written }) => ({
      id,
      name: name || "unnamed",
      arguments: written.trim() || truncated ? written : "{}",
    }));
    const extras = calls.flatMap(({ id, extraContent }) => (extraContent ? [[id, extraContent] as const] : []));
    const fields = { ...this.#echo, ...(extras.length > 0 ? { calls: Object.fromEntries(extras) } : {}) };
    const content = { text: this.#tags.text, reasoning: this.#reasoning + this.#tags.reasoning, toolCalls };
    return {
      ...content,
      truncated,
      usage: usageOf(this.#usage, request, content),
      ...(Object.keys(fields).length > 0 ? { providerData: { provider: this.#endpoint.provider, fields } } : {}),
    };
  }

  #addDelta(delta: ChunkDelta): Delta[] {
    const details = delta.reasoning_details ?? [];
    if (delta.reasoning_content)
      this.#echo.reasoning_content = (this.#echo.reasoning_content ?? "") + delta.reasoning_content;
    if (delta.extra_content) this.#echo.extra_content = { ...this.#echo.extra_content, ...delta.extra_content };
    for (const detail of details) addDetail((this.#echo.reasoning_details ??= []), detail);
    for (const fragment of delta.tool_calls ?? []) addFragment(this.#calls, fragment);

    // A server that fills several of these fields says the same in each.
    const reasoning = [delta.reasoning_content, delta.reasoning, details.map(detailText).join("")].find(Boolean);
    const parts = [delta.content ?? [], delta.refusal ?? []].flat();
    return [...this.#reason(reasoning), ...parts.flatMap((part) => this.#addPart(part))];
  }

  #addPart(part: string | ContentPart): Delta[] {
    if (typeof part === "string") return this.#tags.push(part);
    if (!/think|reason|thought/.test(part.type ?? "")) return this.#tags.push(part.text ?? "");
    const thinking = part.thinking ?? part.reasoning ?? part.text;
    return this.#reason(Array.isArray(thinking) ? thinking.map(({ text }) => text).join("") : thinking);
  }

  #reason(delta: string | null | undefined): Delta[] {
    if (!delta) return [];
    this.#reasoning += delta;
    return [{ type: "reasoning", delta }];
  }

  #size(): number {
    const prose = this.#tags.text.length + this.#tags.reasoning.length + this.#reasoning.length;
    return this.#calls.reduce((size, call) => size + call.name.length + call.arguments.length, prose);
  }

  #error(code: string, what: string, remedy = "Try again, or choose another model."): AssayError {
    return new AssayError(code, `${nameOf(this.#endpoint)} ${what}.`, { remedy });
  }
}

/** OpenRouter streams a block of reasoning in pieces, with its signature last, and wants it back whole. */
function addDetail(details: Fields[], piece: Fields): void {
  const last = details.at(-1);
  const field = piece.type === "reasoning.text" ? "text" : piece.type === "reasoning.summary" ? "summary" : null;
  if (!field || !last || last.type !== piece.type || last.index !== piece.index) {
    details.push(piece);
    return;
  }
  const filled = Object.fromEntries(Object.entries(piece).filter(([, value]) => value !== null && value !== ""));
  details[details.length - 1] = { ...last, ...filled, [field]: detailText(last) + detailText(piece) };
}

function detailText({ text, summary }: Fields): string {
  const found = text ?? summary;
  return typeof found === "string" ? found : "";
}
