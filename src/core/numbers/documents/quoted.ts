// The printed numbers that a project's record keeps: a manuscript has made them public already.
import type { QuotedNumber } from "../../../protocol/cell";
import type { MarkedNumber } from "../../../protocol/number";
import type { Store } from "../../store/store";
import type { PrintedNumber } from "../printed";
import { sourceOf } from "../source";

/** By cell. The same quantity in the cell's latest run goes along, so that a clone can say what a number is now. */
export function quotedNumbers({ cells }: Store, marks: MarkedNumber[]): Map<string, QuotedNumber[]> {
  const matches = marks.flatMap(({ cellId, match }) => (cellId !== null && match ? match : []));
  const keys = new Map<string, Set<string>>();
  const numbersOf = (cellId: string): PrintedNumber[] => {
    const cell = cells.get(cellId);
    return cell ? sourceOf(cell).numbers : [];
  };
  for (const [cellId, own] of Map.groupBy(matches, (match) => match.cellId)) {
    const quoted = numbersOf(cellId).filter((one) =>
      own.some(({ label, text }) => one.label === label && one.text === text),
    );
    const first = cells.firstRunOf(cellId);
    for (const id of [first, cellId, ...cells.repeatsOf(first).slice(0, 1)]) {
      keys.set(id, new Set([...(keys.get(id) ?? []), ...quoted.map(({ key }) => key)]));
    }
  }
  // The rest of a number's line may have others, which nobody quoted.
  const alone = (number: PrintedNumber): QuotedNumber => ({
    ...number,
    context: number.context.replace(/\S*\d\S*/g, ""),
  });
  return new Map(
    [...keys].map(([id, own]) => [
      id,
      numbersOf(id)
        .filter(({ key }) => own.has(key))
        .map(alone),
    ]),
  );
}
