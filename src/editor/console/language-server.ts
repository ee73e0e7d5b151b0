import type { Readable, Writable } from "node:stream";
import {
  type CancellationToken,
  type CompletionList,
  CompletionItemKind,
  createConnection,
  type Position,
  type SignatureHelp,
  type TextDocumentPositionParams,
  TextDocuments,
  TextDocumentSyncKind,
} from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { createProtocolConnection, StreamMessageReader, StreamMessageWriter } from "vscode-languageserver/node";
import { signalOf } from "../../base/rpc";
import { fenced } from "../../base/text";
import { Client } from "../../client/client";
import type { Completions, CursorText, Hover, Signature } from "../../protocol/completion";
import type { KernelAddress } from "../../protocol/generation";
import type { Requests } from "../../protocol/requests";
import { blockAt } from "./blocks";

const KINDS: Record<Completions["items"][number]["kind"], CompletionItemKind> = {
  variable: CompletionItemKind.Variable,
  function: CompletionItemKind.Function,
  class: CompletionItemKind.Class,
  module: CompletionItemKind.Module,
  field: CompletionItemKind.Field,
  property: CompletionItemKind.Property,
  column: CompletionItemKind.Field,
  key: CompletionItemKind.Value,
  parameter: CompletionItemKind.TypeParameter,
  keyword: CompletionItemKind.Keyword,
};

/** Answers completion, hover and signature help from the live namespace of each document's kernel. */
export function serveLanguage(
  input: Readable,
  output: Writable,
  client: Client,
  kernelOf: (uri: string) => KernelAddress | undefined,
): void {
  const connection = createConnection(
    (logger) => createProtocolConnection(new StreamMessageReader(input), new StreamMessageWriter(output), logger),
    // The library's own watchdog would exit the process, which is the extension host.
    { shutdownReceived: false, initialize: () => undefined, exit: () => connection.dispose() },
  );
  const documents = new TextDocuments(TextDocument);

  const answering =
    <Name extends "kernel/complete" | "kernel/hover" | "kernel/signature", Answer>(
      name: Name,
      present: (found: NonNullable<Requests[Name]["result"]>, position: Position, language: string) => Answer,
    ) =>
    async ({ textDocument: { uri }, position }: TextDocumentPositionParams, token: CancellationToken) => {
      const [document, kernel] = [documents.get(uri), kernelOf(uri)];
      if (!document || !kernel) return null;
      const signal = signalOf(token);
      const asked = client.request(name, { kernel, ...textAround(document, position) }, { signal });
      const found = await asked.catch((error: unknown) => {
        if (signal.aborted) return null;
        throw error;
      });
      return found && present(found, position, kernel.language);
    };

  connection.onInitialize(() => ({
    capabilities: {
      textDocumentSync: TextDocumentSyncKind.Incremental,
      completionProvider: { triggerCharacters: [".", "$", '"', "'"] },
      hoverProvider: true,
      signatureHelpProvider: { triggerCharacters: ["(", ","], retriggerCharacters: ["="] },
    },
  }));
  connection.onCompletion(answering("kernel/complete", completionList));
  connection.onHover(
    answering("kernel/hover", (hover, _position, language) => ({ contents: hoverContents(hover, language) })),
  );
  connection.onSignatureHelp(answering("kernel/signature", signatureHelp));
  documents.listen(connection);
  connection.listen();
}

/** Only the block counts, so that a bracket or a quote left open in an earlier one does no harm. */
function textAround(document: TextDocument, position: Position): CursorText {
  const text = document.getText();
  const { start } = blockAt(text.split(/\r?\n/), position.line);
  const offset = document.offsetAt(position);
  return { before: text.slice(document.offsetAt({ line: start, character: 0 }), offset), after: text.slice(offset) };
}

function completionList({ prefix, items }: Completions, position: Position): CompletionList {
  const range = { start: { ...position, character: Math.max(0, position.character - prefix.length) }, end: position };
  return {
    // Private names come only once an underscore is typed, and a long list is cut.
    isIncomplete: true,
    items: items.map(({ label, kind, detail }, index) => ({
      label,
      kind: KINDS[kind],
      labelDetails: { description: kind === "column" ? detail || "column" : detail },
      sortText: String(index).padStart(4, "0"),
      textEdit: { range, newText: label },
    })),
  };
}

/** Both parts are code blocks, in which a value's text can be neither a link nor an image. */
function hoverContents({ title, text }: Hover, language: string): { kind: "markdown"; value: string } {
  return { kind: "markdown", value: `${fenced(title, language)}\n${text && fenced(text, "text")}` };
}

function signatureHelp({ name, parameters, active, documentation }: Signature): SignatureHelp {
  let end = name.length + 1 - ", ".length;
  const spans = parameters.map((parameter): { label: [number, number] } => {
    const start = end + ", ".length;
    end = start + parameter.length;
    return { label: [start, end] };
  });
  return {
    signatures: [{ label: `${name}(${parameters.join(", ")})`, parameters: spans, documentation }],
    activeSignature: 0,
    activeParameter: active ?? parameters.length,
  };
}
