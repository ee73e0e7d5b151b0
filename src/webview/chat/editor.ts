import type { AgentAddress } from "../../protocol/agent";
import type { ChatAction, FromChatPage, ToChatPage } from "../../protocol/chat-page";
import type { Attachment } from "../../protocol/conversation";
import type { Language } from "../../protocol/environment";
import { connectEditor } from "../shared/editor";

export interface Draft {
  text: string;
  attachments: Attachment[];
  /** A question for the agent, or code to run as it is. */
  mode: "ask" | Language;
}

interface Saved {
  address: AgentAddress;
  draft: Draft;
  /** The cell that the user is editing before approving it. */
  edit: { approvalId: string; code: string };
}

export const { post, listen, saved, save } = connectEditor<ToChatPage, FromChatPage, Saved>();

export function act(action: ChatAction): void {
  post({ type: "action", action });
}
