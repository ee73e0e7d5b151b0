import type { ChildResult, ChildStatus } from "../../protocol/agent";

/** All that is known of a child that has given no result. */
export function resultOf({ agentId, name, stopReason, error, usage, environmentName }: ChildStatus): ChildResult {
  return {
    child_id: agentId,
    name,
    stop_reason: stopReason,
    output: null,
    completion_bullets: [],
    artifacts: [],
    usage: {
      prompt_tokens: usage.promptTokens,
      completion_tokens: usage.completionTokens,
      total_tokens: usage.totalTokens,
    },
    error,
    environment: { python: null, env_root: null, env_name: environmentName, r_env: null },
  };
}
