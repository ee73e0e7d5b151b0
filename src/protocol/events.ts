import type { ChildStatus, StopReason } from "./agent";
import type { PendingApproval } from "./approval";
import type { Output } from "./cell";
import type { Entry, Stall } from "./conversation";
import type { Selection } from "./environment";
import type { Generation } from "./generation";
import type { Usage } from "./usage";

/** What happens in one agent's conversation. */
export type AgentEvent =
  | { type: "run.started"; model: string | null; modelPreset: string | null }
  | { type: "run.ended"; stopReason: StopReason }
  /** Adds an entry at the end, or replaces the one with its id. */
  | { type: "entry"; entry: Entry }
  | { type: "entry.removed"; entryId: string }
  | { type: "text.delta" | "reasoning.delta"; entryId: string; delta: string; iteration: number }
  | { type: "text.completed" | "reasoning.completed"; content: string; iteration: number }
  | { type: "tool.started"; toolCallId: string; name: string; arguments: Record<string, unknown>; iteration: number }
  | {
      type: "tool.ended";
      toolCallId: string;
      name: string;
      arguments: Record<string, unknown>;
      status: string;
      error: string | null;
      iteration: number;
    }
  /** Appends to a running cell's outputs. Stream text is raw: it may hold carriage returns and colours. */
  | { type: "cell.output"; cellId: string; output: Output }
  /** A passing line about what is awaited, such as a retry or a place in a queue; null clears it. */
  | { type: "activity"; text: string | null }
  /** The longest silence of a model's server, for this agent and its descendants; null ends it. */
  | { type: "stall"; stall: Stall | null }
  /** The total of this agent and its descendants, over the whole session and in the latest run. */
  | { type: "usage"; usage: Usage; runUsage: Usage }
  /** The transcript was cleared, rewound or imported: read it again. */
  | { type: "transcript.replaced" }
  | { type: "approval.requested"; approval: PendingApproval }
  | { type: "approval.settled"; approvalId: string }
  /** Sent under the parent's `agentId`. */
  | { type: "child"; child: ChildStatus }
  | { type: "generation"; generation: Generation }
  | { type: "selection"; selection: Selection }
  /** Whether the agent has a checkpoint, and no live kernel that holds it. */
  | { type: "restorable"; restorable: boolean };

/** Everything that the chat, the trees and the CLI show as it happens. Each event is JSON. */
export type AssayEvent =
  | (AgentEvent & { sessionKey: string; agentId: string })
  | { type: "sessions.changed" }
  | { type: "artifacts.changed"; paths: string[] };

export type Emit = (event: AssayEvent) => void;
