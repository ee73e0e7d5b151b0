import type { ChatContext, ToChatPage } from "../../../protocol/chat-page";
import type { ConversationView, SessionSummary } from "../../../protocol/conversation";
import { applyEvent } from "../../../protocol/view-reducer";

export interface ChatState {
  context: ChatContext | null;
  view: ConversationView | null;
  sessions: SessionSummary[];
}

export const INITIAL_STATE: ChatState = { context: null, view: null, sessions: [] };

/** Whatever a message leaves alone keeps its identity, so that the page redraws only what changed. */
export function reduce(state: ChatState, message: ToChatPage): ChatState {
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
function retitled(view: ConversationView, sessions: SessionSummary[]): ConversationView {
  const title = sessions.find(({ key }) => key === view.sessionKey)?.title ?? view.title;
  return view.child || title === view.title ? view : { ...view, title };
}
