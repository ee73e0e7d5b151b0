import { connectHost } from "../shared/host";
import type { Draft } from "./composer/draft";
import type { ChatAction, HostMessage, PageMessage, SavedAddress } from "./protocol";

interface Saved {
  address: SavedAddress;
  draft: Draft;
  /** The cell that the user is editing before approving it. */
  edit: { approvalId: string; code: string };
}

export const { post, listen, saved, save } = connectHost<HostMessage, PageMessage, Saved>();

export function act(action: ChatAction): void {
  post({ type: "action", action });
}
