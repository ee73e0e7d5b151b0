import * as vscode from "vscode";
import { counted } from "../../base/text";
import type { AgentAddress, ChildStatus } from "../../protocol/agent";
import { rootAgentId } from "../../sdk/workbench";
import type { EditorContext } from "../context";
import { childItem } from "./child-item";

/** A row is named by text, so that it stays the same row while what it shows changes. */
export type Row = `session:${string}` | `child:${string}`;

const BATCH_MS = 150;
const CLOCK_MS = 1000;

/**
 * Every session that has delegated, with its children and theirs. VS Code drops a click on a row that it is reloading,
 * so progress refreshes single rows, and only a change of shape reloads the tree.
 */
export class AgentsTree implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<Row[] | undefined>();
  readonly onDidChangeTreeData = this.#changed.event;
  /** The children that are queued or running, by `agentId`. */
  readonly live = new Map<string, ChildStatus>();
  readonly #workbench: EditorContext["workbench"];
  readonly #stale = new Set<Row>();
  #titles = new Map<string, string>();
  #grown = false;
  #batch: NodeJS.Timeout | undefined;
  #clock: NodeJS.Timeout | undefined;

  constructor(context: EditorContext) {
    this.#workbench = context.workbench;
    context.subscribe((event) => {
      if (event.type === "child") this.#note(event.child);
      else if (event.type !== "sessions.changed") return;
      this.#batch ??= setTimeout(() => this.#refresh(), BATCH_MS);
    });
  }

  getChildren(row?: Row): Row[] {
    if (!row) {
      this.#titles = this.#readTitles();
      return [...this.#titles.keys()].map((key) => `session:${key}` as const);
    }
    const { sessionKey, agentId = rootAgentId(sessionKey) } = this.addressOf(row);
    return this.#workbench.store.children
      .ofParent(sessionKey, agentId)
      .map((child) => `child:${child.agentId}` as const);
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const child = this.#childOf(row);
    const item = child ? childItem(child, this.getChildren(row).length > 0) : this.#sessionItem(nameOf(row));
    // A command with arguments would lapse at each refresh. This one reads the selection.
    return Object.assign(item, { id: row, command: { command: "assay.openSelectedAgent", title: "Open Transcript" } });
  }

  addressOf(row: Row): AgentAddress {
    const child = this.#childOf(row);
    return child ? { sessionKey: child.sessionKey, agentId: child.agentId } : { sessionKey: nameOf(row) };
  }

  dispose(): void {
    clearTimeout(this.#batch);
    clearTimeout(this.#clock);
    this.#changed.dispose();
  }

  #childOf(row: Row): ChildStatus | undefined {
    return row.startsWith("child:") ? this.#workbench.store.children.get(nameOf(row)) : undefined;
  }

  #sessionItem(sessionKey: string): vscode.TreeItem {
    const count = this.#workbench.store.children.count(sessionKey);
    const [newest] = this.#titles.keys();
    return {
      label: this.#titles.get(sessionKey),
      description: counted(count, "child", "children"),
      iconPath: new vscode.ThemeIcon("comment-discussion"),
      collapsibleState: vscode.TreeItemCollapsibleState[sessionKey === newest ? "Expanded" : "Collapsed"],
    };
  }

  #readTitles(): Map<string, string> {
    return new Map(this.#workbench.sessionsWithChildren().map(({ key, title }) => [key, title || "Untitled session"]));
  }

  #note(child: ChildStatus): void {
    this.#grown ||= !this.live.has(child.agentId);
    this.#stale.add(`child:${child.agentId}`);
    if (child.state === "ended") this.live.delete(child.agentId);
    else this.live.set(child.agentId, child);
  }

  #refresh(): void {
    const titles = this.#readTitles();
    const renamed =
      titles.size !== this.#titles.size || [...titles].some(([key, title]) => this.#titles.get(key) !== title);
    if (this.#grown || renamed) this.#changed.fire(undefined);
    else if (this.#stale.size > 0) this.#changed.fire([...this.#stale]);
    this.#titles = titles;
    this.#stale.clear();
    this.#grown = false;
    this.#batch = undefined;
    this.#clock ??= setTimeout(() => this.#tick(), CLOCK_MS);
  }

  /** Refreshing a row reloads all below it, so a parent's time moves only with its own progress. */
  #tick(): void {
    const parents = new Set([...this.live.values()].map(({ parentAgentId }) => parentAgentId));
    const rows = [...this.live.keys()].filter((id) => !parents.has(id)).map((id) => `child:${id}` as const);
    if (rows.length > 0) this.#changed.fire(rows);
    this.#clock = this.live.size > 0 ? setTimeout(() => this.#tick(), CLOCK_MS) : undefined;
  }
}

function nameOf(row: Row): string {
  return row.slice(row.indexOf(":") + 1);
}
