import * as vscode from "vscode";
import type { AgentAddress } from "../../protocol/agent";
import type { ChatContext } from "../../protocol/chat-page";
import type { EditorContext } from "../context";
import { currentEnvironments } from "../environments/current";
import { modelLabel } from "../models/picker";

/** What a chat shows around its conversation, as far as that is known at once. */
export function describeSurroundings(
  { workbench }: EditorContext,
  { sessionKey }: AgentAddress,
): Pick<ChatContext, "workspace" | "model" | "approval" | "commands"> {
  const model = workbench.modelOf(sessionKey);
  return {
    workspace: vscode.workspace.isTrusted ? "open" : "untrusted",
    model: model && { label: modelLabel(model), destination: model.destination },
    approval: workbench.approval,
    commands: workbench.commands,
  };
}

/** Never rejects, but waits for the Python extension, which may take long to start. */
export async function environmentNames(
  context: EditorContext,
  { sessionKey, agentId }: AgentAddress,
): Promise<ChatContext["environments"]> {
  const { python, r } = await currentEnvironments(context, sessionKey);
  const child = agentId === undefined ? undefined : context.workbench.store.children.get(agentId);
  return { python: child?.environmentName ?? python?.name ?? null, r: r?.name ?? null };
}
