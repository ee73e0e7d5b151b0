import type { AgentKey } from "../../protocol/agent";
import type { Entry, NoticeLevel } from "../../protocol/conversation";
import type { AgentEvent } from "../../protocol/events";

/** Where cells come from, and where they and their kernels are shown: a conversation, for one. */
export interface Frontend {
  /** The name under which its cells and kernels are recorded. */
  readonly key: AgentKey;
  /** Whether it still shows a cell, whose variables someone may then count on. */
  hasCells(): boolean;
  tell(event: AgentEvent): void;
  /** Shows a cell that has not ended. */
  show(entry: Entry): void;
  /** Says what a slow start is waiting for; null clears it. */
  setActivity(text: string | null): void;
  /** For the user. */
  notice(level: NoticeLevel, text: string): void;
  /** For the user, once, of a lasting fault. */
  warn(text: string): void;
  /** For the user, and for whoever writes the next cell. */
  announce(level: NoticeLevel, text: string): void;
}
