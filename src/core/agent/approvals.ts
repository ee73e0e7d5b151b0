import { randomUUID } from "node:crypto";
import { abortable } from "../../base/waiting";
import type { AgentKey } from "../../protocol/agent";
import type { ApprovalAnswer, ApprovalMode, PendingApproval, Verdict } from "../../protocol/approval";
import type { Emit } from "../../protocol/events";
import { RUN_RECORD } from "../../protocol/project-record";
import type { Reviewer } from "../rebuild/agreement";
import type { ToolEffect } from "../tools/tool";

/** Puts a request to a person or a program. The signal aborts when the answer is no longer wanted. */
export interface Approver {
  (approval: PendingApproval, signal: AbortSignal): Promise<ApprovalAnswer>;
  /** It answers only what a chat page shows, which an ephemeral run never is. */
  needsPage?: boolean;
}

interface Asker {
  key: AgentKey;
  /** Null for the root. */
  assignment: { name: string } | null;
}

export type Question = Pick<PendingApproval, "name" | "arguments" | "entryId" | "change">;

const DECLINED = "The user declined this, so nothing ran. Do not try it again by another way; ask what they want.";
const NOBODY =
  "This needs approval and there is nobody to ask, so nothing ran. To allow it, pass --approval auto or " +
  '--approval sandbox to the command, or give the SDK an `approve` callback or `approval: "auto"`.';

/** Puts code that came with a record to the approver. No session asks, so the request names none. */
export function reviewerOf(approver: Approver | undefined, namedMode: () => ApprovalMode | undefined): Reviewer {
  const nobody = { sessionKey: "", agentId: "", entryId: "", childName: null };
  const ask: Reviewer["ask"] = async (review, signal) => {
    const approval = { ...nobody, approvalId: randomUUID(), name: RUN_RECORD, arguments: { ...review } };
    const answer = await abortable(Promise.resolve(approver?.(approval, signal)), signal);
    return answer?.decision === "once" || answer?.decision === "session";
  };
  // The editor names the mode of its setting, which is about the cells that the model writes.
  return { waives: () => !approver?.needsPage && (namedMode() ?? "ask") !== "ask", ask: approver ? ask : null };
}

export interface ApprovalOptions {
  settings: { readonly approval: ApprovalMode };
  /** Null when there is nobody to ask. */
  approver: Approver | null;
  emit: Emit;
}

/** The approvals of one session, children included. */
export class Approvals {
  readonly #granted = new Set<string>();
  readonly #waiting = new Map<string, { approval: PendingApproval; effect: ToolEffect; release(): void }>();

  constructor(private readonly options: ApprovalOptions) {}

  get pending(): PendingApproval[] {
    return [...this.#waiting.values()].map(({ approval }) => approval);
  }

  needed(name: string, effect: ToolEffect): boolean {
    const mode = this.options.settings.approval;
    if (effect === "read" || mode === "auto" || this.#granted.has(name)) return false;
    // Whoever may run cells can write files anyway.
    return effect === "external" || (mode === "ask" && !this.#granted.has("run_cell"));
  }

  async ask(asker: Asker, request: Question, effect: ToolEffect, signal: AbortSignal): Promise<Verdict> {
    const { approver, emit } = this.options;
    if (!this.needed(request.name, effect)) return { granted: true };
    if (!approver) return { granted: false, reason: NOBODY };
    signal.throwIfAborted();

    const approval = { ...asker.key, ...request, childName: asker.assignment?.name ?? null, approvalId: randomUUID() };
    const { sessionKey, agentId, approvalId } = approval;
    const released = Promise.withResolvers<ApprovalAnswer>();
    const settled = new AbortController();
    this.#waiting.set(approvalId, { approval, effect, release: () => released.resolve({ decision: "once" }) });
    try {
      const asked = approver(approval, settled.signal);
      emit({ type: "approval.requested", sessionKey, agentId, approval });
      const { decision, code } = await abortable(Promise.race([asked, released.promise]), signal);
      if (decision === "session") this.#granted.add(request.name);
      return decision === "once" || decision === "session"
        ? { granted: true, code }
        : { granted: false, reason: DECLINED };
    } finally {
      settled.abort();
      this.#waiting.delete(approvalId);
      emit({ type: "approval.settled", sessionKey, agentId, approvalId });
      this.review();
    }
  }

  /** Lets through whatever a grant or a change of mode has made free. */
  review(): void {
    for (const waiting of this.#waiting.values()) {
      if (!this.needed(waiting.approval.name, waiting.effect)) waiting.release();
    }
  }

  revoke(): void {
    this.#granted.clear();
  }
}
