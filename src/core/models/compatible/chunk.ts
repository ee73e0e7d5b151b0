import { z } from "zod";

/** Servers differ in what they leave out or set to null, so a field of another type counts as absent. */
function lenient<T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<z.ZodNullable<T>>> {
  return schema.nullish().catch(undefined);
}

const text = lenient(z.string());
const count = lenient(z.int().nonnegative());
const fields = z.record(z.string(), z.unknown());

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
  error: z.unknown().optional(),
});

/** One event of a chat-completions stream, or a whole completion from a server that does not stream. */
export const chunkSchema = z
  .object({
    choices: lenient(z.array(choice)),
    usage: lenient(z.object({ prompt_tokens: count, completion_tokens: count, total_tokens: count })),
    error: z.unknown().optional(),
  })
  .catch({});

export type ChunkDelta = z.infer<typeof delta>;
export type ContentPart = z.infer<typeof contentPart>;
export type ToolCallFragment = z.infer<typeof toolCall>;
