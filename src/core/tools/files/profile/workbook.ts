import { setImmediate } from "node:timers/promises";
import { unzipSync } from "fflate";
import readWorkbook from "read-excel-file/universal";
import { counted, formatBytes, listed } from "../../../../base/text";
import { quoted, textOf } from "./columns";
import { describeGrid } from "./grid";

const MAX_UNPACKED_BYTES = 60_000_000;
const MAX_SHEETS = 12;
const FIRST = { rows: 6, cells: 12, characters: 30 };

/** Empty for a zip archive that is no Excel workbook. */
export async function profileWorkbook(bytes: Buffer): Promise<string[]> {
  const sizes = new Map<string, number>();
  unzipSync(bytes, { filter: ({ name, originalSize }) => !sizes.set(name, originalSize) });
  if (!sizes.has("xl/workbook.xml")) return [];
  const unpacked = [...sizes].reduce((sum, [name, size]) => sum + (name.endsWith(".xml") ? size : 0), 0);
  if (unpacked > MAX_UNPACKED_BYTES)
    return [`An Excel workbook that unpacks to ${formatBytes(unpacked)}, too large for a profile. Load it in a cell.`];

  const sheets = await readWorkbook(new Uint8Array(bytes).buffer, { trim: false });
  const lines = [
    `An Excel workbook of ${counted(sheets.length, "sheet")}: ${listed(sheets.map(({ sheet }) => quoted(sheet)))}`,
  ];
  for (const { sheet, data } of sheets.slice(0, MAX_SHEETS)) {
    const rows = data.map((cells, index) => ({ number: index + 1, cells }));
    const first = rows
      .slice(0, FIRST.rows)
      .map(({ number, cells }) => `${number}| ${listed(cells.map(showCell), FIRST.cells)}`);
    lines.push("", `Sheet ${quoted(sheet)}`, ...describeGrid(rows, { unit: "row", isWhole: true }), ...first);
    await setImmediate();
  }
  return lines;
}

/** Text is quoted, so that a number that was typed as text can be told. */
function showCell(cell: unknown): string {
  return typeof cell === "string" ? quoted(cell, FIRST.characters) : textOf(cell);
}
