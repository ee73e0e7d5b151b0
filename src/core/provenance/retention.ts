// Freeing contents: on request, to keep to the budget, and with a deleted session.
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { atOnce, batchesOf, mapInSlices } from "../../base/pacing";
import type { FreeOptions, FreePlan, FreeResult } from "../../protocol/artifact";
import type { VersionRow } from "../store/tables/versions";
import type { Archive } from "./archive/archive";
import type { FoundFile } from "./archive/disk";
import { keepOriginals } from "./archive/own-versions";
import { Graph } from "./graph/graph";
import { obstaclesTo } from "./rebuildable";
import { cellsNeededBy } from "./slice";

const DAY_MS = 24 * 60 * 60 * 1000;
/** A cell in another process may have stored a content this recently, and not yet have written its row. */
const GRACE_MS = 60_000;
const VERSIONS_PER_COMMIT = 500;

/** The old versions that `freeVersions` would free, and those that it would keep. */
export async function planFree(archive: Archive, options: FreeOptions): Promise<FreePlan> {
  await archive.settled();
  const { rebuildable, obstacles } = await oldVersions(archive, options);
  return {
    rebuildable: rebuildable.map(({ path, version, bytes }) => ({ path, version, bytes })),
    irreplaceable: [...obstacles].map(([{ path, version, bytes }, reason]) => ({ path, version, bytes, reason })),
  };
}

/** Frees the contents of old versions. Their records stay. */
export async function freeVersions(archive: Archive, options: FreeOptions): Promise<FreeResult> {
  const { store } = archive;
  await archive.settled();
  // These go first, since what was made from them cannot be rebuilt afterwards.
  const copies = options.undo ? store.retention.deleteOriginals(untilOf(options)) : [];
  for (const cellId of new Set(copies.map((row) => row.cellId))) store.cells.amend(cellId, { undoable: [] });
  const own = copies.flatMap(({ path, sha256 }) => archive.versions.matching(path, sha256) ?? []);
  const freed = await release(archive, own.filter(isUsersAndStored));
  const { rebuildable, obstacles } = await oldVersions(archive, options);
  freed.push(...(await release(archive, [...rebuildable, ...(options.force ? obstacles.keys() : [])])));
  const hashes = [...freed, ...copies].map(({ sha256 }) => sha256);
  return { versions: new Set(freed.map(({ seq }) => seq)).size, bytes: await sweep(archive, hashes) };
}

/**
 * Frees old versions that can be rebuilt, oldest first, until they add up to `bytes`.
 * @param busySinceMs A running cell may have stored a content again since then.
 */
export async function freeOldest(archive: Archive, bytes: number, busySinceMs: () => number): Promise<void> {
  const chosen: VersionRow[] = [];
  const counted = new Set<string>();
  let total = 0;
  for (const row of (await oldVersions(archive, {})).rebuildable) {
    if (total >= bytes) break;
    chosen.push(row);
    if (!counted.has(row.sha256)) total += row.bytes;
    counted.add(row.sha256);
  }
  await release(archive, chosen);
  await sweep(archive, [...counted], busySinceMs);
}

/** Drops a session's figures, and those of its cells and generations that no file's replay needs. */
export async function forgetSession(archive: Archive, sessionKey: string): Promise<void> {
  const { store } = archive;
  // Version 0.1.0 kept the user's files for Undo only, as does a cell that competed for one.
  const copies = archive.originals.unversioned(sessionKey);
  const files = await archive.disk.run("stat", { paths: copies.map(({ sha256 }) => archive.blobPath(sha256)) });
  const released = store.write(() => {
    keepOriginals(
      archive,
      copies.flatMap((copy, index) => (files[index] ? { ...copy, bytes: files[index].bytes } : [])),
    );
    const figures = store.retention.deleteFigures(sessionKey);
    const makers = archive.versions.ofSession(sessionKey).flatMap(({ cellId }) => cellId ?? []);
    const needed = atOnce(cellsNeededBy(new Graph(store), [...new Set(makers)], "record")).map(({ cellId }) => cellId);
    return [...figures, ...store.retention.keepOnlyCells(sessionKey, needed)];
  });
  if (released.length > 0) await sweep(archive, released);
}

export async function filesUnder({ disk }: Archive, root: string): Promise<FoundFile[]> {
  const found = await disk.run("scan", { root, skip: { names: [], markers: [] }, sinceMs: 0, maxEntries: Infinity });
  return found.filter(({ type }) => type === "file");
}

function untilOf({ olderThanDays = 0 }: FreeOptions): string {
  return new Date(Date.now() - olderThanDays * DAY_MS).toISOString();
}

function isUsersAndStored({ sessionKey, content }: VersionRow): boolean {
  return sessionKey === null && content === "stored";
}

async function oldVersions(
  archive: Archive,
  options: FreeOptions,
): Promise<{ rebuildable: VersionRow[]; obstacles: Map<VersionRow, string> }> {
  const rows = archive.versions.old(untilOf(options), options.keep ?? 1);
  const obstacles = await obstaclesTo(archive, rows);
  return { rebuildable: rows.filter((row) => !obstacles.has(row)), obstacles };
}

/** Marks versions as freed. An Undo that would bring one back goes with it. */
async function release({ store }: Archive, rows: VersionRow[]): Promise<VersionRow[]> {
  const free = (row: VersionRow): void => {
    for (const cellId of store.retention.freeVersion(row)) {
      const undoable = store.cells.get(cellId)?.undoable.filter((path) => path !== row.path);
      store.cells.amend(cellId, { undoable });
    }
  };
  await mapInSlices(batchesOf(rows, VERSIONS_PER_COMMIT), (batch) => store.write(() => batch.forEach(free)));
  return rows;
}

/** Removes the contents that no row names, and returns their size. Those just `released` need no grace. */
async function sweep(archive: Archive, released: string[], busySinceMs = () => Infinity): Promise<number> {
  const found = await filesUnder(archive, archive.blobs);
  const wanted = new Set(archive.store.retention.inUse());
  const ours = new Set(released);
  const busyMs = busySinceMs();
  let bytes = 0;
  for (const file of found) {
    const name = basename(file.path);
    if (wanted.has(name)) continue;
    if ((!ours.has(name) || file.modifiedMs >= busyMs) && file.modifiedMs > Date.now() - GRACE_MS) continue;
    await rm(join(archive.blobs, file.path), { force: true });
    bytes += file.bytes;
  }
  return bytes;
}
