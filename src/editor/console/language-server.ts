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
import type { Kernel } from "../../core/kernels/kernel";
import type { Completions, CursorText, Hover, Signature } from "../../protocol/completion";
import { completionsAt, fenced, hoverAt, signatureAt } from "../../sdk/variables";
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
export function serveLanguage(input: Readable, output: Writable, kernelOf: (uri: string) => Kernel | undefined): void {
  const connection = createConnection(
    (logger) => createProtocolConnection(new StreamMessageReader(input), new StreamMessageWriter(output), logger),
    // The library's own watchdog would exit the process, which is the extension host.
    { shutdownReceived: false, initialize: () => undefined, exit: () => connection.dispose() },
  );
  const documents = new TextDocuments(TextDocument);

  const answering =
    <Found, Answer>(
      find: (kernel: Kernel, text: CursorText, signal: AbortSignal) => Promise<Found | null>,
      present: (found: Found, position: Position, language: string) => Answer,
    ) =>
    async ({ textDocument: { uri }, position }: TextDocumentPositionParams, token: CancellationToken) => {
      const [document, kernel] = [documents.get(uri), kernelOf(uri)];
      if (!document || !kernel) return null;
      const cancelled = new AbortController();
      token.onCancellationRequested(() => cancelled.abort());
      const found = await find(kernel, textAround(document, position), cancelled.signal);
      return found && present(found, position, kernel.generation.language);
    };

  connection.onInitialize(() => ({
    capabilities: {
      textDocumentSync: TextDocumentSyncKind.Incremental,
      completionProvider: { triggerCharacters: [".", "$", '"', "'"] },
      hoverProvider: true,
      signatureHelpProvider: { triggerCharacters: ["(", ","], retriggerCharacters: ["="] },
    },
  }));
  connection.onCompletion(answering(completionsAt, completionList));
  connection.onHover(
    answering(hoverAt, (hover, _position, language) => ({ contents: hoverContents(hover, language) })),
  );
  connection.onSignatureHelp(answering(signatureAt, signatureHelp));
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
