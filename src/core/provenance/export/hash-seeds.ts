import type { Cells } from "../recipe/recipe";
import { SET_ORDER } from "../unrepeatable";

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
