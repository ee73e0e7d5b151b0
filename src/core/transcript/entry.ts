import type { Cell } from "../cells/cell";

/** A number in an answer, and the cell whose output has it. */
export interface CheckedNumber {
  /** As written in the answer. */
  text: string;
  /** Null when no output matches. */
  cellId: string | null;
}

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
      numbers: CheckedNumber[];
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
