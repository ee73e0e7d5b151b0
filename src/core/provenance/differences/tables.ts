import { inSlices, mapPausing, type Pausable } from "../../../base/pacing";
import { counted, listed } from "../../../base/text";

const MAX_LISTED = 5;
const MAX_EXAMPLES = 10;
const MAX_VALUE_LENGTH = 60;
const MAX_KEY_COLUMNS = 3;
/** How far from the left a key is looked for. */
const KEY_CANDIDATES = 6;
const FRACTION = /^[-+]?\d*[.,]\d+(e[-+]?\d+)?$/i;
const NUMBER = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i;

type Row = string[];

/** A column that both tables have. */
interface Column {
  name: string;
  before: number;
  after: number;
}

/** Which old row each new one is. */
interface Matching {
  /** Empty where the rows go by their contents and positions. */
  key: Column[];
  /** By the new row's index. */
  old: (number | undefined)[];
}

interface Change {
  row: number;
  column: Column;
  from: string;
  to: string;
  /** Relative to the larger of the two numbers; 1 for text. */
  size: number;
}

/** How two tables with a header differ; null when only their spelling does. */
export function compareTables(before: Row[], after: Row[]): Promise<string | null> {
  return inSlices(describe(before[0] ?? [], before.slice(1), after[0] ?? [], after.slice(1)));
}

function* describe(oldHeader: Row, oldRows: Row[], header: Row, rows: Row[]): Pausable<string | null> {
  const [oldNames, names] = [new Map(oldHeader.map((name, index) => [name, index])), new Set(header)];
  const removed = oldHeader.filter((name) => !names.has(name));
  const added = header.filter((name) => !oldNames.has(name));
  // With no column in common, the first line is hardly a header.
  if (removed.length === oldHeader.length) return null;
  const columns = header
    .map((name, after) => ({ name, after, before: oldHeader[after] === name ? after : (oldNames.get(name) ?? -1) }))
    .filter(({ before }) => before >= 0);
  // pandas and R write row numbers in a column without a name. They are positions, and not values.
  const isCounter = ({ name, before, after }: Column): boolean =>
    name === "" && columns.length > 1 && isCounting(oldRows, before) && isCounting(rows, after);
  const values = columns.filter((column) => !isCounter(column));
  const { key, old } = (yield* matchByKey(values, oldRows, rows)) ?? (yield* matchByContent(values, oldRows, rows));
  const nameOf = (side: "before" | "after", index: number): string => {
    const row = (side === "before" ? oldRows : rows)[index];
    const parts = key.map((column) => `${column.name} ${shown(row?.[column[side]] ?? "")}`.trim());
    return key.length > 0 ? parts.join(" / ") : `row ${index + 1}`;
  };
  const some = (side: "before" | "after", indices: number[]): string =>
    listed(
      indices.map((index, at) => (at < MAX_LISTED ? nameOf(side, index) : "")),
      MAX_LISTED,
    );
  const matched = old.filter((index) => index !== undefined);
  const stays = new Uint8Array(oldRows.length);
  for (const index of matched) stays[index] = 1;
  const lost = [...oldRows.keys()].filter((index) => !stays[index]);
  const gained = [...rows.keys()].filter((index) => old[index] === undefined);
  const { count, largest } = yield* largestChanges(values, oldRows, rows, old);

  const lines: string[] = [];
  if (removed.length > 0) lines.push(`Columns removed: ${listed(removed, MAX_LISTED)}.`);
  if (added.length > 0) lines.push(`Columns added: ${listed(added, MAX_LISTED)}.`);
  if (!isAscending(columns.map(({ before }) => before))) lines.push("The columns are in another order.");
  if (oldRows.length !== rows.length)
    lines.push(`${counted(oldRows.length, "row")} became ${rows.length.toLocaleString("en-US")}.`);
  if (lost.length > 0) lines.push(`${counted(lost.length, "row")} removed: ${some("before", lost)}.`);
  if (gained.length > 0) lines.push(`${counted(gained.length, "row")} added: ${some("after", gained)}.`);
  if (!isAscending(matched))
    lines.push(
      lines.length + count === 0 ? "The rows are the same, in another order." : "The rows are in another order.",
    );
  if (count > 0)
    lines.push(count === 1 ? "1 value differs:" : `${counted(count, "value")} differ, the largest change first:`);
  for (const { row, column, from, to } of largest) {
    const name = column.name || `column ${column.after + 1}`;
    lines.push(`  ${nameOf("after", row)}, ${name}: ${shown(from)} became ${shown(to)}`);
  }
  return lines.length > 0 ? lines.join("\n") : null;
}

