import { resolve } from "node:path";
import * as vscode from "vscode";
import type { ReportedEnvironment } from "../../protocol/generation";
import type { EditorContext } from "../context";

/** A recorded path is relative to the workspace, or absolute when it is outside. */
export function uriOf({ folder }: EditorContext, path: string): vscode.Uri {
  return vscode.Uri.file(resolve(folder.fsPath, path));
}

export function describeRuntime({ runtime, version }: ReportedEnvironment): string {
  return version ? `${runtime === "r" ? "R" : "Python"} ${version}` : "unknown";
}

export function formatTime(time: string): string {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(vscode.env.language, { dateStyle: today ? undefined : "medium", timeStyle: "short" });
}
