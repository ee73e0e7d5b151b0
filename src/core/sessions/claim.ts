import { setTimeout as sleep } from "node:timers/promises";
import type { Agent } from "../agent/tree/agent";
import { recover } from "./recovery";

const INTERVAL_MS = 100;

/** Stores the root's session, and runs `work` once no other process takes a turn in it. The signal ends only that wait. */
export async function whileClaimed<T>(root: Agent, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const { store, emit } = root.services;
  const { sessionKey } = root.key;
  try {
    for (;;) {
      recover(store, emit);
      store.sessions.touch(sessionKey);
      if (store.sessions.claim(sessionKey)) break;
      root.transcript.setActivity("Waiting for a run of this session in another window or program");
      await sleep(INTERVAL_MS, undefined, { signal });
    }
  } finally {
    root.transcript.setActivity(null);
  }
  try {
    return await work();
  } finally {
    store.sessions.release(sessionKey);
  }
}
