import { existsSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";

/** There is no event for the end of a process that is not a child of this one. */
export async function untilGone(pid: number) {
  while (isRunning(pid)) await delay(20);
}

function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    // In a container, nobody may ever collect an orphan.
    return !existsSync("/proc") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "latin1"));
  } catch {
    return false;
  }
}
