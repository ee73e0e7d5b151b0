import { existsSync, writeFileSync } from "node:fs";
import { rename, rm, stat } from "node:fs/promises";
import type { Database } from "./connection";

/** A larger file would hold up the start, so it is read through only after a query has met damage. */
const ALWAYS_CHECKED_BYTES = 8 * 1024 * 1024;

const suspicionFile = (file: string): string => `${file}.suspect`;

export async function passesCheck(db: Database): Promise<boolean> {
  const suspect = existsSync(suspicionFile(db.name));
  if (!suspect && (await stat(db.name)).size > ALWAYS_CHECKED_BYTES) return true;
  if (db.pragma(suspect ? "integrity_check(1)" : "quick_check(1)", { simple: true }) !== "ok") return false;
  if (suspect) await rm(suspicionFile(db.name), { force: true });
  return true;
}

/** Has the next start check the whole file, whatever its size. */
export function markSuspect(file: string): void {
  try {
    writeFileSync(suspicionFile(file), "", { mode: 0o600 });
  } catch {
    // The damage is being reported already, and the next query that meets it tries this again.
  }
}

/** Renames a database together with its journals, so that SQLite's recovery tools still pair them. */
export async function setAside(file: string): Promise<string> {
  const kept = file.replace(/\.db$/, `.damaged-${new Date().toISOString().replace(/[:.]/g, "-")}.db`);
  for (const suffix of ["-wal", "-shm", "-journal", ""]) {
    if (existsSync(file + suffix)) await rename(file + suffix, kept + suffix);
  }
  await rm(suspicionFile(file), { force: true });
  return kept;
}
