import * as vscode from "vscode";
import type { z } from "zod";
import type { ExtensionBase } from "../context";
import { attempt } from "../errors";
import { pageShell } from "./shell";

export interface PageOptions<Incoming> {
  /** The page's entry in src/webview/pages, without its ending. */
  name: string;
  title: string;
  /** What the page may send. Anything else is logged and dropped. */
  messages: z.ZodType<Incoming>;
  /** A failure is shown to the user. */
  onMessage: (message: Incoming) => unknown;
}

/** Loads a page into a side bar view or a tab. Returns the function that posts to it, which is safe after it closed. */
export function loadPage<Incoming>(
  context: ExtensionBase,
  holder: vscode.WebviewView | vscode.WebviewPanel,
  { name, title, messages, onMessage }: PageOptions<Incoming>,
): (message: unknown) => void {
  const { webview } = holder;
  const root = vscode.Uri.joinPath(context.extension.extensionUri, "dist", "webview");
  const listener = webview.onDidReceiveMessage((raw: unknown) => {
    const parsed = messages.safeParse(raw);
    if (parsed.success) void attempt(() => onMessage(parsed.data), context.log);
    else context.log.warn(`The ${name} page sent a message that was dropped: ${parsed.error.message}`);
  });
  let open = true;
  holder.onDidDispose(() => {
    open = false;
    listener.dispose();
  });

  webview.options = { enableScripts: true, enableForms: false, enableCommandUris: false, localResourceRoots: [root] };
  const baseUrl = webview.asWebviewUri(root).toString();
  webview.html = pageShell({ name, title, baseUrl, cspSource: webview.cspSource });
  return (message) => {
    if (open) void webview.postMessage(message);
  };
}

/** An empty editor tab with Assay's icon, for `loadPage`. */
export function createTab(
  context: ExtensionBase,
  {
    viewType,
    title,
    column = vscode.ViewColumn.Active,
  }: { viewType: string; title: string; column?: vscode.ViewColumn },
): vscode.WebviewPanel {
  const options = { retainContextWhenHidden: true, enableFindWidget: true };
  const panel = vscode.window.createWebviewPanel(viewType, title, column, options);
  panel.iconPath = vscode.Uri.joinPath(context.extension.extensionUri, "media", "icon.svg");
  return panel;
}
