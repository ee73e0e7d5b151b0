// What the generator knows while it makes up a session: which files exist, and what each kernel holds.
import { createHash } from "node:crypto";
import type { Cell, Language } from "./session";

export type Weighted<T> = [weight: number, choice: T][];

export class Dice {
  readonly #seed: number;
  #throws = 0;

  constructor(seed: number) {
    this.#seed = seed;
  }

  between(low: number, high: number) {
    const bits = createHash("sha256").update(`${this.#seed} ${this.#throws++}`).digest().readUInt32BE();
    return low + (bits % (high - low + 1));
  }

  percent(chance: number) {
    return this.between(1, 100) <= chance;
  }

  pick<T>(choices: Iterable<T>): T {
    const all = [...choices];
    if (all.length === 0) throw new Unfit();
    return all[this.between(0, all.length - 1)]!;
  }

  /** The result of one of the choices that fit. */
  attempt<T>(choices: Weighted<() => T>): T {
    const tickets = choices.flatMap(([weight, choice]) => Array.from({ length: weight }, () => choice));
    for (;;) {
      const choice = this.pick(tickets);
      try {
        return choice();
      } catch (error) {
        if (!(error instanceof Unfit)) throw error;
      }
    }
  }
}

/** A choice needs something that the project does not have yet. It must ask for that before it changes anything. */
export class Unfit extends Error {}

/** The names in a kernel, by what they hold. A name never changes its kind, so any cell can run again. */
export class Namespace {
  lists: string[] = [];
  /** Each takes a list and returns one. */
  functions: string[] = [];
  tallies: string[] = [];
  frames: string[] = [];
  connections: string[] = [];
  /** Connections of DuckDB. */
  warehouses: string[] = [];
  arrays: string[] = [];
  figures: string[] = [];
  cells: Cell[] = [];

  constructor(readonly language: Language) {}
}

export const SURVEY = "raw/survey.csv";
export const OPTIONAL = "raw/extra.csv";
export const USER_DATABASE = "raw/lab.db";
export const CELL_DATABASE = "work.db";
export const LINK = "raw/latest.txt";
export const LINKED_FOLDER = "batch";
/** Where each link may lead. */
export const LINK_TARGETS = { [LINK]: ["first.txt", "second.txt"], [LINKED_FOLDER]: ["batch1", "batch2"] };
export const LINKED_FILES = ["raw/first.txt", "raw/second.txt", "batch1/counts.txt", "batch2/counts.txt"];

export class Project {
  readonly dice: Dice;
  readonly files: Record<string, string>;
  /** The tables that are on disk now, whoever made them. */
  readonly tables: Set<string>;
  readonly deleted = new Set<string>([OPTIONAL]);
  /** For each file that cells have written, how many did. */
  readonly versions = new Map<string, number>();
  readonly cells: Cell[] = [];
  #count = 0;

  constructor(seed: number) {
    this.dice = new Dice(seed);
    const tables = [SURVEY, "raw/sites.csv", "raw/weights.csv", "data/jan.csv", "data/feb.csv"];
    this.tables = new Set(tables);
    this.files = {
      ...Object.fromEntries(tables.map((path) => [path, this.table()])),
      ...Object.fromEntries(Object.keys(SOURCES).map((path) => [path, this.source(path)])),
      "data/notes.txt": "Collected by hand.\n",
      "out/README": "Results.\n",
      "parts/README": "Tables that are joined later.\n",
    };
  }

  /** No number comes twice, so a change to an input changes whatever truly depends on it. */
  number() {
    return 1000 + ++this.#count * 10;
  }

  name(prefix: string) {
    return `${prefix}${++this.#count}`;
  }

  table() {
    return `value\n${this.number()}\n${this.number()}\n`;
  }

  source(path: string) {
    return SOURCES[path]!(this.number());
  }

  /** A table to read. Those that cells made come up more often, which builds chains. */
  input() {
    const made = [...this.tables].filter((path) => this.versions.has(path));
    return this.dice.pick(made.length > 0 && this.dice.percent(40) ? made : this.tables);
  }

  result() {
    return this.dice.pick([...this.versions.keys()].filter((path) => this.tables.has(path)));
  }

  /** A path to write to, most often a new one. */
  output() {
    const old = [...this.versions.keys()].filter((path) => /^(out|parts)\//.test(path));
    if (old.length > 0 && this.dice.percent(8)) return this.dice.pick(old);
    return `${this.dice.percent(20) ? "parts" : "out"}/${this.name("t")}.csv`;
  }

  add(path: string) {
    if (path.endsWith(".csv")) this.tables.add(path);
    this.deleted.delete(path);
  }

  remove(path: string) {
    this.tables.delete(path);
    this.deleted.add(path);
  }
}

/** The user's code and settings. Each ends with a number, on which all that uses the file depends. */
export const SOURCES: Record<string, (number: number) => string> = {
  ".env": (number) => `SITE=north\nCUTOFF=${number}\n`,
  "settings.json": (number) => `{"limit": ${number}}\n`,
  "constants.py": (number) => `BASE = ${number}\n`,
  "helpers.py": (number) =>
    `from constants import BASE\n\ndef adjust(values):\n    return values + [BASE, OFFSET]\n\nOFFSET = ${number}\n`,
  "lab/__init__.py": (number) =>
    `from .units import UNIT\n\ndef convert(values):\n    return values + [UNIT, ${number}]\n`,
  "lab/units.py": (number) => `UNIT = ${number}\n`,
  "helpers.R": (number) => `shift <- function(values) c(values, ${number})\n`,
  "scripts/extend.py": (number) =>
    `import sys, offsets\ntext = open("${SURVEY}").read()\nopen(sys.argv[1], "w").write(text + f"{offsets.LAST}\\n${number}\\n")\n`,
  "scripts/offsets.py": (number) => `LAST = ${number}\n`,
};
