import type { ChildStatus } from "../../src/protocol/agent";
import type { PendingApproval } from "../../src/protocol/approval";
import type { Cell, Output } from "../../src/protocol/cell";
import type { ChatContext, FromChatPage, ToChatPage } from "../../src/protocol/chat-page";
import type { ConversationView, Entry, SessionSummary } from "../../src/protocol/conversation";
import type { AgentEvent } from "../../src/protocol/events";
import { NO_USAGE } from "../../src/protocol/usage";
import { openPage, type PageOptions } from "../support/page";

export interface Scene extends PageOptions {
  view?: Partial<ConversationView>;
  context?: Partial<ChatContext>;
  sessions?: SessionSummary[];
}

const ADDRESS = { sessionKey: "editor:1", agentId: "root" };

export const CONTEXT: ChatContext = {
  surface: "sidebar",
  workspace: "open",
  model: { label: "qwen3-8b", destination: "this computer" },
  environments: { python: ".venv", r: null },
  approval: "ask",
  offerSandbox: false,
  commands: [
    { name: "help", description: "List the commands" },
    { name: "model", description: "Show or change the model" },
    { name: "memory", description: "Show the memory" },
  ],
};

/** The chat page, showing these entries. */
export async function openChat(entries: Entry[] = [], scene: Scene = {}) {
  const open = await openPage<ToChatPage, FromChatPage>("chat", scene);
  const greet = () =>
    open.send(
      { type: "context", context: { ...CONTEXT, ...scene.context } },
      { type: "view", view: conversation({ entries, ...scene.view }) },
      { type: "sessions", sessions: scene.sessions ?? [] },
    );
  await greet();
  return Object.assign(open, {
    input: open.page.locator(".composer textarea"),
    emit: (...events: AgentEvent[]) => open.send({ type: "events", events }),
    async reload() {
      await open.page.reload();
      await greet();
    },
  });
}

export function conversation(parts: Partial<ConversationView> = {}): ConversationView {
  const idle = { running: false, activity: null, restorable: false, stall: null, usage: usage(0), runUsage: usage(0) };
  return {
    ...ADDRESS,
    ...idle,
    title: "Rain in Seattle",
    child: null,
    entries: [],
    children: [],
    approvals: [],
    ...parts,
  };
}

export function usage(totalTokens: number, estimatedTokens = 0, costUsd: number | null = null) {
  const providerTokens = totalTokens - estimatedTokens;
  return { ...NO_USAGE, promptTokens: totalTokens, totalTokens, providerTokens, estimatedTokens, costUsd };
}

export function question(id: string, text: string, attachments: string[] = []): Entry {
  return { id, type: "user", text, attachments };
}

export function reply(id: string, text: string, parts: Partial<Extract<Entry, { type: "assistant" }>> = {}): Entry {
  return { id, type: "assistant", text, reasoning: "", streaming: false, scripted: false, numbers: [], ...parts };
}

export function cell(id: string, code: string, parts: Partial<Cell> = {}): Entry {
  const { status = "ok" } = parts;
  const unsent = ["waiting", "starting", "denied"].includes(status);
  const startedAt = Date.now() - 1400;
  return {
    id,
    type: "cell",
    cell: {
      ...ADDRESS,
      cellId: id,
      generationId: unsent ? null : "g1",
      environmentName: unsent ? null : ".venv",
      language: "python",
      code,
      author: "model",
      status,
      outputs: [],
      error: null,
      note: null,
      artifacts: [],
      findings: [],
      undoable: [],
      subCalls: null,
      startedAt: new Date(startedAt).toISOString(),
      endedAt: ["waiting", "starting", "running"].includes(status) ? null : new Date(startedAt + 1400).toISOString(),
      ...parts,
    },
  };
}

export function printed(text: string, name: "stdout" | "stderr" = "stdout"): Output {
  return { type: "stream", name, text };
}

export function shown(data: Record<string, string>): Output {
  return { type: "display", display: { data: { "text/plain": "<plain form>", ...data } } };
}

export function approval(entryId: string, code: string, parts: Partial<PendingApproval> = {}): PendingApproval {
  const request = { name: "run_cell", arguments: { code, language: "python" } };
  return { ...ADDRESS, ...request, approvalId: `approve-${entryId}`, entryId, childName: null, ...parts };
}

export function child(name: string, parts: Partial<ChildStatus> = {}): ChildStatus {
  return {
    sessionKey: ADDRESS.sessionKey,
    agentId: `agent-${name}`,
    parentAgentId: ADDRESS.agentId,
    cellId: "c1",
    name,
    task: `Fit a seasonal model to ${name} and report its error`,
    state: "running",
    stopReason: null,
    error: null,
    environmentName: ".venv",
    turns: 2,
    usage: usage(3200),
    createdAt: new Date(Date.now() - 12_000).toISOString(),
    endedAt: parts.state === "ended" ? new Date().toISOString() : null,
    ...parts,
  };
}
