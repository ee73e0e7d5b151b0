import { AssayError } from "../../base/errors";
import type { ConversationView } from "../../protocol/conversation";
import { NO_USAGE } from "../../protocol/usage";
import { Transcript } from "../transcript/transcript";
import type { Session } from "./session";

/** The conversation of the session's root or of one of its children, live or ended. */
export function viewOf(session: Session, agentId = session.root.key.agentId): ConversationView {
  const { key: sessionKey, root } = session;
  const { store, emit } = session.services;
  const child = agentId === root.key.agentId ? null : store.children.get(agentId);
  if (child === undefined)
    throw new AssayError("usage.unknown-child", "This agent is no longer stored.", {
      remedy: "Close its tab, and open its session.",
    });
  const record = store.sessions.get(sessionKey);
  const agent = root.tree.agents.get(agentId);
  const transcript = agent?.transcript ?? new Transcript({ sessionKey, agentId }, store, emit);
  return {
    sessionKey,
    agentId,
    title: child?.name ?? record?.title ?? "",
    child,
    entries: transcript.entries(),
    children: store.children.ofParent(sessionKey, agentId),
    approvals: root.tree.approvals.pending.filter((approval) => !child || approval.agentId === agentId),
    running: child ? child.state !== "ended" : session.running,
    activity: transcript.activity,
    usage: child?.usage ?? record?.usage ?? NO_USAGE,
    runUsage: child?.usage ?? session.runUsage,
    stall: agent?.stalls.longest ?? null,
    restorable: agent?.runner.restorable ?? false,
  };
}
