// The numbers in a cell's output, each with a label.
import { stripVTControlCharacters } from "node:util";
import { clip } from "../../base/text";
import type { Cell, Output } from "../../protocol/cell";
import { captionedExpressions, lastStepOf, shownExpressions } from "./code/shown";
import { piecesOfHtml } from "./output/html";
import { readLine, readTable } from "./output/labels";
import type { Piece, Reading } from "./output/reading";
import { piecesOfText } from "./output/text";

export interface PrintedNumber extends Reading {
  /** Its row and column, for people: "density p-value". Never empty. */
  label: string;
  /** Unique in its cell, and the same when the cell is run on other data. */
  key: string;
  isPValue: boolean;
}

/** Of a longer output, the start and the end are read. */
const CHARACTERS = 60_000;
const HTML_CHARACTERS = 300_000;
const NOISE =
  /^Signif\. codes|Warning\b.*:|\d(?:it\/s|s\/it)\]|^(?:CPU times|Wall time|memory usage|dtypes?):|characters omitted|^\w*\(formula =|^alternative hyp/;
const P_VALUE =
  /(?:^|[\s_.($])(?:p[-_. ]?val(?:ue)?s?|p[-_. ]?(?:adj|unc|corr)\w*)(?![a-z])|(?:^|[\s_])p$|^p_|\bP ?> ?\|?\w|\b(?:Pr|Prob) ?\(/i;
const PLAIN_P = /^(?:p|pval(?:ue)?s?|p[._ ]value|P ?> ?\|\w\||Pr\(>.*\))$/i;

export function printedNumbers({
  code,
  language,
  outputs,
  quoted,
}: Pick<Cell, "code" | "language" | "outputs" | "quoted">): PrintedNumber[] {
  if (quoted) return quoted;
  let title = "";
  // Whether the title is the line just before.
  let isFresh = false;
  const groups = outputs.flatMap(piecesOf).flatMap((piece) => {
    if (piece.type === "table") return [readTable(piece.rows, title)];
    if (NOISE.test(piece.text)) return [];
    const readings = readLine(piece.text, title);
    const caption = isFresh && title.endsWith(":") ? title.slice(0, -1) : "";
    isFresh = readings.length === 0 && /\p{L}/u.test(piece.text);
    if (isFresh) title = piece.text.trim().slice(0, 100);
    return readings.length > 0 ? [readings.map((reading) => ({ ...reading, column: reading.column || caption }))] : [];
  });
  const seen = new Map<string, number>();
  return namedByCode(withPValuesNamed(groups, code), shownExpressions(code, language)).map((reading) => {
    const { row, column, context, listed, value } = reading;
    const name = [listed ? `row ${row}` : row, PLAIN_P.test(column) ? "p-value" : column].filter(Boolean);
    const label = name.join(" ") || context.replace(/:$/, "") || "value";
    const count = seen.get(label) ?? 0;
    seen.set(label, count + 1);
    const isPValue = value >= 0 && value <= 1 && (P_VALUE.test(column) || P_VALUE.test(row));
    return { ...reading, label, key: `${label}#${count}`, isPValue };
  });
}

/** The numbers that two runs of a cell both printed, whether or not they differ. */
export function pairNumbers(before: PrintedNumber[], after: PrintedNumber[]): [PrintedNumber, PrintedNumber][] {
  const later = new Map(after.map((number) => [number.key, number]));
  return before.flatMap((number) => {
    const other = later.get(number.key);
    return other ? [[number, other] satisfies [PrintedNumber, PrintedNumber]] : [];
  });
}

function piecesOf(output: Output): Piece[] {
  const ofText = (text: string): Piece[] => piecesOfText(stripVTControlCharacters(clip(text, CHARACTERS)));
  if (output.type !== "display") return ofText(output.text);
  const { "text/plain": plain = "", "text/markdown": markdown, "text/html": html, ...others } = output.display.data;
  if (markdown) return ofText(markdown);
  // A frame's HTML has whole labels and more digits than its text. A summary of statsmodels is plainer as text.
  if (html && html.length < HTML_CHARACTERS && !/class="simpletable"|<pre\b/.test(html)) return piecesOfHtml(html);
  return Object.keys(others).some((type) => type.startsWith("image/")) ? [] : ofText(plain);
}

/** Only the code says that the last number of `print("t-test:", t, p)` is a p-value. */
function withPValuesNamed(groups: Reading[][], code: string): Reading[][] {
  const prints = captionedExpressions(code);
  return groups.map((group) => {
    const [first] = group;
    const fitting = prints.filter(
      ({ word, expressions }) => expressions.length === group.length && first?.context.includes(word),
    );
    if (fitting.length !== 1 || first?.inTable || group.some(({ column }) => P_VALUE.test(column))) return group;
    return group.map((reading, index) => {
      const isP = P_VALUE.test(fitting[0]?.expressions[index] ?? "");
      return isP ? { ...reading, row: `${reading.row} ${reading.column}`.trim(), column: "p-value" } : reading;
    });
  });
}

/** What `print(slope, p)` shows has no words, so it takes the names in the code. */
function namedByCode(groups: Reading[][], shown: string[][]): Reading[] {
  const bare = groups.filter((group) => group.every(({ column }) => column === ""));
  const namesOf = (group: Reading[]): string[] | undefined => {
    if (groups.length === shown.length) return shown[groups.indexOf(group)];
    if (bare.length === shown.length) return shown[bare.indexOf(group)];
    const fitting = shown.filter(({ length }) => length === group.length);
    return fitting.length === 1 ? fitting[0] : undefined;
  };
  return groups.flatMap((group) => {
    if (group.some(({ column }) => column !== "")) return group;
    const names = namesOf(group);
    return group.map((reading, index) => {
      const name = names?.length === group.length ? names[index] : names?.length === 1 ? names[0] : undefined;
      if (name === undefined) return reading;
      const column = reading.row === "" ? name.slice(0, 80) : lastStepOf(name);
      return { ...reading, column, context: `${reading.context} ${name}`.trim() };
    });
  });
}