/** The key is the fewest labels, from the left, that tell the rows apart in both tables and that most rows keep. */
function* matchByKey(columns: Column[], oldRows: Row[], rows: Row[]): Pausable<Matching | null> {
  // One row needs no name, and a single column has no values besides its key.
  if (oldRows.length < 2 || rows.length < 2 || columns.length < 2) return null;
  const labels: Column[] = [];
  for (const column of columns.slice(0, Math.min(KEY_CANDIDATES, columns.length - 1))) {
    if (!rows.some((row) => FRACTION.test(row[column.after] ?? ""))) labels.push(column);
    yield;
  }
  const prefixes = labels.slice(0, MAX_KEY_COLUMNS).map((_, index) => labels.slice(0, index + 1));
  for (const key of [...prefixes, ...labels.slice(1).map((column) => [column])]) {
    const [before, after] = [yield* indexBy(key, "before", oldRows), yield* indexBy(key, "after", rows)];
    if (!before || !after) continue;
    const old = yield* mapPausing(after.keys(), (value) => before.get(value));
    const kept = old.filter((index) => index !== undefined).length;
    if (kept * 2 >= Math.min(oldRows.length, rows.length)) return { key, old };
  }
  return null;
}

/** Null if two rows share a key. */
function* indexBy(key: Column[], side: "before" | "after", rows: Row[]): Pausable<Map<string, number> | null> {
  const indices = new Map<string, number>();
  for (const [index, row] of rows.entries()) {
    if (indices.set(valuesOf(key, side, row), index).size <= index) return null;
    yield;
  }
  return indices;
}

/** Equal rows are each other. One that is left over is the one that stood after the same neighbour, if that is free. */
function* matchByContent(columns: Column[], oldRows: Row[], rows: Row[]): Pausable<Matching> {
  const oldValues = yield* mapPausing(oldRows, (row) => valuesOf(columns, "before", row));
  const values = yield* mapPausing(rows, (row) => valuesOf(columns, "after", row));
  const isUnmoved = (index: number): boolean => oldRows.length === rows.length && oldValues[index] === values[index];
  const free = new Map<string, number[]>();
  for (let index = oldRows.length - 1; index >= 0; index -= 1, yield) {
    const value = oldValues[index] ?? "";
    if (!isUnmoved(index) && !free.get(value)?.push(index)) free.set(value, [index]);
  }
  const old = yield* mapPausing(values, (value, index) => (isUnmoved(index) ? index : free.get(value)?.pop()));
  const taken = new Uint8Array(oldRows.length);
  for (const index of old) if (index !== undefined) taken[index] = 1;
  for (let index = 0, next = 0; index < rows.length; index += 1, yield) {
    if (old[index] === undefined && taken[next] === 0) {
      old[index] = next;
      taken[next] = 1;
    }
    next = (old[index] ?? next - 1) + 1;
  }
  return { key: [], old };
}

function* largestChanges(
  columns: Column[],
  oldRows: Row[],
  rows: Row[],
  old: Matching["old"],
): Pausable<{ count: number; largest: Change[] }> {
  const largest: Change[] = [];
  let count = 0;
  for (const [row, index] of old.entries()) {
    if (index === undefined) continue;
    for (const column of columns) {
      const [from, to] = [oldRows[index]?.[column.before] ?? "", rows[row]?.[column.after] ?? ""];
      if (from === to) continue;
      count += 1;
      const size = sizeOf(from, to);
      largest.splice(largest.findLastIndex((other) => other.size >= size) + 1, 0, { row, column, from, to, size });
      largest.splice(MAX_EXAMPLES);
    }
    yield;
  }
  return { count, largest };
}

function sizeOf(from: string, to: string): number {
  if (!NUMBER.test(from) || !NUMBER.test(to)) return 1;
  const [a, b] = [Number(from.replace(",", ".")), Number(to.replace(",", "."))];
  return Math.abs(a - b) / Math.max(Math.abs(a), Math.abs(b)) || 0;
}

function valuesOf(columns: Column[], side: "before" | "after", row: Row): string {
  return columns.map((column) => row[column[side]]).join("\0");
}

function isCounting(rows: Row[], column: number): boolean {
  const first = Number(rows[0]?.[column]);
  return (first === 0 || first === 1) && rows.every((row, index) => Number(row[column]) === first + index);
}

function isAscending(numbers: number[]): boolean {
  return numbers.every((number, index) => number >= (numbers[index - 1] ?? 0));
}

function shown(value: string): string {
  return value === "" ? "(empty)" : value.slice(0, MAX_VALUE_LENGTH);
}
