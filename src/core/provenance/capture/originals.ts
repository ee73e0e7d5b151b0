import { mkdir, mkdtemp, readdir, realpath, rm } from "node:fs/promises";
import { join } from "node:path";
import { isInside } from "../../../base/paths";
import type { Kernel } from "../../kernels/kernel";
import type { Original } from "../../store/tables/originals";
import type { Archive } from "../archive/archive";
import { companionsOf, databaseOfLog } from "../archive/companions";
import type { Sized } from "../archive/own-versions";
import { fetchInto, hasLocalScratch, readScratch } from "./kernel-files";
import type { Report } from "./report";

export type Copy = Original & Sized;

/** Takes over the copies that the kernel made of files before the cell changed them. */
export async function takeOriginals(archive: Archive, kernel: Kernel, cellId: string, report: Report): Promise<Copy[]> {
  const copies = Object.entries(report.before).flatMap(([path, copy]) =>
    typeof copy === "number" && isInside(path) ? [{ path, name: String(copy) }] : [],
  );
  if (copies.length === 0) return [];
  const keepFrom = async (folder: string): Promise<Copy[]> => {
    const kept = await archive.keep(copies.map(({ name }) => join(folder, name)));
    return copies.flatMap(({ path }, index) => {
      const file = kept[index];
      return file?.stored ? [{ path, sha256: file.sha256, mode: file.mode, bytes: file.bytes }] : [];
    });
  };
  if (hasLocalScratch(kernel)) {
    const kept = await keptFolder(kernel, cellId);
    return kept === null ? [] : keepFrom(kept);
  }

  await mkdir(archive.blobs, { recursive: true, mode: 0o700 });
  const folder = await mkdtemp(join(archive.blobs, "fetched-"));
  try {
    for (const { name } of copies) {
      // A copy that does not arrive only means that Undo is not offered for its file.
      await fetchInto(kernel, `${kernel.scratch}/kept/${cellId}/${name}`, folder, name).catch(() => undefined);
    }
    return await keepFrom(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** The user's databases that the cell changed, as this kernel had left them. It makes no copy of its own writes. */
export async function lastStatesOfDatabases(archive: Archive, { before }: Report): Promise<Copy[]> {
  const rows = Object.keys(before)
    .filter((path) => before[path] === "own" && isUsersDatabase(archive, path))
    .flatMap((path) => archive.versions.lastWritten(path) ?? [])
    .filter(({ content }) => content === "stored");
  if (rows.length === 0) return [];
  const files = await archive.disk.run("stat", { paths: rows.map(({ path }) => join(archive.workspace, path)) });
  return rows.map(({ path, sha256, bytes }, index) => ({ path, sha256, bytes, mode: files[index]?.mode ?? 0o644 }));
}

/** A file that is still as a cell wrote it comes back through its versions. */
export function isUsers(archive: Archive, { path, sha256 }: Original): boolean {
  const latest = archive.versions.latest(path);
  return (
    latest?.sha256 !== sha256 || latest.cellId === null || latest.content !== "stored" || isUsersDatabase(archive, path)
  );
}

/** It holds the user's rows, however many cells have changed it since. */
function isUsersDatabase({ versions }: Archive, path: string): boolean {
  const isDatabase = companionsOf(path).some((companion) => databaseOfLog(companion.path) === path);
  return isDatabase && versions.get(path, 1)?.sessionKey === null;
}

/** Rebuilds the `before` of a report from what a kernel that died left in its scratch folder. */
export async function copiesLeftBy(archive: Archive, kernel: Kernel, cellId: string): Promise<Report["before"]> {
  const folder = hasLocalScratch(kernel) ? await keptFolder(kernel, cellId) : null;
  if (folder === null) return {};
  const names = await readdir(folder);
  const before: Report["before"] = {};
  for (const name of names.filter((name) => /^\d+\.path$/.test(name))) {
    const note = join(folder, name);
    const path = await readScratch(note);
    if (!isInside(path)) continue;
    const [now, copy] = await archive.hash([path, note.slice(0, -".path".length)]);
    if (now?.sha256 !== copy?.sha256) before[path] = Number.parseInt(name);
  }
  return before;
}

/** Null when there is none, or when a cell has made it a link to somewhere else. */
async function keptFolder(kernel: Kernel, cellId: string): Promise<string | null> {
  const folder = join(await realpath(kernel.scratch).catch(() => kernel.scratch), "kept", cellId);
  return (await realpath(folder).catch(() => null)) === folder ? folder : null;
}
