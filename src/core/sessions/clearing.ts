import type { Agent } from "../agent/tree/agent";
import { archive } from "./archive";

/**
 * Ends the kernels of a session and removes its conversations, children included. To be called in a turn. With
 * `archive`, the messages move to the memory history first.
 */
export async function clearSession(root: Agent, options: { archive: boolean }): Promise<void> {
  const { store } = root.services;
  const { sessionKey } = root.key;
  await root.forget({ checkpoint: true });
  store.write(() => {
    if (options.archive) {
      for (const { agentId } of [root.key, ...store.children.ofSession(sessionKey)]) {
        archive(store, { sessionKey, agentId }, 0);
      }
      store.sessions.rename(sessionKey, "");
    }
    store.sessions.empty(sessionKey);
  });
  announce(root);
}

/** Removes all of a session but the files that its cells wrote, and their provenance. To be called in a turn. */
export async function deleteSession(root: Agent): Promise<void> {
  const { store, checkpoints, provenance } = root.services;
  const { sessionKey } = root.key;
  await root.forget({ checkpoint: false });
  await checkpoints?.deleteSession(sessionKey);
  await provenance?.deleteSession(sessionKey);
  store.write(() => {
    store.sessions.delete(sessionKey);
    store.history.deleteSession(sessionKey);
  });
  announce(root);
}

function announce({ transcript, services }: Agent): void {
  transcript.tell({ type: "transcript.replaced" });
  services.emit({ type: "sessions.changed" });
}
