import type { Info } from "csv-parse";
import { parseRows } from "../../../../base/csv";
import { describeGrid, type Row } from "./grid";

/** The first wins a tie: a file with semicolons often has decimal commas too. */
const SEPARATORS = { "\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas" };
const SAMPLE_CHARACTERS = 64_000;

/** Empty for a text that is no table, unless its name `promises` one. */
export async function profileDelimited(
  given: string,
  { isWhole, promises }: { isWhole: boolean; promises: boolean },
): Promise<string[]> {
  const text = isWhole ? given : given.slice(0, Math.max(given.lastIndexOf("\n"), given.lastIndexOf("\r"), 0));
  let best = { separator: ",", name: "", share: 0 };
  for (const [separator, name] of Object.entries(SEPARATORS)) {
    const share = shareOfEqualRows((await rowsOf(text.slice(0, SAMPLE_CHARACTERS), separator)).rows);
    if (share > best.share) best = { separator, name, share };
  }
  const { rows, isBroken } = await rowsOf(text, best.separator);
  if (rows.length < 2 || (!promises && best.share < 0.8)) return [];
  return [
    best.name ? `Fields are separated by ${best.name}.` : "No tab, semicolon, bar or comma separates its fields.",
    ...(isBroken && isWhole
      ? [`A quote after line ${rows.at(-1)?.number} is never closed, so the rest was not read.`]
      : []),
    ...describeGrid(rows, { unit: "line", isWhole: isWhole && !isBroken }),
  ];
}

async function rowsOf(text: string, delimiter: string): Promise<{ rows: Row[]; isBroken: boolean }> {
  let isBroken = false;
  const records = await parseRows<{ record: string[]; info: Info }>(text.replace(/\r\n?/g, "\n"), {
    delimiter,
    info: true,
    relax_column_count: true,
    skip_records_with_error: true,
    on_skip: () => void (isBroken = true),
  });
  // The parser gives the line on which a record ends.
  const rows = records.map(({ record, info }) => ({
    cells: record,
    number: info.lines + 1 - record.join("").split("\n").length,
  }));
  return { rows, isBroken };
}

/** Of the rows that have the commonest number of fields above one. */
function shareOfEqualRows(rows: Row[]): number {
  const groups = Map.groupBy(rows, ({ cells }) => cells.length);
  return Math.max(0, ...[...groups].map(([width, equal]) => (width > 1 ? equal.length / rows.length : 0)));
}
