import * as vscode from "vscode";
import type { Target } from "../../protocol/artifact";
import type { EditorContext } from "../context";
import { createTreeView } from "../tree-view";

const PAGE_ROWS = 100;
const BATCH_MS = 150;

/** A row of a tree. A command in its menu is given the row, and acts on its `target` or its `sessionKey`. */
export interface Row extends Omit<vscode.TreeItem, "id" | "collapsibleState"> {
  /** Unique among its siblings, and the same at each refresh, so that the row stays unfolded. */
  key: string;
  children?: Children | undefined;
  unfolded?: boolean;
  target?: Target;
  sessionKey?: string;
}

/** Asked only while the row is unfolded. Rows past `limit` are not shown, and make the tree offer more. */
export type Children = (limit: number) => Row[] | Promise<Row[]>;

type Placed = Row & { id: string };

/** Registers a tree that loads each level when it is unfolded, a page at a time. Returns what refreshes it. */
export function registerTree(context: EditorContext, viewId: string, roots: Children): () => void {
  const changed = new vscode.EventEmitter<undefined>();
  const limits = new Map<string, number>();
  const showMore = `${viewId}.showMore`;
  let batch: NodeJS.Timeout | undefined;

  async function getChildren(parent?: Placed): Promise<Placed[]> {
    const id = parent?.id ?? "";
    const limit = limits.get(id) ?? PAGE_ROWS;
    const rows = (await (parent ? parent.children : roots)?.(limit + 1)) ?? [];
    const more: Row = {
      key: "\nmore",
      label: "Show more…",
      iconPath: new vscode.ThemeIcon("ellipsis"),
      command: { command: showMore, title: "Show More", arguments: [id, limit + PAGE_ROWS] },
    };
    const shown = rows.length > limit ? [...rows.slice(0, limit), more] : rows;
    return shown.map((row) => ({ ...row, id: `${id}\n${row.key}` }));
  }

  function getTreeItem({ key, children, unfolded, target, sessionKey, ...item }: Placed): vscode.TreeItem {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    return Object.assign(new vscode.TreeItem("", !children ? None : unfolded ? Expanded : Collapsed), item);
  }

  const treeDataProvider = { onDidChangeTreeData: changed.event, getChildren, getTreeItem };
  createTreeView(context, viewId, { treeDataProvider, showCollapseAll: true });
  context.own(vscode.Disposable.from(changed, { dispose: () => clearTimeout(batch) }));
  context.command(showMore, (id: string, limit: number) => {
    limits.set(id, limit);
    changed.fire(undefined);
  });
  return () => {
    batch ??= setTimeout(() => {
      batch = undefined;
      changed.fire(undefined);
    }, BATCH_MS);
  };
}

export function icon(name: string, colour?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, colour === undefined ? undefined : new vscode.ThemeColor(colour));
}

/** Lines of plain text: nothing in a name or a path is read as Markdown. */
export function lines(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n");
}
