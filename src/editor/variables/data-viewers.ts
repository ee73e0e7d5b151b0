import * as vscode from "vscode";
import type { Kernel } from "../../core/kernels/kernel";
import type { AgentAddress } from "../../protocol/agent";
import type { Language } from "../../protocol/environment";
import { fromTablePageSchema, type FromTablePage, type ToTablePage } from "../../protocol/table-page";
import type { ValuePath } from "../../protocol/variables";
import { releaseTables, summarizeColumn } from "../../sdk/variables";
import { messageOf } from "../../sdk/workbench";
import type { EditorContext } from "../context";
import { createTab, loadPage } from "../pages/page";
import { readArranged } from "./arranged-window";
import { onKernelChange } from "./kernel-changes";

/** A value of whichever kernel the agent has, so that a viewer outlasts a restart. */
export interface TableAddress {
  address: AgentAddress;
  language: Language;
  path: ValuePath;
  title: string;
}

/** The open data viewers: one tab for each value. */
export class DataViewers implements vscode.Disposable {
  readonly #tabs = new Map<string, vscode.WebviewPanel>();

  constructor(private readonly context: EditorContext) {}

  open(table: TableAddress): void {
    const key = JSON.stringify([table.address.sessionKey, table.address.agentId, table.language, table.path]);
    const existing = this.#tabs.get(key);
    if (existing) return existing.reveal();
    const tab = createTab(this.context, { viewType: "assay.dataViewer", title: table.title });
    this.#tabs.set(key, tab);
    tab.onDidDispose(() => this.#tabs.delete(key));
    serve(this.context, tab, table);
  }

  dispose(): void {
    for (const tab of this.#tabs.values()) tab.dispose();
  }
}

function serve(context: EditorContext, tab: vscode.WebviewPanel, table: TableAddress): void {
  const closed = new AbortController();
  const kernel = (): Kernel | undefined => context.workbench.kernel(table.address, table.language);
  const post: (message: ToTablePage) => void = loadPage(context, tab, {
    name: "table",
    title: `Data: ${table.title}`,
    messages: fromTablePageSchema,
    async onMessage(message) {
      if (message.type === "copy") await vscode.env.clipboard.writeText(message.text);
      else post(await answer(kernel(), table.path, message, closed.signal));
    },
  });

  // A hidden tab catches up when it is shown, so that it does not sort after every cell for nobody.
  let outdated = false;
  const catchUp = (): void => {
    if (!outdated || !tab.visible) return;
    outdated = false;
    post({ type: "changed" });
  };
  const changes = onKernelChange(
    context,
    () => table.address,
    () => {
      outdated = true;
      catchUp();
    },
  );
  tab.onDidChangeViewState(catchUp);
  tab.onDidDispose(() => {
    changes.dispose();
    closed.abort();
    const last = kernel();
    // The orders also go with the next cell, or with the kernel.
    if (last && !last.busy) releaseTables(last).catch(() => undefined);
  });
}

async function answer(
  kernel: Kernel | undefined,
  path: ValuePath,
  question: Exclude<FromTablePage, { type: "copy" }>,
  signal: AbortSignal,
): Promise<ToTablePage> {
  const { id } = question;
  if (!kernel) return { type: "failure", id, message: "The kernel is gone. Restore its variables to see this table." };
  try {
    const result = await (question.type === "window"
      ? readArranged(kernel, path, question.query, signal)
      : summarizeColumn(kernel, path, question.query, signal));
    return { type: "answer", id, result };
  } catch (error) {
    return { type: "failure", id, message: messageOf(error) };
  }
}
