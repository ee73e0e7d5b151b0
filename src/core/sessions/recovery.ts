import { cellMessage } from "../../base/cell-report";
import { rootAgentId } from "../../base/root-agent";
import type { Cell } from "../../protocol/cell";
import type { Emit } from "../../protocol/events";
import type { Store } from "../store/store";
import { noteMessage, toolCallsOf, UNANSWERED_CALL } from "../transcript/model-history";
import { Transcript } from "../transcript/transcript";

/** Marks whatever dead processes left unfinished as interrupted. Nothing is run again. */
export function recover(store: Store, emit: Emit): void {
  for (const processId of store.processes.gone()) {
    const touched = store.write(() => (store.processes.forget(processId) ? settle(store, processId) : []));
    for (const { key } of touched) emit({ type: "transcript.replaced", ...key });
  }
}

function settle(store: Store, processId: string): Transcript[] {
  const now = new Date().toISOString();
  const transcripts = new Map<string, Transcript>();
  const transcriptOf = ({ sessionKey, agentId }: Transcript["key"]): Transcript => {
    const transcript = transcripts.get(agentId) ?? new Transcript({ sessionKey, agentId }, store, () => undefined);
    transcripts.set(agentId, transcript);
    return transcript;
  };

  store.generations.abandon(processId);
  for (const unfinished of store.cells.unfinishedOn(processId)) {
    const note = unfinished.generationId
      ? "Assay ended while this cell ran. It was not run again."
      : "Assay ended before this cell ran.";
    const cell: Cell = { ...unfinished, status: "interrupted", note, endedAt: now };
    store.cells.save(cell);
    if (cell.author === "background") continue;
    transcriptOf(cell).append({ entryId: cell.cellId, message: cellMessage(cell), view: { type: "cell" } });
  }
  for (const child of store.children.unfinishedOn(processId)) {
    const error = "It was interrupted when Assay ended.";
    store.children.save({ ...child, state: "ended", stopReason: "cancelled", error, endedAt: now });
    transcriptOf(child).notice("warning", error);
  }
  for (const sessionKey of store.sessions.runningOn(processId)) {
    const transcript = transcriptOf({ sessionKey, agentId: rootAgentId(sessionKey) });
    answerOpenCalls(transcript);
    transcript.append({
      message: {
        ...noteMessage("The last run was interrupted when Assay ended. Resume it only if asked."),
        interrupted: true,
      },
      view: { type: "notice", level: "warning", text: "This run was interrupted when Assay ended.", action: "retry" },
    });
    store.sessions.release(sessionKey);
  }
  return [...transcripts.values()];
}

function answerOpenCalls(transcript: Transcript): void {
  const messages = transcript.messages();
  // Some providers use the same ids in every reply.
  const [last, ...later] = messages.slice(messages.findLastIndex(({ role }) => role === "assistant"));
  for (const { id, name } of last ? toolCallsOf(last) : []) {
    if (later.some((message) => message.tool_call_id === id)) continue;
    transcript.append({ message: { role: "tool", tool_call_id: id, name, content: UNANSWERED_CALL, assay: "note" } });
  }
}
