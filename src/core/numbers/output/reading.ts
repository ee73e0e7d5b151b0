import type { Numeral } from "../text/numerals";

/** A number in some output, with the words that stand by it. Any of them may be "". */
export interface Reading extends Omit<Numeral, "offset"> {
  /** What it is about: a table's row, or the subject of its line. */
  row: string;
  /** What it measures: a table's column, or the name before it. */
  column: string;
  /** Words further off: a title, or the rest of its line. */
  context: string;
  /** It was printed as a limit, such as "< 2e-16". */
  bound?: "<" | ">";
  inTable?: boolean;
  /** Its row has no name: it is one of a listing of data. */
  listed?: boolean;
}

/** One cell of a table. */
export interface Field {
  column: string;
  text: string;
  /** It names its row, even if it is a number. */
  isIndex?: boolean;
}

/** Output is taken apart into these. */
export type Piece = { type: "line"; text: string } | { type: "table"; rows: Field[][] };

const VALUE = /^[<>]? ?[-−+]?[$€£]?(?:\d[\d,_]*(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)? ?%? ?[*.]*$/i;
const FILLER = /^(?:nan|nat|na|<na>|null|none|-?inf|[-*.…⋮<>\\]*)$/i;

/** Whether a table's cell holds one number and no words. */
export function isValue(text: string): boolean {
  return VALUE.test(text);
}

/** Whether it holds nothing: a missing value, an ellipsis or stars. */
export function isFiller(text: string): boolean {
  return FILLER.test(text);
}
