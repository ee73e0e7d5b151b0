import { z } from "zod";
import type { ModelMessage, ModelToolCall } from "../../../protocol/model";
import { fields, type Fields } from "../http/lenient";

/** `wire` is what the API sent with a block, and wants back. */
const storedBlocks = z.array(
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("reasoning"), wire: fields }),
    z.object({ type: z.literal("text"), text: z.string(), wire: fields.optional() }),
    z.object({ type: z.literal("call"), id: z.string(), wire: fields.optional() }),
  ]),
);
const echo = z.object({ blocks: storedBlocks });

/** One part of a reply in Responses or Messages, where the order of the parts matters. */
export type StoredBlock = z.infer<typeof storedBlocks>[number];

export type Block = Exclude<StoredBlock, { type: "call" }> | { type: "call"; call: ModelToolCall; wire?: Fields };

/** A reply's blocks as they are stored, now that its calls have their final ids. */
export function echoOf(blocks: StoredBlock[], callIds: string[]): Fields {
  const ids = [...callIds];
  return { blocks: blocks.map((block) => (block.type === "call" ? { ...block, id: ids.shift() } : block)) };
}

/**
 * An assistant message in the order in which its model wrote it. The message has the last word on text and calls, since
 * the agent may have cut the text after a cell or changed a call. One from another model is its text, then its calls.
 */
export function blocksOf(message: ModelMessage & { role: "assistant" }): Block[] {
  const stored = echo.safeParse(message.providerData?.fields).data?.blocks ?? [];
  const texts = stored.filter((block) => block.type === "text");
  const intact =
    texts
      .map(({ text }) => text)
      .join("\n\n")
      .trim() === message.text.trim();
  const calls = new Map(message.toolCalls?.map((call) => [call.id, call]));

  const blocks = stored.flatMap((block): Block[] => {
    if (block.type === "reasoning") return [block];
    if (block.type === "text") return intact ? [block] : block === texts[0] ? [{ ...block, text: message.text }] : [];
    const call = calls.get(block.id);
    calls.delete(block.id);
    return call ? [{ type: "call", call, wire: block.wire }] : [];
  });
  if (texts.length === 0) {
    const firstCall = blocks.findIndex(({ type }) => type === "call");
    blocks.splice(firstCall < 0 ? blocks.length : firstCall, 0, { type: "text", text: message.text });
  }
  for (const call of calls.values()) blocks.push({ type: "call", call });

  // Both vendors refuse blank text, and reasoning that leads to nothing.
  const kept = blocks.filter((block) => block.type !== "text" || /\S/.test(block.text));
  const said = kept.slice(0, kept.findLastIndex(({ type }) => type !== "reasoning") + 1);
  return said.length > 0 ? said : [{ type: "text", text: "(empty)" }];
}
