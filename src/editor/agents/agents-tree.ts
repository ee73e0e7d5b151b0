import * as vscode from "vscode";
import { counted } from "../../base/text";
import type { AgentAddress, ChildStatus } from "../../protocol/agent";
import type { Requests } from "../../protocol/requests";
import { rootAgentId } from "../../base/root-agent";
import { describeCost, NO_USAGE } from "../../protocol/usage";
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
  /** Every child that was listed or heard of. Progress needs no request. */
  readonly #children = new Map<string, ChildStatus>();
  readonly #context: EditorContext;
  readonly #stale = new Set<Row>();
  /** The sessions whose cost has changed. */
  readonly #spent = new Set<string>();
  #sessions: Requests["child/sessions"]["result"] = [];
  #grown = false;
  #batch: NodeJS.Timeout | undefined;
  #clock: NodeJS.Timeout | undefined;

  constructor(context: EditorContext) {
    this.#context = context;
    context.subscribe((event) => {
      if (event.type === "child") this.#note(event.child);
      else if (event.type === "usage") this.#spent.add(event.sessionKey);
      else if (event.type !== "sessions.changed") return;
      this.#batch ??= setTimeout(() => context.quietly(this.#refresh()), BATCH_MS);
    });
  }

  async getChildren(row?: Row): Promise<Row[]> {
    const { client } = this.#context;
    if (!row) {
      this.#sessions = await client.request("child/sessions", {});
      return this.#sessions.map(({ key }) => `session:${key}` as const);
    }
    const { sessionKey, agentId } = this.addressOf(row);
    if (agentId !== undefined) return rowsBelow(agentId, this.#children.values());
    const listed = await client.request("child/list", { sessionKey });
    // An event may be newer than this answer.
    const children = listed.map((child) => {
      const known = this.#children.get(child.agentId);
      return known && (known.state === "ended" || this.live.has(known.agentId)) ? known : child;
    });
    // Put back in the listed order, which the rows below them keep.
    for (const child of children) {
      this.#children.delete(child.agentId);
      this.#children.set(child.agentId, child);
    }
    return rowsBelow(rootAgentId(sessionKey), children);
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const child = this.#childOf(row);
    const item = child
      ? childItem(child, rowsBelow(child.agentId, this.#children.values()).length > 0)
      : this.#sessionItem(nameOf(row));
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
    return row.startsWith("child:") ? this.#children.get(nameOf(row)) : undefined;
  }

  #sessionItem(sessionKey: string): vscode.TreeItem {
    const { title, children: count = 0, usage = NO_USAGE } = this.#sessions.find(({ key }) => key === sessionKey) ?? {};
    const newest = this.#sessions[0]?.key;
    return {
      label: title || "Untitled session",
      description: `${counted(count, "child", "children")} · ${describeCost(usage)}`,
      iconPath: new vscode.ThemeIcon("comment-discussion"),
      collapsibleState: vscode.TreeItemCollapsibleState[sessionKey === newest ? "Expanded" : "Collapsed"],
    };
  }

  #note(child: ChildStatus): void {
    this.#grown ||= !this.live.has(child.agentId);
    this.#children.set(child.agentId, child);
    this.#stale.add(`child:${child.agentId}`);
    if (child.state === "ended") this.live.delete(child.agentId);
    else this.live.set(child.agentId, child);
  }

  async #refresh(): Promise<void> {
    this.#batch = undefined;
    const sessions = await this.#context.client.request("child/sessions", {});
    const titles = new Map(this.#sessions.map(({ key, title }) => [key, title]));
    const renamed = sessions.length !== titles.size || sessions.some(({ key, title }) => titles.get(key) !== title);
    // Reloading a session's row reloads its children, so its cost waits until none is at work.
    const working = new Set([...this.live.values()].map(({ sessionKey }) => sessionKey));
    for (const { key } of sessions) if (!working.has(key) && this.#spent.delete(key)) this.#stale.add(`session:${key}`);
    if (this.#grown || renamed) this.#changed.fire(undefined);
    else if (this.#stale.size > 0) this.#changed.fire([...this.#stale]);
    this.#sessions = sessions;
    this.#stale.clear();
    this.#grown = false;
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

function rowsBelow(parentId: string, children: Iterable<ChildStatus>): Row[] {
  return [...children].flatMap(({ agentId, parentAgentId }) =>
    parentAgentId === parentId ? (`child:${agentId}` as const) : [],
  );
}

function nameOf(row: Row): string {
  return row.slice(row.indexOf(":") + 1);
}
