import { z } from "zod";
import { textOf, type Message } from "../../protocol/message";
import type { Image } from "../../protocol/model";
import type { ModelMessage, ModelToolCall } from "../models/model";

/** Older pictures stay in the transcript, but are not paid for again at every turn. */
const MESSAGES_WITH_IMAGES = 6;

export const UNANSWERED_CALL = "This call was interrupted before it gave a result. It may or may not have had effects.";

const toolCallsSchema = z.array(
  z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) }),
);
const imagesSchema = z.array(z.object({ mimeType: z.string(), data: z.string() }));

/**
 * Turns stored messages into a history that providers accept: each tool call is followed at once by exactly one
 * result, even where a console cell came between them or an import lacks one.
 */
export function toModelHistory(stored: Message[]): ModelMessage[] {
  const messages = stored.filter((message) => message.assay !== "command");
  const pictured = new Set(messages.filter((message) => message.images).slice(-MESSAGES_WITH_IMAGES));
  const imagesOf = (message: Message): Image[] | undefined =>
    pictured.has(message) ? imagesSchema.safeParse(message.images).data : undefined;

  const history: ModelMessage[] = [];
  const awaited = new Map<string | undefined, Extract<ModelMessage, { role: "tool" }>>();
  for (const message of messages) {
    const text = textOf(message);
    const result = message.role === "tool" ? awaited.get(message.tool_call_id) : undefined;
    if (result) {
      Object.assign(result, { text, images: imagesOf(message) });
      awaited.delete(result.toolCallId);
    } else if (message.role === "assistant") {
      const toolCalls = toolCallsOf(message);
      if (text === "" && toolCalls.length === 0) continue;
      history.push({ role: "assistant", text, toolCalls, providerData: message.providerData });
      for (const { id } of toolCalls) {
        const placeholder = { role: "tool" as const, toolCallId: id, text: UNANSWERED_CALL };
        awaited.set(id, placeholder);
        history.push(placeholder);
      }
    } else {
      // Many providers take a system message only at the start, and none takes a result without its call.
      const label = message.role === "user" ? "" : `[${message.role} message]\n`;
      history.push({ role: "user", text: label + text, images: imagesOf(message) });
    }
  }
  return history;
}

export function toolCallsOf(message: Message): ModelToolCall[] {
  if (!message.tool_calls) return [];
  return (toolCallsSchema.safeParse(message.tool_calls).data ?? []).map((call) => ({ id: call.id, ...call.function }));
}
