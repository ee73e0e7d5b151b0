import { z } from "zod";
import type { ReportedUsage } from "../../estimate";
import { count, lenient } from "../../http/lenient";

const dollars = lenient(z.number().nonnegative());

/** Usage in the form of chat completions, which Copilot reports too. */
export const chatUsage = z
  .object({
    prompt_tokens: count,
    completion_tokens: count,
    total_tokens: count,
    prompt_tokens_details: lenient(z.object({ cached_tokens: count, cache_write_tokens: count })),
    completion_tokens_details: lenient(z.object({ reasoning_tokens: count })),
    // DeepSeek's.
    prompt_cache_hit_tokens: count,
    // OpenRouter's. With the user's own key for a vendor, `cost` is only OpenRouter's fee.
    cost: dollars,
    is_byok: lenient(z.boolean()),
    cost_details: lenient(z.object({ upstream_inference_cost: dollars })),
  })
  .transform((usage): ReportedUsage => ({
    promptTokens: usage.prompt_tokens,
    completionTokens: usage.completion_tokens,
    totalTokens: usage.total_tokens,
    cachedTokens: usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens,
    cacheWriteTokens: usage.prompt_tokens_details?.cache_write_tokens,
    reasoningTokens: usage.completion_tokens_details?.reasoning_tokens,
    costUsd: usage.is_byok ? (usage.cost ?? 0) + (usage.cost_details?.upstream_inference_cost ?? 0) : usage.cost,
  }));
