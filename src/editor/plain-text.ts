import * as vscode from "vscode";

/**
 * A notification turns `[text](command:…)` into a link that runs the command, and a picker or the status bar turns
 * `$(name)` into an icon. Text from elsewhere goes through this.
 */
export function plainText(text: string): string {
  return text.replace(/(?<=[\]$])\(/g, "\u200b(");
}

export function plainItem<Item extends vscode.QuickPickItem>(item: Item): Item {
  const { label, description, detail } = item;
  return {
    ...item,
    label: plainText(label),
    description: description && plainText(description),
    detail: detail && plainText(detail),
  };
}

/** A quick pick whose rows are shown as they are written. */
export async function pick<Item extends vscode.QuickPickItem>(
  items: Item[] | Promise<Item[]>,
  options: vscode.QuickPickOptions,
): Promise<Item | undefined> {
  const rows = Promise.resolve(items).then((all) => all.map(plainItem));
  return vscode.window.showQuickPick(rows, options);
}
