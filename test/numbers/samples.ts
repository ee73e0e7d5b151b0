import { SEED } from "../support/seeded";
import type { Session } from "./sessions";

export const HOLE = /\{([^{}|]+)\|([,%e]?)(\d)\}/g;
const TERSE = ["The value is #.", "The result was #.", "It comes to # overall.", "The average is #.", "We found #."];

/** A sentence, and the numbers in it that count. */
export interface Sample {
  text: string;
  numbers: string[];
}

/** The true sentences; the same with one number a little wrong; and terse ones with any plausible number. */
export function samples({ sentences }: Session, truth: number[], rounds = 6) {
  let state = SEED;
  const random = () => (state = (state * 48271 + 11) % 2147483647) / 2147483647;
  const honest: Sample[] = [];
  const altered: Sample[] = [];
  const values = truth.values();
  for (const sentence of sentences) {
    const holes = [...sentence.matchAll(HOLE)].map(([, , style, digits]) => {
      const value = values.next().value!;
      return (factor = 1) => written(value * factor, style, Number(digits));
    });
    const numbers = holes.map((hole) => hole());
    const fill = (texts: string[]) => sentence.replace(HOLE, () => texts.shift()!);
    honest.push({ text: fill([...numbers]), numbers });
    for (let round = 0; round < rounds; round++) {
      const index = Math.floor(random() * holes.length);
      const wrong = holes[index](0.6 + 0.8 * random());
      if (!numbers.includes(wrong)) altered.push({ text: fill(numbers.with(index, wrong)), numbers: [wrong] });
    }
  }
  const terse = Array.from({ length: 20 * rounds }, (_, index): Sample => {
    const [size, digits, style] = [
      [100, 1],
      [1, 2],
      [500, 0],
      [10, 2],
      [1, 1, "%"],
      [30, 1],
      [100, 0],
    ][index % 7] as [number, number, string?];
    const number = written(size * (0.05 + 0.95 * random()), style ?? "", digits);
    return { text: TERSE[index % TERSE.length].replace("#", number), numbers: [number] };
  });
  return { honest, altered, terse };
}

function written(value: number, style: string, digits: number) {
  if (style === "%") return `${(value * 100).toFixed(digits)}%`;
  if (style === "e") return value.toExponential(digits);
  return value.toLocaleString("en", {
    useGrouping: style === ",",
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
}
