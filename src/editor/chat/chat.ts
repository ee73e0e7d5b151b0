import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { AgentAddress } from "../../protocol/agent";
import { fromChatPageSchema, type ChatContext, type FromChatPage, type ToChatPage } from "../../protocol/chat-page";
import type { AgentEvent, AssayEvent } from "../../protocol/events";
import type { EditorContext } from "../context";
import { loadPage } from "../pages/page";
import { describeSurroundings, environmentNames } from "./surroundings";

/** Events cross to the page in batches, about two frames apart. */
const BATCH_MS = 30;
const MAX_SESSIONS_LISTED = 500;
const MAX_TITLE_LENGTH = 32;

export type Holder = vscode.WebviewView | vscode.WebviewPanel;

export interface ChatOptions {
  address: AgentAddress;
  offersSandbox: () => Promise<boolean>;
  onRequest: (chat: Chat, message: FromChatPage) => unknown;
}

/** One chat page, in the side bar or in a tab, kept in step with the conversation that it shows. */
export class Chat {
  readonly #context: EditorContext;
  readonly #options: ChatOptions;
  readonly #post: (message: ToChatPage) => void;
  #address: AgentAddress;
  /** The agent whose view the page has. Until the page has loaded there is none, and messages wait. */
  #shownAgentId: string | undefined;
  readonly #waiting: ToChatPage[] = [];
  #batch: AgentEvent[] = [];
  #timer: NodeJS.Timeout | undefined;
  #descriptions = 0;
  /** The parts of the context that take time to find. The page does not wait for them. */
  #found: Pick<ChatContext, "environments" | "offerSandbox"> = { environments: null, offerSandbox: false };

  constructor(
    context: EditorContext,
    readonly holder: Holder,
    options: ChatOptions,
  ) {
    this.#context = context;
    this.#options = options;
    this.#address = options.address;
    this.#post = loadPage(context, holder, {
      name: "chat",
      title: this.tab?.title ?? "Assay",
      messages: fromChatPageSchema,
      onMessage: (message) => (message.type === "ready" ? this.#start() : options.onRequest(this, message)),
    });
    const listeners = vscode.Disposable.from(
      { dispose: context.workbench.subscribe((event) => this.#hear(event)) },
      context.choices.event(() => this.#describe()),
    );
    holder.onDidDispose(() => {
      listeners.dispose();
      clearTimeout(this.#timer);
    });
  }

  get address(): AgentAddress {
    return this.#address;
  }

  get tab(): vscode.WebviewPanel | undefined {
    return "reveal" in this.holder ? this.holder : undefined;
  }

  show(address: AgentAddress): void {
    this.#address = address;
    if (this.#shownAgentId === undefined) return;
    this.#sendView();
    void this.#describe();
  }

  post(message: ToChatPage): void {
    if (this.#shownAgentId === undefined) this.#waiting.push(message);
    else this.#post(message);
  }

  async #start(): Promise<void> {
    this.#sendView();
    this.#sendSessions();
    for (const message of this.#waiting.splice(0)) this.#post(message);
    await this.#describe();
  }

  #hear(event: AssayEvent): void {
    if (this.#shownAgentId === undefined || event.type === "artifacts.changed") return;
    if (event.type === "sessions.changed") return this.#sendSessions();
    if (event.sessionKey !== this.#address.sessionKey || !this.#concerns(event)) return;
    if (event.type === "transcript.replaced") return this.#sendView();
    // A slash command may have changed the model, and ends like any run.
    if (event.type === "selection" || event.type === "run.ended") void this.#describe();
    this.#batch.push(event);
    this.#timer ??= setTimeout(() => this.#post({ type: "events", events: this.#takeBatch() }), BATCH_MS);
  }

  #concerns(event: AgentEvent & { agentId: string }): boolean {
    if (event.agentId === this.#shownAgentId) return true;
    if (this.#address.agentId === undefined) return event.type.startsWith("approval.");
    return event.type === "child" && event.child.agentId === this.#shownAgentId;
  }

  #takeBatch(): AgentEvent[] {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#batch.splice(0);
  }

  #sendView(): void {
    // The view already holds what these events tell.
    this.#takeBatch();
    const view = this.#context.workbench.view(this.#address);
    this.#shownAgentId = view.agentId;
    this.#post({ type: "view", view });
    this.#retitle();
  }

  #sendSessions(): void {
    const rows = this.#context.workbench.store.sessions.list().slice(0, MAX_SESSIONS_LISTED);
    this.#post({ type: "sessions", sessions: rows });
    this.#retitle();
  }

  #retitle(): void {
    if (this.tab) this.tab.title = tabTitle(this.#context, this.#address);
  }

  async #describe(): Promise<void> {
    const turn = ++this.#descriptions;
    this.#sendContext();
    const [environments, offerSandbox] = await Promise.all([
      environmentNames(this.#context, this.#address),
      this.#options.offersSandbox(),
    ]);
    if (turn !== this.#descriptions || isDeepStrictEqual(this.#found, { environments, offerSandbox })) return;
    this.#found = { environments, offerSandbox };
    this.#sendContext();
  }

  #sendContext(): void {
    const surroundings = describeSurroundings(this.#context, this.#address);
    this.post({ type: "context", context: { ...surroundings, ...this.#found, surface: this.tab ? "tab" : "sidebar" } });
  }
}

export function tabTitle({ workbench: { store } }: EditorContext, { sessionKey, agentId }: AgentAddress): string {
  const title = agentId ? store.children.get(agentId)?.name : store.sessions.get(sessionKey)?.title;
  if (!title) return "Assay";
  const characters = Array.from(title);
  return characters.length > MAX_TITLE_LENGTH ? `${characters.slice(0, MAX_TITLE_LENGTH - 1).join("")}…` : title;
}
