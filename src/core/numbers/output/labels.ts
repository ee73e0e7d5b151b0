// Gives each number in a table or a line the words that name it.
import { blanked, DATE_OR_TIME, numeralsIn, type Numeral } from "../text/numerals";
import { isFiller, isValue, type Field, type Reading } from "./reading";

/** What libraries wrap around values, and numbers that are part of a name. */
const WRAPPING =
  /\b(?:np\.\w+|array|tensor|Decimal)(?=\()|^\s*\[\d+,?\]|\b0x[\da-f]+|\b\d+(?:st|nd|rd|th)\b|\b\d{1,2} [A-Z][a-z]{2} \d{4}\b/g;
const LEVEL = /\d+ ?(?:%|percent) (?=CI\b|confidence|credible)/gi;
const SHAPE = /^\s*(?:.*shape\W*)?\((\d[\d_,]*), (\d+)\)\s*$|^# A tibble: ([\d,]+) [×x] (\d+)/i;
const LIMITS = new Map([
  ["[0.025", "CI lower"],
  ["2.5 %", "CI lower"],
  ["0.975]", "CI upper"],
  ["97.5 %", "CI upper"],
]);
const LABEL_CHARACTERS = 60;

export function readTable(rows: Field[][], title: string): Reading[] {
  const firstValues = rows.map((fields) => fields.find(({ isIndex }) => !isIndex)?.text ?? "");
  // A first column of whole numbers that all differ is what the table was grouped by.
  const hasKeys = rows.length > 1 && new Set(firstValues).size === rows.length && firstValues.every(isWhole);
  // In polars' summary, "25%" is a name like "mean" above it.
  const hasNames =
    firstValues.filter((text) => !isFiller(text) && isWords({ column: "", text })).length > rows.length / 2;
  return rows.flatMap((fields, position) => {
    const index = fields.filter(({ isIndex, text }) => isIndex && text !== "");
    const cells = fields.filter(({ isIndex, text }) => !isIndex && !isFiller(text));
    const words = cells.filter(
      (field) => isWords(field) || (hasNames && field === fields.find(({ isIndex }) => !isIndex)),
    );
    const keys = hasKeys && cells.length > 1 ? cells.slice(0, 1) : [];
    const named = index.filter(({ column, text }) => column || !isWhole(text));
    const names = [named, words, keys].find(({ length }) => length > 0) ?? [];
    const listed = names.length === 0 && rows.length > 1;
    const row = listed ? (index[0]?.text ?? `${position + 1}`).replace(/\D/g, "") : names.map(nameOf).join(" ");
    const context = [title, ...names.map(({ column }) => column), ...words.map(({ text }) => text)].join(" ").trim();
    return cells
      .filter((field) => !words.includes(field) && !names.includes(field))
      .flatMap(({ column, text }) =>
        readLine(text).map((reading) => {
          const name = `${LIMITS.get(column) ?? column} ${reading.column}`.trim();
          return { ...reading, row, column: name, context, inTable: true, listed };
        }),
      );
  });
}

function isWhole(text: string): boolean {
  return /^\[?\d+[,:]?\]?$/.test(text);
}

/** "3.2 (1.1)" and "n = 40" hold numbers. "Site 4" and a date are names. */
function isWords({ text }: Field): boolean {
  return !isValue(text) && (!/^[^\p{L}]*\d[^\p{L}]*$|[:=] *-?\d/u.test(text) || text.search(DATE_OR_TIME) === 0);
}

/** "year 2012", since 2012 alone says little. */
function nameOf({ column, text }: Field): string {
  return column && (/^[-\d.]+$/.test(text) || /^(?:true|false)$/i.test(text)) ? `${column} ${text}` : text;
}

export function readLine(line: string, title = ""): Reading[] {
  const shape = SHAPE.exec(line);
  if (shape) return readLine(`rows: ${shape[1] ?? shape[3]}, columns: ${shape[2] ?? shape[4]}`, line);
  const text = blanked(blanked(blanked(line, WRAPPING), DATE_OR_TIME), LEVEL);
  const separated = /^\S*(?:,\S*){2}$/.test(text) && !/^\d{1,3}(?:,\d{3})+(?:\.\d+)?$/.test(text);
  const numerals = numeralsIn(separated ? text.replaceAll(",", ";") : text.replace(/(?<=\d)_(?=\d{3})/g, ","));
  const context = `${title} ${wordsOf(text.slice(0, 300).replace(/(?<!\w)[-\d.]+/g, ""))}`.trim();
  const endOf = (numeral: Numeral | undefined): number => (numeral ? numeral.offset + numeral.text.length : 0);
  let [row, column] = ["", ""];

  return numerals.flatMap((numeral, position): Reading | [] => {
    const { offset, ...written } = numeral;
    const before = text.slice(endOf(numerals[position - 1]), offset);
    const after = text.slice(endOf(numeral), numerals[position + 1]?.offset);
    // In "Group 2: 14.5" and "{2012: 1226.0}", the first number is a name.
    if (/^['"]?:\s/.test(after) && /^\d+$/.test(numeral.text) && position + 1 < numerals.length) {
      row = wordsOf(`${before.split(/[,;]/).at(-1) ?? ""} ${numeral.text}`);
      column = "";
      return [];
    }
    const clauses = before.split(/[:=]\s*[{[(](?=\s*['"\p{L}])|: (?=\p{L})|^\s*\w+\((?=\w+=)/u);
    if (clauses.length > 1) row = wordsOf(clauses.at(-2)?.split(/[,;]/).at(-1) ?? "") || row;
    const name = wordsOf((clauses.at(-1) ?? "").split(/[,;]\s|\s{3,}(?=\S.*[:=])/).at(-1) ?? "");
    const unit = wordsOf(/^ (\p{L}[\p{L} -]*?)(?: x | and |$|[^\p{L} -])/u.exec(after)?.[1] ?? "");
    const isNamed = /[:=<>][\s[($]*$/.test(before) && name !== "";
    const isJoined = /^(?:and|to|on|of|x|vs)?$/.test(name);
    if (/^\s*(?:±|\+\/-)\s*$/.test(before)) column = `${column} SD`.trim();
    else if (isNamed) column = name;
    else if (unit && !/^[^,;]*[:=<]/.test(after) && !/^(?:and|to|vs)$/.test(unit))
      column = isJoined ? unit : `${name} ${unit}`;
    else if (!isJoined) column = name;
    else if (name === "on") column = "DF";
    const bound = /(?<![-=])([<>]) ?$/.exec(before)?.[1] as Reading["bound"];
    return { ...written, row, column, context, ...(bound && { bound }) };
  });
}

function wordsOf(text: string): string {
  const words = text.replace(/['"`*#{}[\]:=<]|\((?![^(]*\))|^[^(]*?\)|>\s*$/g, " ").replace(/\s+/g, " ");
  return words.replace(/^[\s,;.|±/-]+|[\s,;|$-]+$/g, "").slice(-LABEL_CHARACTERS);
}
