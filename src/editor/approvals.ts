import { abortable } from "../base/waiting";
import type { ApprovalAnswer, PendingApproval } from "../protocol/approval";
import { RUN_RECORD, type Review } from "../protocol/project-record";

/** The server's requests for approval. A chat page shows each from its event, and answers it here. */
export class OpenApprovals {
  readonly #open = new Map<string, (answer: ApprovalAnswer) => void>();

  /** Shows code that came with a record, which no chat is about, and asks whether it may run. */
  review: (review: Review) => Promise<boolean> = () => Promise.resolve(false);

  async ask({ approvalId, name, arguments: args }: PendingApproval, signal: AbortSignal): Promise<ApprovalAnswer> {
    if (name === RUN_RECORD) {
      return { decision: (await abortable(this.review(args as unknown as Review), signal)) ? "once" : "deny" };
    }
    try {
      return await abortable(new Promise((resolve) => this.#open.set(approvalId, resolve)), signal);
    } finally {
      this.#open.delete(approvalId);
    }
  }

  answer(approvalId: string, answer: ApprovalAnswer): void {
    this.#open.get(approvalId)?.(answer);
  }
}
