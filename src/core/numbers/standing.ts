// Whether a printed number is a result that still holds.
import { remembered } from "../provenance/graph/nodes";
import { passedBy, type Passed } from "./code/typed";
import { signatureOf, type History, type Shown, type Step } from "./history";
import { numeralsIn, type Numeral } from "./text/numerals";
import type { Source } from "./source";
import { labelWords } from "./text/words";

export type Standing =
  | { is: "current" }
  | { is: "typed" | "doubtful"; reason: string }
  /** Another model said it, in these words. */
  | { is: "relayed"; answer: Answer }
  /** `reason` completes "It was computed…". Prose that has one of `ownWords` means this one and not its successor. */
  | { is: "stale" | "replaced"; reason: string; successor?: Shown | undefined; ownWords: string[] };

/** What a child or a sub-call answered. */
export interface Answer {
  text: string;
  /** Null for a sub-call, which computes nothing. */
  agentId: string | null;
}

/** What the cells alone do not tell. */
export interface Records {
  /** For the statement at each of these lines, a file behind it that has since changed. */
  changedBehind(source: Source, lines: number[]): Promise<(string | undefined)[]>;
  answersTo(source: Source): Answer[];
}

const FITS = /\.fit\w*\(|\b(?:g?lm|g?lmer|lme|aov|gam|nls|coxph|polr|glm\.nb|linregress|polyfit|curve_fit)\(/;
const ASKS = /\b(?:delegate|collect|llm_query\w*|llm)\(/;
const FILE_NAME = /["'][^"'\n]*\.[a-z]\w{1,6}["']/gi;
const WORDING = /^(?:befor|raw|origina|initial|first|old)$/;

export class Standings {
  readonly #passed = new Map<Step, Passed>();
  readonly #signatures = new Map<Step, string>();
  readonly #known = new Map<Shown["number"], Promise<Standing>>();
  readonly #work = new Map<Shown["number"], string[]>();

  constructor(
    private readonly history: History,
    private readonly records: Records,
  ) {}

  of(shown: Shown): Promise<Standing> {
    return remembered(this.#known, shown.number, () => this.#judge(shown));
  }

  async #judge(shown: Shown): Promise<Standing> {
    if (this.#isTyped(shown)) return { is: "typed", reason: "It was typed into a cell's code, not computed." };
    const answer = this.#relayed(shown);
    if (answer) return { is: "relayed", answer };

    const changed = await this.#changedBehind(shown);
    const path = changed.find(Boolean);
    if (path !== undefined && changed.includes(undefined))
      return { is: "doubtful", reason: `Part of its cell rests on ${path}, which has changed.` };
    const successor = await this.#successor(shown, path !== undefined);
    if (path !== undefined) return { is: "stale", reason: `before ${path} changed`, successor, ownWords: [] };
    if (successor && successor.number.value === shown.number.value) return { is: "current" };
    const discarded = this.#discardedModel(shown);
    if (discarded)
      return { is: "replaced", reason: "from a model that a later cell replaced", successor, ownWords: discarded };
    const isRedone = successor && this.#workOf(shown).every((word) => this.#workOf(successor).includes(word));
    return isRedone
      ? { is: "replaced", reason: "again by a later cell, with another result", successor, ownWords: [] }
      : { is: "current" };
  }

  #isTyped(shown: Shown): boolean {
    const asPrint = (step: Step): string =>
      this.history.callsPrinter(step) ? step.text.replace(/^[\w.]+/, "print") : step.text;
    const passed = (step: Step): Passed => remembered(this.#passed, step, () => passedBy(asPrint(step)));
    const steps = this.history.lineage(this.history.printersOf(shown), (step) => passed(step).names);
    return steps.some((step) => passed(step).literals.some((literal) => isShownAs(literal, shown.number)));
  }

  #relayed(shown: Shown): Answer | undefined {
    const asking = this.history.lineage(this.history.printersOf(shown)).filter(({ text }) => ASKS.test(text));
    const answers = [...new Set(asking.map(({ source }) => source))].flatMap((cell) => this.records.answersTo(cell));
    return answers.find(({ text }) => numeralsIn(text).some((said) => isShownAs(said, shown.number)));
  }

  #changedBehind(shown: Shown): Promise<(string | undefined)[]> {
    return this.records.changedBehind(
      shown.source,
      this.history.printersOf(shown).map(({ line }) => line),
    );
  }

  /** The same quantity, as the latest cell that rests on today's data showed it. */
  async #successor(shown: Shown, isStale: boolean): Promise<Shown | undefined> {
    const { sessionKey, agentId, cellId, repeats: first = cellId, code } = shown.source;
    const work = this.#workOf(shown).join();
    for (const source of this.history.after(shown.source).reverse()) {
      const isRerun = source.repeats === first || source.code === code;
      const isNear = source.sessionKey === sessionKey && source.agentId === agentId;
      const mayFollow = source.repeats === undefined ? isStale || isNear : isRerun;
      const next = mayFollow ? this.#counterpart(shown, source, isRerun) : undefined;
      // Only the same work on new data may correct a number, since other work may measure something else.
      if (!next || (isStale && source.repeats !== first && this.#workOf(next).join() !== work)) continue;
      if (!this.#isTyped(next) && !(await this.#changedBehind(next)).some(Boolean)) return next;
    }
    return undefined;
  }

  #counterpart(shown: Shown, source: Source, isRerun: boolean): Shown | undefined {
    const number = source.numbers.find(({ key }) => key === shown.number.key);
    const signatures = (one: Shown): string =>
      this.history
        .printersOf(one)
        .map((step) => remembered(this.#signatures, step, () => signatureOf(step)))
        .join();
    if (number && (isRerun || signatures({ number, source }) === signatures(shown))) return { number, source };
    if (shown.number.inTable) return undefined;
    const words = labelWords(shown.number.label).filter((word) => !WORDING.test(word));
    const alike = ({ source: cell }: Pick<Shown, "source">): Shown[] =>
      cell.numbers
        .filter(({ inTable, label }) => !inTable && words.every((word) => this.history.wordsOf(label).includes(word)))
        .map((number) => ({ number, source: cell }))
        .filter((one) => signatures(one) === signatures(shown));
    const [before, after] = [alike(shown), alike({ source })];
    return before.length === after.length
      ? after[before.findIndex(({ number }) => number === shown.number)]
      : undefined;
  }

  /** If it comes from a fit whose variable a later cell gave to another fit: the words that only the first has. */
  #discardedModel(shown: Shown): string[] | undefined {
    const printers = this.history.printersOf(shown);
    const outcomeOf = ({ text }: Step): string | undefined => /([\w.()]+)\s*~/.exec(text)?.[1]?.replace(/.*\(|\)/g, "");
    // A refresh runs only some cells again, so its order says nothing of what the author kept.
    const isSequel = (source: Source): boolean => source !== shown.source && source.repeats === undefined;
    const replacements = printers.map((printer) => {
      const fit = this.history.lineage([printer]).find(({ text, assigns }) => assigns.length > 0 && FITS.test(text));
      const later = fit?.assigns
        .flatMap((name) => this.history.assignmentsOf(fit.source, name))
        // A model of another outcome is another analysis.
        .filter((step) => outcomeOf(step) === outcomeOf(fit))
        .findLast(({ order, source, text }) => order > printer.order && isSequel(source) && FITS.test(text));
      return fit && later && { fit, later };
    });
    const [first] = replacements;
    if (!first || replacements.includes(undefined)) return undefined;
    // The same fit again, as after a restart, replaces nothing, unless it gave another result.
    if (first.fit.text === first.later.text) return undefined;
    const shared = labelWords(`${first.later.text} ${shown.number.label}`);
    return labelWords(first.fit.text).filter((word) => !shared.includes(word));
  }

  /** The words of the code behind a number, in order, without the names of variables and files. */
  #workOf(shown: Shown): string[] {
    return remembered(this.#work, shown.number, () => {
      const steps = this.history.lineage(this.history.printersOf(shown));
      const variables = labelWords(steps.flatMap(({ assigns }) => assigns).join(" "));
      const words = labelWords(steps.map(({ text }) => text.replace(FILE_NAME, "")).join("\n"));
      return words.filter((word) => !WORDING.test(word) && !variables.includes(word)).sort();
    });
  }
}

/** Whether printing the one, perhaps rounded or as a percentage, gives the other. */
function isShownAs({ value, step }: Pick<Numeral, "value" | "step">, shown: Shown["number"]): boolean {
  const tolerance = step < shown.step ? shown.step * 0.500001 : 0;
  return [value, ...(shown.percent ? [value * 100] : [])].some(
    (reading) => Math.abs(reading - shown.value) <= Math.max(tolerance, Math.abs(reading) * 1e-12),
  );
}
