import { createHash, randomBytes } from "node:crypto";
import type { Image, ModelMessage } from "../../protocol/model";
import type { ModelRequest } from "./model";

const CELLS_AS_FENCES =
  "You cannot call tools here. To run a cell, write one fenced code block labelled python or r, and end your reply.";

/** The same conversation for a model that cannot see. It is told what it misses. */
export function withoutImages(messages: ModelMessage[]): ModelMessage[] {
  return messages.map((message) => {
    if (!hasImages(message)) return message;
    const { images = [], ...rest } = message;
    const count = images.length === 1 ? "An image" : `${images.length} images`;
    return { ...rest, text: `${message.text}\n[${count} here cannot be shown to you.]` };
  });
}

export function hasImages(message: ModelMessage): message is ModelMessage & { role: "user" | "tool" } {
  return "images" in message && Boolean(message.images?.length);
}

/** The same conversation where a tool's result holds only text: its images follow the last result of the batch. */
export function withImagesAfterResults(messages: ModelMessage[]): ModelMessage[] {
  const held: Image[] = [];
  return messages.flatMap((message, at): ModelMessage[] => {
    if (message.role !== "tool") return [message];
    const { images = [], ...result } = message;
    held.push(...images);
    if (held.length === 0 || messages[at + 1]?.role === "tool") return [result];
    return [result, { role: "user", text: "The images of the results above:", images: held.splice(0) }];
  });
}

/**
 * The same conversation with calls that any vendor takes, whoever made them. An id that is not of this form, or comes a
 * second time, is replaced, and the same way at each request, so that the cache holds.
 */
export function withPortableCalls(messages: ModelMessage[], idForm: RegExp): ModelMessage[] {
  const latest = new Map<string, string>();
  const taken = new Set<string>();
  const portable = (original: string): string => {
    let id = original;
    while (!idForm.test(id) || taken.has(id)) id = createHash("sha256").update(id).digest("hex").slice(0, 9);
    taken.add(id);
    latest.set(original, id);
    return id;
  };
  return messages.map((message) => {
    if (message.role === "tool")
      return { ...message, toolCallId: latest.get(message.toolCallId) ?? message.toolCallId };
    if (message.role !== "assistant") return message;
    const toolCalls = message.toolCalls?.map((call) => ({
      ...call,
      id: portable(call.id),
      name: call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed",
    }));
    return { ...message, toolCalls };
  });
}

type Conversation = Pick<ModelRequest, "messages" | "tools">;

/** The same request for a model that takes no tools: earlier calls and results become prose, and cells become fences. */
export function withoutTools({ messages, tools }: Conversation): Conversation {
  const offeredCells = tools.some(({ name }) => name === "run_cell");
  const prose = messages.map((message): ModelMessage => {
    if (message.role === "system" && offeredCells) return { ...message, text: `${message.text}\n\n${CELLS_AS_FENCES}` };
    if (message.role === "tool")
      return { role: "user", text: `[Tool result]\n${message.text}`, images: message.images };
    if (message.role !== "assistant" || !message.toolCalls?.length) return message;
    const calls = message.toolCalls.map((call) => `[Called ${call.name} with ${call.arguments}]`);
    return { role: "assistant", text: [message.text, ...calls].join("\n").trim() };
  });
  return { messages: prose, tools: [] };
}

/** The same conversation for a chat template that knows no system role, or needs the roles to alternate. */
export function withAlternatingRoles(messages: ModelMessage[]): ModelMessage[] {
  const merged: ModelMessage[] = [];
  for (const original of messages) {
    const message: ModelMessage = original.role === "system" ? { role: "user", text: original.text } : original;
    const previous = merged.at(-1);
    const text = `${previous?.text ?? ""}\n\n${message.text}`;
    if (previous?.role === "user" && message.role === "user") {
      merged[merged.length - 1] = { ...message, text, images: [...(previous.images ?? []), ...(message.images ?? [])] };
    } else if (previous?.role === "assistant" && message.role === "assistant" && !previous.toolCalls?.length) {
      merged[merged.length - 1] = { ...message, text };
    } else {
      merged.push(message);
    }
  }
  return merged;
}

/** Gives a function that keeps a tool call's id, or makes one when it is missing or the conversation has it already. */
export function uniqueCallIds(messages: ModelMessage[]): (id: string) => string {
  const calls = messages.flatMap((message) => (message.role === "assistant" ? (message.toolCalls ?? []) : []));
  const taken = new Set(calls.map((call) => call.id));
  return (id) => {
    const unique = id && !taken.has(id) ? id : `call_${randomBytes(12).toString("hex")}`;
    taken.add(unique);
    return unique;
  };
}
