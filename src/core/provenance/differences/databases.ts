// A database whose connection is open keeps its latest rows in a write-ahead log. The two are one thing.
import { createHash } from "node:crypto";
import { open } from "node:fs/promises";
import type { Archive } from "../archive/archive";
import type { Content } from "./contents";

const SQLITE = { magic: 0x377f0682, headerBytes: 32, frameHeaderBytes: 24 };

/** The labels that the log of this file would have, in DuckDB and in SQLite. A database can have any name. */
export function logsOf(label: string): string[] {
  return [`${label}.wal`, `${label}-wal`];
}

/** The database that a log, an index or a journal belongs to; any other label as it is. */
export function wholeOf(label: string): string {
  return label.replace(/(?<=[^/])(\.wal|-wal|-shm|-journal)$/, "");
}

/** The log beside a file, stored. Null where there is none, or it is empty. */
export async function keepLogOf(archive: Archive, path: string): Promise<(Content & { modifiedMs: number }) | null> {
  const log = (await archive.keep(logsOf(path))).find((file) => file && file.bytes > 0);
  return log ? { ...log, file: log.stored ? archive.blobPath(log.sha256) : null } : null;
}

export async function isSameLog(before: Content | null, after: Content | null): Promise<boolean> {
  if (before?.sha256 === after?.sha256) return true;
  if (!before?.file || !after?.file) return false;
  const [old, now] = await Promise.all([framesOf(before.file), framesOf(after.file)]);
  return old !== null && old === now;
}

/** A hash of the pages in a SQLite log, without the random salt and the checksums made from it. Null for other files. */
async function framesOf(file: string): Promise<string | null> {
  const handle = await open(file);
  try {
    const header = Buffer.alloc(SQLITE.headerBytes);
    await handle.read(header);
    const pageBytes = header.readUInt32BE(8);
    if ((header.readUInt32BE(0) & ~1) !== SQLITE.magic || pageBytes > 65_536) return null;
    const frame = Buffer.alloc(SQLITE.frameHeaderBytes + pageBytes);
    const hash = createHash("sha256");
    // Frames with another salt are left from before a checkpoint.
    while ((await handle.read(frame)).bytesRead === frame.length && frame.compare(header, 16, 24, 8, 16) === 0) {
      hash.update(frame.subarray(0, 8)).update(frame.subarray(SQLITE.frameHeaderBytes));
    }
    return hash.digest("hex");
  } finally {
    await handle.close();
  }
}
