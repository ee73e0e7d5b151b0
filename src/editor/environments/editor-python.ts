import * as vscode from "vscode";
import { messageOf } from "../../base/errors";
import type { Log } from "../../base/log";
import { plainText } from "../plain-text";
import { findPythonProvider, type PythonProvider } from "./python-extensions";

/** The editor's choice of Python for one folder. Without a Python extension, or without trust, it has none. */
export class EditorPython implements vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly #folder: vscode.Uri;
  readonly #log: Log;
  readonly #listeners: vscode.Disposable[];
  #provider: Promise<PythonProvider | undefined>;
  #lastAnswer: string | undefined;
  #selections = 0;

  constructor(folder: vscode.Uri, log: Log) {
    this.#folder = folder;
    this.#log = log;
    const lookAgain = (): void => {
      this.#provider = this.#provider.then((provider) => provider ?? this.#connect());
      this.#changed.fire();
    };
    this.#listeners = [vscode.extensions.onDidChange(lookAgain), vscode.workspace.onDidGrantWorkspaceTrust(lookAgain)];
    this.#provider = this.#connect();
  }

  /** While the extension has no answer for a moment, its last one stands. It has none until it has taken `select`. */
  async current(): Promise<string | undefined> {
    const answer = await this.#ask((provider) => provider.current());
    if (this.#selections === 0) this.#lastAnswer = answer ?? this.#lastAnswer;
    return this.#lastAnswer;
  }

  async known(): Promise<string[]> {
    return (await this.#ask((provider) => provider.known())) ?? [];
  }

  /** Assay's own choice stands even when the extension refuses it. */
  async select(interpreter: string): Promise<void> {
    this.#selections += 1;
    this.#lastAnswer = undefined;
    try {
      await (await this.#provider)?.select(interpreter);
    } catch (error) {
      const message = `Assay uses ${interpreter}, but the Python extension did not follow. ${messageOf(error)}`;
      void vscode.window.showWarningMessage(plainText(message));
    } finally {
      this.#selections -= 1;
      this.#changed.fire();
    }
  }

  dispose(): void {
    vscode.Disposable.from(this.#changed, ...this.#listeners).dispose();
  }

  async #connect(): Promise<PythonProvider | undefined> {
    if (!vscode.workspace.isTrusted) return undefined;
    try {
      const provider = await findPythonProvider(this.#folder);
      if (provider) this.#listeners.push(provider.onDidChange(() => this.#changed.fire()));
      return provider;
    } catch (error) {
      this.#log.warn(`The Python extension did not start, so its interpreter is not followed: ${messageOf(error)}`);
      return undefined;
    }
  }

  async #ask<T>(question: (provider: PythonProvider) => Promise<T>): Promise<T | undefined> {
    const provider = await this.#provider;
    return (
      provider &&
      question(provider).catch((error: unknown) => {
        this.#log.warn(`The ${provider.name} extension did not answer: ${messageOf(error)}`);
        return undefined;
      })
    );
  }
}
