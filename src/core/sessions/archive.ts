import type { AgentKey } from "../../protocol/agent";
import { withoutRuntimeContext } from "../../protocol/message";
import type { Store } from "../store/store";
import { LIVE_MESSAGES } from "../transcript/transcript";

/** Moves the messages that are not among the latest `LIVE_MESSAGES` to the memory history. */
export function trim(store: Store, agent: AgentKey): void {
  const throughSeq = store.transcript.seqBeforeLatest(agent, LIVE_MESSAGES);
  if (throughSeq !== undefined) archive(store, agent, 0, throughSeq);
}

/** Moves a stretch of a transcript to the memory history, one JSON message a line. */
export function archive(store: Store, agent: AgentKey, fromSeq: number, throughSeq?: number): void {
  store.write(() => {
    const lines = store.transcript
      .messages(agent, fromSeq - 1, throughSeq)
      .map(({ message }) => JSON.stringify(withoutRuntimeContext(message)));
    if (lines.length > 0) store.history.append(`[RAW] ${lines.length} messages\n${lines.join("\n")}`, agent.sessionKey);
    store.transcript.remove(agent, fromSeq, throughSeq);
  });
}
