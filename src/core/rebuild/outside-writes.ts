// A replay changes nothing outside its scratch folder, unless it is allowed to.
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname } from "node:path";
import { AssayError } from "../../base/errors";
import { contains, isInside } from "../../base/paths";
import { listed } from "../../base/text";
import type { RecipeCell } from "../provenance/recipe/recipe";
import type { Today } from "./today";

const MAX_LISTED = 5;

export const HOW_TO_ALLOW =
  "To allow that, pass --allow-outside-writes (`allowOutsideWrites` in the SDK), or tick the box in the editor's plan.";

/** The files outside the workspace that these cells changed. */
export function outsideWritesOf(cells: RecipeCell[], today: Today): string[] {
  // A write through a link in the workspace goes to the replay's copy.
  const isLinked = (path: string): boolean =>
    today.linked.has(path) && !cells.some(({ code }) => code.includes(basename(dirname(path))));
  const seen = cells.flatMap(({ trace }) => trace.outside ?? []).filter((path) => !isLinked(path));
  // A file that last changed while another program of theirs ran is most likely that program's work.
  const blind = cells.filter(({ trace }) => trace.spawned ?? trace.unseen);
  const ranAt = (timeMs: number): boolean =>
    blind.some((cell) => timeMs > today.startOf(cell) && timeMs <= today.startOf(cell) + cell.durationMs);
  const read = new Set(cells.flatMap(({ inputs }) => inputs.map(({ path }) => path).filter((path) => !isInside(path))));
  const unseen = [...read].filter((path) => ranAt(today.fileAt(path)?.modifiedMs ?? -1));
  // A temporary file that has gone cannot be overwritten.
  return [...new Set([...seen, ...unseen])].filter((path) => !contains(tmpdir(), path) || existsSync(path));
}

/** Whether these cells could change a file outside that is not known of. Plain Python on the same inputs cannot. */
export function mayWriteUnseen(cells: RecipeCell[], today: Today): boolean {
  return cells.some((cell) => {
    const { native, spawned, outside } = cell.trace;
    return !today.ownCells.has(cell.cellId) || today.mayReadMore(cell) || Boolean(native ?? spawned ?? outside);
  });
}

export function refusalOf(paths: string[]): AssayError {
  return new AssayError(
    "provenance.outside-writes",
    `Nothing was replayed: the cells changed files outside the workspace (${listed(paths, MAX_LISTED)}), and would again.`,
    { remedy: HOW_TO_ALLOW },
  );
}

export function historyLeftOut(paths: string[]): string {
  const what = `changed files outside the workspace (${listed(paths, MAX_LISTED)})`;
  return `The rest of the history was not replayed, because it ${what}. ${HOW_TO_ALLOW}`;
}
