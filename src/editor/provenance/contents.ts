import { readFile, stat } from "node:fs/promises";
import * as vscode from "vscode";
import type { Target } from "../../protocol/artifact";
import type { EditorContext } from "../context";

const SCHEME = "assay-version";

/** Gives stored versions and replayed files read-only addresses with their own names, so that any editor opens them. */
export class Contents implements vscode.FileSystemProvider {
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;
  readonly #replayed: string[] = [];

  constructor(private readonly context: EditorContext) {
    context.own(vscode.workspace.registerFileSystemProvider(SCHEME, this, { isReadonly: true, isCaseSensitive: true }));
  }

  ofVersion({ path, version }: Target): vscode.Uri {
    return vscode.Uri.from({ scheme: SCHEME, path: `/version ${version}/${path}` });
  }

  /** The address lasts until the window reloads. */
  ofReplay(path: string, file: string): vscode.Uri {
    return vscode.Uri.from({ scheme: SCHEME, path: `/replay ${this.#replayed.push(file)}/${path}` });
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const { size, mtimeMs } = await stat(await this.#fileOf(uri));
    return { type: vscode.FileType.File, size, ctime: mtimeMs, mtime: mtimeMs };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return readFile(await this.#fileOf(uri));
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readDirectory = refuse;
  createDirectory = refuse;
  writeFile = refuse;
  delete = refuse;
  rename = refuse;

  async #fileOf(uri: vscode.Uri): Promise<string> {
    const [, kind, number, path = ""] = /^\/(version|replay) (\d+)\/(.+)$/s.exec(uri.path) ?? [];
    const file =
      kind === "version"
        ? await this.context.client.request("artifact/file", { path, version: Number(number) })
        : this.#replayed[Number(number) - 1];
    if (file === undefined) throw vscode.FileSystemError.FileNotFound(uri);
    return file;
  }
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
