// Numbers as they are written, in prose and in output alike.

export interface Numeral {
  /** As written, with its sign and any percent sign. */
  text: string;
  /** Where it begins. */
  offset: number;
  /** 42.6 for "42.6%". */
  value: number;
  /** The place value of its last digit. */
  step: number;
  percent: boolean;
}

const DIGITS = String.raw`(?:[1-9]\d{0,2}(?:(?:[,\u202f\u00a0\u2009]|\{,\}|\\,)\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+`;
const TIMES_TEN = String.raw`\s?(?:[×x·]|\\times|\\cdot)\s?10(?:\^\{?[-−+]?\d+[}^]?|<sup>[-−]?\d+</sup>|⁻?[⁰¹²³⁴-⁹]+)`;
/** A dash after a digit is a range, and one after a letter is part of a name, as in COVID-19. */
const NUMERAL = new RegExp(
  String.raw`(?<![\p{L}\p{N}.]|[\p{L}\p{N}]_|\p{L}-)(?<sign>(?<![-%)])[-−+]|(?<=[\s(\[=])–)?(?<digits>${DIGITS})` +
    String.raw`(?<power>\.?[eE][-−+]?\d+|${TIMES_TEN})?(?!\.?\d)(?<percent>(?:[ \u202f\u00a0]|\\,)?\\?%)?`,
  "gu",
);
export const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

export const DATE_OR_TIME =
  /\b\d{4}-\d\d(?:-\d\d)?\b|\b\d{1,4}\/\d\d?\/\d{2,4}\b|(?:\b|T)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?\b/g;

/** Such as base64, or a sequence of genes. */
export const LONG_WORD = /[\p{L}\p{N}]{80,}/gu;

export function numeralsIn(text: string): Numeral[] {
  return [...text.matchAll(NUMERAL)].flatMap((match) => {
    const { sign = "+", digits = "", power = "", percent } = match.groups ?? {};
    const plain = digits.replace(/[^\d.]/g, "");
    const exponent = exponentOf(power);
    const value = Number(`${sign === "+" ? "" : "-"}${plain}e${exponent}`);
    const step = Number(`1e${exponent - (plain.split(".")[1]?.length ?? 0)}`);
    return Number.isFinite(value) ? { text: match[0], offset: match.index, value, step, percent: !!percent } : [];
  });
}

/** The text with each match turned to spaces, so that all else stays where it was. */
export function blanked(text: string, pattern: RegExp): string {
  return text.replace(pattern, (match) => match.replace(/[^\r\n]/g, " "));
}

function exponentOf(power: string): number {
  const written = power.replace(/^\D*?[×x·\\]\D*10/, "");
  const digits = written.replace(/[⁰¹²³⁴-⁹]/g, (digit) => String(SUPERSCRIPTS.indexOf(digit))).replace(/\D/g, "");
  return (/[-−⁻]/.test(written) ? -1 : 1) * Number(digits);
}
