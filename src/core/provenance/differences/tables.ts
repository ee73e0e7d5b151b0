import { counted, listed } from "../../../base/text";

const MAX_LISTED = 5;

const MAX_EXAMPLES = 10;
const MAX_VALUE_LENGTH = 60;

/** How two tables with a header differ; null when only their spelling does. */
export function compareTables(
  [oldHeader = [], ...oldRows]: string[][],
  [header = [], ...rows]: string[][],
): string | null {
  const removed = oldHeader.filter((name) => !header.includes(name));
  const added = header.filter((name) => !oldHeader.includes(name));
  // With no column in common, the first line is hardly a header.
  if (removed.length === oldHeader.length) return null;
  const lines: string[] = [];
  if (removed.length > 0) lines.push(`Columns removed: ${listed(removed, MAX_LISTED)}.`);
  if (added.length > 0) lines.push(`Columns added: ${listed(added, MAX_LISTED)}.`);
  if (oldRows.length !== rows.length)
    lines.push(`${counted(oldRows.length, "row")} became ${rows.length.toLocaleString("en-US")}.`);
  else if (lines.length === 0 && sorted(oldRows) === sorted(rows) && String(oldRows) !== String(rows)) {
    return "The rows are the same, in another order.";
  }

  const columns = header.map((name, index) => ({
    name,
    index,
    oldIndex: oldHeader[index] === name ? index : oldHeader.indexOf(name),
  }));
  const examples: string[] = [];
  let count = 0;
  for (const [number, row] of rows.slice(0, oldRows.length).entries()) {
    for (const { name, index, oldIndex } of columns) {
      const [from, to] = [oldRows[number]?.[oldIndex] ?? "", row[index] ?? ""];
      if (oldIndex < 0 || from === to || (count += 1) > MAX_EXAMPLES) continue;
      examples.push(`  row ${number + 1}, ${name || `column ${index + 1}`}: ${shown(from)} became ${shown(to)}`);
    }
  }
  if (count > 0) lines.push(count === 1 ? "1 value differs:" : `${count} values differ:`, ...examples);
  return lines.length > 0 ? lines.join("\n") : null;
}

function sorted(rows: string[][]): string {
  return rows
    .map((row) => row.join("\0"))
    .sort()
    .join("\n");
}

function shown(value: string): string {
  return value === "" ? "(empty)" : value.slice(0, MAX_VALUE_LENGTH);
}
