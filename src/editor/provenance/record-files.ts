import { createHash } from "node:crypto";
import { basename } from "node:path";
import * as vscode from "vscode";
import { counted, listed } from "../../base/text";
import { nameOrPath, type Language } from "../../protocol/environment";
import { codeIn, type ReplayPlan, type Reproduction } from "../../protocol/reproduction";
import type { EditorContext } from "../context";
import { requireTrust } from "../errors";
import { withProgress } from "../progress";
import { pickEnvironment, type Subject } from "./choosing";
import type { Contents } from "./contents";

export const RECORD_ENDING = ".assay.json";
const SCHEME = "assay-record";
const SHOWN_LINES = 12;
const NAMED_PACKAGES = 5;

/** The record, or the listing of its cells, that a command was given or that is in the active editor. */
export function recordFileOf(subject: Subject): vscode.Uri | undefined {
  const uri = subject ?? vscode.window.activeTextEditor?.document.uri;
  if (!(uri instanceof vscode.Uri)) return undefined;
  return uri.scheme === SCHEME || (uri.scheme === "file" && uri.path.endsWith(RECORD_ENDING)) ? uri : undefined;
}

/** Reproduces a record that someone exported. Its code is a stranger's, so it runs only from a listing of its cells. */
export class RecordFiles implements vscode.TextDocumentContentProvider, vscode.CodeLensProvider {
  constructor(
    private readonly context: EditorContext,
    private readonly contents: Contents,
  ) {
    context.own(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      vscode.languages.registerCodeLensProvider({ scheme: SCHEME }, this),
    );
  }

  async provideTextDocumentContent({ query: file }: vscode.Uri): Promise<string> {
    return listingOf(await this.context.client.request("artifact/plan", { path: file }));
  }

  provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    const command = {
      title: "Run these cells and compare",
      command: "assay.reproduce",
      arguments: [uri],
    };
    return [new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), command)];
  }

  /** Given a record, or a listing that the record has outdated, it shows the cells. Given their listing, it runs them. */
  async reproduce(given: vscode.Uri): Promise<void> {
    requireTrust();
    const file = given.scheme === SCHEME ? given.query : given.fsPath;
    const plan = await this.context.client.request("artifact/plan", { path: file });
    const language = plan.cells.some((cell) => cell.language === "python") ? "python" : "r";
    const listing = vscode.Uri.from({
      scheme: SCHEME,
      path: `/${basename(file, RECORD_ENDING)}.${language === "r" ? "R" : "py"}`,
      query: file,
      fragment: createHash("sha256").update(listingOf(plan)).digest("hex"),
    });
    if (given.fragment === listing.fragment) await this.#run(file, plan, language);
    else await vscode.window.showTextDocument(listing);
  }

  async #run(file: string, plan: ReplayPlan, language: Language): Promise<void> {
    const { path, outsideWrites = [] } = plan;
    const allowOutsideWrites = outsideWrites.length > 0 && (await mayChange(outsideWrites));
    const environment = await pickEnvironment(this.context, language);
    if (!environment) return;
    const result = await withProgress(`Reproducing ${path}`, (signal, report) =>
      this.context.client.request(
        "artifact/reproduce",
        { path: file, env: nameOrPath(environment), allowOutsideWrites, agreedCode: codeIn(plan) },
        {
          signal,
          onProgress: ({ done, total }) => report(`cell ${done + 1} of ${total}`),
        },
      ),
    );
    await this.#showVerdict(path, result);
  }

  async #showVerdict(path: string, result: Reproduction): Promise<void> {
    const { verdict, recordedFile, replayedFile } = result;
    const diff = recordedFile && replayedFile ? [recordedFile, replayedFile] : [];
    const openDiff = { title: "Open Diff" };
    const { showInformationMessage, showWarningMessage } = vscode.window;
    const chosen = await (verdict === "identical" ? showInformationMessage : showWarningMessage)<vscode.MessageItem>(
      `Reproduced ${path}: ${verdict}.`,
      { modal: true, detail: reasonsFor(result) },
      ...(diff.length > 0 ? [openDiff] : []),
      { title: "Close", isCloseAffordance: true },
    );
    if (chosen !== openDiff) return;
    const sides = diff.map((file) => this.contents.ofReplay(path, file));
    await vscode.commands.executeCommand("vscode.diff", ...sides, `${basename(path)} (recorded ↔ replayed)`);
  }
}

async function mayChange(paths: string[]): Promise<boolean> {
  const question = "Let the replay change files outside the workspace?";
  const detail = `Its cells changed ${listed(paths)}. Without your consent, those cells do not run.`;
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, "Allow")) === "Allow";
}

/** Another person's environment can differ in hundreds of packages. Open Diff shows changed text. */
function reasonsFor({ error, differences, warnings }: Reproduction): string {
  const packages = differences.filter(({ kind }) => kind === "package").map(({ detail }) => detail);
  const others = differences.filter(({ kind }) => kind !== "package" && kind !== "text").map(({ detail }) => detail);
  const ofPackages =
    packages.length > NAMED_PACKAGES ? `${packages.length} packages differ from the record's.` : packages;
  const reasons = new Set([error ?? [], others, ofPackages, warnings].flat());
  const lines = [...reasons].flatMap((reason) => reason.split("\n"));
  const more = lines.splice(SHOWN_LINES).length;
  return [...lines, ...(more > 0 ? [`"assay reproduce" prints ${counted(more, "more line")}.`] : [])].join("\n");
}

/** A script of `# %%` blocks, which Python and R comment alike. */
function listingOf({ path, cells, otherCells, warnings }: ReplayPlan): string {
  const comment = (text: string): string => text.replace(/^/gm, "# ");
  const blocks = (some: ReplayPlan["cells"]): string[] => some.map(({ language, code }) => `# %% ${language}\n${code}`);
  const head = `${path} was made by ${counted(cells.length, "cell")}. Read the code before you run it here.`;
  const rest = comment("These also run, in their recorded order, if the cells above fail or differ.");
  return `${[
    comment([head, ...warnings].join("\n")),
    ...blocks(cells),
    ...(otherCells.length > 0 ? [rest, ...blocks(otherCells)] : []),
  ].join("\n\n")}\n`;
}
