import * as vscode from "vscode";
import { messageOf } from "../base/errors";
import { Client } from "../client/client";
import type { AssayEvent } from "../protocol/events";
import { ActiveConversation } from "./active-conversation";
import { OpenApprovals } from "./approvals";
import { attempt } from "./errors";

/** What there is even when no folder is open. */
export interface ExtensionBase {
  readonly extension: vscode.ExtensionContext;
  readonly log: vscode.LogOutputChannel;
}

/** What each feature's `register` is given. It exists only once a folder is open and its server answers. */
export class EditorContext implements ExtensionBase {
  readonly extension: vscode.ExtensionContext;
  readonly log: vscode.LogOutputChannel;
  readonly client: Client;
  /** The folder that Assay works in. It stays the same until the window reloads. */
  readonly folder: vscode.Uri;
  readonly approvals: OpenApprovals;
  readonly active = new ActiveConversation();
  /** Fires when the model, the environment, the approval mode or the workspace's trust may have changed. */
  readonly choices = new vscode.EventEmitter<void>();
  /** Fires when the state of any artifact may have changed, with the paths that may be new artifacts. */
  readonly freshness = new vscode.EventEmitter<string[]>();

  constructor(parts: Pick<EditorContext, "extension" | "log" | "client" | "folder" | "approvals">) {
    this.extension = parts.extension;
    this.log = parts.log;
    this.client = parts.client;
    this.folder = parts.folder;
    this.approvals = parts.approvals;
    this.own(this.active, this.choices, this.freshness);
  }

  /** Disposes of these when the extension ends. */
  own(...disposables: vscode.Disposable[]): void {
    this.extension.subscriptions.push(...disposables);
  }

  /** Registers a command whose failures are shown to the user. */
  command(id: string, run: (...args: never[]) => unknown): void {
    this.own(vscode.commands.registerCommand(id, (...args: never[]) => this.attempt(() => run(...args))));
  }

  subscribe(listener: (event: AssayEvent) => void): void {
    this.own({ dispose: this.client.subscribe(listener) });
  }

  /** Does something that nobody asked for, such as a refresh. A failure is only logged. */
  quietly(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.log.warn(messageOf(error)));
  }

  /** Does something that the user asked for. A failure is shown, and gives undefined. */
  attempt<T>(work: () => T): Promise<Awaited<T> | undefined> {
    return attempt(work, this.log);
  }
}
