import * as vscode from "vscode";
import { signalOf } from "../base/rpc";
import { plainText } from "./plain-text";

/** Shows a notification with a Cancel button for as long as the work takes. */
export async function withProgress<T>(
  title: string,
  work: (signal: AbortSignal, report: (message: string) => void) => Promise<T>,
): Promise<T> {
  const options = { title: plainText(title), location: vscode.ProgressLocation.Notification, cancellable: true };
  return vscode.window.withProgress(options, (progress, token) =>
    work(signalOf(token), (message) => progress.report({ message: plainText(message) })),
  );
}
