import * as vscode from "vscode";
import { AssayError, codeOf, messageOf } from "../base/errors";
import { plainText } from "./plain-text";

/** The button that an error gets, by the start of its code. The first match counts. */
const REMEDIES = [
  { code: "config.no-model", title: "Connect a Model", command: "assay.connectModel" },
  { code: "config.no-key", title: "Set API Key", command: "assay.setApiKey" },
  { code: "config.", title: "Open Config File", command: "assay.openConfig" },
  { code: "model.", title: "Select Model", command: "assay.selectModel" },
  { code: "environment.", title: "Select Environment", command: "assay.selectEnvironment" },
  { code: "usage.unknown-environment", title: "Select Environment", command: "assay.selectEnvironment" },
  { code: "checkpoint.environment", title: "Select Environment", command: "assay.selectEnvironment" },
  { code: "checkpoint.sandbox", title: "Select Approval Mode", command: "assay.selectApproval" },
  { code: "usage.untrusted", title: "Manage Workspace Trust", command: "workbench.trust.manage" },
  { code: "usage.no-folder", title: "Open Folder", command: "vscode.openFolder" },
  { code: "", title: "Show Log", command: "assay.showLog" },
];

/** Does something that the user asked for. A failure is shown, and gives undefined. */
export async function attempt<T>(work: () => T, log: vscode.LogOutputChannel): Promise<Awaited<T> | undefined> {
  try {
    return await work();
  } catch (error) {
    showError(error, log);
    return undefined;
  }
}

/** Logs an error and shows it with a button for its remedy. What the user cancelled is no error. */
export function showError(error: unknown, log: vscode.LogOutputChannel): void {
  if (error instanceof vscode.CancellationError || (error instanceof Error && error.name === "AbortError")) return;
  log.error(error instanceof Error && !(error instanceof AssayError) ? error : messageOf(error));
  const remedies = REMEDIES.filter(({ code }) => (codeOf(error) ?? "").startsWith(code)).slice(0, 1);
  void vscode.window.showErrorMessage(plainText(messageOf(error)), ...remedies).then((chosen) => {
    if (chosen) void vscode.commands.executeCommand(chosen.command);
  });
}

export function requireTrust(): void {
  if (vscode.workspace.isTrusted) return;
  throw new AssayError("usage.untrusted", "Assay runs nothing in a workspace that is not trusted.", {
    remedy: "Trust this workspace first.",
  });
}
