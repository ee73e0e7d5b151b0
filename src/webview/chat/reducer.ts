import type { ConversationView, Entry } from "../../protocol/conversation";
import type { AgentEvent } from "../../protocol/events";
import { appendOutput } from "./outputs/live";
import type { ChatContext, HostMessage, SessionRow } from "./protocol";

export interface ChatState {
  context: ChatContext | null;
  view: ConversationView | null;
  sessions: SessionRow[];
}

export const INITIAL_STATE: ChatState = { context: null, view: null, sessions: [] };

/** Whatever a message leaves alone keeps its identity, so that the page redraws only what changed. */
export function reduce(state: ChatState, message: HostMessage): ChatState {
  switch (message.type) {
    case "context":
      return { ...state, context: message.context };
    case "view":
      return { ...state, view: message.view };
    case "sessions":
      return { ...state, sessions: message.sessions, view: state.view && retitled(state.view, message.sessions) };
    case "events":
      return state.view ? { ...state, view: message.events.reduce(applyEvent, state.view) } : state;
    default:
      return state;
  }
}

/** A session gets its title with its first message, and may be renamed. */
function retitled(view: ConversationView, sessions: SessionRow[]): ConversationView {
  const title = sessions.find(({ key }) => key === view.sessionKey)?.title ?? view.title;
  return view.child || title === view.title ? view : { ...view, title };
}

function applyEvent(view: ConversationView, event: AgentEvent): ConversationView {
  switch (event.type) {
    case "run.started":
      return { ...view, running: true };
    case "run.ended":
      return { ...view, running: false, activity: null };
    case "entry":
      return { ...view, entries: upsert(view.entries, event.entry, "id") };
    case "entry.removed":
      return { ...view, entries: view.entries.filter(({ id }) => id !== event.entryId) };
    case "text.delta":
    case "reasoning.delta": {
      const field = event.type === "text.delta" ? "text" : "reasoning";
      return amend(view, event.entryId, (entry) =>
        entry.type === "assistant" ? { ...entry, [field]: entry[field] + event.delta } : entry,
      );
    }
    case "cell.output":
      return amend(view, event.cellId, (entry) =>
        entry.type === "cell" && entry.cell.endedAt === null
          ? { ...entry, cell: { ...entry.cell, outputs: appendOutput(entry.cell.outputs, event.output) } }
          : entry,
      );
    case "activity":
      return { ...view, activity: event.text };
    case "usage":
      return { ...view, usage: event.usage };
    case "restorable":
      return { ...view, restorable: event.restorable };
    case "approval.requested":
      return { ...view, approvals: upsert(view.approvals, event.approval, "approvalId") };
    case "approval.settled":
      return { ...view, approvals: view.approvals.filter(({ approvalId }) => approvalId !== event.approvalId) };
    case "child":
      return event.child.agentId === view.agentId
        ? { ...view, child: event.child }
        : { ...view, children: upsert(view.children, event.child, "agentId") };
    default:
      return view;
  }
}

/** Searches from the end, where nearly every change happens. */
function upsert<Item>(items: Item[], item: Item, key: keyof Item): Item[] {
  const index = items.findLastIndex((other) => other[key] === item[key]);
  return index < 0 ? [...items, item] : items.with(index, item);
}

function amend(view: ConversationView, entryId: string, change: (entry: Entry) => Entry): ConversationView {
  const index = view.entries.findLastIndex(({ id }) => id === entryId);
  const entry = view.entries[index];
  return entry ? { ...view, entries: view.entries.with(index, change(entry)) } : view;
}
