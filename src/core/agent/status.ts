import type { ArtifactRef } from "../cells/cell";
import type { Usage } from "../models/model";
import type { FileChange } from "../tools/tool";

/** Without an `agentId`, the session's root agent is meant. */
export interface AgentAddress {
  sessionKey: string;
  agentId?: string;
}

export type StopReason = "completed" | "submitted" | "max_turns" | "no_progress" | "budget" | "cancelled" | "error";

export type ApprovalMode = "ask" | "sandbox" | "auto";

export type ApprovalDecision = "once" | "session" | "deny";

export interface ApprovalRequest {
  sessionKey: string;
  agentId: string;
  /** A tool's name. A cell is `run_cell`, with `code` and `language`. */
  name: string;
  arguments: Record<string, unknown>;
}

export interface PendingApproval extends ApprovalRequest {
  approvalId: string;
  /** The cell or tool entry that waits. It is in the transcript of `agentId`, which may be a child's. */
  entryId: string;
  /** The name of the child that asks; null for the root. */
  childName: string | null;
  change?: FileChange;
}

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
