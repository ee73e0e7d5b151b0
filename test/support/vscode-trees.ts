import type { VSCodeWindow } from "./vscode-window";

/** The tree in the side bar's view with this title. */
export function treeView({ page }: VSCodeWindow, title: string) {
  const header = page.locator(".pane-header", { has: page.getByRole("heading", { name: title, exact: true }) });
  const pane = page.locator(".pane", { has: header });
  const row = (text: string | RegExp) => pane.getByRole("treeitem").filter({ hasText: text }).first();
  return {
    header,
    pane,
    row,
    /** Unfolds the rows with these texts, one after the other, without running their commands. */
    async unfold(...texts: (string | RegExp)[]) {
      for (const text of texts) {
        await row(text).and(page.locator("[aria-expanded]")).waitFor();
        if ((await row(text).getAttribute("aria-expanded")) === "true") continue;
        await row(text).locator(".monaco-tl-twistie").click();
      }
    },
  };
}
