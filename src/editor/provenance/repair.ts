import { AssayError } from "../../base/errors";
import type { Attachment } from "../../protocol/conversation";
import type { FailedCell } from "../../protocol/refresh";
import { newSessionKey } from "../active-conversation";
import type { EditorContext } from "../context";

const REQUEST =
  "The data has changed, and this cell failed when Assay ran it again. Find out why, and tell me. " +
  "Then run a corrected cell on the new data, which writes the same files and reports the same quantities.";

export interface Chat {
  reveal(address: { sessionKey: string }): Promise<unknown>;
}

/** Asks the agent to repair a cell, in the session that ran it if that is still there. It waits for the agent's run. */
export async function handOver({ client }: EditorContext, chat: Chat, { cellId, error }: FailedCell): Promise<void> {
  const cell = await client.request("cell/get", { cellId });
  if (!cell) {
    throw new AssayError("provenance.unknown", "That cell is no longer on record.", {
      remedy: "Ask the agent to make its files again.",
    });
  }
  const sessionKey = cell.inSession ? cell.sessionKey : newSessionKey();
  const attachments: Attachment[] = [
    { kind: "selection", label: `Failed ${cell.language === "r" ? "R" : "Python"} cell`, text: cell.code },
    { kind: "selection", label: "Error", text: error },
  ];
  await chat.reveal({ sessionKey });
  await client.request("session/send", { sessionKey, text: REQUEST, attachments });
}
