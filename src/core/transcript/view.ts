import type { ChildStatus, PendingApproval } from "../agent/status";
import type { Usage } from "../models/model";
import type { Entry } from "./entry";

/** One agent's conversation at one moment, work in flight included. Events that follow apply on top of it. */
export interface ConversationView {
  sessionKey: string;
  agentId: string;
  title: string;
  /** Set when this is a child's conversation. */
  child: ChildStatus | null;
  entries: Entry[];
  children: ChildStatus[];
  /** At the root, those of the whole tree. */
  approvals: PendingApproval[];
  running: boolean;
  activity: string | null;
  usage: Usage;
  restorable: boolean;
}
