import * as vscode from "vscode";
import { TOUR_MODEL } from "../../protocol/model";
import { newSessionKey } from "../active-conversation";
import type { EditorContext } from "../context";
import { requireTrust } from "../errors";

/** The tour has a session of its own, so that its scripted model never stands in for the user's. */
export async function startTour({ client }: EditorContext, show: (sessionKey: string) => unknown): Promise<void> {
  requireTrust();
  const sessionKey = newSessionKey();
  await client.request("session/setModel", { sessionKey, selector: { model: TOUR_MODEL } });
  await vscode.commands.executeCommand("setContext", "assay.tookTour", true);
  await show(sessionKey);
  await client.request("session/send", { sessionKey, text: "Take the tour: which year was wettest?" });
}
