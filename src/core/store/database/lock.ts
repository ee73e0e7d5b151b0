import { truncate, writeFile } from "node:fs/promises";
import { setTimeout as delay } from "node:timers/promises";
import { codeOf } from "../../../base/errors";
import type { Database } from "./connection";
import { connect } from "./driver";
import { isDamage } from "./errors";

const TIMEOUT_MS = 60_000;

/**
 * Runs `task` while no other process holds the lock `file`. The lock is a transaction on an empty SQLite file,
 * because the system releases that when its holder dies: it is never stale. With `until`, the wait has no other limit.
 */
export async function withFileLock<T>(file: string, task: () => Promise<T>, until?: AbortSignal): Promise<T> {
  await createPrivateFile(file);
  const lock = connect(file, 0);
  try {
    await acquire(lock, until);
    return await task();
  } finally {
    lock.close();
  }
}

/** Never opens a file that exists: closing it again would drop this process's POSIX locks on it. */
export async function createPrivateFile(file: string): Promise<void> {
  try {
    await writeFile(file, "", { flag: "wx", mode: 0o600 });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
}

async function acquire(lock: Database, until: AbortSignal | undefined): Promise<void> {
  const deadline = until ? Infinity : Date.now() + TIMEOUT_MS;
  for (;;) {
    try {
      lock.pragma("journal_mode = MEMORY");
      lock.exec("BEGIN IMMEDIATE");
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
      if (isDamage(error)) await truncate(lock.name);
      else if (codeOf(error) !== "SQLITE_BUSY") throw error;
    }
    await delay(5 + Math.random() * 20, undefined, { signal: until });
  }
}
