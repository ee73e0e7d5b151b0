import type { CheckedNumber } from "../../protocol/conversation";

/** Code, links' targets, list numbering, headings' numbers, dates and times state no result. */
const NOT_RESULTS = new RegExp(
  [
    /^[ \t]*(`{3,}|~{3,})[^]*?(?:^[ \t]*\1|(?![^]))/,
    /`[^`\n]*`/,
    /\]\([^)\n]*\)/,
    /https?:\/\/\S+/,
    /^[ \t>#*]*\d+[.)](?=\s)/,
    /\b\d{4}-\d\d(?:-\d\d)?\b/,
    /\b\d{1,2}:\d\d(?::\d\d)?\b/,
  ]
    .map((part) => part.source)
    .join("|"),
  "gm",
);

const NUMBER =
  /(?<![\p{L}\p{N}_.])([-−]?)((?:\d{1,3}(?:[,\u202f\u00a0]\d{3})+(?!\d)|\d+)(?:\.(\d+))?|\.(\d+))(?:e([-+]?\d+))?(?!\.?\d)( ?%)?/giu;
const SCALE_WORDS = /^(?: ?(thousand|million|billion|trillion)\b|(k|M|B)\b)/;
const SCALES: Record<string, number> = {
  thousand: 1e3,
  k: 1e3,
  million: 1e6,
  M: 1e6,
  billion: 1e9,
  B: 1e9,
  trillion: 1e12,
};

interface Figure {
  text: string;
  value: number;
  /** The place value of its last digit. */
  step: number;
  percent: boolean;
  scale: number;
}

export interface Evidence {
  /** What cells showed, newest first. It is read only until every number is found. */
  cells: Iterable<{ cellId: string; text: string }>;
  /** What the user wrote. */
  given: string[];
}

/** The numbers of an answer, each with the cell whose output has it. Those that the user gave are left out. */
export function checkNumbers(answer: string, evidence: () => Evidence): CheckedNumber[] {
  const claims = figuresIn(answer.replace(NOT_RESULTS, " ")).filter(({ text }) => !/^(?:1[89]|20)\d\d$/.test(text));
  if (claims.length === 0) return [];
  const { cells, given } = evidence();
  const sources = new Map<Figure, string>();
  for (const { cellId, text } of cells) {
    const values = valuesIn(text);
    for (const claim of claims) if (!sources.has(claim) && isAmong(claim, values)) sources.set(claim, cellId);
    if (sources.size === claims.length) break;
  }
  const fromUser = sources.size < claims.length ? given.flatMap(valuesIn) : [];
  return claims
    .filter((claim) => sources.has(claim) || !isAmong(claim, fromUser))
    .map((claim) => ({ text: claim.text, cellId: sources.get(claim) ?? null }));
}

function figuresIn(text: string): Figure[] {
  return [...text.matchAll(NUMBER)].map((match) => {
    const [written, , , fraction, bareFraction, exponent = 0, percent] = match;
    const end = match.index + written.length;
    const word = SCALE_WORDS.exec(text.slice(end, end + 10));
    return {
      text: written,
      value: valueOf(match),
      step: 10 ** (Number(exponent) - (fraction ?? bareFraction ?? "").length),
      percent: percent !== undefined,
      scale: SCALES[word?.[1] ?? word?.[2] ?? ""] ?? 1,
    };
  });
}

/** A comma in output may group digits or separate values, as in CSV, so both readings count. */
function valuesIn(text: string): number[] {
  const values = new Set<number>();
  for (const reading of /\d,\d{3}/.test(text) ? [text, text.replaceAll(",", " ")] : [text]) {
    for (const match of reading.matchAll(NUMBER)) {
      const value = valueOf(match);
      values.add(value);
      if (match[0].endsWith("%")) values.add(value / 100);
    }
  }
  return [...values];
}

function valueOf({ 1: sign, 2: digits = "", 5: exponent }: RegExpExecArray): number {
  const plain = digits.replace(/[^\d.]/g, "");
  return (sign ? -1 : 1) * Number(exponent === undefined ? plain : `${plain}e${exponent}`);
}

/** "Fell by 3.2" is a fair account of -3.2, but a minus sign needs one in the output. */
function isAmong({ value, step, percent, scale }: Figure, values: number[]): boolean {
  const near = (reading: number): boolean => Math.abs(reading - value) <= (step / 2) * (1 + 1e-9);
  return values.some((shown) => {
    const signed = value < 0 ? shown : Math.abs(shown);
    return near(signed) || near(signed / scale) || (percent && near(signed * 100));
  });
}
