import * as vscode from "vscode";
import {
  fromProvenancePageSchema,
  type FromProvenancePage,
  type ToProvenancePage,
} from "../../protocol/provenance-page";
import type { EditorContext } from "../context";
import { loadPage } from "../pages/page";
import { uriOf } from "./naming";

/** The provenance page of a file that no cell wrote. It lists what was made from the file. */
export class SourcePage {
  #refreshes = 0;
  readonly #post: (message: ToProvenancePage) => void;

  constructor(
    private readonly context: EditorContext,
    readonly panel: vscode.WebviewPanel,
    readonly path: string,
  ) {
    this.#post = loadPage(context, panel, {
      name: "provenance",
      title: panel.title,
      messages: fromProvenancePageSchema,
      onMessage: (message) => this.#serve(message),
    });
  }

  async refresh(): Promise<void> {
    const { path } = this;
    const refresh = ++this.#refreshes;
    const dependents = await this.context.client.request("artifact/dependents", { path });
    if (refresh === this.#refreshes) this.#post({ type: "source", path, dependents });
  }

  #serve(message: FromProvenancePage): unknown {
    if (message.type === "ready") return this.refresh();
    if (message.type === "refresh-dependents")
      return vscode.commands.executeCommand("assay.refresh", { path: this.path });
    return message.type === "open-input" && openFromPage(this.context, message);
  }
}

/** An artifact's page, or with no version the file itself. */
export function openFromPage(
  context: EditorContext,
  { path, version }: FromProvenancePage & { type: "open-input" },
): Thenable<unknown> {
  return version === null
    ? vscode.commands.executeCommand("vscode.open", uriOf(context, path))
    : vscode.commands.executeCommand("assay.showProvenance", { path, version });
}
