// Putting stored contents back into the workspace. What they replace is kept first, so that nothing is lost.
import { constants, copyFile, readFile, rm, writeFile } from "node:fs/promises";
import { AssayError } from "../../base/errors";
import { trySetMode, writeAtomically } from "../../base/files";
import type { Target, Undone, UndoPlan } from "../../protocol/artifact";
import type { Original } from "../store/tables/originals";
import type { VersionRow } from "../store/tables/versions";
import type { Archive, KeptFile } from "./archive/archive";
import { databaseKindOf, isOpen, type DatabaseKind } from "./archive/open-databases";
import { keepAsVersion } from "./archive/own-versions";
import { writablePath } from "./archive/paths";
import { obstaclesTo } from "./rebuildable";

const LOGS: Record<DatabaseKind, string> = { sqlite: "-journal", "sqlite-wal": "-wal", duckdb: ".wal" };

type Content = Omit<Original, "mode"> & { mode?: number };

/** A content that is ready to go back. */
export interface Replacement extends Content {
  target: string;
  /** The file that is there now, and the logs that must go with it, by their labels. */
  replaced: Map<string, KeptFile>;
  /** An open connection would go on reading the old file, if a new one took its name. */
  inPlace: boolean;
}

export async function planUndo(archive: Archive, cellId: string): Promise<UndoPlan> {
  const originals = undoableOf(archive, cellId);
  const files = await archive.hash(originals.map(({ path }) => path));
  const changed = originals.filter(({ path, sha256 }, index) => {
    const file = files[index];
    return file && file.sha256 !== sha256 && file.sha256 !== archive.versions.madeBy(cellId, path)?.sha256;
  });
  return { paths: originals.map(({ path }) => path), changedSince: changed.map(({ path }) => path) };
}

/** Brings back the user's files that a cell overwrote or deleted. */
export async function undoCell(archive: Archive, cellId: string): Promise<Undone> {
  const { paths, changedSince } = await planUndo(archive, cellId);
  const kept = await putBack(archive, undoableOf(archive, cellId));
  archive.store.cells.amend(cellId, { undoable: [] });
  const changed = new Set(changedSince);
  return { paths, kept: kept.filter(({ path }) => changed.has(path)) };
}

/** Returns the version that holds what the file was until now. */
export async function restoreVersion(archive: Archive, row: VersionRow): Promise<Target | null> {
  await storedContent(archive, row);
  return (await putBack(archive, [row])).find(({ path }) => path === row.path) ?? null;
}

/** The file that holds a version's bytes. */
export async function storedContent(archive: Archive, row: VersionRow): Promise<string> {
  const path = archive.blobPath(row.sha256);
  if ((await archive.disk.run("stat", { paths: [path] }))[0]) return path;
  const why =
    row.content === "too-large" ? "it was too large" : row.content === "freed" ? "it was freed" : "it is gone";
  const obstacle = (await obstaclesTo(archive, [row])).get(row);
  throw new AssayError("provenance.no-content", `Assay has no copy of version ${row.version} of ${row.path}: ${why}.`, {
    remedy: obstacle ? `Look for it in a backup: ${obstacle}.` : "Reproduce can run its cells again.",
  });
}

function undoableOf({ store, originals }: Archive, cellId: string): Original[] {
  const undoable = new Set(store.cells.get(cellId)?.undoable);
  return originals.ofCell(cellId).filter(({ path }) => undoable.has(path));
}

/** A refusal comes before any file is touched. Returns the versions that hold what was replaced. */
export async function putBack(archive: Archive, contents: Content[]): Promise<Target[]> {
  const replacements: Replacement[] = [];
  for (const content of contents)
    replacements.push(await prepareReplacement(archive, content, archive.blobPath(content.sha256)));
  const kept = archive.store.write(() =>
    replacements
      .flatMap(({ replaced }) => [...replaced])
      .flatMap(([path, file]) => (file.stored ? keepAsVersion(archive, { ...file, path }) : [])),
  );
  for (const { path, target, sha256, mode, replaced, inPlace } of replacements) {
    for (const log of replaced.keys()) if (log !== path) await rm(await writablePath(archive.workspace, log));
    if (inPlace) {
      await writeFile(target, await readFile(archive.blobPath(sha256)), { flush: true });
      continue;
    }
    await writeAtomically(target, async (temporary) => {
      await copyFile(archive.blobPath(sha256), temporary, constants.COPYFILE_FICLONE);
      await trySetMode(temporary, mode ?? replaced.get(path)?.mode ?? 0o644);
    });
  }
  return kept;
}

/** Stores what is there now, and throws if it cannot give way to the content that `source` holds. */
export async function prepareReplacement(
  archive: Archive,
  { path, sha256, mode }: Content,
  source: string,
): Promise<Replacement> {
  const target = await writablePath(archive.workspace, path);
  const [file] = await archive.keep([path]);
  const kind = await databaseKindOf(file ? target : source);
  const replaced = new Map(file ? [[path, file]] : []);
  if (kind) {
    const [log] = await archive.keep([path + LOGS[kind]]);
    if (log && log.bytes > 0) replaced.set(path + LOGS[kind], log);
  }
  const inPlace = file !== null && kind === "sqlite" && replaced.size === 1;
  if (kind && !inPlace && (await isOpen(target))) {
    throw new AssayError("provenance.database-open", `${path} was not replaced, because a connection has it open.`, {
      remedy: "Close the connection, as with `con.close()`, or restart the kernel. Then try again: nothing is lost.",
    });
  }
  for (const [label, { stored, sha256 }] of replaced) {
    if (stored || archive.versions.matching(label, sha256)?.cellId) continue;
    throw new AssayError("provenance.would-lose", `${label} has changed since, and Assay cannot keep a copy of it.`, {
      remedy: "Move it away and try again.",
    });
  }
  return { path, sha256, mode, target, replaced, inPlace };
}
