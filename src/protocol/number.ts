/**
 * `computed`: a cell computed it. `outdated`: a cell did, from data or code that has since been replaced.
 * `uncertain`: a cell showed such a number, but that may be chance. `unsourced`: no cell computed it.
 */
export type NumberStatus = "computed" | "outdated" | "uncertain" | "unsourced";

/** A number in an answer or a document, and the cell that computed it. */
export interface CheckedNumber {
  /** As it is written. */
  text: string;
  status: NumberStatus;
  /** Null when it is `uncertain` or `unsourced`. */
  cellId: string | null;
  /** What an outdated number has become, in the same format. Absent until a cell has computed that. */
  now?: string;
}

/** With what it takes to show it in its place. */
export interface MarkedNumber extends CheckedNumber {
  /** Where it begins in the text. */
  offset: number;
  /** Why it has that status, as a sentence. */
  reason: string;
  /** The output that it matched, also when that is `uncertain`. `line` is where the cell's code showed it. */
  match?: { cellId: string; childId?: string; line?: number | undefined; label: string; text: string };
}

/** A number in a manuscript. */
export interface DocumentNumber extends CheckedNumber {
  /** Relative to the workspace. */
  path: string;
  /** From 1. */
  line: number;
  /** Why it has that status, as a sentence. */
  reason: string;
}

/** As release 0.1.0 stored it, which matched by digits alone. */
export interface DigitMatch extends Pick<CheckedNumber, "text" | "cellId"> {
  status?: undefined;
}

export const STATUS_NAMES = {
  computed: "Computed",
  uncertain: "Uncertain",
  outdated: "Outdated",
  unsourced: "Unsourced",
};
export const DOCUMENT_ENDINGS = ["md", "markdown", "qmd", "rmd", "Rmd", "tex", "rnw", "Rnw"];

/** Whether its numbers can be checked. */
export function isDocument(path: string): boolean {
  return DOCUMENT_ENDINGS.some((ending) => path.toLowerCase().endsWith(`.${ending}`));
}

export function explainNumber({ reason, now }: MarkedNumber): string {
  return now === undefined ? reason : `${reason} It is now ${now}.`;
}

export function toCheckedNumber({ text, status, cellId, now }: CheckedNumber): CheckedNumber {
  return { text, status, cellId, ...(now !== undefined && { now }) };
}

/** "0.064 is now 0.026", "17% is unsourced". */
export function describeNumber({ text, status, now }: CheckedNumber): string {
  return now === undefined ? `${text} is ${status}` : `${text} is now ${now}`;
}
