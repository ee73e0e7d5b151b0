// The numbers that prose states, each with the words around it.
import { numeralsIn, type Numeral } from "../text/numerals";
import { proseWords } from "../text/words";
import { withoutMarkup, type Markup } from "./markup";

export interface Claim extends Numeral {
  /** 1e6 for "1.2 million". */
  scale: number;
  /** The sign that it is written with, or that its words imply. */
  sign: "+" | "-" | "rise" | "fall" | "none";
  /** It is a limit on a p-value, as in "p < 0.001". */
  bound?: "<" | ">";
  /** It follows a word such as "above", so it may be a threshold and no result. */
  isLimit: boolean;
  /** It is written as in "0,064". Its `text` has a point there. */
  hasDecimalComma?: boolean;
  /** Equal for the claims of one sentence, or one row of a table. */
  sentence: number;
  /** The words of its clause, of its sentence, and of the heading and sentence before. */
  words: Record<"near" | "sentence" | "before", Set<string>>;
}

const SCALE = /^(?:[ ~]?(thousand|million|billion|trillion)\b|(k|M|B)\b)/;
const SCALES: Record<string, number> = {
  thousand: 1e3,
  k: 1e3,
  million: 1e6,
  M: 1e6,
  billion: 1e9,
  B: 1e9,
  trillion: 1e12,
};
const DECIMAL_COMMA = /,(?:(?<=(?<![\d.,])0,)(?=\d)|(?<=(?<![\d.,([{])\d+,)(?=\d\d?(?![.,]?\d)))/g;
const YEAR = /^(?:1[89]|20)\d\d$/;
const SENTENCE_END =
  /(?<!\b(?:vs|al|e\.g|i\.e|[Aa]dj|approx))[.!?][*_)]*\s+(?=[^a-z\s])|\n\s*\n|\n(?=[ \t]*(?:[-*+#] |\||\\item))|\n(?<=(?:^#.*|[|\\][ \t]*)\r?\n)|\n(?= {2,}\S)/gm;
const CLAUSE_END = /[,;(]|\b(?:and|but|while|whereas|against|versus|vs|compared)\b/;
const P_BOUND =
  /\bp(?:s|[- ]values?)?[\s*_$}~]*(?:(?:was|were|is|are|of) )?(?:(<=?|≤|\\leq?|\\lt|\\textless|below|less than)|>=?|≥|\\geq?|\\gt|above|greater than)[\s*$~{}]*$/i;
const LIMIT =
  /(?:\b(?:above|below|over|under|than|least|most|exceed\w*|within|threshold|cut-?off)(?: of)?|[<>≤≥]=?|\\[lg]eq?)[\s$~]*$/i;
const ROUGHLY = /(?:\b(?:about|around|roughly|approximately|nearly|almost|some|over)|[~≈])\s*\$?$/i;
const FALL =
  /\b(?:f[ae]ll\w*|drop\w*|decreas\w+|declin\w+|reduc\w+|lower\w*|less|fewer|los[se]\w*|lost|negative\w*|below|down|minus|smaller|shorter|co(?:ol|ld)er|slower|shr[aiu]nk\w*|inverse\w*|deficit|costs?)\b/gi;
const RISE =
  /\b(?:r[io]se[sn]?|rais\w+|increas\w+|gr[eo]w\w*|gain\w*|higher|more|adds?|added|up|positive\w*|larger|greater)\b/gi;
/** How much of a long sentence is read on each side of a number. */
const REACH = 300;

export function claimsIn(source: string, markup: Markup = "markdown"): Claim[] {
  const text = withoutMarkup(source, markup).replace(DECIMAL_COMMA, ".");
  const claims: Claim[] = [];
  let [start, heading, previous] = [0, "", ""];
  let header: string[] | undefined;
  for (const end of [...[...text.matchAll(SENTENCE_END)].map((match) => match.index + match[0].length), text.length]) {
    const sentence = text.slice(start, end);
    const isRow = markup === "latex" ? /(?<!\\)&/.test(sentence) : /^\s*\|/.test(sentence);
    const cellsOf = (row: string): string[] => row.split(markup === "latex" ? /(?<!\\)&/ : "|");
    const numerals = numeralsIn(sentence).filter((numeral) => isStated(sentence, numeral));
    const before =
      numerals.length > 0
        ? proseWords(`${heading.trim().slice(-REACH)} ${previous.trim().slice(-REACH)}`)
        : new Set<string>();
    for (const [position, numeral] of numerals.entries()) {
      const claim = claimAt(sentence, numerals, position);
      if (isRow && header) {
        const cells = cellsOf(sentence);
        const column = cellsOf(sentence.slice(0, numeral.offset)).length - 1;
        const names = cells.filter((cell, index) => index !== column && (index < 2 || !/^[^\p{L}]*$/u.test(cell)));
        claim.words.near = claim.words.sentence = proseWords(`${header[column] ?? ""}; ${names.join("; ")}`);
        const bound = /([<>])[\s$]*$/.exec(sentence.slice(0, numeral.offset))?.[1] as Claim["bound"];
        if (bound && proseWords(header[column] ?? "").has("#p")) claim.bound = bound;
      }
      const offset = start + numeral.offset;
      claims.push({
        ...claim,
        offset,
        hasDecimalComma: !source.startsWith(numeral.text, offset),
        sentence: start,
        words: { ...claim.words, before },
      });
    }
    if (/^(?:#|\\(?:sub)*section|\\caption)|:\**$/.test(sentence.trim())) heading = sentence;
    else if (!isRow) previous = sentence;
    header = isRow ? (header ?? cellsOf(sentence)) : undefined;
    start = end;
  }
  return claims;
}

function isStated(sentence: string, { text, offset }: Numeral): boolean {
  const before = sentence.slice(Math.max(0, offset - 12), offset);
  return YEAR.test(text) ? /\bn\W*= ?$/i.test(before) : !/\^\{?$|\d{4}[-–/]$/.test(before);
}

function claimAt(sentence: string, numerals: Numeral[], position: number): Claim {
  const { [position - 1]: last, [position]: numeral = numerals[0] as Numeral, [position + 1]: next } = numerals;
  const end = numeral.offset + numeral.text.length;
  const left = sentence.slice(Math.max(0, numeral.offset - REACH), numeral.offset);
  const right = sentence.slice(end, end + REACH);
  const lead = last ? left.slice(-(numeral.offset - last.offset - last.text.length) || left.length) : left;
  // In "from 3 to 9" and "3–9", the second shares the words of the first.
  const isPaired = last !== undefined && /^\S{0,3}\s*(?:to|[-–,]+|±)\s*$/.test(lead);
  const nearLeft = (isPaired ? left : lead).split(CLAUSE_END).findLast((clause) => /\p{L}/u.test(clause)) ?? "";
  const nearRight = (next ? right.slice(0, next.offset - end) : right).split(CLAUSE_END)[0] ?? "";
  const near = proseWords(`${nearLeft} ${nearRight}`);
  const isWhole = numeral.step === 1 && !numeral.percent;
  if (/^\S{0,3}(?:[-–]+| to )\d/.test(right)) near.add("#min");
  if (isPaired && /to|[-–]/.test(lead)) near.add("#max");
  if (numeral.percent) near.add("#share");
  if (isWhole && /^[*_]* (?:\w+ ){0,2}(?:\w{2,}s|people|women|men|children)\b/.test(right)) near.add("#count");

  const word = SCALE.exec(right);
  const bound = P_BOUND.exec(left);
  const zeros = isWhole && ROUGHLY.test(left) ? (/0*$/.exec(numeral.text.replace(/\D/g, ""))?.[0].length ?? 0) : 0;
  return {
    ...numeral,
    step: numeral.value === 0 ? numeral.step : numeral.step * 10 ** zeros,
    scale: SCALES[word?.[1] ?? word?.[2] ?? ""] ?? 1,
    sign: signOf(numeral, left, nearRight),
    ...(bound && { bound: bound[1] ? ("<" as const) : (">" as const) }),
    isLimit: LIMIT.test(left) || /^\S* \S* ?or (?:more|less|older|above|below)/.test(right),
    sentence: 0,
    words: { near, sentence: new Set([...proseWords(`${left} ${right}`), ...near]), before: new Set() },
  };
}

/** Of several words of direction, as in "each rise in price lowers sales by 3", the nearest counts. */
function signOf({ text, value }: Numeral, left: string, right: string): Claim["sign"] {
  if (value < 0) return "-";
  if (text.startsWith("+") || /=[\s$*]*$/.test(left)) return "+";
  const distance = (words: RegExp): number =>
    Math.min(
      ...[...left.matchAll(words)].map((match) => left.length - match.index - match[0].length),
      ...[...right.slice(0, 30).matchAll(words)].map((match) => match.index / 2),
    );
  const [fall, rise] = [distance(FALL), distance(RISE)];
  return fall < rise ? "fall" : rise < Infinity ? "rise" : "none";
}
