import { mkdir, writeFile } from "node:fs/promises";
import { basename, dirname } from "node:path";
import * as vscode from "vscode";
import { codeOf } from "../base/errors";
import { defaultConfigPath } from "../base/home";

const TEMPLATE = `// Assay's settings for the editor, the command line and the SDK. A change applies as soon as it is saved.
{
  // "lab": { "apiBase": "http://127.0.0.1:8000/v1" }
  "providers": {},
  // "fast": { "provider": "lab", "model": "qwen3-8b", "contextWindowTokens": 32768 }
  "modelPresets": {},
  // "gpu": { "type": "ssh", "host": "gpu1", "python": "/opt/sci/bin/python" }
  "launchers": {}
}
`;
/** One save is reported by the editor and by the file system, often twice. */
const SETTLE_MS = 200;

export async function openConfigFile(): Promise<void> {
  const { document } = await openOrCreate(defaultConfigPath(), TEMPLATE);
  await vscode.languages.setTextDocumentLanguage(document, "jsonc");
}

/** Opens one of Assay's private files for editing. */
export async function openOrCreate(path: string, initialText: string): Promise<vscode.TextEditor> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFile(path, initialText, { flag: "wx", mode: 0o600 }).catch((error: unknown) => {
    if (codeOf(error) !== "EEXIST") throw error;
  });
  return vscode.window.showTextDocument(vscode.Uri.file(path), { preview: false });
}

export function watchConfigFile(listener: () => unknown): vscode.Disposable {
  const file = vscode.Uri.file(defaultConfigPath());
  const pattern = new vscode.RelativePattern(vscode.Uri.file(dirname(file.fsPath)), basename(file.fsPath));
  const watcher = vscode.workspace.createFileSystemWatcher(pattern);
  let timer: NodeJS.Timeout | undefined;
  const changed = (): void => {
    clearTimeout(timer);
    timer = setTimeout(listener, SETTLE_MS);
  };
  return vscode.Disposable.from(
    watcher,
    watcher.onDidCreate(changed),
    watcher.onDidChange(changed),
    watcher.onDidDelete(changed),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => uri.fsPath === file.fsPath && changed()),
    { dispose: () => clearTimeout(timer) },
  );
}
