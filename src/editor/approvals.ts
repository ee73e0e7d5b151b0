import { abortable } from "../base/waiting";
import type { ApprovalAnswer, PendingApproval } from "../protocol/approval";

/** The server's requests for approval. A chat page shows each from its event, and answers it here. */
export class OpenApprovals {
  readonly #open = new Map<string, (answer: ApprovalAnswer) => void>();

  async ask({ approvalId }: PendingApproval, signal: AbortSignal): Promise<ApprovalAnswer> {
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
