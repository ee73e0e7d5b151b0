import type { AgentAddress } from "../../protocol/agent";
import type { Surfaces } from "../chat/surfaces";
import type { EditorContext } from "../context";
import { pick } from "../plain-text";
import { createTreeView } from "../tree-view";
import { AgentsTree, type Row } from "./agents-tree";

export function registerAgentsView(context: EditorContext, surfaces: Surfaces): void {
  const tree = new AgentsTree(context);
  const view = createTreeView(context, "assay.agents", { treeDataProvider: tree, showCollapseAll: true });
  context.own(
    tree,
    tree.onDidChangeTreeData(() => (view.description = tree.live.size > 0 ? `${tree.live.size} at work` : undefined)),
  );

  context.command("assay.openSelectedAgent", () => {
    const [row] = view.selection;
    return row && surfaces.reveal(tree.addressOf(row));
  });
  context.command("assay.stopChild", async (row?: Row) => {
    const child = row ? tree.addressOf(row) : await pickChild(tree);
    if (child?.agentId !== undefined) await context.client.request("session/stop", child);
  });
}

async function pickChild({ live }: AgentsTree): Promise<AgentAddress | undefined> {
  const items = [...live.values()].map((child) => ({ child, label: child.name, description: child.task }));
  const placeHolder = items.length > 0 ? "Its siblings carry on" : "No child is at work";
  return (await pick(items, { title: "Stop Child", placeHolder }))?.child;
}
