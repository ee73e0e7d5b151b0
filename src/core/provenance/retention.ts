import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import type { FreeOptions, FreeResult } from "../../protocol/artifact";
import type { Archive } from "./archive/archive";
import { sliceOf } from "./slice";

const DAY_MS = 24 * 60 * 60 * 1000;
/** A cell in another process may have stored a content this recently, and not yet have written its row. */
const GRACE_MS = 60_000;

/** Frees the contents of old versions. Their records stay. */
export async function freeVersions(archive: Archive, options: FreeOptions): Promise<FreeResult> {
  const { keep = 1, olderThanDays = 0, undo = false } = options;
  const { sql, cells } = archive.store;
  const until = new Date(Date.now() - olderThanDays * DAY_MS).toISOString();
  const { freed, dropped } = sql.write(() => {
    const freed = sql.all<{ sha256: string }>(
      `UPDATE versions SET content = 'freed'
       WHERE content = 'stored' AND created_at <= ?
         AND version + ? <= (SELECT max(version) FROM versions AS newer WHERE newer.path = versions.path)
       RETURNING sha256`,
      ...[until, keep],
    );
    const forget = "DELETE FROM originals WHERE created_at <= ? RETURNING cell_id AS cellId, sha256";
    const dropped = undo ? sql.all<{ cellId: string; sha256: string }>(forget, until) : [];
    for (const cellId of new Set(dropped.map((row) => row.cellId))) cells.amend(cellId, { undoable: [] });
    return { freed, dropped };
  });
  return { versions: freed.length, bytes: await sweep(archive, [...freed, ...dropped]) };
}

/** Drops a session's figures, and those of its cells and generations that no file's replay needs. */
export async function forgetSession(archive: Archive, sessionKey: string): Promise<void> {
  const { sql } = archive.store;
  const released = sql.write(() => {
    const figures = "DELETE FROM versions WHERE session_key = ? AND kind = 'figure' RETURNING sha256";
    const released = sql.all<{ sha256: string | null }>(figures, sessionKey);
    const makers = archive.versions.ofSession(sessionKey).flatMap(({ cellId }) => cellId ?? []);
    const needed = JSON.stringify(sliceOf(archive, [...new Set(makers)], "history").steps.map(({ cellId }) => cellId));
    const unneeded = `cell_id IN (
      SELECT cell_id FROM cells WHERE session_key = ? AND cell_id NOT IN (SELECT value FROM json_each(?)))`;
    const traces = `DELETE FROM traces WHERE ${unneeded} RETURNING context AS sha256`;
    const contexts = sql.all<{ sha256: string | null }>(traces, sessionKey, needed);
    const originals = sql.all<{ sha256: string }>(
      `DELETE FROM originals WHERE ${unneeded} RETURNING sha256`,
      sessionKey,
      needed,
    );
    sql.run(`DELETE FROM cells WHERE ${unneeded}`, sessionKey, needed);
    // A replay needs a cell's code, and not what it printed.
    sql.run("UPDATE cells SET outcome = json_set(outcome, '$.outputs', json('[]')) WHERE session_key = ?", sessionKey);
    sql.run(
      `DELETE FROM generations WHERE session_key = ?
       AND NOT EXISTS (SELECT 1 FROM cells WHERE cells.generation_id = generations.generation_id)`,
      sessionKey,
    );
    return [...released, ...contexts, ...originals].filter(({ sha256 }) => sha256 !== null);
  });
  if (released.length > 0) await sweep(archive, released);
}

/** Removes the contents that no row names, and returns their size. Those just `released` need no grace. */
async function sweep(archive: Archive, released: { sha256: string | null }[]): Promise<number> {
  const skip = { names: [], markers: [] };
  const found = await archive.disk.run("scan", { root: archive.blobs, skip, sinceMs: 0, maxEntries: Infinity });
  const named = archive.store.sql.all<{ sha256: string }>(
    `SELECT sha256 FROM versions WHERE content = 'stored'
     UNION SELECT sha256 FROM originals UNION SELECT context FROM traces WHERE context IS NOT NULL`,
  );
  const wanted = new Set(named.map(({ sha256 }) => sha256));
  const ours = new Set(released.map(({ sha256 }) => sha256));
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
