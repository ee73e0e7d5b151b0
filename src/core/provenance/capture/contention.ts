// Cells that run at the same time and write one file. A file is read when its cell ends, and by then it may hold the
// bytes of another.
import { join, posix } from "node:path";
import type { Archive } from "../archive/archive";
import { delegatingCells, fits, type Contender } from "./attribution";
import { aimedSoFar, hasLocalScratch, writtenSoFar } from "./kernel-files";
import type { Watcher } from "./watcher";

/** What a cell has written, as far as can be told now. */
interface Writes {
  seen: Set<string>;
  /** It names the file, and runs code that could write it unseen. */
  suspects(path: string): boolean;
}

/**
 * Finds the files that this cell and one that is not yet settled have both written, and marks them in both. It is
 * called after `files` were read: a cell that opens one only later has no part in those bytes, nor this one in its.
 */
export async function settle(archive: Archive, watcher: Watcher, own: Contender, files: string[]): Promise<void> {
  const rivals = [...own.rivals].filter(({ settled }) => !settled);
  if (rivals.length > 0) {
    const ours = await writesOf(own);
    const recorded = new Set(files);
    const above = delegatingCells(archive, own.cell);
    const contest = async (rival: Contender): Promise<void> => {
      const theirs = await writesOf(rival);
      // A parent names the files of its children in their tasks.
      const suspected = above.has(rival.cell.cellId) ? [] : files.filter((path) => theirs.suspects(path));
      const suspectedOfUs = [...theirs.seen].filter((path) => !recorded.has(path) && ours.suspects(path));
      const shared = [
        ...[...theirs.seen].filter((path) => recorded.has(path) || ours.seen.has(path)),
        ...(await changedDuring(archive, watcher, rival, suspected)),
        ...(await changedDuring(archive, watcher, own, suspectedOfUs)),
      ];
      for (const path of shared) for (const cell of [own, rival]) cell.contested.add(path);
    };
    await Promise.all(rivals.map(contest));
  }
  own.settled = true;
}

/**
 * The same for cells that could not be asked, as those of another process. Only their versions tell of them, so these
 * are corrected afterwards. It is called in the transaction that adds this cell's.
 */
export function settleWithStrangers(archive: Archive, own: Contender, files: string[], sinceSeq: number): void {
  const asked = new Set([...own.rivals].flatMap(({ cell, kernel }) => (hasLocalScratch(kernel) ? cell.cellId : [])));
  const written = new Set([...files, ...Object.keys(own.ended?.report.before ?? {})]);
  const { versions, store } = archive;
  const shared = versions.after(sinceSeq).filter(({ path, cellId }) => written.has(path) && !asked.has(cellId ?? ""));
  for (const [cellId, rows] of Map.groupBy(shared, ({ cellId }) => cellId)) {
    if (cellId === null) continue;
    const paths = new Set(rows.map(({ path }) => path));
    for (const path of paths) own.contested.add(path);
    for (const row of rows) versions.markAmbiguous(row);
    const artifacts = (store.cells.get(cellId)?.artifacts ?? []).map((artifact) =>
      paths.has(artifact.path) ? { ...artifact, attribution: "ambiguous" as const } : artifact,
    );
    store.cells.amend(cellId, { artifacts });
  }
}

async function writesOf({ cell, kernel, ended }: Contender): Promise<Writes> {
  const report = ended?.report;
  const [seen, aimed] = report
    ? [new Set([...report.writes, ...Object.keys(report.before)]), new Set(report.aimed)]
    : await Promise.all([writtenSoFar(kernel, cell.cellId), aimedSoFar(kernel, cell.cellId)]);
  const native = report?.native ?? (cell.language === "r" || aimed.size > 0);
  const patterns = [...aimed].filter((pattern) => pattern.includes("*"));
  const reads = new Set(report?.reads);
  return {
    seen,
    suspects: (path) =>
      aimed.has(path) ||
      patterns.some((pattern) => fits(path, pattern)) ||
      (native && !reads.has(path) && cell.code.includes(posix.basename(path))),
  };
}

async function changedDuring(
  archive: Archive,
  watcher: Watcher,
  { window }: Contender,
  paths: string[],
): Promise<string[]> {
  if (paths.length === 0) return [];
  const files = await archive.disk.run("stat", { paths: paths.map((path) => join(archive.workspace, path)) });
  return paths.filter((path, index) => files[index] && watcher.covers(window, { ...files[index], path }));
}
