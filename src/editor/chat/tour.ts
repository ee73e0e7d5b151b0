import * as vscode from "vscode";
import { TOUR_MODEL } from "../../sdk/workbench";
import { newSessionKey } from "../active-conversation";
import type { EditorContext } from "../context";
import { requireTrust } from "../errors";

/** The tour has a session of its own, so that its scripted model never stands in for the user's. */
export async function startTour({ workbench }: EditorContext, show: (sessionKey: string) => unknown): Promise<void> {
  requireTrust();
  const sessionKey = newSessionKey();
  workbench.setSessionModel(sessionKey, { model: TOUR_MODEL });
  await vscode.commands.executeCommand("setContext", "assay.tookTour", true);
  await show(sessionKey);
  await workbench.send({ sessionKey }, "Take the tour: which year was wettest?");
}
