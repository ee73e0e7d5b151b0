import type { RecipeCell } from "../provenance/recipe/recipe";
import { SIGNS } from "../provenance/unrepeatable";

/** For a replay that differs though no input, package or interpreter does. */
export function likelyCauseOf(cells: RecipeCell[]): string {
  const named = ({ cellId }: RecipeCell): string => `cell ${cellId.slice(0, 8)}`;
  const causes = SIGNS.flatMap(({ cause, calls, unless }) => {
    const cell = cells.find(({ code }) => calls.test(code));
    if (!cell || cells.some(({ code }) => unless?.test(code))) return [];
    return `${cause} (${named(cell)} uses ${calls.exec(cell.code)?.[0].replace(/\($/, "") ?? ""})`;
  });
  const online = cells.find(({ trace, code }) => trace.network ?? /["']https?:\/\//.test(code));
  if (online) causes.unshift(`the network (${named(online)} used it)`);
  const blind = cells.find(({ trace }) => trace.spawned ?? trace.unseen);
  if (blind && causes.length === 0) causes.push(`something that ${named(blind)} read without being seen`);
  const guess =
    causes.length > 0
      ? `The likely cause is ${causes.join(", or ")}.`
      : "A library may use the clock, chance or several threads.";
  return `No known input, package or interpreter has changed. ${guess}`;
}
