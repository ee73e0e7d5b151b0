import type { AgentAddress } from "../../protocol/agent";
import type { ChatAction, FromChatPage, ToChatPage } from "../../protocol/chat-page";
import { connectEditor } from "../shared/editor";
import type { Draft } from "./composer/draft";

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
