// Finds the printed numbers that a claim may quote, and says how easily an invented number would have matched as well.
import { remembered } from "../provenance/graph/nodes";
import type { History, Shown, Step } from "./history";
import type { PrintedNumber } from "./printed";
import type { Claim } from "./prose/claims";
import type { Source } from "./source";
import { labelWords } from "./text/words";

export interface Match extends Shown {
  /** How well its label agrees with the claim's words. */
  score: number;
  /** What the printed value is multiplied by to give the written one. */
  factor: number;
  /** Why it is no proof. It completes "A cell showed this number, but…". */
  objection?: string | undefined;
}

/** A printed number on the scale of a claim, without its sign. */
interface Reading {
  shown: Shown;
  factor: number;
  value: number;
}

interface Label {
  row: string[];
  column: string[];
  /** From its title, and from the code behind it. */
  around: string[];
}

/** A match is no proof if an invented number would hit an equally well labelled one more often than this. */
const MAX_CHANCE = 0.025;
const MAX_MATCHES = 20;
/** What a word counts for, by where the prose has it. */
const WEIGHTS = { near: 1, sentence: 0.7, before: 0.3 };
const AROUND = 0.5;
/** For a label of which the prose names both the row and the column, or all that there is. */
const COMPLETE = 0.4;
/** For standing in the same cell, and again in the same row, as another number of the sentence. */
const BESIDE = 0.5;
/** An invented number is taken to fall within this factor of a real one. */
const SPREAD = 3;
const SIGNED = /coef|estimate|slope|beta|effect|change|trend|param|cor/i;
const INCIDENTAL = /intercept|const\b|omnibus|\(JB\)/i;

export class Matcher {
  readonly #labels = new Map<PrintedNumber, Label>();
  readonly #rowWords = new Map<Source, Set<string>>();
  readonly #arounds = new Map<string, string[]>();

  constructor(private readonly history: History) {}

  /**
   * Best first.
   * @param beside What other numbers of its sentence are known to quote.
   */
  matches(claim: Claim, beside: Shown[]): Match[] {
    const score = (shown: Shown): number => this.#score(claim, shown, beside);
    if (claim.bound) return this.#bounded(claim, score);
    const size = Math.abs(claim.value);
    const within = (numbers: Shown[], fits: (value: number) => boolean): Reading[] => {
      const readings: Reading[] = [];
      for (const shown of numbers) {
        for (const factor of factorsOf(claim, shown.number)) {
          const value = Math.abs(shown.number.value * factor);
          if (fits(value)) readings.push({ shown, factor, value });
        }
      }
      return readings;
    };
    const equal = within(this.history.shown, (value) => roundsTo(value, claim)).filter(
      ({ shown }) => !shown.number.bound,
    );
    if (equal.length === 0) return [];

    const scores = new Map<Shown, number>();
    const scoreOf = (shown: Shown): number => remembered(scores, shown, () => score(shown));
    const others = this.history.quantities.filter(({ number }) =>
      beside.every((taken) => taken.number.value !== number.value),
    );
    const nearby = within(
      others,
      (value) => value <= size * SPREAD + claim.step && value >= size / SPREAD - claim.step,
    );
    const chances = new Map<number, number>();
    const chanceAt = (least: number): number => {
      const isRival = (shown: Shown): boolean => scoreOf(shown) >= least - 1e-9;
      const targets = new Set(
        nearby.filter(({ shown }) => isRival(shown)).map(({ value }) => Math.round(value / claim.step)),
      );
      const chance = (targets.size * claim.step) / (Math.max(size, claim.step) * 2 * Math.log(SPREAD));
      if (chance <= MAX_CHANCE) return chance;
      // To hit one of the two or three numbers that the words single out is to be right.
      const rivals = new Set(others.filter(isRival).map(({ number }) => number.value));
      return chance * Math.max(0, 1 - 3 / rivals.size);
    };
    const ranked = equal
      .map((reading) => ({ ...reading, sign: compareSigns(claim, reading.shown.number) }))
      .filter(({ sign }) => sign !== "opposite")
      // Among equals, the latest is first.
      .reverse()
      .sort((a, b) => scoreOf(b.shown) - scoreOf(a.shown));
    return ranked.slice(0, MAX_MATCHES).map(({ shown, factor, sign }) => {
      const own = scoreOf(shown);
      const isChance = remembered(chances, own, () => chanceAt(own)) > MAX_CHANCE;
      const doubt = sign === "unsure" ? "its sign may differ" : this.#mislabelled(claim, shown, beside);
      const objection = doubt ?? (isChance ? "that may be chance" : undefined);
      return { ...shown, score: own, factor: shown.number.value * claim.value < 0 ? -factor : factor, objection };
    });
  }

