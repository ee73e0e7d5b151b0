import { createHash } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- tests reach into any part of the JSON that was sent
export type Json = any;
export type Pieces<T> = Iterable<T> | AsyncIterable<T>;

export interface FlatMessage {
  role: string;
  text: string;
  images: string[];
}

/** A scripted answer with nothing left to default. Its counts are the same whatever the API calls them. */
export interface Answer {
  text: Pieces<string>;
  reasoning: string;
  toolCalls: { id: string | undefined; name: string; written: string }[];
  /** In the words of chat completions. */
  finishReason: string | undefined;
  usage: ScriptedUsage | null;
}

export interface ScriptedUsage {
  prompt_tokens?: number;
  completion_tokens?: number;
  total_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number };
  completion_tokens_details?: { reasoning_tokens?: number };
  cost?: number;
}

/** One API as one server speaks it. It remembers what it has handed out, to see that it comes back unchanged. */
export interface Dialect {
  /** Throws a `Refusal` where the vendor would answer 400. */
  check(body: Json, headers: IncomingHttpHeaders): void;
  messages(body: Json): FlatMessage[];
  /** The prompt in the pieces by which it is cached. With `marked`, only up to a piece that has `cache_control`. */
  cacheable(body: Json): { pieces: unknown[]; marked: boolean };
  events(answer: Answer, body: Json): AsyncIterable<string>;
  errorBody(message: string, code: string | undefined): object;
}

export class Refusal extends Error {}

export function demand(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Refusal(message);
}

/** Gives a check that an object has only these fields. The compiler holds their names to the SDK's type. */
export function only<T>(...allowed: (keyof T)[]) {
  return (object: object, complain: (field: string) => string) => {
    for (const field of Object.keys(object)) demand(allowed.includes(field as keyof T), complain(field));
  };
}

export function event(data: object) {
  return `data: ${JSON.stringify(data)}\n\n`;
}

export function namedEvent(data: { type: string }) {
  return `event: ${data.type}\n${event(data)}`;
}

/** Of the content, without its cache marks. */
export function digest(...values: unknown[]) {
  const json = JSON.stringify(values, (key, value) => (key === "cache_control" ? undefined : value));
  return createHash("sha256").update(json).digest("base64");
}

/** Up to four deltas that make up the text. */
export function slices(text: string) {
  const size = Math.ceil(text.length / 4);
  const pieces = [];
  for (let start = 0; start < text.length;) {
    const end = start + size + (/[\uD800-\uDBFF]/.test(text.charAt(start + size - 1)) ? 1 : 0);
    pieces.push(text.slice(start, end));
    start = end;
  }
  return pieces;
}

/** Content in any of the three APIs, as text and image URLs. */
export function flatten(role: string, content: Json): FlatMessage {
  const parts: Json[] = Array.isArray(content) ? content : [{ text: content ?? "" }];
  const urlOf = ({ image_url, source }: Json) =>
    source ? `data:${source.media_type};base64,${source.data}` : (image_url?.url ?? image_url ?? []);
  return { role, text: parts.flatMap((part) => part.text ?? []).join("\n"), images: parts.flatMap(urlOf) };
}
