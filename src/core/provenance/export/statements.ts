// What an export adds around the statements of a cell: their seeds, and leave to fail.
import type { RecipeCell } from "../recipe/recipe";
import { linesOf } from "../recipe/what-ran";
import { literal } from "./literals";

export interface Dialect {
  /** The name of the function that takes a cell's seed and a line. */
  seeder: string;
  /** Code that goes on if this statement fails. */
  tolerate: (statement: string) => string;
}

/** A statement may begin where a longer one ends, after a semicolon. */
const MAY_END_ANOTHER = /[)\]}'"]\s*;/;
const CELL_MAGIC = /^\s*%%/;

/** `code` is a part of the cell's, which begins at its line `first`. */
export function withAdditions(cell: RecipeCell, code: string, first: number, { seeder, tolerate }: Dialect): string {
  const { chance, effects } = cell.trace;
  const [seeded, mayFail] = [new Set(chance?.lines), new Set(cell.mayFail)];
  const lines = linesOf(code);
  const inside = (effects.lines ?? []).filter((line) => line > first && line < first + lines.length);
  const starts = [...new Set([first, ...inside])];
  const pieces = starts.map((line, index) => {
    const end = starts[index + 1] ?? first + lines.length;
    const text = lines.slice(line - first, end - first).join("");
    if (CELL_MAGIC.test(text)) return text;
    const standsAlone = [line, end].every((at) => !MAY_END_ANOTHER.test(lines[at - first] ?? ""));
    const seed = chance && seeded.has(line) ? `${indentOf(text)}${seeder}(${literal(chance.seed)}, ${line})\n` : "";
    return seed + (mayFail.has(line) && standsAlone ? `${tolerate(text.trimEnd())}\n` : text);
  });
  return pieces.join("");
}

export function indentOf(code: string): string {
  return /^[ \t]*/.exec(code)?.[0] ?? "";
}
