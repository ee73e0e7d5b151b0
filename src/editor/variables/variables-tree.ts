import * as vscode from "vscode";
import type { Kernel } from "../../core/kernels/kernel";
import { listContents, listVariables } from "../../sdk/variables";
import { messageOf } from "../../sdk/workbench";
import type { EditorContext } from "../context";
import { liveKernels } from "./live-kernels";
import { treeItemOf, type KernelNode, type ValueNode, type VariableNode } from "./variable-items";

/** The active agent's kernels and their variables. While a cell runs, it shows them as they were before. */
export class VariablesTree implements vscode.TreeDataProvider<VariableNode>, vscode.Disposable {
  #kernels: KernelNode[] = [];
  /** The kernels that are being asked, and whether each must be asked again afterwards. */
  readonly #asking = new Map<Kernel, boolean>();
  readonly #changed = new vscode.EventEmitter<VariableNode | undefined>();
  readonly onDidChangeTreeData = this.#changed.event;

  constructor(private readonly context: EditorContext) {}

  refresh(): void {
    const { address } = this.context.active;
    const live = liveKernels(this.context, address);
    const before = this.#kernels;
    this.#kernels = live.map(
      (kernel) => before.find((node) => node.kernel === kernel) ?? { type: "kernel", address, kernel, listing: null },
    );
    const same = before.length === live.length && before.every((node, index) => node === this.#kernels[index]);
    if (!same) this.#changed.fire(undefined);
    for (const kernel of live) void this.#list(kernel);
  }

  getTreeItem(node: VariableNode): vscode.TreeItem {
    return treeItemOf(node);
  }

  async getChildren(node?: VariableNode): Promise<VariableNode[]> {
    switch (node?.type) {
      case undefined:
        return this.#kernels;
      case "kernel":
        return variablesOf(node);
      case "value":
        return contentsOf(node, 0);
      case "rest":
        return contentsOf(node.parent, node.start);
      case "message":
        return [];
    }
  }

  dispose(): void {
    this.#changed.dispose();
  }

  async #list(kernel: Kernel): Promise<void> {
    const underWay = this.#asking.has(kernel);
    this.#asking.set(kernel, underWay);
    if (underWay) return;
    try {
      const listing = await listVariables(kernel);
      const node = this.#kernels.find((candidate) => candidate.kernel === kernel);
      if (node) {
        node.listing = listing;
        this.#changed.fire(node);
      }
    } catch (error) {
      if (kernel.alive) this.context.log.warn(`The variables could not be listed: ${messageOf(error)}`);
    }
    const again = this.#asking.get(kernel);
    this.#asking.delete(kernel);
    if (again && kernel.alive) await this.#list(kernel);
  }
}

function variablesOf(owner: KernelNode): VariableNode[] {
  if (!owner.listing) return [{ type: "message", text: "Waiting for the kernel…" }];
  const { variables, total } = owner.listing;
  if (total === 0) return [{ type: "message", text: "No variables" }];
  const nodes = variables.map((variable): VariableNode => ({
    type: "value",
    owner,
    path: [variable.name],
    title: variable.name,
    variable,
  }));
  const hidden = total - variables.length;
  return hidden > 0 ? [...nodes, { type: "message", text: `${hidden} more are not listed` }] : nodes;
}

/** A tree waits for each answer before it shows anything else, so a running cell must not hold this up. */
const CONTENTS_TIMEOUT_MS = 3000;

async function contentsOf(parent: ValueNode, start: number): Promise<VariableNode[]> {
  const { owner } = parent;
  const deadline = AbortSignal.timeout(CONTENTS_TIMEOUT_MS);
  try {
    const { variables, total } = await listContents(owner.kernel, parent.path, start, deadline);
    const nodes = variables.map((variable, index): VariableNode => {
      const title = `${parent.title} › ${variable.name}`;
      return { type: "value", owner, path: [...parent.path, start + index], title, variable };
    });
    const end = start + variables.length;
    return end < total ? [...nodes, { type: "rest", parent, start: end }] : nodes;
  } catch (error) {
    return [{ type: "message", text: deadline.aborted ? "Shown when the running cell ends" : messageOf(error) }];
  }
}
