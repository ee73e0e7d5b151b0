import * as vscode from "vscode";
import { formatBytes } from "../../base/text";
import { LANGUAGE_NAMES } from "../../protocol/environment";
import type { LiveKernel } from "../../protocol/generation";
import type { ValuePath, Variable, VariableListing } from "../../protocol/variables";

export interface KernelNode {
  type: "kernel";
  kernel: LiveKernel;
  /** As of the last cell; null until the kernel has answered once. */
  listing: VariableListing | null;
}

export interface ValueNode {
  type: "value";
  owner: KernelNode;
  path: ValuePath;
  /** The names along `path`. */
  title: string;
  variable: Variable;
}

/** The items of a value from `start` on, which are read when it is expanded. */
export interface RestNode {
  type: "rest";
  parent: ValueNode;
  start: number;
}

export type VariableNode = KernelNode | ValueNode | RestNode | { type: "message"; text: string };

const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const SIZE_SHOWN_FROM_BYTES = 1000;

export function treeItemOf(node: VariableNode): vscode.TreeItem {
  switch (node.type) {
    case "kernel":
      return kernelItem(node);
    case "value":
      return valueItem(node);
    case "rest": {
      const item = new vscode.TreeItem(`${count(node.parent.variable.children - node.start)} more`, Collapsed);
      item.id = `${idOf(node.parent)} from ${node.start}`;
      item.iconPath = new vscode.ThemeIcon("ellipsis");
      return item;
    }
    case "message": {
      const item = new vscode.TreeItem("");
      item.description = item.tooltip = node.text;
      item.accessibilityInformation = { label: node.text };
      return item;
    }
  }
}

function kernelItem({ kernel, listing }: KernelNode): vscode.TreeItem {
  const { generationId, language, environment } = kernel.generation;
  const memory = listing?.memoryBytes ? formatBytes(listing.memoryBytes) : null;
  const item = new vscode.TreeItem(LANGUAGE_NAMES[language], Expanded);
  item.id = generationId;
  item.description = [memory, environment.environmentName].filter(Boolean).join(" · ");
  item.tooltip = [
    `${LANGUAGE_NAMES[language]} ${environment.version}`,
    environment.interpreter,
    ...(memory ? [`The kernel holds ${memory} of memory.`] : []),
  ].join("\n");
  item.accessibilityInformation = { label: `${LANGUAGE_NAMES[language]} kernel, ${item.description}` };
  item.iconPath = new vscode.ThemeIcon("server-process");
  // Only a root's variables are checkpointed, so only its kernel can come back.
  item.contextValue = kernel.generation.parentAgentId === null ? "kernel" : "child-kernel";
  return item;
}

function valueItem(node: ValueNode): vscode.TreeItem {
  const { name, type, shape, bytes, preview, children, tabular } = node.variable;
  const kind = shape?.length ? `${type} (${shape.map(count).join(" × ")})` : type;
  const size = bytes === null ? null : formatBytes(bytes);
  const item = new vscode.TreeItem(name, children > 0 ? Collapsed : None);
  item.id = idOf(node);
  const isLarge = (bytes ?? 0) >= SIZE_SHOWN_FROM_BYTES;
  item.description = [kind, isLarge && size, preview].filter(Boolean).join(" · ");
  item.tooltip = `${node.title}: ${[kind, size].filter(Boolean).join(", ")}\n${preview}`;
  item.accessibilityInformation = { label: `${name}, ${item.description}` };
  item.iconPath = new vscode.ThemeIcon(iconOf(node.variable));
  item.contextValue = `${node.path.length === 1 ? "variable" : "item"}${tabular ? " table" : ""}`;
  if (tabular) item.command = { command: "assay.viewData", title: "View Data", arguments: [node] };
  return item;
}

function idOf({ owner, path }: ValueNode): string {
  return `${owner.kernel.generation.generationId} ${JSON.stringify(path)}`;
}

function iconOf({ type, shape, children, tabular }: Variable): string {
  if (tabular) return shape?.length === 2 ? "table" : "symbol-array";
  if (type === "function") return "symbol-method";
  if (type === "type") return "symbol-class";
  return children > 0 ? "symbol-object" : "symbol-variable";
}

function count(value: number): string {
  return value.toLocaleString("en-US");
}
