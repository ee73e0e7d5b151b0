// A table as people lay it out in a sheet or a text file: perhaps under a title, and above some notes.
import { counted, listed } from "../../../../base/text";
import { columnLines, describeValues, kindOf, quoted, textOf } from "./columns";

/** How far down the header may be. */
const HEADER_ROWS = 100;
const NOTE_ROWS = 5;

export interface Row {
  /** Its number in the sheet or the file, from 1. */
  number: number;
  cells: unknown[];
}

/** `unit` is what the rows are numbered in. Without `isWhole`, they are only the first ones. */
export function describeGrid(all: Row[], { unit, isWhole }: { unit: "row" | "line"; isWhole: boolean }): string[] {
  const rows = all.filter((row) => filled(row).length > 0);
  if (rows.length === 0) return ["It is empty."];
  const { start, header } = findStart(rows.slice(0, HEADER_ROWS));
  const body = rows.slice(header ? start + 1 : start);
  const notes = isWhole && header ? body.splice(body.length - countNotes(body, header)) : [];
  const units = header && body[0] && isUnits(body[0], rows) ? body.splice(0, 1) : [];
  const width = [...(header ? [header] : []), ...body].reduce((most, row) => Math.max(most, widthOf(row)), 0);

  const named = (some: Row[]): string =>
    listed(
      some.map((row) => `${unit} ${row.number} ${quoted(filled(row).map(textOf).join(" "))}`),
      3,
    );
  const ragged = body.filter(
    (row) => header && (row.cells.length < widthOf(header) || widthOf(row) > header.cells.length),
  );
  const repeated = body.filter((row) => header && row.cells.every((cell, at) => cell === header.cells[at]));
  const totals = body.filter((row) => /^(grand |sub-?)?totals?:?$/i.test(textOf(filled(row)[0]).trim()));
  const blank = (body.at(-1)?.number ?? 0) - (body[0]?.number ?? 0) + 1 - body.length;
  const apart = new Set([...totals, ...repeated]);
  const data = body.filter((row) => !apart.has(row));
  const size = `${isWhole ? "" : "Its first "}${counted(data.length, "row")} of data in ${counted(width, "column")}.`;
  const remarks = [
    `${header ? `The header is ${unit} ${header.number}.` : "There seems to be no header."} ${size}`,
    start > 0 && `Above the table: ${named(rows.slice(0, start))}`,
    units.length > 0 && `Units or a second header, not counted as data: ${named(units)}`,
    notes.length > 0 && `Below the table: ${named(notes)}`,
    totals.length > 0 && `Totals, not counted as data: ${named(totals)}`,
    repeated.length > 0 && `The header comes again: ${named(repeated)}`,
    ragged.length > 0 && `Not as many fields as the header: ${named(ragged)}`,
    unit === "row" && body.length > 0 && blank > 0 && `${counted(blank, "empty row")} within it.`,
  ];
  const columns = columnLines(Array.from({ length: width }), (_, at) => [
    textOf(header?.cells[at]) || `(column ${at + 1})`,
    describeValues(data.map(({ cells }) => cells[at])),
  ]);
  return [...remarks.filter((remark) => remark !== false), ...columns];
}

/** The header is the fullest row of names, among those down to the first row that is as full as most. */
function findStart(rows: Row[]): { start: number; header?: Row } {
  const counts = rows.map(fullnessOf);
  // The second fullest, since one row may have a stray field.
  const [most = 0, second = most] = counts.toSorted((a, b) => b - a);
  const full = counts.findIndex((count) => count >= (second > 1 ? second : most));
  const wide = rows.slice(0, full + 1).filter((row) => fullnessOf(row) > most / 2 || row === rows[full]);
  const header =
    wide.filter(isNames).sort((a, b) => fullnessOf(b) - fullnessOf(a))[0] ?? wide.find((row) => namesData(row, rows));
  return { start: rows.indexOf(header ?? (wide[0] as Row)), header };
}

/** A written index has no name. */
function fullnessOf(row: Row): number {
  const count = filled(row).length;
  return count > 1 && isBlank(row.cells[0]) && widthOf(row) === count + 1 ? count + 1 : count;
}

function isNames(row: Row): boolean {
  const others = filled(row).filter((cell) => !["text", "missing"].includes(kindOf(cell)));
  const areYears = others.every(
    (year, at) => /^(19|20)\d\d$/.test(textOf(year)) && Number(year) > Number(others[at - 1] ?? 0),
  );
  return others.length === 0 || (others.length > 1 && areYears);
}

/** One word above numbers could be a mistyped value, and units come in twos or more. */
function isUnits(row: Row, rows: Row[]): boolean {
  return isNames(row) && wordsAboveData(row, rows) > 1;
}

/** For a header that is not all words, such as one with a column for each day. */
function namesData(row: Row, rows: Row[]): boolean {
  const isDated = ({ cells }: Row): boolean =>
    cells.length > 2 && cells.slice(1).every((cell) => kindOf(cell).includes("date"));
  return (isDated(row) && rows.filter(isDated).length === 1) || wordsAboveData(row, rows) > 0;
}

/** How many of its cells are words, above a column that has values and no word. */
function wordsAboveData(row: Row, rows: Row[]): number {
  const below = rows.filter(({ number }) => number > row.number).slice(0, 20);
  return row.cells.filter((cell, at) => {
    const kinds = below.map(({ cells }) => kindOf(cells[at]));
    return kindOf(cell) === "text" && !kinds.includes("text") && kinds.some((kind) => kind !== "missing");
  }).length;
}

/** The last rows, if each is a lone text that is set apart from the table, or is no row of it by its fields. */
function countNotes(body: Row[], header: Row): number {
  const isLone = (row: Row): boolean => filled(row).length === 1 && kindOf(filled(row)[0]) === "text";
  const first = body.findLastIndex((row) => !isLone(row)) + 1;
  const [last, note] = [body[first - 1], body[first]];
  if (!last || !note || body.length - first > NOTE_ROWS || widthOf(header) < 2) return 0;
  return note.number > last.number + 1 || note.cells.length === 1 ? body.length - first : 0;
}

function widthOf({ cells }: Row): number {
  return cells.findLastIndex((cell) => !isBlank(cell)) + 1;
}

function filled({ cells }: Row): unknown[] {
  return cells.filter((cell) => !isBlank(cell));
}

function isBlank(cell: unknown): boolean {
  return textOf(cell).trim() === "";
}
