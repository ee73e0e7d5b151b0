// What the chat page and the editor say to each other. The editor checks all that the page sends.
import { z } from "zod";
import type { ApprovalMode } from "./approval";
import type { Target } from "./artifact";
import type { Mark } from "./artifact-state";
import { attachmentSchema, type Attachment, type ConversationView, type SessionSummary } from "./conversation";
import type { Language } from "./environment";
import type { AgentEvent } from "./events";

/** What surrounds a conversation. The editor sends it whole whenever a part changes. */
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

export type ToChatPage =
  | { type: "context"; context: ChatContext }
  /** Replaces the conversation: after `ready`, on a change of session, and after `transcript.replaced`. */
  | { type: "view"; view: ConversationView }
  /**
   * What happened since, in order: the events of the agent shown; for a root also every `approval.*` of its session;
   * for a child also the `child` events about itself.
   */
  | { type: "events"; events: AgentEvent[] }
  /** Newest first: after `ready`, and when they change. */
  | { type: "sessions"; sessions: SessionSummary[] }
  /** Answers `watch-artifacts`, and comes again whenever a state may have changed. */
  | { type: "marks"; marks: (Target & Mark)[] }
  /** Answers `find-mentions`. */
  | { type: "mentions"; query: string; matches: Attachment[] }
  /** Adds to the draft and focuses it. `text` is used when the draft has none. */
  | { type: "compose"; attachments: Attachment[]; text?: string; mode?: "ask" | Language }
  /** The list of sessions covers the conversation while it is shown. */
  | { type: "show-sessions" | "show-conversation" }
  | { type: "reveal-cell"; cellId: string }
  /** The page answers with `report`. */
  | { type: "export-report" };

const id = z.string().min(1);
const text = z.string();
const language = z.enum(["python", "r"]);

/** What the editor does by itself, for the conversation shown. */
const action = z.enum([
  "new-session",
  "connect-model",
  "select-model",
  "select-environment",
  "select-approval",
  "take-tour",
  "retry",
  "restore",
  "stop",
  "open-folder",
  "manage-trust",
]);

function message<const Type extends string, Shape extends z.ZodRawShape>(types: Type[], shape: Shape) {
  return z.object({ type: z.literal(types), ...shape });
}

export const fromChatPageSchema = z.discriminatedUnion("type", [
  // Sent each time the page loads. The editor answers with `context`, `view` and `sessions`.
  message(["ready"], {}),
  // The user came to this page.
  message(["focus"], {}),
  message(["action"], { action }),
  // Starts a run, or steers the one in progress.
  message(["send"], { text, attachments: z.array(attachmentSchema) }),
  message(["run-code"], { code: text, language }),
  // Replaces an earlier question, drops what followed it, and runs from there.
  message(["rewind"], { entryId: id, text }),
  // `code` is there when the user edited the cell.
  message(["answer"], { approvalId: id, decision: z.enum(["once", "session", "deny"]), code: text.optional() }),
  // The first switches to sandbox mode, and lets the cell that waits run in it.
  message(["use-sandbox", "show-diff"], { approvalId: id }),
  message(["stop-cell", "undo-cell"], { cellId: id }),
  message(["dismiss-finding"], { id, dismissed: z.boolean() }),
  message(["insert-code"], { code: text, language }),
  message(["copy"], { text }),
  message(["open-child", "stop-child"], { agentId: id }),
  message(["open-artifact", "show-provenance"], { path: id, version: z.int() }),
  message(["refresh"], { path: id }),
  // All the versions that the page shows now.
  message(["watch-artifacts"], { targets: z.array(z.object({ path: id, version: z.int() })) }),
  message(["open-link"], { href: z.url({ protocol: /^(https?|mailto)$/ }) }),
  // A relative path from a link in an answer. It is a model's text: open it only inside the workspace.
  message(["open-file"], { path: id }),
  // `data` is base64 for PNG, JPEG, GIF and WebP, and text for SVG.
  message(["open-figure", "save-figure"], { mimeType: id, data: text }),
  message(["add-data-folder"], { folder: id }),
  // Before it asks for a deletion, the page has asked the user.
  message(["open-session", "delete-session"], { sessionKey: id }),
  message(["rename-session"], { sessionKey: id, title: text }),
  message(["find-mentions"], { query: text }),
  // Asks for a file dialog. This and the next two are answered with `compose`.
  message(["pick-attachments"], {}),
  // Files dropped from the Explorer or from editor tabs.
  message(["attach-uris"], { uris: z.array(text) }),
  // A pasted or dropped file that has no path, in base64, for the editor to store. At most 20 MB.
  message(["attach-data"], { name: text, data: text }),
  // One self-contained HTML document, for the editor to save.
  message(["report"], { title: text, html: text }),
]);

export type FromChatPage = z.infer<typeof fromChatPageSchema>;
export type ChatAction = z.infer<typeof action>;

/** What VS Code keeps of a tab's page, so that it reopens on its conversation after a reload. */
export const savedChatSchema = z.object({ address: z.object({ sessionKey: id, agentId: id.optional() }) });
