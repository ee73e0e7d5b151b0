import { createHash } from "node:crypto";

/** A function of the key, so that two processes that start one session agree on it. */
export function rootAgentId(sessionKey: string): string {
  return `root-${createHash("sha256").update(sessionKey).digest("hex").slice(0, 12)}`;
}
