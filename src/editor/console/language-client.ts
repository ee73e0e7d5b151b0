import { PassThrough } from "node:stream";
import * as vscode from "vscode";
import { LanguageClient, RevealOutputChannelOn, type StreamInfo } from "vscode-languageclient/node";
import type { EditorContext } from "../context";
import { CONSOLE_SCHEME, consoleAt } from "./documents";
import { serveLanguage } from "./language-server";

/** The language server runs in this process, and asks the kernels through the client. */
export async function startLanguageClient(context: EditorContext): Promise<void> {
  const connect = (): Promise<StreamInfo> => {
    const [toServer, toClient] = [new PassThrough(), new PassThrough()];
    serveLanguage(toServer, toClient, context.client, (uri) => consoleAt(vscode.Uri.parse(uri)));
    return Promise.resolve({ writer: toServer, reader: toClient });
  };
  const client = new LanguageClient("assay.console", "Assay console", connect, {
    documentSelector: [{ scheme: CONSOLE_SCHEME }],
    outputChannel: context.log,
    revealOutputChannelOn: RevealOutputChannelOn.Never,
  });
  await client.start();
  context.own(new vscode.Disposable(() => client.dispose().catch(() => undefined)));
}
