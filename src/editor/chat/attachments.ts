import { randomUUID } from "node:crypto";
import { mkdir, stat, writeFile } from "node:fs/promises";
import { join, parse } from "node:path";
import * as vscode from "vscode";
import { AssayError, codeOf } from "../../base/errors";
import { pathWithin } from "../../base/paths";
import type { Attachment } from "../../protocol/conversation";
import type { EditorContext } from "../context";
import { noteSave, safeFileName } from "../saves";

const MAX_PASTED_BYTES = 20 * 1024 * 1024;
/** A longer selection goes by its file and lines. */
const MAX_SELECTION_CHARACTERS = 20_000;
const IMAGE_NAME = /\.(png|jpe?g|gif|webp)$/i;

/** A reference to a file. Only an image's contents ever go with the message. */
export function fileAttachment(context: EditorContext, path: string): Attachment {
  const label = pathWithin(context.folder.fsPath, path) ?? path;
  return { kind: IMAGE_NAME.test(path) ? "image" : "file", label: label || ".", path };
}

export async function attachUris(context: EditorContext, uris: readonly vscode.Uri[]): Promise<Attachment[]> {
  return Promise.all(
    uris.map(async (uri) => {
      // In a remote window the page names this machine's files by the remote scheme.
      const path = uri.scheme === "vscode-remote" ? vscode.Uri.file(uri.path).fsPath : uri.fsPath;
      if (["file", "vscode-remote"].includes(uri.scheme) && (await stat(path).catch(() => undefined))) {
        return fileAttachment(context, path);
      }
      throw new AssayError("usage.attachment", `${path} is not a file on the machine where cells run.`, {
        remedy: "Save or copy it into the workspace, then attach it.",
      });
    }),
  );
}

export function selectionAttachment(context: EditorContext, { document, selection }: vscode.TextEditor): Attachment {
  const range = selection.isEmpty ? document.lineAt(selection.active).range : selection;
  const first = range.start.line + 1;
  const last = range.end.character === 0 && !range.isSingleLine ? range.end.line : range.end.line + 1;
  const name = document.isUntitled ? document.fileName : fileAttachment(context, document.fileName).label;
  const label = first === last ? `${name}:${first}` : `${name}:${first}-${last}`;
  const text = document.getText(range);
  if (text.length <= MAX_SELECTION_CHARACTERS) return { kind: "selection", label, text };
  if (!document.isDirty && !document.isUntitled) return { kind: "selection", label };
  throw new AssayError("usage.attachment", `The selection ${label} is too long to go into a message.`, {
    remedy: "Save the file, so that the agent can read it from there.",
  });
}

/** Stores what was pasted. An image is for the model and stays private; another file goes where cells can read it. */
export async function attachData(context: EditorContext, name: string, base64: string): Promise<Attachment> {
  if (Buffer.byteLength(base64, "base64") > MAX_PASTED_BYTES) {
    throw new AssayError("usage.attachment", `${name} is larger than the 20 MB that can be pasted.`, {
      remedy: "Copy it into the workspace, then mention it with @.",
    });
  }
  const data = Buffer.from(base64, "base64");
  const fileName = safeFileName(name);
  if (!IMAGE_NAME.test(fileName)) {
    const path = await writeNew(join(context.folder.fsPath, "attachments"), fileName, data);
    await noteSave(context, vscode.Uri.file(path));
    return fileAttachment(context, path);
  }
  const home = context.client.workspace.dataFolder ?? context.extension.globalStorageUri.fsPath;
  const path = await writeNew(join(home, "attachments", randomUUID()), fileName, data);
  return { kind: "image", label: fileName, path };
}

async function writeNew(folder: string, fileName: string, data: Buffer): Promise<string> {
  await mkdir(folder, { recursive: true });
  const { name, ext } = parse(fileName);
  for (let copy = 1; ; copy++) {
    const path = join(folder, copy === 1 ? fileName : `${name}-${copy}${ext}`);
    try {
      await writeFile(path, data, { flag: "wx" });
      return path;
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    }
  }
}
