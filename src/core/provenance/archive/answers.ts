import { createHash } from "node:crypto";
import { z } from "zod";

const question = z.looseObject({
  prompt_or_prompts: z.unknown().optional(),
  request_or_requests: z.unknown().optional(),
  model: z.unknown().optional(),
});

/** Calls during which other agents' or background cells may run, and write what the caller then reads. */
export const WAITING_METHODS = new Set(["delegate", "collect", "children", "exec_peek"]);

/** What makes a question to a model or a child the same question. The exported `host` computes it in the same way. */
export function answerKey(method: string, params: unknown): string {
  if (method !== "llm" && method !== "delegate") return "";
  const { prompt_or_prompts, request_or_requests, model = null } = question.safeParse(params).data ?? {};
  const text = JSON.stringify([prompt_or_prompts ?? request_or_requests ?? null, model]);
  return createHash("sha256").update(text).digest("hex").slice(0, 24);
}
