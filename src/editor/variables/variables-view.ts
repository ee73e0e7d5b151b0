import * as vscode from "vscode";
import { AssayError } from "../../base/errors";
import type { AgentAddress } from "../../protocol/agent";
import { LANGUAGE_NAMES } from "../../protocol/environment";
import type { LiveKernel } from "../../protocol/generation";
import type { Surfaces } from "../chat/surfaces";
import type { EditorContext } from "../context";
import { pick, plainText } from "../plain-text";
import { withProgress } from "../progress";
import { createTreeView } from "../tree-view";
import { DataViewers, type TableAddress } from "./data-viewers";
import { onKernelChange } from "./kernel-changes";
import { childKernelError } from "./kernel-commands";
import type { KernelNode, ValueNode } from "./variable-items";
import { VariablesTree } from "./variables-tree";

export function registerVariablesView(context: EditorContext, surfaces: Surfaces): void {
  const viewers = new DataViewers(context);
  const tree = new VariablesTree(context);
  const view = createTreeView(context, "assay.variables", { treeDataProvider: tree });
  const { client, active } = context;
  async function read(address: AgentAddress): Promise<void> {
    const { agentId } = address;
    const child = agentId === undefined ? null : await client.request("child/get", { agentId });
    const { kernels, restorable } = await client.request("kernel/list", address);
    if (address !== active.address) return;
    view.description = child?.name;
    void vscode.commands.executeCommand("setContext", "assay.variables.restorable", restorable);
    tree.show(kernels);
  }
  const refresh = (): void => {
    // A hidden view asks the kernel nothing.
    if (view.visible) context.quietly(read(active.address));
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
    const { sessionKey, agentId } = owner.kernel.address;
    return surfaces.reveal({ sessionKey, agentId }, { type: "compose", attachments: [attachment], mode: "ask" });
  });
  context.command("assay.shutDownKernel", (node?: KernelNode) => shutDown(context, node));
}

function addressOf({ owner, path, title }: ValueNode): TableAddress {
  return { kernel: owner.kernel.address, path, title };
}

async function pickTable(context: EditorContext): Promise<TableAddress | undefined> {
  const tablesOf = async ({
    address: kernel,
  }: LiveKernel): Promise<(vscode.QuickPickItem & { table: TableAddress })[]> => {
    const listing = await context.client.request("kernel/variables", { kernel });
    return (listing?.variables ?? [])
      .filter((variable) => variable.tabular)
      .map(({ name, type, shape }) => ({
        label: name,
        description: `${type} ${(shape ?? []).join(" × ")} · ${LANGUAGE_NAMES[kernel.language]}`,
        table: { kernel, path: [name], title: name },
      }));
  };
  const tables = Promise.all((await activeKernels(context)).map(tablesOf)).then((lists) => lists.flat());
  return (await pick(tables, { title: "View Data", placeHolder: "A data frame or an array" }))?.table;
}

async function shutDown(context: EditorContext, node: KernelNode | undefined): Promise<void> {
  for (const { address: kernel, generation } of node ? [node.kernel] : await activeKernels(context)) {
    const { language, parentAgentId } = generation;
    const name = `the ${LANGUAGE_NAMES[language]} kernel`;
    if (parentAgentId !== null) throw childKernelError();
    const { skipped } = await withProgress(`Saving the variables of ${name}`, (signal) =>
      context.client.request("kernel/checkpoint", { kernel }, { signal }),
    );
    if (skipped.length > 0) {
      const detail = plainText(skipped.map((lost) => `${lost.name}: ${lost.reason}`).join("\n"));
      const question = `Shut down ${name}? These variables cannot be saved, and will not come back.`;
      if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, "Shut Down"))) continue;
    }
    await context.client.request("kernel/shutDown", { kernel });
  }
}

async function activeKernels({ client, active }: EditorContext): Promise<LiveKernel[]> {
  const { kernels } = await client.request("kernel/list", active.address);
  if (kernels.length > 0) return kernels;
  throw new AssayError("usage.kernel", "This session has no running kernel.", { remedy: "Run a cell first." });
}
