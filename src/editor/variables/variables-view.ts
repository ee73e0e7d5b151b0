import * as vscode from "vscode";
import type { Kernel } from "../../core/kernels/kernel";
import { LANGUAGE_NAMES, listVariables } from "../../sdk/variables";
import { AssayError } from "../../sdk/workbench";
import type { Surfaces } from "../chat/surfaces";
import type { EditorContext } from "../context";
import { pick, plainText } from "../plain-text";
import { withProgress } from "../progress";
import { createTreeView } from "../tree-view";
import { DataViewers, type TableAddress } from "./data-viewers";
import { onKernelChange } from "./kernel-changes";
import { childKernelError, liveKernels } from "./live-kernels";
import type { KernelNode, ValueNode } from "./variable-items";
import { VariablesTree } from "./variables-tree";

export function registerVariablesView(context: EditorContext, surfaces: Surfaces): void {
  const viewers = new DataViewers(context);
  const tree = new VariablesTree(context);
  const view = createTreeView(context, "assay.variables", { treeDataProvider: tree });
  const refresh = (): void => {
    // A hidden view asks the kernel nothing.
    if (!view.visible) return;
    const { workbench, active } = context;
    const { agentId } = active.address;
    view.description = agentId === undefined ? undefined : workbench.store.children.get(agentId)?.name;
    const restorable = workbench.isRestorable(active.address);
    void vscode.commands.executeCommand("setContext", "assay.variables.restorable", restorable);
    tree.refresh();
  };
  const changes = onKernelChange(context, () => context.active.address, refresh);
  context.own(
    vscode.Disposable.from(
      viewers,
      tree,
      changes,
      view.onDidChangeVisibility(refresh),
      context.active.onDidChange(refresh),
    ),
  );
  refresh();

  context.command("assay.viewData", async (node?: ValueNode) => {
    const table = node?.type === "value" ? addressOf(node) : await pickTable(context);
    if (table) viewers.open(table);
  });
  context.command("assay.askAboutVariable", ({ owner, variable }: ValueNode) => {
    const attachment = { kind: "variable", label: variable.name, detail: variable.type } as const;
    return surfaces.reveal(owner.address, { type: "compose", attachments: [attachment], mode: "ask" });
  });
  context.command("assay.shutDownKernel", (node?: KernelNode) => shutDown(context, node));
}

function addressOf({ owner, path, title }: ValueNode): TableAddress {
  return { address: owner.address, language: owner.kernel.generation.language, path, title };
}

async function pickTable(context: EditorContext): Promise<TableAddress | undefined> {
  const { address } = context.active;
  const tablesOf = async (kernel: Kernel): Promise<(vscode.QuickPickItem & { table: TableAddress })[]> => {
    const { language } = kernel.generation;
    const { variables } = await listVariables(kernel);
    return variables
      .filter((variable) => variable.tabular)
      .map(({ name, type, shape }) => ({
        label: name,
        description: `${type} ${(shape ?? []).join(" × ")} · ${LANGUAGE_NAMES[language]}`,
        table: { address, language, path: [name], title: name },
      }));
  };
  const tables = Promise.all(activeKernels(context).map(tablesOf)).then((lists) => lists.flat());
  return (await pick(tables, { title: "View Data", placeHolder: "A data frame or an array" }))?.table;
}

async function shutDown(context: EditorContext, node: KernelNode | undefined): Promise<void> {
  const address = node?.address ?? context.active.address;
  for (const kernel of node ? [node.kernel] : activeKernels(context)) {
    const { language, parentAgentId } = kernel.generation;
    const name = `the ${LANGUAGE_NAMES[language]} kernel`;
    if (parentAgentId !== null) throw childKernelError();
    const { skipped } = await withProgress(`Saving the variables of ${name}`, (signal) =>
      context.workbench.checkpoints.write(kernel, signal),
    );
    if (skipped.length > 0) {
      const detail = plainText(skipped.map((lost) => `${lost.name}: ${lost.reason}`).join("\n"));
      const question = `Shut down ${name}? These variables cannot be saved, and will not come back.`;
      if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, "Shut Down"))) continue;
    }
    await context.workbench.shutDownKernel(address, language);
  }
}

function activeKernels(context: EditorContext): Kernel[] {
  const kernels = liveKernels(context, context.active.address);
  if (kernels.length > 0) return kernels;
  throw new AssayError("usage.kernel", "This session has no running kernel.", { remedy: "Run a cell first." });
}
