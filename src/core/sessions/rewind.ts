import { AssayError } from "../../base/errors";
import { textOf, withoutRuntimeContext } from "../../protocol/message";
import type { UserMessage } from "../agent/inbox";
import type { Agent } from "../agent/tree/agent";
import { noteMessage } from "../transcript/model-history";
import { archive } from "./archive";

/**
 * Moves a question and all that followed it to the memory history, and gives the question back with new words and its
 * old attachments. Kernels and files cannot be wound back, and both the user and the model are told so.
 */
export async function rewind(agent: Agent, entryId: string, text: string, signal: AbortSignal): Promise<UserMessage> {
  const { key, transcript } = agent;
  const { store } = agent.services;
  const rows = store.transcript.rows(key);
  const row = rows.find((candidate) => candidate.entryId === entryId);
  if (row?.message?.role !== "user") {
    throw new AssayError("usage.rewind", "That question is no longer in this session.", {
      remedy: "Ask it as a new one.",
    });
  }
  const ranCells = rows.some(({ seq, view }) => seq > row.seq && view?.type === "cell");
  const held =
    ranCells &&
    `The cells that followed are not undone: their files and variables remain. ${await agent.describeVariables(signal)}`;

  store.write(() => {
    archive(store, key, row.seq);
    if ((store.transcript.summary(key)?.throughSeq ?? 0) >= row.seq) store.transcript.setSummary(key, null);
  });
  transcript.tell({ type: "transcript.replaced" });
  if (held) {
    transcript.append({
      message: noteMessage(`The user went back to an earlier question and changed it. ${held}`),
      view: { type: "notice", level: "info", text: `${held} Restart the kernel for a clean start.` },
    });
  }

  const { images } = row.message;
  const shown = row.view?.type === "user" ? row.view : undefined;
  const attached = shown ? textOf(withoutRuntimeContext(row.message)).slice(shown.text.length) : "";
  return {
    message: { role: "user", content: text + attached, ...(images && { images }) },
    text,
    attachments: shown?.attachments ?? [],
  };
}
