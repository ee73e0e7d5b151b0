// Puts a refresh's files into the workspace all together, even if the process dies half way, and takes them out again.
import { randomUUID } from "node:crypto";
import { constants, copyFile, mkdir, open, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { AssayError, messageOf } from "../../base/errors";
import { temporaryBeside, trySetMode } from "../../base/files";
import { listed } from "../../base/text";
import type { Undone } from "../../protocol/artifact";
import type { Move, RefreshRow } from "../store/tables/refreshes";
import type { Archive, KeptFile } from "./archive/archive";
import { isOpen } from "./archive/open-databases";
import { keepAsVersion } from "./archive/own-versions";
import { writablePath } from "./archive/paths";
import { prepareReplacement, putBack, type Replacement } from "./restoring";

export interface Incoming {
  path: string;
  sha256: string;
  /** Holds the bytes. */
  file: string;
  mode?: number;
}

/** Throws if the file cannot be replaced now, or not without loss. */
export async function checkReplaceable(archive: Archive, { path, sha256, file }: Incoming): Promise<void> {
  const { target, inPlace } = await prepareReplacement(archive, { path, sha256 }, file);
  if (process.platform !== "win32" || inPlace || !(await isOpen(target))) return;
  throw new AssayError("provenance.file-open", `${path} is open in another program.`, {
    remedy: "Close it, and try again.",
  });
}

/**
 * The new contents wait beside their files until `record` has been committed. From then on they go in, in this process
 * or in the next. Gives the id for Undo, or null for no files.
 */
export async function placeFiles(
  archive: Archive,
  incoming: Incoming[],
  record: (files: KeptFile[]) => void,
): Promise<string | null> {
  const { store } = archive;
  if (incoming.length === 0) {
    store.write(() => record([]));
    return null;
  }
  const refreshId = randomUUID();
  const planned: (Incoming & Replacement & Move)[] = [];
  for (const one of incoming) {
    const replacement = await prepareReplacement(archive, one, one.file);
    const before = replacement.replaced.get(one.path)?.sha256 ?? null;
    planned.push({ ...one, ...replacement, temporary: temporaryBeside(replacement.target), before, after: one.sha256 });
  }
  const moves = planned.map(({ path, temporary, before, after }) => ({ path, temporary, before, after }));
  store.refreshes.begin(refreshId, moves);
  try {
    const files = await stage(archive, planned);
    store.write(() => {
      for (const [path, file] of planned.flatMap(({ replaced }) => [...replaced])) {
        if (file.stored) keepAsVersion(archive, { ...file, path });
      }
      record(files);
      store.refreshes.setState(refreshId, "placing");
    });
  } catch (error) {
    await discard(archive, { refreshId, moves });
    throw error;
  }
  try {
    for (const replacement of planned) await moveIn(archive, replacement, replacement.temporary);
  } catch (error) {
    await takeOut(archive, moves).finally(() => discard(archive, { refreshId, moves }));
    throw new AssayError("provenance.not-placed", `The files were left as they were. ${messageOf(error)}`, {
      remedy: "Check that they can be written, and refresh again.",
      cause: error,
    });
  }
  store.refreshes.setState(refreshId, "done");
  return refreshId;
}

/** Completes what dead processes left. A file that has been changed since stays as it is. */
export async function finishPlacing(archive: Archive, { refreshId, state, moves }: RefreshRow): Promise<void> {
  if (state === "staging") return discard(archive, { refreshId, moves });
  for (const { path, temporary, before, after } of moves) {
    const [waiting, file] = await archive.hash([temporary, path]);
    if (waiting?.sha256 === after && (file?.sha256 ?? null) === before) {
      await moveIn(archive, await prepareReplacement(archive, { path, sha256: after }, temporary), temporary);
    }
    await rm(temporary, { force: true });
  }
  archive.store.refreshes.setState(refreshId, "done");
}

export function refreshToUndo({ store }: Archive, refreshId: string | undefined): RefreshRow {
  const row = store.refreshes.undoable(refreshId);
  if (row) return row;
  throw new AssayError("provenance.no-refresh", "There is no such refresh to undo, or it has been undone.", {
    remedy: "`assay versions FILE` lists the earlier versions of a file, and restores one.",
  });
}

/** Brings back the files as they were. `kept` names the versions that hold what has been edited since. */
export async function undoRefresh(archive: Archive, { refreshId, moves }: RefreshRow): Promise<Undone> {
  const files = await archive.hash(moves.map(({ path }) => path));
  const isEdited = ({ before, after }: Move, index: number): boolean =>
    ![before, after].includes(files[index]?.sha256 ?? null);
  const edited = new Set(moves.filter(isEdited).map(({ path }) => path));
  const kept = await takeOut(archive, moves);
  archive.store.refreshes.setState(refreshId, "undone");
  return { paths: moves.map(({ path }) => path), kept: kept.filter(({ path }) => edited.has(path)) };
}

async function stage(archive: Archive, planned: (Incoming & Replacement & Move)[]): Promise<KeptFile[]> {
  for (const { path, file, temporary, replaced, mode } of planned) {
    await mkdir(dirname(temporary), { recursive: true });
    await copyFile(file, temporary, constants.COPYFILE_FICLONE);
    await trySetMode(temporary, replaced.get(path)?.mode ?? mode ?? 0o644);
    await using handle = await open(temporary, "r+").catch(() => null);
    await handle?.sync();
  }
  const files = await archive.keep(planned.map(({ temporary }) => temporary));
  return planned.map(({ path, after }, index) => {
    const file = files[index];
    if (file?.sha256 === after) return file;
    throw new AssayError("provenance.not-placed", `The rebuilt ${path} changed before it could be put in place.`, {
      remedy: "Refresh it alone.",
    });
  });
}

async function moveIn(
  { workspace }: Archive,
  { path, target, replaced, inPlace }: Replacement,
  temporary: string,
): Promise<void> {
  for (const log of replaced.keys()) if (log !== path) await rm(await writablePath(workspace, log));
  if (!inPlace) return rename(temporary, target);
  await writeFile(target, await readFile(temporary), { flush: true });
  await rm(temporary);
}

/** A refusal comes before any file is touched. */
async function takeOut(archive: Archive, moves: Move[]): Promise<Undone["kept"]> {
  const files = await archive.hash(moves.map(({ path }) => path));
  const moved = moves.filter(({ before }, index) => (files[index]?.sha256 ?? null) !== before);
  const old = moved.flatMap(({ path, before }) => (before === null ? [] : { path, sha256: before }));
  const copies = await archive.disk.run("stat", { paths: old.map(({ sha256 }) => archive.blobPath(sha256)) });
  const lost = old.filter((_, index) => !copies[index]).map(({ path }) => path);
  if (lost.length > 0) {
    throw new AssayError("provenance.no-content", `Assay has no copy of ${listed(lost)} from before the refresh.`, {
      remedy: "Restore the other files one by one, from their versions.",
    });
  }
  const kept = await putBack(archive, old);
  const added = moved.filter(({ before }) => before === null);
  const now = await archive.hash(added.map(({ path }) => path));
  for (const [index, { path, after }] of added.entries()) {
    if (now[index]?.sha256 === after) await rm(await writablePath(archive.workspace, path));
  }
  return kept;
}

async function discard({ store }: Archive, { refreshId, moves }: Omit<RefreshRow, "state">): Promise<void> {
  for (const { temporary } of moves) await rm(temporary, { force: true });
  store.refreshes.delete(refreshId);
}
