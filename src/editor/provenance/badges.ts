import { setImmediate } from "node:timers/promises";
import * as vscode from "vscode";
import { pathWithin } from "../../base/paths";
import type { ArtifactSummary } from "../../protocol/artifact";
import type { EditorContext } from "../context";
import { badgeOf } from "./marks";
import { uriOf } from "./naming";

/** Of the artifacts that the editor has shown, so many of the latest stay live and have the full menu. */
const REMEMBERED = 2000;
/** Past this many, VS Code thins out a list of changed files, so it is told to ask about all that are in sight. */
const MANY = 250;
const BATCH_MS = 50;

/** Marks artifacts in the Explorer, and tells the Explorer's menu which files they are. */
export function registerBadges(context: EditorContext, onChange: vscode.Event<string[]>): void {
  const changed = new vscode.EventEmitter<vscode.Uri[] | undefined>();
  const seen = new Map<string, vscode.Uri>();
  let batch: NodeJS.Timeout | undefined;

  function publish(): void {
    batch = undefined;
    // `resourcePath` is the file system's path on the desktop, and the address's path in a remote window.
    const paths = new Set([...seen.values()].flatMap(({ fsPath, path }) => [fsPath, path]));
    void vscode.commands.executeCommand("setContext", "assay.artifactPaths", [...paths]);
  }

  /** The Explorer asks about each file in sight by itself. Those of one moment go in one request. */
  let asked: { paths: string[]; answers: Promise<(ArtifactSummary | null)[]> } | undefined;
  async function statusOf(path: string): Promise<ArtifactSummary | null | undefined> {
    if (!asked) {
      const paths: string[] = [];
      const answers = setImmediate().then(() => {
        asked = undefined;
        return context.client.request("artifact/status", { paths });
      });
      asked = { paths, answers };
    }
    const index = asked.paths.push(path) - 1;
    return (await asked.answers)[index];
  }

  async function provideFileDecoration(uri: vscode.Uri): Promise<vscode.FileDecoration | undefined> {
    const path = uri.scheme === "file" ? pathWithin(context.folder.fsPath, uri.fsPath) : undefined;
    const artifact = path ? await statusOf(path) : null;
    if (!artifact) return undefined;
    if (!seen.delete(artifact.path)) batch ??= setTimeout(publish, BATCH_MS);
    seen.set(artifact.path, uri);
    if (seen.size > REMEMBERED) seen.delete(seen.keys().next().value ?? "");
    return badgeOf(artifact);
  }

  context.own(
    vscode.window.registerFileDecorationProvider({ onDidChangeFileDecorations: changed.event, provideFileDecoration }),
    onChange((paths) => {
      const uris = [...seen.values(), ...paths.map((path) => uriOf(context, path))];
      if (uris.length > 0) changed.fire(uris.length > MANY ? undefined : uris);
    }),
    vscode.Disposable.from(changed, { dispose: () => clearTimeout(batch) }),
  );
}
