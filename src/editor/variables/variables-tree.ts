import * as vscode from "vscode";
import { messageOf } from "../../base/errors";
import { Client } from "../../client/client";
import type { LiveKernel } from "../../protocol/generation";
import type { EditorContext } from "../context";
import { treeItemOf, type KernelNode, type ValueNode, type VariableNode } from "./variable-items";

/** The active agent's kernels and their variables. While a cell runs, it shows them as they were before. */
export class VariablesTree implements vscode.TreeDataProvider<VariableNode>, vscode.Disposable {
  #kernels: KernelNode[] = [];
  /** The kernels that are being asked, and whether each must be asked again afterwards. */
  readonly #asking = new Map<KernelNode, boolean>();
  readonly #changed = new vscode.EventEmitter<VariableNode | undefined>();
  readonly onDidChangeTreeData = this.#changed.event;

  constructor(private readonly context: EditorContext) {}

  show(live: LiveKernel[]): void {
    const before = this.#kernels;
    this.#kernels = live.map(
      (kernel) =>
        before.find((node) => node.kernel.generation.generationId === kernel.generation.generationId) ?? {
          type: "kernel",
          kernel,
          listing: null,
        },
    );
    const same = before.length === live.length && before.every((node, index) => node === this.#kernels[index]);
    if (!same) this.#changed.fire(undefined);
    for (const node of this.#kernels) void this.#list(node);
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
        return contentsOf(this.context.client, node, 0);
      case "rest":
        return contentsOf(this.context.client, node.parent, node.start);
      case "message":
        return [];
    }
  }

  dispose(): void {
    this.#changed.dispose();
  }

  async #list(node: KernelNode): Promise<void> {
    const underWay = this.#asking.has(node);
    this.#asking.set(node, underWay);
    if (underWay) return;
    try {
      const listing = await this.context.client.request("kernel/variables", { kernel: node.kernel.address });
      if (listing && this.#kernels.includes(node)) {
        node.listing = listing;
        this.#changed.fire(node);
      }
    } catch (error) {
      this.context.log.warn(`The variables could not be listed: ${messageOf(error)}`);
    }
    const again = this.#asking.get(node);
    this.#asking.delete(node);
    if (again && this.#kernels.includes(node)) await this.#list(node);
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

async function contentsOf(client: Client, parent: ValueNode, start: number): Promise<VariableNode[]> {
  const { owner } = parent;
  const deadline = AbortSignal.timeout(CONTENTS_TIMEOUT_MS);
  try {
    const { variables, total } = await client.request(
      "kernel/contents",
      { kernel: owner.kernel.address, path: parent.path, start },
      { signal: deadline },
    );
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
