import * as vscode from "vscode";
import { startEditor } from "./editor/activation/connect";
import { standBy } from "./editor/activation/standby";
import { workingFolder } from "./editor/folder";
import { registerHelp } from "./editor/help";
import type { Assay } from "./sdk";
import { checkConfigFile, openEmbedded } from "./server/embedded";

let assay: Assay | undefined;

/** Exports the SDK object, unless there is no folder to work in or it cannot be opened. */
export async function activate(extension: vscode.ExtensionContext): Promise<Assay | undefined> {
  const log = vscode.window.createOutputChannel("Assay", { log: true });
  extension.subscriptions.push(log);
  registerHelp({ extension, log });

  const folder = workingFolder(extension);
  // VS Code patches the global `fetch`, so that it knows the system's proxy and certificates.
  const connect: typeof openEmbedded = (options) => openEmbedded({ ...options, fetch });
  const opened =
    folder && (await startEditor({ extension, log }, folder, connect).catch((fault: unknown) => ({ fault })));
  if (opened && "assay" in opened) return (assay = opened.assay);
  await standBy({ extension, log }, opened, checkConfigFile);
  return undefined;
}

export async function deactivate(): Promise<void> {
  await assay?.close();
}
