import type { ApprovalDecision, ApprovalMode } from "../../protocol/approval";
import type { Attachment, ConversationView } from "../../protocol/conversation";
import type { Language } from "../../protocol/environment";
import type { AgentEvent } from "../../protocol/events";

/** What surrounds a conversation. The host sends it whole whenever a part changes. */
export interface ChatContext {
  surface: "sidebar" | "tab";
  /** Nothing can run unless it is `open`; the page then says what to do. */
  workspace: "open" | "none" | "untrusted";
  /** What will answer in this session, and where its data goes. Null when no model is set. */
  model: { label: string; destination: string } | null;
  /** The names of the environments that the next cell would run on. Null until they have been found. */
  environments: Record<Language, string | null> | null;
  approval: ApprovalMode;
  /** Whether an approval prompt offers sandbox mode. */
  offerSandbox: boolean;
  /** Slash commands, named without the slash. */
  commands: { name: string; description: string }[];
}

export interface SessionRow {
  key: string;
  title: string;
  /** ISO 8601. */
  updatedAt: string;
}

/** The page keeps one in the draft, and hands it back unchanged. */
export type { Attachment };

/** What the saved state of a page holds for the host, so that a tab reopens on its conversation after a reload. */
export interface SavedAddress {
  sessionKey: string;
  /** Set for a child's conversation. */
  agentId?: string;
}

export type HostMessage =
  | { type: "context"; context: ChatContext }
  /** Replaces the conversation: after `ready`, on a change of session, and after `transcript.replaced`. */
  | { type: "view"; view: ConversationView }
  /**
   * What happened since, in order: the events of the agent shown; for a root also every `approval.*` of its session;
   * for a child also the `child` events about itself.
   */
  | { type: "events"; events: AgentEvent[] }
  /** Newest first: after `ready`, and when they change. */
  | { type: "sessions"; sessions: SessionRow[] }
  /** Answers `find-mentions`. */
  | { type: "mentions"; query: string; matches: Attachment[] }
  /** Adds to the draft and focuses it. `text` is used when the draft has none. */
  | { type: "compose"; attachments: Attachment[]; text?: string; mode?: "ask" | Language }
  /** The list of sessions covers the conversation while it is shown. */
  | { type: "show-sessions" | "show-conversation" }
  | { type: "reveal-cell"; cellId: string }
  /** The page answers with `report`. */
  | { type: "export-report" };

/** What the editor does by itself, for the conversation shown. */
export type ChatAction =
  | "new-session"
  | "connect-model"
  | "select-model"
  | "select-environment"
  | "select-approval"
  | "take-tour"
  | "retry"
  | "restore"
  | "stop"
  | "open-folder"
  | "manage-trust";

export type PageMessage =
  /** Sent each time the page loads. The host answers with `context`, `view` and `sessions`. */
  | { type: "ready" }
  /** The user came to this page. */
  | { type: "focus" }
  | { type: "action"; action: ChatAction }
  /** Starts a run, or steers the one in progress. */
  | { type: "send"; text: string; attachments: Attachment[] }
  | { type: "run-code"; code: string; language: Language }
  /** Replaces an earlier question, drops what followed it, and runs from there. */
  | { type: "rewind"; entryId: string; text: string }
  /** `code` is there when the user edited the cell. */
  | { type: "answer"; approvalId: string; decision: ApprovalDecision; code?: string }
  /** Switches to sandbox mode, and lets the cell that waits run in it. */
  | { type: "use-sandbox"; approvalId: string }
  | { type: "show-diff"; approvalId: string }
  | { type: "stop-cell" | "undo-cell"; cellId: string }
  | { type: "insert-code"; code: string; language: Language }
  | { type: "copy"; text: string }
  | { type: "open-child" | "stop-child"; agentId: string }
  /** Opens the file, or its provenance page. */
  | { type: "open-artifact" | "show-provenance"; path: string; version: number }
  /** An http, https or mailto address. */
  | { type: "open-link"; href: string }
  /** A relative path from a link in an answer. It is a model's text: open it only inside the workspace. */
  | { type: "open-file"; path: string }
  /** `data` is base64 for PNG, JPEG, GIF and WebP, and text for SVG. */
  | { type: "open-figure" | "save-figure"; mimeType: string; data: string }
  | { type: "add-data-folder"; folder: string }
  | { type: "open-session"; sessionKey: string }
  /** The page has already asked the user. */
  | { type: "delete-session"; sessionKey: string }
  | { type: "rename-session"; sessionKey: string; title: string }
  | { type: "find-mentions"; query: string }
  /** Asks for a file dialog. This and the next two are answered with `compose`. */
  | { type: "pick-attachments" }
  /** Files dropped from the Explorer or from editor tabs. */
  | { type: "attach-uris"; uris: string[] }
  /** A pasted or dropped file that has no path, in base64, for the host to store. At most 20 MB. */
  | { type: "attach-data"; name: string; data: string }
  /** One self-contained HTML document, for the host to save. */
  | { type: "report"; title: string; html: string };
