import { z } from "zod";
import { textOf, type Message } from "../../protocol/message";
import type { Image, ModelMessage, ModelToolCall } from "../../protocol/model";
import type { BriefingRow, MessageRow } from "../store/tables/transcript";

/**
 * Old images are not sent for ever. Taking one out loses the provider's cache from there on, so they go in batches:
 * once they pass `most`, down to `kept`. Providers refuse many more, in number or in characters of base64.
 */
const IMAGES = { most: { count: 20, size: 16_000_000 }, kept: { count: 6, size: 6_000_000 } };
const IMAGES_REMOVED = "\n[The images of this message are no longer shown.]";

export const UNANSWERED_CALL = "This call was interrupted before it gave a result. It may or may not have had effects.";

const toolCallsSchema = z.array(
  z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) }),
);
const imagesSchema = z.array(z.object({ mimeType: z.string(), data: z.string() }));

export function noteMessage(text: string): Message {
  return { role: "user", content: `[Assay] ${text}`, assay: "note" };
}

/**
 * The messages, with each piece of news where the model first got it: among those that had not been sent yet. It goes
 * before a question, which stays the last word, and otherwise at the end of a result.
 */
export function withNews(rows: MessageRow[], briefings: BriefingRow[]): Message[] {
  const placed = [...rows];
  for (const { seq, sentThroughSeq, briefing } of briefings) {
    if (briefing.text === undefined) continue;
    const note = noteMessage(briefing.text);
    const at = placed.findLastIndex((row) => row.seq <= sentThroughSeq || (row.seq < seq && isResult(row.message)));
    const [before, after] = [placed[at], placed[at + 1]];
    if (before && before.seq > sentThroughSeq && (after?.seq ?? Infinity) > seq) {
      placed[at] = {
        ...before,
        message: { ...before.message, content: `${textOf(before.message)}\n\n${note.content}` },
      };
    } else placed.splice(at + 1, 0, { seq, message: note });
  }
  return placed.map(({ message }) => message);
}

function isResult({ role, assay }: Message): boolean {
  return role === "tool" || assay === "cell";
}

/**
 * Turns stored messages into a history that providers accept: each tool call is followed at once by exactly one
 * result, even where a console cell came between them or an import lacks one.
 */
export function toModelHistory(stored: Message[]): ModelMessage[] {
  const messages = stored.filter((message) => message.assay !== "command");
  const shown = imagesShown(messages);

  const history: ModelMessage[] = [];
  const awaited = new Map<string | undefined, Extract<ModelMessage, { role: "tool" }>>();
  for (const message of messages) {
    const images = shown.get(message);
    const text = textOf(message) + (message.images?.length && !images ? IMAGES_REMOVED : "");
    const result = message.role === "tool" ? awaited.get(message.tool_call_id) : undefined;
    if (result) {
      Object.assign(result, { text, images });
      awaited.delete(result.toolCallId);
    } else if (message.role === "assistant") {
      const toolCalls = toolCallsOf(message);
      if (text.trim() === "" && toolCalls.length === 0) continue;
      history.push({ role: "assistant", text, toolCalls, providerData: message.providerData });
      for (const { id } of toolCalls) {
        const placeholder = { role: "tool" as const, toolCallId: id, text: UNANSWERED_CALL };
        awaited.set(id, placeholder);
        history.push(placeholder);
      }
    } else {
      // Many providers take a system message only at the start, and none takes a result without its call.
      const label = message.role === "user" ? "" : `[${message.role} message]\n`;
      history.push({ role: "user", text: label + text, images });
    }
  }
  return history;
}

/** The images that are still sent. Whether one has gone never depends on what came after the batch that took it. */
export function imagesShown(messages: Message[]): Map<Message, Image[]> {
  const shown = new Map<Message, Image[]>();
  const exceeds = ({ count, size }: typeof IMAGES.most): boolean => {
    const all = [...shown.values()].flat();
    return all.length > count || all.reduce((sum, { data }) => sum + data.length, 0) > size;
  };
  for (const message of messages) {
    const images = message.images && imagesSchema.safeParse(message.images).data;
    if (!images) continue;
    shown.set(message, images);
    if (!exceeds(IMAGES.most)) continue;
    for (const older of shown.keys()) if (older !== message && exceeds(IMAGES.kept)) shown.delete(older);
  }
  return shown;
}

export function toolCallsOf(message: Message): ModelToolCall[] {
  if (!message.tool_calls) return [];
  return (toolCallsSchema.safeParse(message.tool_calls).data ?? []).map((call) => ({ id: call.id, ...call.function }));
}
