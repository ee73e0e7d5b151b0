import { posix } from "node:path";
import { isInside } from "../../../base/paths";
import type { Attribution } from "../../../protocol/artifact";
import type { Archive } from "../archive/archive";
import { databaseOfLog, isDatabaseLitter } from "../archive/companions";
import type { FoundFile } from "../archive/disk";
import { attribute, type Contender } from "./attribution";
import type { Copy } from "./originals";
import type { Report } from "./report";
import type { Watcher } from "./watcher";

/** What a cell left in the workspace. */
export interface Outputs {
  files: Map<string, Attribution>;
  /** What it made without the kernel seeing it. */
  newFolders: string[];
  newFiles: string[];
  /** Files of this machine that were replaced by those from the kernel's. */
  displaced: Copy[];
  /** Files that were there before it, and that it changed or removed without the kernel seeing it. */
  replacedUnseen: string[];
  /** More files changed than are listed. */
  truncated: boolean;
}

export async function localOutputs(
  archive: Archive,
  watcher: Watcher,
  own: Contender,
  report: Report,
): Promise<Outputs> {
  const files = new Map<string, Attribution>();
  const doubtful = new Set([...report.doubtful, ...own.foreign]);
  for (const path of report.writes.filter(isInside)) files.set(path, doubtful.has(path) ? "ambiguous" : "observed");
  const changed = report.native ? await watcher.changes(own.window) : [];
  const unseen = changed.filter(({ type, path }) => type === "file" && !files.has(path)).filter(mayBeOutput(report));
  const claimed = await attribute(archive, watcher, own, unseen);
  const isStray = strayWrites(report);
  for (const [path, attribution] of claimed) files.set(path, isStray(path) ? "ambiguous" : attribution);
  const born = changed.filter(({ bornMs, path }) => bornMs >= own.window.sinceMs || own.window.appeared.has(path));
  const young = new Set([...born.map(({ path }) => path), ...report.made]);
  const overwritten = [...claimed.keys()].filter((path) => !young.has(path) && !young.has(posix.dirname(path)));
  // Beside another cell, nothing tells which of them removed a file.
  const removed = report.native && own.rivals.size === 0 ? await watcher.removals(own.window) : [];
  return {
    files,
    newFolders: born.filter(({ type }) => type === "folder").map(({ path }) => path),
    newFiles: born.filter(({ path }) => claimed.has(path) && !(path in report.before)).map(({ path }) => path),
    displaced: [],
    replacedUnseen: [...overwritten, ...removed].filter(
      (path) => !(path in report.before) && !own.foreign.has(path) && !isDatabaseLitter({ path, bytes: 0 }),
    ),
    truncated: own.window.overflowed,
  };
}

/** When no statement could have written unseen, an input that changed or arrived did so by another program. */
function mayBeOutput({ statements, opened }: Report): (file: FoundFile) => boolean {
  const anyBlind = statements?.some(({ native }) => native) ?? true;
  const written = new Set(statements?.flatMap(({ writes }) => writes));
  const folders = [...new Set(statements?.flatMap(({ listings }) => listings.map(({ folder }) => `${folder}/`)))];
  const isInput = (path: string): boolean =>
    Object.hasOwn(opened, path) || folders.some((folder) => folder === "./" || path.startsWith(folder));
  // SQLite sets the owner of a log as it opens one, which the system reports as a change.
  const isLogAsRead = ({ path, bytes, modifiedMs }: FoundFile): boolean => {
    const [size, time = 0] = (databaseOfLog(path) !== undefined && Object.hasOwn(opened, path) && opened[path]) || [];
    return size === bytes && Math.abs(time - modifiedMs) < 1;
  };
  return (file) =>
    !isDatabaseLitter(file) && !isLogAsRead(file) && (anyBlind || written.has(file.path) || !isInput(file.path));
}

/** A write that no statement accounts for may be that of a process which is still at work for an earlier one. */
function strayWrites({ strays, statements = [] }: Report): (path: string) => boolean {
  const heard = statements.flatMap(({ watched }) => (watched && "writes" in watched ? watched.writes : []));
  const written = new Set([...statements.flatMap(({ writes }) => writes), ...heard]);
  const isWritten = (path: string): boolean =>
    written.has(path) || (path.includes("/") && isWritten(posix.dirname(path)));
  const anyBlind = statements.some(({ native, watched }) => native && !(watched && "writes" in watched));
  return (path) => strays && !anyBlind && !isWritten(path);
}
