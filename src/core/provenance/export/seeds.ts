// What an export needs to draw the recorded random numbers, and to put sets in the recorded order.
import type { Cells } from "../recipe/recipe";
import { linesOf } from "../recipe/what-ran";
import { SET_ORDER } from "../unrepeatable";

/** The code with a call before each statement that needs its cell's seed. `first` is the number of its first line. */
export function withSeeds(code: string, first: number, lines: number[], call: (line: number) => string): string {
  const seeded = new Set(lines);
  return linesOf(code)
    .map((text, index) =>
      // Nothing may come before a cell magic.
      seeded.has(first + index) && !/^\s*%%/.test(text)
        ? `${/^[ \t]*/.exec(text)?.[0] ?? ""}${call(first + index)}\n${text}`
        : text,
    )
    .join("");
}

/**
 * One process hashes strings with one seed, which is the first here. It is that of the last kernel whose code has sets,
 * and those of other such kernels follow. Empty for R, and for a record from before seeds.
 */
export function hashSeedsOf({ cells, generations }: Cells): number[] {
  const seeds = new Map(
    generations.map(({ generationId, language, seed }) => [generationId, language === "python" ? seed : undefined]),
  );
  const of = (some: Cells["cells"]): number[] => [
    ...new Set(some.toReversed().flatMap(({ generationId }) => seeds.get(generationId) ?? [])),
  ];
  const withSets = of(cells.filter(({ code }) => SET_ORDER.test(code)));
  return withSets.length > 0 ? withSets : of(cells).slice(0, 1);
}
