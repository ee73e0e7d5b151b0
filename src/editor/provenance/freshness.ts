import * as vscode from "vscode";
import { isSkipped } from "../../base/skipped-folders";
import type { EditorContext } from "../context";

const BATCH_MS = 300;

/**
 * Fires when a record may be new, or may have become stale or fresh: after a cell, after a change on disk, and on
 * return to the window, since the command line may have been at work. It gives the paths that may be new artifacts.
 */
export function watchFreshness(context: EditorContext): vscode.Event<string[]> {
  const changed = context.freshness;
  const paths = new Set<string>();
  let batch: NodeJS.Timeout | undefined;
  const flush = (): void => {
    batch = undefined;
    changed.fire([...paths]);
    paths.clear();
  };
  const schedule = (): void => void (batch ??= setTimeout(flush, BATCH_MS));
  const onFile = (uri: vscode.Uri): void => {
    if (!isSkipped(uri.path.slice(context.folder.path.length))) schedule();
  };

  const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(context.folder, "**"));
  context.own(
    watcher,
    watcher.onDidChange(onFile),
    watcher.onDidCreate(onFile),
    watcher.onDidDelete(onFile),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && schedule()),
    // An input may lie outside the folder, or where the user has turned watching off.
    vscode.workspace.onDidSaveTextDocument(schedule),
    { dispose: () => clearTimeout(batch) },
  );
  context.subscribe((event) => {
    if (event.type !== "artifacts.changed") return;
    for (const path of event.paths) paths.add(path);
    schedule();
  });
  context.command("assay.refreshProvenance", schedule);
  return changed.event;
}
