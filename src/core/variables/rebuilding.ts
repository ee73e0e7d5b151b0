import { escapeRegExp } from "../../base/text";
import type { Cell } from "../../protocol/cell";
import type { Store } from "../store/store";

/** A variable as it was after one cell of one generation. */
export interface PastVariable {
  generationId: string;
  asOfCellId: string;
  name: string;
}

/** Knows how variables flowed between cells. */
export interface VariableHistory {
  cellsThatBuild(variable: PastVariable): string[] | Promise<string[]>;
}

/** The cells that would rebuild a variable, in order. Where its history is unknown, those that mention it. */
export async function rebuildingCells(
  store: Store,
  history: VariableHistory | undefined,
  variable: PastVariable,
): Promise<string[]> {
  const known = (await history?.cellsThatBuild(variable)) ?? [];
  return known.length > 0 ? known : mentioningCells(store, variable);
}

/** The cells of a generation that ran after this one. */
export function cellsAfter(store: Store, generationId: string, cellId: string): string[] {
  return splitAt(store, generationId, cellId).after.map((cell) => cell.cellId);
}

function mentioningCells(store: Store, { generationId, asOfCellId, name }: PastVariable): string[] {
  const origin = store.generations.get(generationId)?.origin;
  const earlier = origin?.names.includes(name) ? mentioningCells(store, { ...origin, name }) : [];
  const word = new RegExp(`(?<![\\p{L}\\p{N}_])${escapeRegExp(name)}(?![\\p{L}\\p{N}_])`, "u");
  const own = splitAt(store, generationId, asOfCellId).through.filter((cell) => word.test(cell.code));
  return [...earlier, ...own.map((cell) => cell.cellId)];
}

function splitAt(store: Store, generationId: string, cellId: string): { through: Cell[]; after: Cell[] } {
  const cells = store.cells.ofGeneration(generationId);
  const end = cells.findIndex((cell) => cell.cellId === cellId) + 1;
  return { through: cells.slice(0, end), after: cells.slice(end) };
}
