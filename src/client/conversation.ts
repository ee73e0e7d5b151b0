import type { AgentAddress, AgentKey } from "../protocol/agent";
import type { ConversationView } from "../protocol/conversation";
import type { AgentEvent } from "../protocol/events";
import type { Sequenced } from "../protocol/requests";
import { rootAgentId } from "../base/root-agent";
import { Client } from "./client";

export interface ConversationListener {
  /** Called first, and again whenever the transcript was replaced. It voids all that came before. */
  onView(view: ConversationView): void;
  /** Each event that the latest view does not reflect, once and in order. */
  onEvent(event: AgentEvent): void;
  /** The view could not be read, and nothing more follows. */
  onError(error: unknown): void;
}

/** Follows one agent's conversation from its present state on. Returns the function that stops. */
export function followConversation(client: Client, address: AgentAddress, listener: ConversationListener): () => void {
  const stopped = new AbortController();
  let state: { name: "reading"; held: Sequenced<AgentEvent>[] } | { name: "following"; after: number };

  function hear(event: Sequenced<AgentEvent>): void {
    if (stopped.signal.aborted) return;
    if (state.name === "reading") state.held.push(event);
    else if (event.seq <= state.after) return;
    else if (event.type === "transcript.replaced") void read();
    else listener.onEvent(event);
  }

  async function read(): Promise<void> {
    const held: Sequenced<AgentEvent>[] = [];
    state = { name: "reading", held };
    try {
      const { seq, ...view } = await client.request("session/view", address);
      stopped.signal.throwIfAborted();
      state = { name: "following", after: seq };
      listener.onView(view);
      held.forEach(hear);
    } catch (error) {
      if (!stopped.signal.aborted) listener.onError(error);
      stop();
    }
  }

  function stop(): void {
    stopped.abort();
    unsubscribe();
  }

  const unsubscribe = client.subscribe((event) => "agentId" in event && concerns(address, event) && hear(event));
  void read();
  return stop;
}

/** An agent's own events; for a root also every approval of its session; for a child also its parent's news of it. */
function concerns({ sessionKey, agentId }: AgentAddress, event: AgentEvent & AgentKey): boolean {
  if (event.sessionKey !== sessionKey) return false;
  if (agentId === undefined) return event.type.startsWith("approval.") || event.agentId === rootAgentId(sessionKey);
  return event.agentId === agentId || (event.type === "child" && event.child.agentId === agentId);
}
