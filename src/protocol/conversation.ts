import { z } from "zod";
import type { ChildStatus } from "./agent";
import type { PendingApproval } from "./approval";
import type { Cell } from "./cell";
import type { DigitMatch, MarkedNumber } from "./number";
import type { Usage } from "./usage";

export type NoticeLevel = "info" | "warning" | "error";

/** What a notice lets the user do about it. */
export type NoticeAction = "retry" | "select-environment" | "select-model" | "restore";

/** One item of a conversation as people see it. An entry replaces an earlier one with the same id. */
export type Entry = { id: string } & (
  | { type: "user"; text: string; attachments: string[] }
  | {
      type: "assistant";
      /** Markdown, without the cell that it ran. While it streams, the cell's fence is still there. */
      text: string;
      reasoning: string;
      streaming: boolean;
      /** A scripted reply of the tour, not a model's. */
      scripted: boolean;
      numbers: MarkedNumber[] | DigitMatch[];
    }
  /** Its id is the cell's. */
  | { type: "cell"; cell: Cell }
  | {
      type: "tool";
      name: string;
      arguments: unknown;
      status: "waiting" | "running" | "ok" | "error" | "denied";
      detail: string;
      /** A folder that the call needed, which the user may add to the data folders. */
      outsideFolder?: string;
    }
  | { type: "notice"; level: NoticeLevel; text: string; action?: NoticeAction }
);

/** A request to a model whose server has sent nothing for a while. */
export interface Stall {
  model: string;
  destination: string;
  /** When it was last heard from, or asked. ISO 8601. */
  since: string;
  midReply: boolean;
}

/** To be followed by the length of the wait. */
export function describeStall({ model, destination, midReply }: Stall): string {
  return `${model} (${destination}) ${midReply ? "has paused in its reply" : "has not replied"} for`;
}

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
  /** The longest of this agent's and its descendants'. */
  stall: Stall | null;
  usage: Usage;
  /** Of the latest run, while the process that took it lives. */
  runUsage: Usage;
  restorable: boolean;
}

/** Something that goes with a message. Only an image and a selection go whole; the rest goes by name. */
export type Attachment = z.infer<typeof attachmentSchema>;

export const attachmentSchema = z.object({
  kind: z.enum(["file", "image", "variable", "selection"]),
  /** A workspace path, a variable's name, or `file.py:3-9`. */
  label: z.string(),
  /** Such as a type or a size. */
  detail: z.string().optional(),
  /** Where a file or an image is. An image may be a `data:` URL. */
  path: z.string().optional(),
  /** The text of a selection. */
  text: z.string().optional(),
});

export interface SessionSummary {
  key: string;
  title: string;
  createdAt: string;
  updatedAt: string;
}
