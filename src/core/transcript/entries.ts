import type { Entry } from "../../protocol/conversation";
import { textOf, withoutRuntimeContext, type Message } from "../../protocol/message";
import type { CellTable } from "../store/tables/cells";
import type { TranscriptRow } from "../store/tables/transcript";

/** How a stored row is shown, if it is. */
export function entryOf({ entryId: id, message, view }: Omit<TranscriptRow, "seq">, cells: CellTable): Entry | null {
  if (view?.type === "cell") {
    const cell = cells.get(id);
    return cell ? { id, type: "cell", cell } : null;
  }
  if (view?.type === "briefing") return null;
  if (view?.type === "assistant" && view.text === "" && view.reasoning === "") return null;
  if (view) return { id, ...view };
  return message && entryByRole(id, message);
}

export function assistantView(text: string, reasoning = ""): Omit<Extract<Entry, { type: "assistant" }>, "id"> {
  return { type: "assistant", text, reasoning, streaming: false, scripted: false, numbers: [] };
}

function entryByRole(id: string, message: Message): Entry | null {
  const text = textOf(withoutRuntimeContext(message));
  if (message.assay === "note" || message.role === "system" || text === "") return null;
  if (message.role === "assistant") return { id, ...assistantView(text) };
  if (message.role === "user" && message.assay !== "cell") return { id, type: "user", text, attachments: [] };
  const name = message.assay === "cell" ? "run_cell" : typeof message.name === "string" ? message.name : "tool";
  return { id, type: "tool", name, arguments: {}, status: "ok", detail: text };
}
