import * as vscode from "vscode";
import type { AgentAddress } from "../../protocol/agent";
import { savedChatSchema, type ToChatPage } from "../../protocol/chat-page";
import { newSessionKey, sameAddress } from "../active-conversation";
import type { EditorContext } from "../context";
import { createTab } from "../pages/page";
import { Chat, type ChatOptions, type Holder } from "./chat";
import { SandboxOffer } from "./sandbox-offer";

const SIDEBAR = "assay.chat";
const TAB = "assay.chatTab";
const SIDEBAR_SESSION = "sidebarSession";

/** Where conversations are shown: one session in the side bar, and any number of sessions and children in tabs. */
export class Surfaces {
  readonly #context: EditorContext;
  readonly #sandboxOffer: SandboxOffer;
  readonly #tabs = new Set<Chat>();
  #sidebar: Chat | undefined;
  #sidebarOpened = Promise.withResolvers<Chat>();
  #sidebarKey: string;
  #badge: vscode.ViewBadge | undefined;

  constructor(
    context: EditorContext,
    private readonly onRequest: ChatOptions["onRequest"],
  ) {
    this.#context = context;
    this.#sandboxOffer = new SandboxOffer(context);
    this.#sidebarKey = context.extension.workspaceState.get<string>(SIDEBAR_SESSION) ?? newSessionKey();
    this.#setSidebar(this.#sidebarKey);
    context.own(
      vscode.window.registerWebviewViewProvider(
        SIDEBAR,
        { resolveWebviewView: (view) => this.#adoptSidebar(view) },
        { webviewOptions: { retainContextWhenHidden: true } },
      ),
      vscode.window.registerWebviewPanelSerializer(TAB, {
        deserializeWebviewPanel: (panel, state) => Promise.resolve(this.#reviveTab(panel, state)),
      }),
    );
  }

  get sidebarAddress(): AgentAddress {
    return { sessionKey: this.#sidebarKey };
  }

  isVisible(address: AgentAddress): boolean {
    return [this.#sidebar, ...this.#tabs].some((chat) => chat?.holder.visible && sameAddress(chat.address, address));
  }

  /** Whether the session has a tab where the next editor would open. */
  isInActiveGroup(sessionKey: string): boolean {
    return this.#tabOf({ sessionKey })?.tab?.viewColumn === vscode.window.tabGroups.activeTabGroup.viewColumn;
  }

  /** Brings a conversation forward where it is open. Otherwise a session goes to the side bar, and a child to a tab. */
  async reveal(address: AgentAddress, message?: ToChatPage): Promise<void> {
    const inTab = address.agentId !== undefined || this.#tabOf(address);
    const chat = inTab ? this.openTab(address) : await this.openSidebar(address.sessionKey);
    chat.post({ type: "show-conversation" });
    if (message) chat.post(message);
  }

  /** Brings a session into sight, unless that would cover the active editor, which keeps the focus. */
  async showBeside(sessionKey: string): Promise<void> {
    const inTab = this.#tabOf({ sessionKey });
    if (!this.isInActiveGroup(sessionKey)) inTab?.tab?.reveal(inTab.tab.viewColumn, true);
    this.#context.active.set({ sessionKey });
    (inTab ?? (await this.openSidebar(sessionKey, { preserveFocus: true }))).post({ type: "show-conversation" });
  }

  async openSidebar(sessionKey = this.#sidebarKey, options = { preserveFocus: false }): Promise<Chat> {
    this.#setSidebar(sessionKey);
    await vscode.commands.executeCommand(`${SIDEBAR}.focus`, options);
    return this.#sidebarOpened.promise;
  }

  /** A session that was in the side bar moves out of it, which leaves room for a second one. */
  openTab(address: AgentAddress): Chat {
    if (sameAddress(address, this.sidebarAddress)) this.#setSidebar(newSessionKey());
    this.#context.active.set(address);
    const open = this.#tabOf(address);
    open?.tab?.reveal();
    if (open) return open;
    const column = address.agentId === undefined ? vscode.ViewColumn.Active : this.#columnForChild();
    return this.#adoptTab(createTab(this.#context, { viewType: TAB, title: "Assay", column }), address);
  }

  /** Shows another session in this chat. */
  switchSession(chat: Chat, sessionKey: string): void {
    if (!chat.tab) return this.#setSidebar(sessionKey);
    chat.show({ sessionKey });
    this.#context.active.set(chat.address);
  }

  /** Takes a deleted session off every surface, except that `keep` stays open on a new one. */
  forget(sessionKey: string, keep: Chat): void {
    for (const chat of [...this.#tabs].filter(({ address }) => address.sessionKey === sessionKey)) {
      if (chat === keep) this.switchSession(chat, newSessionKey());
      else chat.tab?.dispose();
    }
    if (this.#sidebarKey === sessionKey) this.#setSidebar(newSessionKey());
  }

  setBadge(badge: vscode.ViewBadge | undefined): void {
    this.#badge = badge;
    const view = this.#sidebar?.holder;
    // VS Code leaves the last badge of a webview in place when it is set to undefined.
    if (view && "show" in view) view.badge = badge ?? { value: 0, tooltip: "" };
  }

  #setSidebar(sessionKey: string): void {
    if (sessionKey !== this.#sidebarKey) this.#sidebar?.show({ sessionKey });
    this.#sidebarKey = sessionKey;
    this.#context.active.set({ sessionKey });
    void this.#context.extension.workspaceState.update(SIDEBAR_SESSION, sessionKey);
  }

  #adoptSidebar(view: vscode.WebviewView): void {
    this.#sidebar = this.#createChat(view, this.sidebarAddress);
    this.#sidebarOpened.resolve(this.#sidebar);
    this.setBadge(this.#badge);
    view.onDidDispose(() => {
      this.#sidebar = undefined;
      this.#sidebarOpened = Promise.withResolvers();
    });
  }

  #reviveTab(panel: vscode.WebviewPanel, state: unknown): void {
    const saved = savedChatSchema.safeParse(state);
    if (saved.success) this.#adoptTab(panel, saved.data.address);
    else panel.dispose();
  }

  #adoptTab(panel: vscode.WebviewPanel, address: AgentAddress): Chat {
    const { active } = this.#context;
    const chat = this.#createChat(panel, address);
    this.#tabs.add(chat);
    if (panel.active) active.set(address);
    panel.onDidChangeViewState(() => panel.active && active.set(chat.address));
    panel.onDidDispose(() => {
      this.#tabs.delete(chat);
      if (sameAddress(active.address, chat.address)) active.set(this.sidebarAddress);
    });
    return chat;
  }

  #createChat(holder: Holder, address: AgentAddress): Chat {
    return new Chat(this.#context, holder, {
      address,
      offersSandbox: (mode) => this.#sandboxOffer.isOpen(mode),
      onRequest: this.onRequest,
    });
  }

  #tabOf(address: AgentAddress): Chat | undefined {
    return [...this.#tabs].find((chat) => sameAddress(chat.address, address));
  }

  /** Children gather in one group, which is never the one that shows a session. */
  #columnForChild(): vscode.ViewColumn {
    const tabs = [...this.#tabs];
    const sibling = tabs.find(({ address }) => address.agentId !== undefined)?.tab?.viewColumn;
    const occupied = vscode.window.tabGroups.activeTabGroup.tabs.length > 0;
    return sibling ?? (occupied ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active);
  }
}
