import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import { openConfigFile } from "./config-file";
import type { ExtensionBase } from "./context";
import { attempt } from "./errors";

const WALKTHROUGH_PAUSE_MS = 300;

/** The commands that work whatever state Assay is in. */
export function registerHelp({ extension, log }: ExtensionBase): void {
  extension.subscriptions.push(
    vscode.commands.registerCommand("assay.showLog", () => log.show()),
    vscode.commands.registerCommand("assay.openConfig", () => attempt(openConfigFile, log)),
    vscode.commands.registerCommand("assay.getStarted", () => openWalkthrough(`${extension.extension.id}#getStarted`)),
  );
}

async function openWalkthrough(id: string): Promise<void> {
  // VS Code reads extensions' walkthroughs only once something needs them, and until then opens its own.
  // Clearing a step that does not exist is such a need: it is refused, and changes nothing.
  await vscode.commands.executeCommand("welcome.markStepIncomplete", `${id}#none`).then(undefined, () => undefined);
  await setTimeout(WALKTHROUGH_PAUSE_MS);
  await vscode.commands.executeCommand("workbench.action.openWalkthrough", id);
}
