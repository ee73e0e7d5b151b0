import { randomBytes } from "node:crypto";
import type { ModelMessage } from "../../protocol/model";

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

/** The same conversation for a model that takes no tools: earlier calls and results become prose. */
export function withoutToolCalls(messages: ModelMessage[]): ModelMessage[] {
  return messages.map((message) => {
    if (message.role === "tool")
      return { role: "user", text: `[Tool result]\n${message.text}`, images: message.images };
    if (message.role !== "assistant" || !message.toolCalls?.length) return message;
    const calls = message.toolCalls.map((call) => `[Called ${call.name} with ${call.arguments}]`);
    return { role: "assistant", text: [message.text, ...calls].join("\n").trim() };
  });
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
