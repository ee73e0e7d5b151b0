import * as vscode from "vscode";
import type { EditorContext } from "../context";
import { withProgress } from "../progress";
import { childKernelError } from "./live-kernels";

const CONFIRMATION_MS = 4000;

/** These act on the active conversation. */
export function registerKernelCommands(context: EditorContext): void {
  const { workbench, active } = context;
  const { kernels } = workbench.assay;

  context.command("assay.stop", () => workbench.stop(active.address));

  context.command("assay.restartKernel", async () => {
    const { agentId } = active.address;
    // Its parent's cell is waiting for it, and is not what the user is looking at.
    if (agentId !== undefined && workbench.store.children.get(agentId)?.state !== "ended") throw childKernelError();
    await kernels.restart({ sessionKey: active.sessionKey });
    vscode.window.setStatusBarMessage("Assay's kernel was restarted.", CONFIRMATION_MS);
  });

  const restore = (earlier: boolean): Promise<unknown> =>
    withProgress("Restoring variables…", (signal) =>
      kernels.restore({ sessionKey: active.sessionKey, earlier, signal }),
    );
  context.command("assay.restoreVariables", () => restore(false));
  context.command("assay.restoreEarlierVariables", () => restore(true));
}
