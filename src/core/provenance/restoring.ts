// Putting stored contents back into the workspace. What they replace is kept first, so that nothing is lost.
import { constants, copyFile } from "node:fs/promises";
import { AssayError } from "../../base/errors";
import { trySetMode, writeAtomically } from "../../base/files";
import type { VersionRow } from "../store/tables/versions";
import type { Archive } from "./archive/archive";
import { writablePath } from "./archive/paths";

/** Brings back the user's files that a cell overwrote or deleted, and returns their paths. */
export async function undoCell(archive: Archive, cellId: string): Promise<string[]> {
  const undoable = new Set(archive.store.cells.get(cellId)?.undoable);
  const originals = archive.originals.ofCell(cellId).filter(({ path }) => undoable.has(path));
  for (const { path, sha256, mode } of originals) await putBack(archive, path, sha256, mode);
  archive.store.cells.amend(cellId, { undoable: [] });
  return originals.map(({ path }) => path);
}

export async function restoreVersion(archive: Archive, row: VersionRow): Promise<void> {
  await storedContent(archive, row);
  await putBack(archive, row.path, row.sha256);
}

/** The file that holds a version's bytes. */
export async function storedContent(archive: Archive, row: VersionRow): Promise<string> {
  const path = archive.blobPath(row.sha256);
  if ((await archive.disk.run("stat", { paths: [path] }))[0]) return path;
  const why =
    row.content === "too-large" ? "it was too large" : row.content === "freed" ? "it was freed" : "it is gone";
  throw new AssayError("provenance.no-content", `Assay has no copy of version ${row.version} of ${row.path}: ${why}.`, {
    remedy: "Reproduce can rebuild it.",
  });
}

async function putBack(archive: Archive, label: string, sha256: string, mode?: number): Promise<void> {
  const path = await writablePath(archive.workspace, label);
  const replacedMode = await preserve(archive, label);
  await writeAtomically(path, async (temporary) => {
    await copyFile(archive.blobPath(sha256), temporary, constants.COPYFILE_FICLONE);
    await trySetMode(temporary, mode ?? replacedMode ?? 0o644);
  });
}

/** Makes a version of the file as it is now, unless it is one. Returns its mode. */
async function preserve(archive: Archive, path: string): Promise<number | undefined> {
  const [file] = await archive.keep([path]);
  if (!file || archive.versions.matching(path, file.sha256)) return file?.mode;
  if (!file.stored) {
    throw new AssayError("provenance.would-lose", `${path} has changed since, and Assay cannot keep a copy of it.`, {
      remedy: "Move it away and try again.",
    });
  }
  const { sha256, bytes, content, signature } = file;
  const nobody = { sessionKey: null, agentId: null, cellId: null, generationId: null, snapshotId: null };
  archive.versions.add({ ...nobody, path, kind: "file", attribution: "inferred", sha256, bytes, content, signature });
  return file.mode;
}
