import { listed } from "../../../base/text";
import type { ReplayPlan } from "../../../protocol/reproduction";
import type { Recipe, RecipeCell } from "./recipe";

const MAX_LISTED = 5;

export function planOf({ target, cells, generations }: Recipe): ReplayPlan {
  const languages = new Map(generations.map(({ generationId, language }) => [generationId, language]));
  const shown = ({ cellId, generationId, code }: RecipeCell): ReplayPlan["cells"][number] => ({
    cellId,
    language: languages.get(generationId) ?? "python",
    code,
  });
  const [slice, others] = [cells.filter(({ needed }) => needed), cells.filter(({ needed }) => !needed)];
  const [ofSlice, ofHistory] = [effectsOutside(slice), effectsOutside(others)];
  return {
    path: target.path,
    cells: slice.map(shown),
    otherCells: others.map(shown),
    outsideWrites: [...new Set(cells.flatMap(({ trace }) => trace.outside ?? []))],
    warnings: [
      ...ofSlice.map((effect) => `These cells ${effect}, and would again.`),
      ...ofHistory.map((effect) => `If these cells fail or differ, earlier ones run too, which ${effect}.`),
    ],
  };
}

function effectsOutside(cells: RecipeCell[]): string[] {
  const outside = [...new Set(cells.flatMap(({ trace }) => trace.outside ?? []))];
  return [
    ...(cells.some(({ trace }) => trace.network) ? ["used the network"] : []),
    ...(cells.some(({ trace }) => trace.spawned) ? ["started other programs"] : []),
    ...(outside.length > 0 ? [`changed files outside the workspace (${listed(outside, MAX_LISTED)})`] : []),
  ];
}
