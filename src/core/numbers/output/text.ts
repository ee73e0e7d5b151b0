// Finds the tables in plain text: those with rules between their columns, and those that are only aligned.
import { LONG_WORD } from "../text/numerals";
import { isFiller, isValue, type Field, type Piece } from "./reading";

interface Token {
  text: string;
  start: number;
  end: number;
}

/** A table, and the index of the first line after it. */
type Found = { rows: Field[][]; next: number } | undefined;

/** A longer line is read as several. */
const LINE = /.{1,1000}(?:$|[ ,])|.{1,1000}/g;
const RULE = /^[\s\-=+:|\u2500-\u257f]*$/;
const BAR = /[│┃┆║]|(?<![\\>]|>\|\w)\|/;
const TYPES =
  /^(?:\s*(?:<\w+>|---|[iuf]\d+|str|bool|cat|enum|date|datetime\S*|varchar|double|(?:u?int|float)\d+)(?!\S))+\s*$/;
/** As in "t = 2.1" and "AIC:  9482". */
const NAMES_A_VALUE = /[^\d\s]\s*[:=]\s*[-<\d]|\w=\w|:\s*$/;
const SUMMARY_FIELD = /(?:Min\.|1st Qu\.|Median|Mean|3rd Qu\.|Max\.|NA's) *: *\S+/g;
const SERIES_END = /^(?:Freq: \S+, )?(?:Name: (.*?), )?(?:Length: \d+, )?dtype: /;

export function piecesOfText(text: string): Piece[] {
  // A carriage return starts its line again, as in a progress bar.
  const whole = text.split(/\r?\n/).map((line) => line.slice(line.lastIndexOf("\r", line.length - 2) + 1));
  const lines = whole.flatMap((line) => line.replace(LONG_WORD, "…").match(LINE) ?? "");
  const pieces: Piece[] = [];
  for (let at = 0; at < lines.length;) {
    const table =
      ruled(lines, at) ??
      summary(lines, at) ??
      series(lines, at, true) ??
      aligned(lines, at) ??
      series(lines, at, false);
    pieces.push(table ? { type: "table", rows: table.rows } : { type: "line", text: lines[at] ?? "" });
    at = table?.next ?? at + 1;
  }
  return pieces;
}

/** polars, rich, DuckDB and Markdown. */
function ruled(lines: string[], at: number): Found {
  if (!BAR.test(lines[at] ?? "") || RULE.test(lines[at] ?? "")) return undefined;
  let next = at;
  while (lines[next]?.trim() && (BAR.test(lines[next] ?? "") || RULE.test(lines[next] ?? ""))) next++;
  const block = lines.slice(at, next);
  const divider = block.findIndex((line) => RULE.test(line) && /[─━═]|[-:]{2}/.test(line) && !line.includes("┆"));
  if (divider < 0) return { rows: block.map((line) => cellsOf(line).map((text) => ({ column: "", text }))), next };
  const headers = block.slice(0, divider).map(cellsOf);
  const names = headers.filter((cells, index) => index === 0 || !TYPES.test(cells.join(" ")));
  const nameAt = (index: number): string => names.map((cells) => cells[index]?.replace(/^---$/, "")).join("");
  const body = block.slice(divider).filter((line) => !RULE.test(line));
  const fieldAt = (text: string, index: number): Field => {
    const column = nameAt(index);
    return { column, text, isIndex: index === 0 && column === "" };
  };
  return { rows: body.map((line) => cellsOf(line).map(fieldAt)), next };
}

function cellsOf(line: string): string[] {
  const inner = line.trim().replace(/^[│┃║|]|[│┃║|]$/g, "");
  return inner.split(BAR).map((cell) => cell.replace(/^\s*\*\*(.*)\*\*\s*$/, "$1").trim());
}

/** R's summary of a data frame, whose headings are centred over fields such as "Mean   :20.09". */
function summary(lines: string[], at: number): Found {
  if (!/Min\. +:/.test(lines[at + 1] ?? "") || lines[at]?.includes(":")) return undefined;
  const headings = tokensOf(lines[at] ?? "");
  const rows: Field[][] = [];
  let next = at + 1;
  for (; lines[next]?.includes(":"); next++) {
    for (const { 0: field, index } of (lines[next] ?? "").matchAll(SUMMARY_FIELD)) {
      const [name = "", text = ""] = field.split(/ *: */);
      const column = headings.find(({ start, end }) => start < index + field.length && end > index)?.text ?? "";
      rows.push([
        { column: "", text: name, isIndex: true },
        { column, text },
      ]);
    }
  }
  return { rows, next };
}

/** pandas, R and statsmodels: each number ends where its heading ends. */
function aligned(lines: string[], at: number): Found {
  const upper = isUpperHeader(lines, at) ? tokensOf(lines[at] ?? "") : [];
  const top = upper.length > 0 ? at + 1 : at;
  const headerLine = lines[top] ?? "";
  const header = tokensOf(headerLine);
  if (header.length === 0 || RULE.test(headerLine) || NAMES_A_VALUE.test(headerLine)) return undefined;
  let next = top + 1;
  const isSpacer = (line: string | undefined): boolean => line !== undefined && (RULE.test(line) || TYPES.test(line));
  if (isSpacer(lines[next])) next++;
  // pandas puts the names of the index on a line of their own, padded to the width of the table.
  const indexNames = / {2}(?: \\)?$/.test(lines[next] ?? "") && !/\s\d/.test(lines[next] ?? "") ? lines[next++] : "";
  const first = tokensOf(lines[next] ?? "");
  if (!fitsUnder(header, lines[next]) || !(indexNames || isHeading(headerLine, header, first))) return undefined;

  const names = tokensOf(indexNames ?? "");
  const isVector =
    headerLine.endsWith(" ") && first.every(({ text }) => isValue(text)) && headingOver(header, first[0]);
  const rows: Field[][] = [];
  let index: Token[] = [];
  for (; fitsUnder(header, lines[next]) || continuesAfterGap(header, lines, next); next++) {
    const tokens = tokensOf(lines[next] ?? "");
    const isIndex = (token: Token): boolean =>
      names.length > 0 ? token.start <= (names.at(-1)?.end ?? 0) : token.end <= (header[0]?.start ?? 0);
    // An outer level of an index is printed only where it changes.
    const kept = names.length > 1 ? index.filter(({ end }) => end < (tokens[0]?.start ?? 0)) : [];
    index = [...kept, ...tokens.filter(isIndex)];
    const labels = index.map(({ text, start }): Field => {
      return { column: names.find((name) => name.start === start)?.text ?? "", text, isIndex: true };
    });
    const fields = tokens.flatMap((token, position): Field | [] => {
      const group = upper.findLast(({ start }) => start < token.end)?.text;
      const name = columnOf(header, token, tokens[position - 1]);
      return isIndex(token) ? [] : { column: group ? `${group} ${name}` : name, text: token.text };
    });
    rows.push([...labels, ...fields]);
    if (isVector) return { rows, next: next + 1 };
  }
  return { rows, next };
}

/** A line of numbers heads a table if it leaves room for the rows' names, or if R printed it, with a space at its end. */
function isHeading(line: string, header: Token[], firstRow: Token[]): boolean {
  const hasStub = (firstRow[0]?.end ?? 0) < (header[0]?.start ?? 0);
  const isData = header.some(({ text }) => isValue(text) && !text.endsWith("%"));
  if (/^\s*\[+[\d\s-]/.test(line)) return false;
  return !isData || (hasStub && header.length > 1) || (line.endsWith(" ") && !/\.\d/.test(line));
}

function isUpperHeader(lines: string[], at: number): boolean {
  const [upper = "", lower = ""] = lines.slice(at, at + 2);
  const isWords = (line: string): boolean => /^ +\S/.test(line) && !tokensOf(line).some(({ text }) => isValue(text));
  return isWords(upper) && isWords(lower) && upper.length === lower.length && !TYPES.test(lower);
}

function fitsUnder(header: Token[], line: string | undefined): boolean {
  if (line === undefined || /[:=] +[-\d]/.test(line)) return false;
  const tokens = tokensOf(line);
  const values = tokens.filter(({ text, end }) => (isValue(text) || isFiller(text)) && end > (header[0]?.start ?? 0));
  // A tibble aligns on the decimal point, so a number may end before its heading does.
  const fits = (value: Token): boolean =>
    header.some(({ end }) => end === value.end) || (header.length > 1 && !!headingOver(header, value));
  const numbers = values.filter(({ text }) => isValue(text));
  const isSentence = tokens.length > 3 && !line.includes("  ") && values.length < tokens.length / 2;
  return !isSentence && !RULE.test(line) && values.some(fits) && numbers.filter(fits).length >= numbers.length - 1;
}

/** scikit-learn leaves a line empty before its totals. */
function continuesAfterGap(header: Token[], lines: string[], at: number): boolean {
  return lines[at] === "" && lines[at + 1]?.length === lines[at - 1]?.length && /^ +accuracy/.test(lines[at + 1] ?? "")
    ? fitsUnder(header, lines[at + 1])
    : false;
}

function headingOver(header: Token[], token: Token | undefined): Token | undefined {
  return token && header.findLast(({ start, end }) => start < token.end && end > token.start);
}

/** A heading may be several words, as long as they all stand right of the column before. */
function columnOf(header: Token[], token: Token, previous: Token | undefined): string {
  const last = header.indexOf(headingOver(header, token) ?? token);
  const joins = (left: Token | undefined, right: Token | undefined): boolean =>
    !!left &&
    left.end + 1 === right?.start &&
    left.start > (previous?.end ?? -1) + (previous?.text.endsWith(".") ? 1 : 0);
  let first = last;
  while (joins(header[first - 1], header[first])) first--;
  const name = header.slice(first, last + 1).map(({ text }) => text);
  return [...name, ...(header[last + 1]?.text === "%" ? ["%"] : [])].join(" ");
}

/** A name and a number on each line, with the name of the index above and that of the values below. */
function series(lines: string[], at: number, needsEnd: boolean): Found {
  const entry = (line = ""): RegExpExecArray | null => {
    const match = /^(.*[^\s:=]) {2,}(\S+)$/.exec(line);
    return match && (isValue(match[2] ?? "") || isFiller(match[2] ?? "")) && !/[:=]\s|\.\d+ /.test(line) ? match : null;
  };
  // Within a run of entries, the first has been tried already.
  if (needsEnd && entry(lines[at]) && entry(lines[at - 1])) return undefined;
  const title = entry(lines[at]) ? "" : (lines[at] ?? "");
  const entries: RegExpExecArray[] = [];
  let next = title ? at + 1 : at;
  for (let match = entry(lines[next]); match; match = entry(lines[++next])) entries.push(match);
  const end = SERIES_END.exec(lines[next] ?? "");
  if (entries.length === 0 || (!end && (title || needsEnd)) || /\s\d|:/.test(title)) return undefined;
  let outer: string[] = [];
  const rows = entries.map(([, name = "", text = ""]): Field[] => {
    const levels = name.trim().split(/ {2,}/);
    outer = name.startsWith(" ") ? [...outer.slice(0, -levels.length), ...levels] : levels;
    const names = title.split(/ {2,}/);
    const index = outer.map((level, depth) => ({ column: names[depth] ?? "", text: level, isIndex: true }));
    return [...index, { column: end?.[1] ?? "", text }];
  });
  return { rows, next: end ? next + 1 : next };
}

function tokensOf(line: string): Token[] {
  const matches = [...line.matchAll(/[<>] \d\S*|\S+/g)].filter(([text]) => text !== "\\");
  return matches.map(({ 0: text, index }) => ({ text, start: index, end: index + text.length }));
}
