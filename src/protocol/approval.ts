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
  change?: ProposedEdit;
}

export interface ApprovalAnswer {
  decision: ApprovalDecision;
  /** The cell as the user edited it. */
  code?: string;
}

export interface ProposedEdit {
  path: string;
  /** Null for a new file. */
  before: string | null;
  after: string;
}

/** How a request ended. `code` is the cell as the user edited it. */
export type Verdict = { granted: true; code?: string } | { granted: false; reason: string };
