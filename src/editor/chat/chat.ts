import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { followConversation } from "../../client/conversation";
import type { AgentAddress } from "../../protocol/agent";
import type { ApprovalMode } from "../../protocol/approval";
import type { Target } from "../../protocol/artifact";
import { fromChatPageSchema, type ChatContext, type FromChatPage, type ToChatPage } from "../../protocol/chat-page";
import type { ConversationView } from "../../protocol/conversation";
import type { AgentEvent } from "../../protocol/events";
import type { EditorContext } from "../context";
import { showError } from "../errors";
import { modelLabel } from "../models/picker";
import { loadPage } from "../pages/page";
import { summariesOf } from "../provenance/marks";

/** Events cross to the page in batches, about two frames apart. */
const BATCH_MS = 30;
const MAX_SESSIONS_LISTED = 500;
const MAX_TITLE_LENGTH = 32;

export type Holder = vscode.WebviewView | vscode.WebviewPanel;

export interface ChatOptions {
  address: AgentAddress;
  offersSandbox: (mode: ApprovalMode) => Promise<boolean>;
  onRequest: (chat: Chat, message: FromChatPage) => unknown;
}

/** One chat page, in the side bar or in a tab, kept in step with the conversation that it shows. */
export class Chat {
  readonly #context: EditorContext;
  readonly #options: ChatOptions;
  readonly #post: (message: ToChatPage) => void;
  #address: AgentAddress;
  /** Messages wait until the page has loaded, and has the view of its conversation. */
  #state: "loading" | "reading" | "shown" | "closed" = "loading";
  #unfollow: (() => void) | undefined;
  readonly #waiting: ToChatPage[] = [];
  #batch: AgentEvent[] = [];
  #timer: NodeJS.Timeout | undefined;
  #descriptions = 0;
  /** The versions whose chips the page shows. */
  #watched: Target[] = [];
  #markings = 0;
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
      title: "Assay",
      messages: fromChatPageSchema,
      onMessage: (message) => this.#serve(message),
    });
    const listeners = vscode.Disposable.from(
      { dispose: context.client.subscribe(({ type }) => type === "sessions.changed" && this.#sendSessions()) },
      context.choices.event(() => this.#describe()),
      context.freshness.event(() => this.#sendMarks()),
      "onDidChangeViewState" in holder
        ? holder.onDidChangeViewState(() => this.#sendMarks())
        : holder.onDidChangeVisibility(() => this.#sendMarks()),
    );
    holder.onDidDispose(() => {
      listeners.dispose();
      this.#unfollow?.();
      this.#takeBatch();
      this.#state = "closed";
    });
    this.#retitle();
  }

  get address(): AgentAddress {
    return this.#address;
  }

  get tab(): vscode.WebviewPanel | undefined {
    return "reveal" in this.holder ? this.holder : undefined;
  }

  show(address: AgentAddress): void {
    this.#address = address;
    if (this.#state === "reading" || this.#state === "shown") this.#follow();
  }

  post(message: ToChatPage): void {
    if (this.#state === "shown") this.#post(message);
    else this.#waiting.push(message);
  }

  #serve(message: FromChatPage): unknown {
    if (message.type === "ready") return this.#start();
    if (message.type !== "watch-artifacts") return this.#options.onRequest(this, message);
    this.#watched = message.targets;
    return this.#sendMarks();
  }

  #sendMarks(): void {
    if (this.#watched.length === 0 || !this.holder.visible) return;
    const marking = ++this.#markings;
    const sent = summariesOf(this.#context, this.#watched).then((summaries) => {
      const marks = summaries
        .filter((summary) => summary !== null)
        .map(({ path, version, state, reasons }) => ({ path, version, state, reasons }));
      if (marking === this.#markings) this.post({ type: "marks", marks });
    });
    this.#context.quietly(sent);
  }

  #start(): void {
    this.#follow();
    this.#sendSessions();
  }

  #follow(): void {
    this.#state = "reading";
    this.#unfollow?.();
    this.#takeBatch();
    this.#unfollow = followConversation(this.#context.client, this.#address, {
      onView: (view) => this.#sendView(view),
      onEvent: (event) => this.#forward(event),
      onError: (error) => showError(error, this.#context.log),
    });
    this.#describe();
  }

  #forward(event: AgentEvent): void {
    // A slash command may have changed the model, and ends like any run.
    if (event.type === "selection" || event.type === "run.ended") this.#describe();
    this.#batch.push(event);
    this.#timer ??= setTimeout(() => this.#post({ type: "events", events: this.#takeBatch() }), BATCH_MS);
  }

  #takeBatch(): AgentEvent[] {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#batch.splice(0);
  }

  #sendView(view: ConversationView): void {
    // The view already holds what these events tell.
    this.#takeBatch();
    this.#state = "shown";
    for (const message of [{ type: "view", view } as const, ...this.#waiting.splice(0)]) this.#post(message);
    this.#retitle();
  }

  #sendSessions(): void {
    if (this.#state === "loading") return;
    const listed = this.#context.client.request("session/list", { limit: MAX_SESSIONS_LISTED });
    this.#context.quietly(listed.then((sessions) => this.post({ type: "sessions", sessions })));
    this.#retitle();
  }

  #retitle(): void {
    const { tab, address } = this;
    if (!tab) return;
    const titled = tabTitle(this.#context, address).then((title) => {
      if (address === this.#address && this.#state !== "closed") tab.title = title;
    });
    this.#context.quietly(titled);
  }

  #describe(): void {
    this.#context.quietly(this.#sendContext(++this.#descriptions));
  }

  async #sendContext(description: number): Promise<void> {
    const { client } = this.#context;
    const { address } = this;
    const { model, approval } = await client.request("session/settings", { sessionKey: address.sessionKey });
    const send = (): void => {
      const context: ChatContext = {
        ...this.#found,
        surface: this.tab ? "tab" : "sidebar",
        workspace: vscode.workspace.isTrusted ? "open" : "untrusted",
        model: model && { label: modelLabel(model), destination: model.destination },
        approval,
        commands: client.workspace.commands,
      };
      this.post({ type: "context", context });
    };
    if (description !== this.#descriptions) return;
    send();
    const [environments, offerSandbox] = await Promise.all([
      environmentNames(this.#context, address),
      this.#options.offersSandbox(approval),
    ]);
    if (description !== this.#descriptions || isDeepStrictEqual(this.#found, { environments, offerSandbox })) return;
    this.#found = { environments, offerSandbox };
    send();
  }
}

/** It waits for the Python extension, which may take long to start. */
async function environmentNames(
  { client }: EditorContext,
  { sessionKey, agentId }: AgentAddress,
): Promise<ChatContext["environments"]> {
  const { python, r } = await client.request("environment/current", { sessionKey });
  const child = agentId === undefined ? null : await client.request("child/get", { agentId });
  return { python: child?.environmentName ?? python?.name ?? null, r: r?.name ?? null };
}

export async function tabTitle({ client }: EditorContext, { sessionKey, agentId }: AgentAddress): Promise<string> {
  const title = agentId
    ? (await client.request("child/get", { agentId }))?.name
    : (await client.request("session/get", { sessionKey }))?.title;
  if (!title) return "Assay";
  const characters = Array.from(title);
  return characters.length > MAX_TITLE_LENGTH ? `${characters.slice(0, MAX_TITLE_LENGTH - 1).join("")}…` : title;
}
