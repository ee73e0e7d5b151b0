import { createHash } from "node:crypto";
import { z } from "zod";

const question = z.looseObject({
  prompt_or_prompts: z.unknown().optional(),
  request_or_requests: z.unknown().optional(),
  model: z.unknown().optional(),
  server: z.unknown().optional(),
  tool: z.unknown().optional(),
  args: z.unknown().optional(),
  code: z.unknown().optional(),
});

/** Calls during which other agents' or background cells may run, and write what the caller then reads. */
export const WAITING_METHODS = new Set(["delegate", "collect", "children", "exec_peek"]);

/**
 * What makes a question to a model, a child or a tool the same question. The exported `host` computes it in the same
 * way. Empty for other calls, which go by their order.
 */
export function answerKey(method: string, params: unknown): string {
  const asked = questionOf(method, question.safeParse(params).data ?? {});
  return asked ? createHash("sha256").update(JSON.stringify(asked)).digest("hex").slice(0, 24) : "";
}

function questionOf(method: string, given: z.infer<typeof question>): unknown[] | undefined {
  switch (method) {
    case "llm":
    case "delegate":
      return [given.prompt_or_prompts ?? given.request_or_requests, given.model];
    case "mcp.call":
      return [given.server, given.tool, given.args];
    case "exec_background":
      return [given.code];
    default:
      return undefined;
  }
}

/** For a batch of prompts, the key that each would have alone. A refresh pays only for those that have changed. */
export function promptKeys(method: string, params: unknown): string[] | undefined {
  const { prompt_or_prompts: prompts, model } = question.safeParse(params).data ?? {};
  if (method !== "llm" || !Array.isArray(prompts)) return undefined;
  return prompts.map((prompt: unknown) => answerKey(method, { prompt_or_prompts: prompt, model }));
}
