import { createHash } from "node:crypto";
import type { Image, ModelMessage, ModelToolCall, ToolSpec } from "../../../protocol/model";
import type { Fields } from "../http/lenient";
import type { Prompt } from "./api";

export const CACHE_MARK = { cache_control: { type: "ephemeral" } } as const;

/** Providers refuse blank messages, and the lone surrogates that cut or binary output can hold. */
export function wellFormed(text: string): string {
  return /\S/.test(text) ? text.toWellFormed() : "(empty)";
}

export function dataUrl({ mimeType, data }: Image): string {
  return `data:${mimeType};base64,${data}`;
}

/** Gemini refuses the keyword that names a schema's dialect. */
export function schemaOf({ parameters: { $schema, ...schema } }: ToolSpec): Fields {
  return schema;
}

/** Servers parse the arguments of earlier calls, and would refuse the whole conversation over one bad call. */
export function argumentsOf({ arguments: written }: ModelToolCall): string {
  return (
    isJsonObject(written) ? written : JSON.stringify({ invalid_arguments: written.toWellFormed() })
  ).toWellFormed();
}

export function isJsonObject(text: string): boolean {
  if (!text.trimEnd().endsWith("}")) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** For the APIs that take the system prompt apart from the messages. */
export function splitSystem(messages: ModelMessage[]): [system: string | undefined, rest: ModelMessage[]] {
  const [first, ...rest] = messages;
  return first?.role === "system" && rest.length > 0 ? [wellFormed(first.text), rest] : [undefined, messages];
}

/**
 * Where Claude's cache is marked, among messages with these roles: at the end, for the next request to read, and where
 * the last request ended, since Anthropic looks only 20 blocks back from a mark and a batch of calls can be longer.
 */
export function cachePoints(messages: { role: string }[]): number[] {
  const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
  return [lastReply - 1, messages.length - 1].filter((at) => at >= 0 && messages[at]?.role !== "assistant");
}

/** Sends the requests of one conversation to the same cache at OpenAI. It is a hash of how the conversation begins. */
export function cacheKey({ endpoint, messages, continues, quirks }: Prompt): string | undefined {
  if (endpoint.builtIn?.api !== "responses" || !endpoint.vendor || !continues || quirks.has("no-cache-marks"))
    return undefined;
  const opening = JSON.stringify(messages.slice(0, 2).map(({ text }) => text));
  return createHash("sha256").update(opening).digest("hex").slice(0, 32);
}
