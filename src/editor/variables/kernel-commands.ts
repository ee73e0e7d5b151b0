import * as vscode from "vscode";
import { AssayError } from "../../base/errors";
import type { EditorContext } from "../context";
import { withProgress } from "../progress";

const CONFIRMATION_MS = 4000;

/** These act on the active conversation. */
export function registerKernelCommands(context: EditorContext): void {
  const { client, active } = context;

  context.command("assay.stop", () => client.request("session/stop", active.address));

  context.command("assay.restartKernel", async () => {
    const { sessionKey, agentId } = active.address;
    // Its parent's cell is waiting for it, and is not what the user is looking at.
    if (agentId !== undefined && (await client.request("child/get", { agentId }))?.state !== "ended")
      throw childKernelError();
    await client.request("kernel/restart", { sessionKey });
    vscode.window.setStatusBarMessage("Assay's kernel was restarted.", CONFIRMATION_MS);
  });

  const restore = (earlier: boolean): Promise<unknown> =>
    withProgress("Restoring variables…", (signal) =>
      client.request("kernel/restore", { sessionKey: active.sessionKey, earlier }, { signal }),
    );
  context.command("assay.restoreVariables", () => restore(false));
  context.command("assay.restoreEarlierVariables", () => restore(true));
}

export function childKernelError(): AssayError {
  return new AssayError("usage.kernel", "A child's kernel ends when the child does.", {
    remedy: "Stop the child, or go to its session for that kernel.",
  });
}
