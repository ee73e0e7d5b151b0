import { listed } from "../../base/text";
import type { Cells, RecipeCell } from "../provenance/recipe/recipe";
import { signsOfChange } from "../provenance/unrepeatable";

const MAX_LISTED = 3;

const named = ({ cellId }: RecipeCell): string => `cell ${cellId.slice(0, 8)}`;

/** For a replay that differs though no input, package or interpreter does. */
export function likelyCauseOf(slice: Cells): string {
  const { cells } = slice;
  const hasSeeds = slice.generations.every(({ seed }) => seed !== undefined);
  const causes = signsOfChange(hasSeeds).flatMap(({ cause, calls, unless }) => {
    const cell = cells.find(({ code }) => calls.test(code));
    if (!cell || cells.some(({ code }) => unless?.test(code))) return [];
    return `${cause} (${named(cell)} uses ${calls.exec(cell.code)?.[0].replace(/\($/, "") ?? ""})`;
  });
  const online = cells.find(({ trace, code }) => trace.network ?? /["']https?:\/\//.test(code));
  if (online) causes.unshift(`the network (${named(online)} used it)`);
  if (causes.length === 0) causes.push(...hiddenCauseIn(cells));
  const guess =
    causes.length > 0
      ? `The likely cause is ${causes.join(", or ")}.`
      : "A library may use the clock, several threads, or random numbers of its own.";
  const old = hasSeeds
    ? ""
    : " This record is from before Assay kept seeds, so unseeded random numbers and the order of sets cannot be repeated.";
  return `No known input, package or interpreter has changed. ${guess}${old}`;
}

/** The result rests on Assay's record, where a reader would expect it to rest on the code. */
export function notesOnChance({ cells }: Cells): string[] {
  const unseeded = cells.filter(({ trace }) => trace.chance?.unseeded).map(named);
  if (unseeded.length === 0) return [];
  return [
    `The code is unseeded: ${listed(unseeded, MAX_LISTED)} drew random numbers, and the replay used the seed that ` +
      "was recorded. Run on its own, the code gives other numbers each time, unless it sets a seed.",
  ];
}

function hiddenCauseIn(cells: RecipeCell[]): string[] {
  const starter = cells.find(({ trace }) => trace.spawned);
  if (starter) return [`a program that ${named(starter)} started: what it read, or random numbers of its own`];
  const blind = cells.find(({ trace }) => trace.unseen);
  return blind ? [`something that ${named(blind)} read without being seen`] : [];
}
