import { basename, parse } from "node:path";
import * as vscode from "vscode";
import { AssayError } from "../../base/errors";
import { nameOf, type ProvenanceRecord, type VersionAddress } from "../../protocol/artifact";
import { holdingsIn, wrongEnding, type Exported, type ExportFormat } from "../../protocol/export";
import type { EditorContext } from "../context";
import { pick, plainText } from "../plain-text";
import { askWhere, nameFromTitle, saveFile } from "../saves";
import { RECORD_ENDING } from "./record-files";

export function exportNotebook(context: EditorContext, record: ProvenanceRecord): Promise<void> {
  return exportCells(context, { path: record.path, version: record.version }, parse(nameOf(record)).name);
}

export async function exportSession(context: EditorContext, sessionKey: string): Promise<void> {
  const session = await context.client.request("session/get", { sessionKey });
  await exportCells(context, { sessionKey }, nameFromTitle(session ? session.title || sessionKey : "session"));
}

export async function exportRecord(context: EditorContext, record: ProvenanceRecord): Promise<void> {
  const choices = [
    {
      label: "Without its input files",
      detail: "For someone who has the data. Inputs go by their hashes.",
      inputs: false,
    },
    {
      label: "With its input files",
      detail: "The record then holds your data, as it was before any cell changed it.",
      inputs: true,
    },
  ];
  const choice = record.inputs.length > 0 ? await pick(choices, { title: "Export Record" }) : choices[0];
  if (!choice) return;
  const { path, version } = record;
  const text = await context.client.request("artifact/exportRecord", { path, version, inputs: choice.inputs });
  const filters = { "Assay record": ["json"] };
  const file = await askWhere(context, { title: "Export Record", name: `${nameOf(record)}${RECORD_ENDING}`, filters });
  if (!file) return;
  await saveFile(context, file, text);
  const name = basename(file.path);
  const saved = `Saved ${name}. To check it anywhere, choose Reproduce on it, or run: assay reproduce ${name}`;
  void vscode.window.showInformationMessage(plainText(saved), "Show What It Holds").then((chosen) => {
    if (chosen)
      void vscode.window.showInformationMessage("The record holds:", {
        modal: true,
        detail: holdingsIn(text).join("\n"),
      });
  });
}

/** The ending that the user gives the file decides between a notebook and a script. */
async function exportCells(
  context: EditorContext,
  what: VersionAddress | { sessionKey: string },
  name: string,
): Promise<void> {
  const exportAs = (format: ExportFormat): Promise<Exported> =>
    context.client.request("artifact/export", { what, format });
  const notebook = await exportAs("notebook");
  const filters = { Notebook: ["ipynb"], Script: ["py", "R"] };
  const file = await askWhere(context, { title: "Export Notebook", name: `${name}.ipynb`, filters });
  if (!file) return;
  const exported = /\.(py|r)$/i.test(file.path) ? await exportAs("script") : notebook;
  const wrong = wrongEnding(basename(file.path), exported);
  if (wrong) throw new AssayError("usage.export-name", wrong.problem, { remedy: wrong.remedy });
  const { text, pins } = exported;
  await saveFile(context, file, text);
  const pinsFile = await placeOfPins(file, pins);
  await saveFile(context, pinsFile, pins.text);
  const message = plainText(`Saved ${basename(file.path)}, and its packages in ${basename(pinsFile.path)}.`);
  void vscode.window.showInformationMessage(message, "Open").then((chosen) => {
    if (chosen) void vscode.commands.executeCommand("vscode.open", file);
  });
}

/** Beside the export, under a longer name where the usual one is taken by other contents. */
async function placeOfPins(exported: vscode.Uri, { name, text }: { name: string; text: string }): Promise<vscode.Uri> {
  const usual = vscode.Uri.joinPath(exported, "..", name);
  const free = await vscode.workspace.fs.readFile(usual).then(
    (present) => Buffer.from(text).equals(present),
    () => true,
  );
  return free ? usual : exported.with({ path: `${exported.path}.${name}` });
}
