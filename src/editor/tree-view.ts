import * as vscode from "vscode";
import type { EditorContext } from "./context";

/**
 * A tree that lasts as long as the extension. VS Code leaves one that is unfolded for the first time blank for two
 * seconds, until it next lays out the tree's message. Setting the message has it do so at once.
 */
export function createTreeView<Node>(
  context: EditorContext,
  viewId: string,
  options: vscode.TreeViewOptions<Node>,
): vscode.TreeView<Node> {
  const view = vscode.window.createTreeView(viewId, options);
  context.own(
    view,
    view.onDidChangeVisibility(() => (view.message = "")),
  );
  return view;
}
