// A database cannot be put back like any file: a connection keeps its pages, and a log would be applied to it.
import { open, readdir, readlink, realpath, rename } from "node:fs/promises";
import { codeOf } from "../../../base/errors";

const HEADER_BYTES = 20;
const WAL_FORMAT = 2;
const LSOF_TIMEOUT_MS = 10_000;

/** `sqlite` has a rollback journal. Its connections notice when the file is written over; the others do not. */
export type DatabaseKind = "sqlite" | "sqlite-wal" | "duckdb";

/** By the file's header, whatever its name. */
export async function databaseKindOf(path: string): Promise<DatabaseKind | null> {
  const file = await open(path).catch(() => null);
  if (!file) return null;
  try {
    const { buffer } = await file.read(Buffer.alloc(HEADER_BYTES), 0, HEADER_BYTES, 0);
    if (buffer.toString("latin1", 8, 12) === "DUCK") return "duckdb";
    if (buffer.toString("latin1", 0, 16) !== "SQLite format 3\0") return null;
    return buffer[18] === WAL_FORMAT ? "sqlite-wal" : "sqlite";
  } finally {
    await file.close();
  }
}

/** Whether a process of this user, on this machine, has the file open. */
export async function isOpen(path: string): Promise<boolean> {
  const real = await realpath(path).catch(() => null);
  if (real === null) return false;
  if (process.platform === "linux") return isOpenOnLinux(real);
  if (process.platform === "win32") {
    // Windows renames no file that a database has open, not even to its own name.
    return rename(real, real).then(
      () => false,
      (error: unknown) => ["EBUSY", "EPERM"].includes(codeOf(error) ?? ""),
    );
  }
  const { execa } = await import("execa");
  const { stdout } = await execa("/usr/sbin/lsof", ["-t", "--", real], { reject: false, timeout: LSOF_TIMEOUT_MS });
  return Boolean(stdout);
}

async function isOpenOnLinux(path: string): Promise<boolean> {
  for (const pid of (await readdir("/proc")).filter((name) => /^\d+$/.test(name))) {
    const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => []);
    const files = await Promise.all(descriptors.map((name) => readlink(`/proc/${pid}/fd/${name}`).catch(() => null)));
    if (files.includes(path)) return true;
  }
  return false;
}
