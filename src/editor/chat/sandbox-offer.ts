import * as vscode from "vscode";
import type { ApprovalMode } from "../../protocol/approval";
import type { EditorContext } from "../context";

/** Sandbox mode is offered with a window's approval prompts until one about a cell has been answered. */
export class SandboxOffer {
  readonly #context: EditorContext;
  #made = false;

  constructor(context: EditorContext) {
    this.#context = context;
    const aboutCells = new Set<string>();
    context.subscribe((event) => {
      if (this.#made) return;
      if (event.type === "approval.requested" && event.approval.name === "run_cell") {
        aboutCells.add(event.approval.approvalId);
      } else if (event.type === "approval.settled" && aboutCells.has(event.approvalId)) {
        this.#made = true;
        context.choices.fire();
      }
    });
  }

  async isOpen(mode: ApprovalMode): Promise<boolean> {
    if (this.#made || mode !== "ask" || !vscode.workspace.isTrusted) return false;
    return this.#context.client.request("workspace/hasSandbox", {});
  }
}
