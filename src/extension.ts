import * as vscode from "vscode";
import { registerFeatures } from "./editor/activation/features";
import { workingFolder } from "./editor/folder";
import { registerHelp } from "./editor/help";
import { openContext } from "./editor/activation/open-context";
import { standBy } from "./editor/activation/standby";
import type { Assay } from "./sdk";

let assay: Assay | undefined;

/** Exports the SDK object, unless there is no folder to work in or its workbench cannot be opened. */
export async function activate(extension: vscode.ExtensionContext): Promise<Assay | undefined> {
  const log = vscode.window.createOutputChannel("Assay", { log: true });
  extension.subscriptions.push(log);
  registerHelp({ extension, log });

  const folder = workingFolder(extension);
  const opened = folder && (await openContext({ extension, log }, folder).catch((fault: unknown) => ({ fault })));
  if (!opened || "fault" in opened) {
    await standBy({ extension, log }, opened);
    return undefined;
  }
  assay = opened.workbench.assay;
  registerFeatures(opened);
  return assay;
}

export async function deactivate(): Promise<void> {
  await assay?.close();
}
