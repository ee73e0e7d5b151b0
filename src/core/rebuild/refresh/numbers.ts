// The printed numbers that a refresh changed.
import type { Cell } from "../../../protocol/cell";
import { byImportance, type ChangedNumber } from "../../../protocol/refresh";
import { pairNumbers, printedNumbers, type PrintedNumber } from "../../numbers/printed";

const ALPHA = 0.05;

/** Two runs of one cell. */
export interface Rerun {
  cellId: string;
  before: Cell;
  after: Cell;
}

/** Those that may turn a conclusion come first. */
export function changedNumbers(runs: Rerun[]): ChangedNumber[] {
  const numbers = runs.flatMap(({ cellId, before, after }) =>
    pairNumbers(printedNumbers(before), printedNumbers(after))
      .filter(([old, now]) => old.value !== now.value)
      .map(([old, now]) => ({
        label: now.label,
        before: old.value,
        after: now.value,
        cellId,
        printed: { before: old.text, after: now.text },
        turn: turnOf(old, now),
      })),
  );
  return byImportance(numbers);
}

function turnOf(old: PrintedNumber, now: PrintedNumber): ChangedNumber["turn"] {
  if (old.isPValue && now.isPValue) return old.value < ALPHA === now.value < ALPHA ? null : "significance";
  return old.value * now.value < 0 ? "sign" : null;
}
