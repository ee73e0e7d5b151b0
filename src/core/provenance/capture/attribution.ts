import { posix } from "node:path";
import type { Attribution } from "../../../protocol/artifact";
import type { Cell } from "../../../protocol/cell";
import type { Kernel } from "../../kernels/kernel";
import type { Archive } from "../archive/archive";
import type { FoundFile } from "../archive/disk";
import { aimedSoFar, writtenSoFar } from "./kernel-files";
import type { Report } from "./report";
import type { Watcher, Window } from "./watcher";

/** A cell, as the cells that run at the same time see it. */
export interface Contender {
  readonly cell: Cell;
  readonly kernel: Kernel;
  readonly window: Window;
  readonly rivals: Set<Contender>;
  /** What the user or a file tool wrote while it ran. */
  readonly foreign: Set<string>;
  /** Files that another cell did not claim because this one's code names them, with that cell. */
  readonly leftToIt: Map<string, Contender>;
  /** Files that another cell wrote too, while both ran. */
  readonly contested: Set<string>;
  /** Its files have been read, and checked against the writes of its rivals. */
  settled: boolean;
  ended?: { report: Report; atMs: number };
  /** Records files after the cell has ended. */
  claimLate(paths: string[]): Promise<void>;
}

/** Decides which of the files that changed without the kernel seeing it are this cell's, and how sure that is. */
export async function attribute(
  archive: Archive,
  watcher: Watcher,
  own: Contender,
  files: FoundFile[],
): Promise<Map<string, Attribution>> {
  const claimed = new Map<string, Attribution>();
  if (files.length === 0) return claimed;
  const above = delegatingCells(archive, own.cell);
  const rivals = await Promise.all(
    [...own.rivals].map(async (rival) => ({
      ...rival,
      writes: rival.ended ? new Set(rival.ended.report.writes) : await writtenSoFar(rival.kernel, rival.cell.cellId),
      aimed: rival.ended?.report.aimed ?? [...(await aimedSoFar(rival.kernel, rival.cell.cellId))],
    })),
  );
  for (const file of files) {
    const { path } = file;
    if (own.foreign.has(path) || archive.versions.latest(path)?.signature === file.signature) continue;
    const present = rivals.filter(
      ({ window, ended }) => watcher.covers(window, file) && (!ended || file.changedMs <= ended.atMs),
    );
    if (present.some(({ writes }) => writes.has(path))) continue;
    // A parent that has handed the work to this cell's agent is taken to be waiting for it.
    const able = present.filter(({ cell, ended }) => !above.has(cell.cellId) && (ended?.report.native ?? true));
    const ownClaim = able.length > 0 ? claimOn(path, own) : 0;
    const likelier = able.find((rival) => claimOn(path, rival, rival.aimed) > ownClaim);
    if (likelier) likelier.leftToIt.set(path, own);
    else claimed.set(path, able.length > 0 ? "ambiguous" : "inferred");
  }
  return claimed;
}

export function delegatingCells({ store }: Archive, { agentId }: Cell): Set<string> {
  const cells = new Set<string>();
  for (let child = store.children.get(agentId); child; child = store.children.get(child.parentAgentId)) {
    cells.add(child.cellId);
  }
  return cells;
}

/** How closely a cell names a file. To hand its path to a writer counts for more than to have its name in the code. */
export function claimOn(
  path: string,
  { cell, ended }: Pick<Contender, "cell" | "ended">,
  aimed = ended?.report.aimed ?? [],
): number {
  if (aimed.includes(path)) return Infinity;
  const name = posix.basename(path);
  const fitting = aimed.filter((pattern) => fits(path, pattern)).map((pattern) => pattern.replaceAll("*", "").length);
  return Math.max(cell.code.includes(name) ? name.length : 0, ...fitting);
}

/** A pattern also fits what is beneath it or begins with it: a data set's parts, a database's journal. */
export function fits(path: string, pattern: string): boolean {
  const [start = "", ...parts] = pattern.split("*");
  let position = path.startsWith(start) ? start.length : -1;
  for (const part of parts) {
    const found = position < 0 ? -1 : path.indexOf(part, position);
    position = found < 0 ? -1 : found + part.length;
  }
  return position >= 0;
}
