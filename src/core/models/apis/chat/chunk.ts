import { z } from "zod";
import { count, fields, lenient, text } from "../../http/lenient";
import { chatUsage } from "./usage";

const toolCall = z.object({
  index: count,
  id: text,
  function: lenient(z.object({ name: text, arguments: z.unknown().optional() })),
  extra_content: lenient(fields),
});

const contentPart = z.object({
  type: text,
  text,
  reasoning: text,
  thinking: lenient(z.union([z.string(), z.array(z.object({ text }))])),
});

const delta = z.object({
  content: lenient(z.union([z.string(), z.array(z.union([z.string(), contentPart]))])),
  refusal: text,
  reasoning: text,
  reasoning_content: text,
  reasoning_details: lenient(z.array(fields)),
  extra_content: lenient(fields),
  tool_calls: lenient(z.array(toolCall)),
});

const choice = z.object({
  index: count,
  delta: lenient(delta),
  message: lenient(delta),
  finish_reason: text,
  native_finish_reason: text,
  error: z.unknown().optional(),
});

/** One event of a chat-completions stream, or a whole completion from a server that does not stream. */
export const chunkSchema = z
  .object({
    choices: lenient(z.array(choice)),
    usage: lenient(chatUsage),
    error: z.unknown().optional(),
  })
  .catch({});

export type ChunkDelta = z.infer<typeof delta>;
export type ContentPart = z.infer<typeof contentPart>;
export type ToolCallFragment = z.infer<typeof toolCall>;
