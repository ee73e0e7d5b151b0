import { z } from "zod";
import type { PageMessage, SavedAddress } from "../../webview/chat/protocol";

const id = z.string().min(1);
const text = z.string();
const language = z.enum(["python", "r"]);

const attachment = z.object({
  kind: z.enum(["file", "image", "variable", "selection"]),
  label: text,
  detail: text.optional(),
  path: text.optional(),
  text: text.optional(),
});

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

export const pageMessageSchema: z.ZodType<PageMessage> = z.discriminatedUnion("type", [
  message(["ready", "focus"], {}),
  message(["action"], { action }),
  message(["send"], { text, attachments: z.array(attachment) }),
  message(["run-code"], { code: text, language }),
  message(["rewind"], { entryId: id, text }),
  message(["answer"], { approvalId: id, decision: z.enum(["once", "session", "deny"]), code: text.optional() }),
  message(["use-sandbox", "show-diff"], { approvalId: id }),
  message(["stop-cell", "undo-cell"], { cellId: id }),
  message(["insert-code"], { code: text, language }),
  message(["copy"], { text }),
  message(["open-child", "stop-child"], { agentId: id }),
  message(["open-artifact", "show-provenance"], { path: id, version: z.int() }),
  message(["open-link"], { href: z.url({ protocol: /^(https?|mailto)$/ }) }),
  message(["open-file"], { path: id }),
  message(["open-figure", "save-figure"], { mimeType: id, data: text }),
  message(["add-data-folder"], { folder: id }),
  message(["open-session", "delete-session"], { sessionKey: id }),
  message(["rename-session"], { sessionKey: id, title: text }),
  message(["find-mentions"], { query: text }),
  message(["pick-attachments"], {}),
  message(["attach-uris"], { uris: z.array(text) }),
  message(["attach-data"], { name: text, data: text }),
  message(["report"], { title: text, html: text }),
]);

const addressSchema: z.ZodType<SavedAddress> = z.object({ sessionKey: id, agentId: id.optional() });

/** What VS Code kept of a tab's page over a reload. */
export const savedPageSchema = z.object({ address: addressSchema });
