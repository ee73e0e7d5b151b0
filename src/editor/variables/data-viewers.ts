import * as vscode from "vscode";
import { messageOf } from "../../base/errors";
import { Client } from "../../client/client";
import type { KernelAddress } from "../../protocol/generation";
import { fromTablePageSchema, type FromTablePage, type ToTablePage } from "../../protocol/table-page";
import type { ValuePath } from "../../protocol/variables";
import type { EditorContext } from "../context";
import { createTab, loadPage } from "../pages/page";
import { onKernelChange } from "./kernel-changes";

/** A value of whichever kernel the agent has, so that a viewer outlasts a restart. */
export interface TableAddress {
  kernel: KernelAddress;
  path: ValuePath;
  title: string;
}

/** The open data viewers: one tab for each value. */
export class DataViewers implements vscode.Disposable {
  readonly #tabs = new Map<string, vscode.WebviewPanel>();

  constructor(private readonly context: EditorContext) {}

  open(table: TableAddress): void {
    const key = JSON.stringify([table.kernel.sessionKey, table.kernel.agentId, table.kernel.language, table.path]);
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
  const post: (message: ToTablePage) => void = loadPage(context, tab, {
    name: "table",
    title: `Data: ${table.title}`,
    messages: fromTablePageSchema,
    async onMessage(message) {
      if (message.type === "copy") await vscode.env.clipboard.writeText(message.text);
      else post(await answer(context.client, table, message, closed.signal));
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
    () => table.kernel,
    () => {
      outdated = true;
      catchUp();
    },
  );
  tab.onDidChangeViewState(catchUp);
  tab.onDidDispose(() => {
    changes.dispose();
    closed.abort();
    context.quietly(context.client.request("table/release", { kernel: table.kernel }));
  });
}

async function answer(
  client: Client,
  { kernel, path }: TableAddress,
  question: Exclude<FromTablePage, { type: "copy" }>,
  signal: AbortSignal,
): Promise<ToTablePage> {
  const { id } = question;
  try {
    const result = await (question.type === "window"
      ? client.request("table/window", { kernel, path, query: question.query }, { signal })
      : client.request("table/summary", { kernel, path, query: question.query }, { signal }));
    return { type: "answer", id, result };
  } catch (error) {
    return { type: "failure", id, message: messageOf(error) };
  }
}
