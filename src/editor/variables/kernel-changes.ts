import type { AgentAddress } from "../../protocol/agent";
import type { AssayEvent } from "../../protocol/events";
import { rootAgentId } from "../../base/root-agent";
import type { EditorContext } from "../context";

/** Joins a burst of events, and lets a new kernel take its place before anyone asks for it. */
const SETTLE_MS = 50;

/** Calls `listener` when the variables of that agent's kernels may have changed. */
export function onKernelChange(
  { client }: EditorContext,
  address: () => AgentAddress,
  listener: () => void,
): { dispose(): void } {
  let timer: NodeJS.Timeout | undefined;
  const unsubscribe = client.subscribe((event) => {
    if (!("agentId" in event) || !changesVariables(event)) return;
    const { sessionKey, agentId = rootAgentId(sessionKey) } = address();
    if (event.sessionKey !== sessionKey || event.agentId !== agentId) return;
    timer ??= setTimeout(() => {
      timer = undefined;
      listener();
    }, SETTLE_MS);
  });
  return {
    dispose() {
      unsubscribe();
      clearTimeout(timer);
    },
  };
}

function changesVariables(event: AssayEvent): boolean {
  if (event.type !== "entry") return event.type === "generation" || event.type === "restorable";
  // A restore is told in a notice.
  return event.entry.type === "notice" || (event.entry.type === "cell" && event.entry.cell.endedAt !== null);
}
