import * as vscode from "vscode";
import { listed } from "../../base/text";
import { isEmpty, summaryOf, type Refresh, type RefreshRequest } from "../../protocol/refresh";
import type { EditorContext } from "../context";
import { requireTrust } from "../errors";
import { plainText } from "../plain-text";
import { withProgress } from "../progress";
import { addressOf, type Subject } from "./choosing";
import type { Contents } from "./contents";
import { RefreshPage } from "./refresh-page";
import { handOver, type Chat } from "./repair";

export function registerRefresh(context: EditorContext, chat: Chat, contents: Contents): void {
  /** By the paths that they were given. One that was cancelled takes a moment to end, and no longer counts. */
  const running = new Map<string, AbortSignal>();

  /** Undefined if it was cancelled, or if the same files are being refreshed already. */
  async function run(request: RefreshRequest): Promise<Refresh | undefined> {
    requireTrust();
    const key = JSON.stringify(request.paths ?? []);
    if (running.get(key)?.aborted === false) return undefined;
    return withProgress("Refreshing results", async (signal, report) => {
      running.set(key, signal);
      try {
        return await context.client.request("artifact/refresh", request, {
          signal,
          onProgress: ({ done, total }) => report(`Cell ${done + 1} of at most ${total}`),
        });
      } catch (error) {
        if (!signal.aborted) throw error;
        return undefined;
      } finally {
        if (running.get(key) === signal) running.delete(key);
      }
    });
  }

  async function start(paths: string[]): Promise<void> {
    const refresh = await run({ paths });
    if (!refresh) return;
    if (isEmpty(refresh)) return void vscode.window.showInformationMessage(summaryOf(refresh));
    await new RefreshPage(context, contents, refresh, {
      refresh: (consents) => run({ paths, ...consents }),
      repair: (failure) => handOver(context, chat, failure),
    }).update();
  }

  // The Explorer and the trees pass what was clicked, and then all that is selected. A page passes paths.
  context.command("assay.refresh", (clicked?: Subject | { path: string }[], selected?: unknown) => {
    const subjects = ([selected, clicked].find(Array.isArray) ?? [clicked]) as Subject[];
    return start(subjects.flatMap((subject) => addressOf(context, subject)?.path ?? []));
  });
  // A view's title passes the row that has the focus, which this must not take for its subject.
  context.command("assay.refreshAll", () => start([]));
  context.command("assay.undoRefresh", () => undoLast(context));
}

async function undoLast({ client }: EditorContext): Promise<void> {
  const detail = "Its files go back to what they were. An edit that you have made since is kept as a version.";
  if (!(await vscode.window.showWarningMessage("Undo the last refresh?", { modal: true, detail }, "Undo"))) return;
  const { paths } = await client.request("artifact/undoRefresh", {});
  void vscode.window.showInformationMessage(plainText(`Undid the refresh of ${listed(paths)}.`));
}
