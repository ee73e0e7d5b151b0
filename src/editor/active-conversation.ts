import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { AgentAddress } from "../protocol/agent";

/** A session is stored with its first message or cell, so a key costs nothing. */
export function newSessionKey(): string {
  return `editor:${randomUUID()}`;
}

export function sameAddress(a: AgentAddress, b: AgentAddress): boolean {
  return a.sessionKey === b.sessionKey && a.agentId === b.agentId;
}

/** The conversation that the user was last in, which commands and views are about. A root has no `agentId`. */
export class ActiveConversation implements vscode.Disposable {
  #address: AgentAddress = { sessionKey: newSessionKey() };
  readonly #changed = new vscode.EventEmitter<AgentAddress>();
  readonly onDidChange = this.#changed.event;

  get address(): AgentAddress {
    return this.#address;
  }

  get sessionKey(): string {
    return this.#address.sessionKey;
  }

  set(address: AgentAddress): void {
    if (sameAddress(address, this.#address)) return;
    this.#address = address;
    this.#changed.fire(address);
  }

  dispose(): void {
    this.#changed.dispose();
  }
}
