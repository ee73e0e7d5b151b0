import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { atOnce } from "../../base/pacing";
import type { FreeOptions, FreeResult } from "../../protocol/artifact";
import type { Archive } from "./archive/archive";
import { Graph } from "./graph/graph";
import { cellsNeededBy } from "./slice";

const DAY_MS = 24 * 60 * 60 * 1000;
/** A cell in another process may have stored a content this recently, and not yet have written its row. */
const GRACE_MS = 60_000;

/** Frees the contents of old versions. Their records stay. */
export async function freeVersions(archive: Archive, options: FreeOptions): Promise<FreeResult> {
  const { keep = 1, olderThanDays = 0, undo = false } = options;
  const { store } = archive;
  const until = new Date(Date.now() - olderThanDays * DAY_MS).toISOString();
  const { freed, dropped } = store.write(() => {
    const freed = store.retention.freeVersions(until, keep);
    const dropped = undo ? store.retention.deleteOriginals(until) : [];
    for (const cellId of new Set(dropped.map((row) => row.cellId))) store.cells.amend(cellId, { undoable: [] });
    return { freed, dropped: dropped.map(({ sha256 }) => sha256) };
  });
  return { versions: freed.length, bytes: await sweep(archive, [...freed, ...dropped]) };
}

/** Drops a session's figures, and those of its cells and generations that no file's replay needs. */
export async function forgetSession(archive: Archive, sessionKey: string): Promise<void> {
  const { store } = archive;
  const released = store.write(() => {
    const figures = store.retention.deleteFigures(sessionKey);
    const makers = archive.versions.ofSession(sessionKey).flatMap(({ cellId }) => cellId ?? []);
    const needed = atOnce(cellsNeededBy(new Graph(store), [...new Set(makers)], "record")).map(({ cellId }) => cellId);
    return [...figures, ...store.retention.keepOnlyCells(sessionKey, needed)];
  });
  if (released.length > 0) await sweep(archive, released);
}

/** Removes the contents that no row names, and returns their size. Those just `released` need no grace. */
async function sweep(archive: Archive, released: string[]): Promise<number> {
  const skip = { names: [], markers: [] };
  const found = await archive.disk.run("scan", { root: archive.blobs, skip, sinceMs: 0, maxEntries: Infinity });
  const wanted = new Set(archive.store.retention.inUse());
  const ours = new Set(released);
  let bytes = 0;
  for (const file of found) {
    const name = basename(file.path);
    if (file.type !== "file" || wanted.has(name)) continue;
    if (!ours.has(name) && file.modifiedMs > Date.now() - GRACE_MS) continue;
    await rm(join(archive.blobs, file.path), { force: true });
    bytes += file.bytes;
  }
  return bytes;
}
