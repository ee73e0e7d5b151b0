import * as vscode from "vscode";
import { isDocument, type MarkedNumber } from "../../protocol/number";
import type { EditorContext } from "../context";

export interface Mark extends MarkedNumber {
  range: vscode.Range;
}

/** The numbers of the open documents. A document is checked again when it, or anything behind it, has changed. */
export class MarkedDocuments {
  #known = new WeakMap<vscode.TextDocument, { version: number; marks: Promise<Mark[] | null> }>();

  constructor(private readonly context: EditorContext) {}

  forget(): void {
    this.#known = new WeakMap();
  }

  /** Null for a document that is not checked. */
  of(document: vscode.TextDocument): Promise<Mark[] | null> {
    const known = this.#known.get(document);
    if (known?.version === document.version) return known.marks;
    const marks = this.#check(document);
    this.#known.set(document, { version: document.version, marks });
    return marks;
  }

  async at(document: vscode.TextDocument, position: vscode.Position): Promise<Mark | undefined> {
    return (await this.of(document))?.find(({ range }) => range.contains(position));
  }

  async #check(document: vscode.TextDocument): Promise<Mark[] | null> {
    const { uri, version } = document;
    if (uri.scheme !== this.context.folder.scheme || !isDocument(uri.path)) return null;
    const numbers = await this.context.client.request("document/check", { path: uri.fsPath, text: document.getText() });
    // The offsets are of the text that was sent.
    if (document.version !== version) return this.of(document);
    const rangeOf = ({ offset, text }: MarkedNumber): vscode.Range =>
      new vscode.Range(document.positionAt(offset), document.positionAt(offset + text.length));
    return numbers?.map((number) => ({ ...number, range: rangeOf(number) })) ?? null;
  }
}