  /** "p < 0.001" is true of many numbers, so only the words can tell which is meant. */
  #bounded(claim: Claim, score: (shown: Shown) => number): Match[] {
    // A summary's intercept and its tests of the residuals are seldom what is meant.
    const isIncidental = ({ number: { label } }: Shown): boolean =>
      INCIDENTAL.test(label) && !labelWords(label).some((word) => word !== "#p" && claim.words.sentence.has(word));
    const ranked = this.history.shown
      .filter(({ number }) => number.isPValue)
      .map((shown) => ({ ...shown, score: score(shown) - (isIncidental(shown) ? 0.5 : 0) }));
    const best = ranked.reduce((most, { score }) => Math.max(most, score), -Infinity);
    const meant = ranked.filter(({ score }) => score > best - 0.25);
    const holding = meant.filter(({ number }) => satisfies(number, claim));
    // The same test, run again, is no rival: it is for its standing to say which run counts.
    const isContested = meant.some((one) => holding.every(({ number }) => number.key !== one.number.key));
    const objection = isContested ? "other p-values fit these words as well" : undefined;
    return holding
      .reverse()
      .slice(0, MAX_MATCHES)
      .map((match) => ({ ...match, factor: 1, objection }));
  }

  #score({ words }: Claim, shown: Shown, beside: Shown[]): number {
    const weightOf = (word: string): number =>
      words.near.has(word)
        ? WEIGHTS.near
        : words.sentence.has(word)
          ? WEIGHTS.sentence
          : words.before.has(word)
            ? WEIGHTS.before
            : 0;
    const sum = (list: string[]): number => list.reduce((total, word) => total + weightOf(word), 0);
    const { row, column, around } = this.#labelOf(shown);
    const own = sum([...new Set([...row, ...column])]);
    const isComplete =
      own > 0 && !shown.number.listed && [row, column].every((part) => part.length === 0 || sum(part) > 0);
    const neighbours = beside.filter(({ source }) => source === shown.source);
    const isInRow = neighbours.some(
      ({ number }) => number.row === shown.number.row || number.column === shown.number.column,
    );
    const closeness = Number(neighbours.length > 0) + Number(isInRow);
    return own + AROUND * Math.min(3, sum(around)) + (isComplete ? COMPLETE : 0) + BESIDE * closeness;
  }

  /** The prose names another row or column of the same table, and not this one. */
  #mislabelled({ words }: Claim, match: Shown, beside: Shown[]): string | undefined {
    const { number, source } = match;
    const label = this.#labelOf(match);
    const rival = source.numbers.find((other) => {
      if (!isInGrid(other) || !isInGrid(number) || other.inTable !== number.inTable) return false;
      if (other.value === number.value) return false;
      if (beside.some((taken) => taken.number === other)) return false;
      const part = other.row === number.row ? "column" : other.column === number.column ? "row" : undefined;
      if (!part || label[part].length === 0) return false;
      const others = this.#labelOf({ number: other, source })[part];
      // What both labels have, as "cyl" in "cyl 4" and "cyl 8", speaks for neither.
      const named = others.filter((word) => !label[part].includes(word));
      const own = label[part].filter((word) => !others.includes(word));
      const isNamed = named.length > 0 && named.every((word) => words.near.has(word) && word !== "#count");
      return isNamed && own.length > 0 && !own.some((word) => words.sentence.has(word));
    });
    return rival && `the words point to ${rival.label}, which is ${rival.text}`;
  }

  #labelOf(shown: Shown): Label {
    const wordsOf = (text: string): string[] => this.history.wordsOf(text);
    return remembered(this.#labels, shown.number, () => {
      const { number, source } = shown;
      const [row, column] = [number.listed ? [] : wordsOf(number.row), wordsOf(number.column)];
      const printers = this.history.printersOf(shown);
      const own = number.isPValue ? [...column, "#p"] : column;
      const key = [source.cellId, number.inTable, number.context, ...printers.map(({ line }) => line)].join();
      const around = remembered(this.#arounds, key, () => this.#around(shown, printers));
      return { row, column: own, around: around.filter((word) => !row.includes(word) && !own.includes(word)) };
    });
  }

  #around({ number, source }: Shown, printers: Step[]): string[] {
    const wordsOf = (text: string): string[] => this.history.wordsOf(text);
    const code = printers.flatMap((step) => [step, ...step.names.flatMap((name) => this.history.valueAt(step, name))]);
    const texts = code.filter((step) => step.source === source || step.text.length < 120).map(({ text }) => text);
    const words = [...new Set([number.context, ...texts].flatMap(wordsOf))];
    if (!number.inTable) return words;
    // A formula names every row of its table, and so speaks for none.
    const rowWords = (): Set<string> =>
      new Set(source.numbers.flatMap(({ inTable, row }) => (inTable ? wordsOf(row) : [])));
    const rows = remembered(this.#rowWords, source, rowWords);
    return words.filter((word) => !rows.has(word));
  }
}

/** Lines such as "Gentoo: mean 217.2, sd 6.59" are a table in all but layout. */
function isInGrid({ inTable, row, column }: PrintedNumber): boolean {
  return inTable || (row !== "" && column !== "");
}

function factorsOf({ percent, scale }: Claim, printed: PrintedNumber): number[] {
  if (printed.percent) return percent ? [1] : [1, 0.01];
  return percent ? [1, 100] : scale === 1 ? [1] : [1, 1 / scale];
}

export function roundsTo(size: number, { value, step }: Pick<Claim, "value" | "step">): boolean {
  return Math.abs(size - Math.abs(value)) <= step * 0.500001;
}

/** "Fell by 0.41" is a fair account of -0.41, and "+0.41" is not. */
function compareSigns({ sign, value }: Claim, printed: PrintedNumber): "same" | "unsure" | "opposite" {
  if (value === 0) return "same";
  if (printed.value < 0) return sign === "-" || sign === "fall" ? "same" : sign === "+" ? "opposite" : "unsure";
  if (sign === "-") return "opposite";
  return sign === "fall" && SIGNED.test(printed.column) ? "unsure" : "same";
}

/** A printed 0.000 is below 0.001, and may or may not be below 0.0001. */
export function satisfies({ value, step, text, bound }: PrintedNumber, claim: Claim): boolean {
  if (claim.bound === ">") return bound !== "<" && value > claim.value;
  if (bound) return bound === "<" && value <= claim.value;
  return value < claim.value && (value > 0 || /^0(?:\.0)?$/.test(text) || step / 2 <= claim.value);
}
