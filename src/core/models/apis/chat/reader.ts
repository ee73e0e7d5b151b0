import { ReportedError } from "../../http/failure";
import type { Fields } from "../../http/lenient";
import type { Delta } from "../../think-tags";
import type { ReplyReader } from "../api";
import type { Draft } from "../draft";
import { chunkSchema, type ChunkDelta, type ContentPart } from "./chunk";
import { addFragment, type AssembledCall } from "./tool-calls";

export class ChatReader implements ReplyReader {
  readonly #calls: AssembledCall[] = [];
  readonly #echo: { reasoning_content?: string; reasoning_details?: Fields[]; extra_content?: Fields } = {};

  constructor(private readonly draft: Draft) {}

  add(data: unknown): Delta[] {
    const { choices, usage, error } = chunkSchema.parse(data);
    const choice = choices?.find(({ index }) => !index);
    if (usage) this.draft.report(usage);
    if (error || choice?.error) throw new ReportedError(error || choice?.error);
    // OpenRouter calls Gemini's MALFORMED_FUNCTION_CALL an "error", and gives the real reason beside it.
    const native = choice?.finish_reason === "error" && choice.native_finish_reason;
    if (choice?.finish_reason) this.draft.finishReason = native ? `error: ${native}` : choice.finish_reason;

    // Some servers close a stream by repeating the whole message.
    const delta = choice?.delta ?? (this.draft.empty ? choice?.message : undefined);
    return delta ? this.#addDelta(delta) : [];
  }

  echo(callIds: string[]): Fields | undefined {
    const extras = callIds.flatMap((id, at) => {
      const extra = this.#calls[at]?.extraContent;
      return extra ? [[id, extra] as const] : [];
    });
    const fields = { ...this.#echo, ...(extras.length > 0 ? { calls: Object.fromEntries(extras) } : {}) };
    return Object.keys(fields).length > 0 ? fields : undefined;
  }

  #addDelta(delta: ChunkDelta): Delta[] {
    const details = delta.reasoning_details ?? [];
    if (delta.reasoning_content)
      this.#echo.reasoning_content = (this.#echo.reasoning_content ?? "") + delta.reasoning_content;
    if (delta.extra_content) this.#echo.extra_content = { ...this.#echo.extra_content, ...delta.extra_content };
    for (const detail of details) addDetail((this.#echo.reasoning_details ??= []), detail);
    for (const fragment of delta.tool_calls ?? []) addFragment(this.#calls, fragment);
    this.draft.calls.push(...this.#calls.slice(this.draft.calls.length));

    // A server that fills several of these fields says the same in each.
    const reasoning = [delta.reasoning_content, delta.reasoning, details.map(detailText).join("")].find(Boolean);
    const parts = [delta.content ?? [], delta.refusal ?? []].flat();
    return [...this.draft.think(reasoning), ...parts.flatMap((part) => this.#addPart(part))];
  }

  #addPart(part: string | ContentPart): Delta[] {
    if (typeof part === "string") return this.draft.say(part);
    if (!/think|reason|thought/.test(part.type ?? "")) return this.draft.say(part.text);
    const thinking = part.thinking ?? part.reasoning ?? part.text;
    return this.draft.think(Array.isArray(thinking) ? thinking.map(({ text }) => text).join("") : thinking);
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
