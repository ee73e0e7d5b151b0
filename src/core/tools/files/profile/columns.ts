// What a column holds, in a few words.
import { counted, listed } from "../../../../base/text";

export const MAX_COLUMNS = 60;
const EXAMPLE_CHARACTERS = 40;
const MISSING = /^(|n\/?a|#n\/a|nan|null|none|nil|[-–.?])$/i;

/** The first that fits. */
const TEXT_KINDS: [pattern: RegExp, kind: string][] = [
  [/^0\d+$/, "digits with leading zeros"],
  [/^[-+]?\d+$/, "integer"],
  [/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i, "number"],
  [/^[-+]?[1-9]\d{0,2},\d{3}$/, "number with a comma, for decimals or for thousands"],
  [/^[-+]?\d+,\d+(e[-+]?\d+)?$|^[-+]?\d{1,3}([. \u00a0\u202f]\d{3})+,\d+$/i, "number with a decimal comma"],
  [/^[-+]?\d{1,3}([,.' \u00a0\u202f])\d{3}(\1\d{3})*(\.\d+)?$/, "number with a thousands separator"],
  [/^\d{4}([-/.])\d\d?\1\d\d?$/, "date"],
  [/^\d{4}([-/.])\d\d?\1\d\d?[T ]\d\d?:\d\d/, "date and time"],
  [/^\d\d?([-/.])\d\d?\1(\d{4}|\d\d)\b/, "short date"],
  [
    /^(\d\d?[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?[ -](\d\d?, )?\d{2,4}$/i,
    "date with the month's name",
  ],
  [/^(true|false)$/i, "boolean"],
];
/** A column with several of one family has the first of them. */
const FAMILIES = [
  [
    "digits with leading zeros",
    "number with a decimal comma",
    "number with a thousands separator",
    "number with a comma, for decimals or for thousands",
    "number",
    "integer",
  ],
  ["date and time", "date"],
  ["short date"],
  ["date with the month's name"],
  ["boolean"],
];

export function kindOf(value: unknown): string {
  if (value === null || value === undefined || Number.isNaN(value)) return "missing";
  if (typeof value === "bigint" || Number.isInteger(value)) return "integer";
  if (value instanceof Date) return value.getTime() % 86_400_000 === 0 ? "date" : "date and time";
  if (typeof value === "number" || typeof value === "boolean") return typeof value;
  if (typeof value !== "string") return "text";
  const text = value.trim();
  return MISSING.test(text) ? "missing" : (TEXT_KINDS.find(([pattern]) => pattern.test(text))?.[1] ?? "text");
}

/** For a column whose type follows from its values. */
export function describeValues(values: unknown[]): string {
  const byKind = Map.groupBy(values, kindOf);
  const of = (kinds: string[]): unknown[] => kinds.flatMap((kind) => byKind.get(kind) ?? []);
  const missing = of(["missing"]);
  const present = values.length - missing.length;
  if (present === 0) return "empty";
  const family = FAMILIES.find((kinds) => of(kinds).length > present / 2);
  const others = [...byKind.keys()].filter((kind) => kind !== "missing" && !family?.includes(kind));
  const parts = family
    ? describeFamily(
        family.filter((kind) => byKind.has(kind)),
        of(family),
      )
    : [`text, such as ${examples(of(others))}`];
  if (family && others.length > 0)
    parts.push(`but ${counted(of(others).length, "other value")}, such as ${examples(of(others))}`);
  const marks = missing.filter((value) => typeof value === "string" && value.trim() !== "");
  if (missing.length > 0)
    parts.push(`${missing.length.toLocaleString("en-US")} missing${marks.length > 0 ? ` (${examples(marks)})` : ""}`);
  return parts.join("; ");
}

/** A line for each of the first columns. */
export function columnLines<Column>(
  columns: Column[],
  describe: (column: Column, index: number) => [name: string, facts: string],
): string[] {
  const lines = columns
    .slice(0, MAX_COLUMNS)
    .map(describe)
    .map(([name, facts]) => `- ${quoted(name)}: ${facts}`);
  return columns.length > MAX_COLUMNS
    ? [...lines, `- and ${counted(columns.length - MAX_COLUMNS, "more column")}`]
    : lines;
}

/** On one line, however it is made. */
export function quoted(value: unknown, characters = 80): string {
  const text = textOf(value);
  return JSON.stringify(text.length > characters ? `${text.slice(0, characters).toWellFormed()}…` : text);
}

export function textOf(value: unknown): string {
  if (value instanceof Date)
    return Number.isNaN(value.getTime()) ? "" : value.toISOString().replace(/(T00:00:00)?\.000Z$/, "");
  if (typeof value === "string") return value;
  return ["number", "bigint", "boolean"].includes(typeof value) ? String(value) : "";
}

function describeFamily([kind = "", ...rest]: string[], values: unknown[]): string[] {
  if (kind === "short date") return [`date, ${dateOrder(values)}, such as ${examples(values)}`];
  if (kind === "number" || kind === "integer") {
    const sorted = Float64Array.from(values, Number).sort();
    return [`${kind}, ${sorted[0]} to ${sorted.at(-1)}`];
  }
  if (kind === "boolean") return [kind];
  const typical = values.filter((value) => kindOf(value) === kind);
  const isMixed = kind.includes("comma") && rest.includes("number");
  return [`${kind}, such as ${examples(typical)}`, ...(isMixed ? ["some values have a point instead"] : [])];
}

function dateOrder(values: unknown[]): string {
  const parts = values.map((value) => textOf(value).trim().split(/\D/, 2).map(Number));
  const [day, month] = [0, 1].map((place) => parts.some((numbers) => (numbers[place] ?? 0) > 12));
  if (day && month) return "some day first and some month first";
  return day ? "day first" : month ? "month first" : "either day or month first";
}

function examples(values: unknown[]): string {
  const distinct = new Set<string>();
  for (const value of values) if (distinct.add(quoted(value, EXAMPLE_CHARACTERS)).size === 3) break;
  return listed([...distinct]);
}
