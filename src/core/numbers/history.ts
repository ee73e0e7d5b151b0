// The cells in their order, and the code that lies behind each printed number.
import { remembered } from "../provenance/graph/nodes";
import { holesOf, STRING, type Statement } from "./code/statements";
import type { PrintedNumber } from "./printed";
import type { Source } from "./source";
import { labelWords } from "./text/words";

/** A printed number in its cell. */
export interface Shown {
  number: PrintedNumber;
  source: Source;
}

/** A statement in its cell. `order` counts the statements of its kernel. */
export interface Step extends Statement {
  source: Source;
  order: number;
}

const MAX_LINEAGE = 60;
const DEFINES = /^(?:def |[\w.]+ *(?:<-|=) *function\b)/;

export class History {
  readonly shown: Shown[];
  /** Without those of earlier runs of the same code, which showed the same quantities. */
  readonly quantities: Shown[];
  readonly #words = new Map<string, string[]>();
  readonly #steps = new Map<Source, Step[]>();
  readonly #assignments = new Map<string, Step[]>();
  readonly #printers = new Map<PrintedNumber, Step[]>();

  /** @param sources Oldest first. */
  constructor(readonly sources: Source[]) {
    this.shown = sources.flatMap((source) => source.numbers.map((number) => ({ number, source })));
    const lastRuns = new Map(sources.map((source) => [source.code, source]));
    this.quantities = this.shown.filter(({ source }) => lastRuns.get(source.code) === source);
    let order = 0;
    for (const source of sources) {
      const steps = source.statements.map((statement) => ({ ...statement, source, order: order++ }));
      this.#steps.set(source, steps);
      for (const step of steps) for (const name of step.assigns) this.assignmentsOf(source, name).push(step);
    }
  }

  /** Labels and statements repeat a great deal. */
  wordsOf(text: string): string[] {
    return remembered(this.#words, text, () => labelWords(text));
  }

  after(source: Source): Source[] {
    return this.sources.slice(this.sources.indexOf(source) + 1);
  }

  /** Those in the same kernel as that cell, oldest first. */
  assignmentsOf({ sessionKey, agentId, language }: Source, name: string): Step[] {
    return remembered(this.#assignments, [sessionKey, agentId, language, name].join("\0"), () => []);
  }

  /** The statements that gave a name the value that it had at a step: the last to bind it, and those that added to it. */
  valueAt({ source, order }: Step, name: string): Step[] {
    const earlier = this.assignmentsOf(source, name).filter((step) => step.order < order);
    const adds = ({ text }: Step): boolean =>
      ["[", "$", ".append", ".update"].some((mark) => text.startsWith(name + mark));
    return earlier.slice(
      Math.max(
        0,
        earlier.findLastIndex((step) => !adds(step)),
      ),
    );
  }

  /** These steps, and the nearest of those behind them. */
  lineage(steps: Step[], namesOf = ({ names }: Step): string[] => names): Step[] {
    const reached = new Set(steps);
    for (const step of reached) {
      if (reached.size > MAX_LINEAGE) break;
      for (const name of namesOf(step)) for (const earlier of this.valueAt(step, name)) reached.add(earlier);
    }
    return [...reached];
  }

  /** Whether a statement is a call of the user's own function, which prints. */
  callsPrinter(step: Step): boolean {
    const name = /^([\w.]+)\(/.exec(step.text)?.[1];
    return name !== undefined && this.valueAt(step, name).some(({ text, shows }) => shows && DEFINES.test(text));
  }

  /** The statements that may have shown a number. Output has no line, so they are told by the words of its label. */
  printersOf({ number, source }: Shown): Step[] {
    return remembered(this.#printers, number, () => {
      const steps = this.#steps.get(source) ?? [];
      const showing = steps.filter((step) => step.shows || this.callsPrinter(step));
      if (showing.length <= 1) return showing.length > 0 ? showing : steps;
      const words = [number.row, number.column, number.context].flatMap((text) => this.wordsOf(text));
      const scores = showing.map(({ text }) => this.wordsOf(text).filter((word) => words.includes(word)).length);
      const best = Math.max(...scores);
      // A table's labels come from its data, so a word that it shares with a line of text is no guide.
      const isGuide = (step: Step): boolean => !number.inTable || !/^\w+\(f?["']/.test(step.text);
      const named = showing.filter((step, index) => scores[index] === best && isGuide(step));
      return named.length > 0 ? named : showing;
    });
  }
}

/** What a statement shows, without its wording. */
export function signatureOf({ text }: Step): string {
  const wording = new RegExp(String.raw`(?<=^(?:print|cat|display)\((?:[^()[\]]|\([^()]*\))*)${STRING.source}`, "g");
  const shown = text.replace(wording, (string) => holesOf(string).join());
  return shown.replace(/^(?:print|cat|display)\(([^]*)\)$/, "$1").replace(/[\s,]/g, "");
}
