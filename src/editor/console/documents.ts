import * as vscode from "vscode";
import type { Language } from "../../protocol/environment";

export const CONSOLE_SCHEME = "assay-console";

/** These names select the console's own languages, where no other extension binds Shift+Enter. */
const FILE_NAMES: Record<Language, string> = { python: "Python Console", r: "R Console" };
const STATE_PREFIX = "console:";
const FIRST_TEXT = "# %% Shift+Enter runs this block, or the selection, in the session's kernel\n";

export interface ConsoleAddress {
  sessionKey: string;
  language: Language;
}

interface Saved {
  text: string;
  savedAt: number;
}

export function consoleUri({ sessionKey, language }: ConsoleAddress): vscode.Uri {
  return vscode.Uri.from({ scheme: CONSOLE_SCHEME, path: `/${FILE_NAMES[language]}`, query: sessionKey });
}

/** Undefined for any other document. */
export function consoleAt(uri: vscode.Uri): ConsoleAddress | undefined {
  const language = (["python", "r"] as const).find((candidate) => uri.path === `/${FILE_NAMES[candidate]}`);
  return uri.scheme === CONSOLE_SCHEME && language ? { sessionKey: uri.query, language } : undefined;
}

/** Keeps each session's consoles in the editor's state, so that they last without being files of the workspace. */
export class ConsoleDocuments implements vscode.FileSystemProvider {
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;

  constructor(private readonly state: vscode.Memento) {}

  stat(uri: vscode.Uri): vscode.FileStat {
    if (uri.path === "/") return { type: vscode.FileType.Directory, ctime: 0, mtime: 0, size: 0 };
    const { text, savedAt } = this.#read(uri);
    return { type: vscode.FileType.File, ctime: 0, mtime: savedAt, size: Buffer.byteLength(text) };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    return Buffer.from(this.#read(uri).text);
  }

  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const saved: Saved = { text: Buffer.from(content).toString(), savedAt: Date.now() };
    await this.state.update(keyOf(uri), saved);
  }

  /** Forgets the text of each console that is closed and whose session does not exist. */
  async prune(sessionExists: (sessionKey: string) => Promise<boolean>): Promise<void> {
    for (const key of this.state.keys().filter((candidate) => candidate.startsWith(STATE_PREFIX))) {
      const uri = key.slice(STATE_PREFIX.length);
      if (await sessionExists(vscode.Uri.parse(uri).query)) continue;
      const isOpen = vscode.workspace.textDocuments.some((document) => document.uri.toString() === uri);
      if (!isOpen) await this.state.update(key, undefined);
    }
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readDirectory(): [] {
    return [];
  }

  readonly createDirectory = refuse;
  readonly delete = refuse;
  readonly rename = refuse;

  #read(uri: vscode.Uri): Saved {
    return this.state.get<Saved>(keyOf(uri)) ?? { text: FIRST_TEXT, savedAt: 0 };
  }
}

function keyOf(uri: vscode.Uri): string {
  if (!consoleAt(uri)) throw vscode.FileSystemError.FileNotFound(uri);
  return STATE_PREFIX + uri.toString();
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
