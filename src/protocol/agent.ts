import type { ArtifactRef } from "./cell";
import type { Usage } from "./usage";

/** Without an `agentId`, the session's root agent is meant. */
export interface AgentAddress {
  sessionKey: string;
  agentId?: string;
}

export type StopReason = "completed" | "submitted" | "max_turns" | "no_progress" | "budget" | "cancelled" | "error";

/** A child agent, as trees and cards show it. Times are ISO 8601. */
export interface ChildStatus {
  sessionKey: string;
  agentId: string;
  parentAgentId: string;
  /** The parent's cell that delegated. */
  cellId: string;
  name: string;
  task: string;
  state: "queued" | "running" | "ended";
  stopReason: StopReason | null;
  error: string | null;
  environmentName: string | null;
  turns: number;
  usage: Usage;
  createdAt: string;
  endedAt: string | null;
}

/** What a child gives its parent. It becomes a Python dict, hence the names. */
export interface ChildResult {
  child_id: string;
  name: string;
  /** Null while the child works. */
  stop_reason: StopReason | null;
  output: unknown;
  completion_bullets: string[];
  artifacts: ArtifactRef[];
  usage: Record<"prompt_tokens" | "completion_tokens" | "total_tokens", number>;
  error: string | null;
  environment: Record<"python" | "env_root" | "env_name" | "r_env", string | null>;
}

/** An agent's place in the store. */
export interface AgentKey {
  sessionKey: string;
  agentId: string;
}
