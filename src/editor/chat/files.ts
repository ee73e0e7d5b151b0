import { createHash } from "node:crypto";
import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import * as vscode from "vscode";
import { AssayError } from "../../base/errors";
import { pathWithin } from "../../base/paths";
import type { EditorContext } from "../context";
import { plainText } from "../plain-text";
import { askWhere, nameFromTitle, saveFile } from "../saves";

interface Figure {
  mimeType: string;
  /** Base64, or text for SVG. */
  data: string;
}

const FIGURE_ENDINGS = new Map([
  ["image/png", "png"],
  ["image/jpeg", "jpg"],
  ["image/gif", "gif"],
  ["image/webp", "webp"],
  ["image/svg+xml", "svg"],
]);

/** Follows a link that a model wrote, which may not lead out of the workspace. */
export async function openLinkedFile({ folder }: EditorContext, path: string): Promise<void> {
  const target = resolve(folder.fsPath, path);
  const real = await realpath(target).catch(() => undefined);
  if (real === undefined || pathWithin(await realpath(folder.fsPath), real) === undefined) {
    throw new AssayError("usage.link", `The link leads to ${path}, which is not a file in this workspace.`, {
      remedy: "If you trust it, open it from the Explorer or with File > Open.",
    });
  }
  await vscode.commands.executeCommand("vscode.open", vscode.Uri.file(target));
}

/** Shows a figure at full size, in VS Code's own image viewer. */
export async function openFigure(context: EditorContext, figure: Figure): Promise<void> {
  const { ending, bytes } = decode(figure);
  const name = `figure-${createHash("sha256").update(bytes).digest("hex").slice(0, 8)}.${ending}`;
  const { storageUri, globalStorageUri } = context.extension;
  const uri = vscode.Uri.joinPath(vscode.Uri.file((storageUri ?? globalStorageUri).fsPath), "figures", name);
  await vscode.workspace.fs.writeFile(uri, bytes);
  await vscode.commands.executeCommand("vscode.openWith", uri, "imagePreview.previewEditor");
}

export async function saveFigure(context: EditorContext, figure: Figure): Promise<void> {
  const { ending, bytes } = decode(figure);
  await saveAs(context, { title: "Save Figure", name: "figure", ending, bytes });
}

export async function saveReport(context: EditorContext, title: string, html: string): Promise<void> {
  const name = nameFromTitle(title) || "report";
  const bytes = Buffer.from(await context.client.request("workspace/mask", { text: html }));
  await saveAs(context, { title: "Export Report", name, ending: "html", bytes });
}

function decode({ mimeType, data }: Figure): { ending: string; bytes: Buffer } {
  const ending = FIGURE_ENDINGS.get(mimeType);
  if (!ending)
    throw new AssayError("usage.figure", `A figure of type ${mimeType} cannot be opened or saved.`, {
      remedy: "Have a cell save it as PNG or SVG.",
    });
  return { ending, bytes: Buffer.from(data, ending === "svg" ? "utf8" : "base64") };
}

async function saveAs(
  context: EditorContext,
  { title, name, ending, bytes }: { title: string; name: string; ending: string; bytes: Buffer },
): Promise<void> {
  const filters = { [ending.toUpperCase()]: [ending] };
  const uri = await askWhere(context, { title, name: `${name}.${ending}`, filters });
  if (!uri) return;
  await saveFile(context, uri, bytes);
  void vscode.window.showInformationMessage(plainText(`Saved ${vscode.workspace.asRelativePath(uri)}.`));
}
