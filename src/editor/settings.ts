import * as vscode from "vscode";
import type { Overrides } from "../protocol/workspace";

/** What is left out follows the config file. A preset wins over a model. */
export function readSettings(): Overrides {
  const modelPreset = userSetting("modelPreset");
  const approval = (["ask", "sandbox", "auto"] as const).find((mode) => mode === userSetting("approval"));
  const findings = vscode.workspace.getConfiguration("assay").get("findings") === false ? false : undefined;
  return { model: modelPreset ? undefined : userSetting("model"), modelPreset, approval, findings };
}

/** The workspace's settings are never read: a cloned repository must not choose where data goes, or what runs unasked. */
function userSetting(name: string): string | undefined {
  const value = vscode.workspace.getConfiguration("assay").inspect(name)?.globalValue;
  return typeof value === "string" && value.trim() !== "" ? value.trim() : undefined;
}

export async function saveSettings(settings: Overrides): Promise<void> {
  const configuration = vscode.workspace.getConfiguration("assay");
  for (const [name, value] of Object.entries(settings)) {
    await configuration.update(name, value, vscode.ConfigurationTarget.Global);
  }
}

export function onDidChangeSettings(listener: () => unknown): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("assay") && listener());
}
