import type { Finding } from "./finding";
import type { Image, ProviderData } from "./model";

export const ROLES = ["user", "assistant", "tool", "system"] as const;

/** A stored message, in the shape of the OpenAI chat format. An imported one keeps whatever other fields it had. */
export interface Message {
  role: (typeof ROLES)[number];
  /** Text, in every message that Assay wrote. An imported one may hold a list of parts, or null. */
  content: string;
  timestamp?: string;
  tool_calls?: { id: string; type: "function"; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
  reasoning?: string;
  providerData?: ProviderData;
  images?: Image[];
  /** Set on what Assay wrote in a person's or the model's place. The model never sees a `command`. */
  assay?: "cell" | "note" | "command";
  /** The cell whose result this is. */
  cellId?: string;
  /** Those that `content` tells of, if any. */
  findings?: Finding[];
  /** In an export: the end of `content` that context providers added, for the model alone. */
  runtimeContext?: { sources: string[]; suffix: string };
  [field: string]: unknown;
}

/** The text of a message, whatever shape an import gave its content. */
export function textOf(message: Message): string {
  const content: unknown = message.content;
  if (typeof content === "string") return content;
  if (!Array.isArray(content)) return content === null || content === undefined ? "" : JSON.stringify(content);
  return content
    .map((part: unknown) => (part !== null && typeof part === "object" && "text" in part ? part.text : part))
    .filter((part) => typeof part === "string")
    .join("\n");
}

/** Text for the model alone. */
export interface ContextBlock {
  source: string;
  content: string;
}

/** The message with the blocks at its end, and the marker by which they can be taken off again. */
export function withBlocks(message: Message, blocks: ContextBlock[]): Message {
  const given = blocks.filter(({ content }) => content.trim() !== "");
  if (given.length === 0) return message;
  const suffix = given.map(({ content }) => `\n\n${content}`).join("");
  const runtimeContext = { sources: given.map(({ source }) => source), suffix };
  return { ...message, content: message.content + suffix, runtimeContext };
}

/** The message as people may see it: without the blocks of context providers. */
export function withoutRuntimeContext({ runtimeContext, ...message }: Message): Message {
  const { content } = message as Message;
  if (!runtimeContext?.suffix || typeof content !== "string" || !content.endsWith(runtimeContext.suffix)) {
    return message;
  }
  return { ...(message as Message), content: content.slice(0, -runtimeContext.suffix.length) };
}
