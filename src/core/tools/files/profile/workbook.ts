import { setImmediate } from "node:timers/promises";
import { unzipSync, zipSync } from "fflate";
import readWorkbook from "read-excel-file/universal";
import { counted, formatBytes, listed } from "../../../../base/text";
import { quoted, textOf } from "./columns";
import { describeGrid } from "./grid";

const MAX_UNPACKED_BYTES = 200_000_000;
/** Of a sheet. The reader fills a whole rectangle, so one stray cell far from the table would exhaust the memory. */
const READ = { bytes: 2_000_000, cells: 500_000 };
/** The text of a row that is put where a sheet was cut. */
const CUT = "\ue000";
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

  const parts = unzipSync(bytes, { filter: ({ name }) => /\.(xml|rels)$/.test(name) });
  for (const [name, part] of Object.entries(parts))
    if (/^xl\/worksheets\/[^/]+$/.test(name)) parts[name] = startOf(part);
  const sheets = await readWorkbook(new Uint8Array(zipSync(parts, { level: 0 })).buffer, { trim: false });
  const lines = [
    `An Excel workbook of ${counted(sheets.length, "sheet")}: ${listed(sheets.map(({ sheet }) => quoted(sheet)))}`,
  ];
  for (const { sheet, data } of sheets.slice(0, MAX_SHEETS)) {
    const isWhole = data.at(-1)?.[0] !== CUT;
    const rows = (isWhole ? data : data.slice(0, -1)).map((cells, index) => ({ number: index + 1, cells }));
    const first = rows
      .slice(0, FIRST.rows)
      .map(({ number, cells }) => `${number}| ${listed(cells.map(showCell), FIRST.cells)}`);
    lines.push("", `Sheet ${quoted(sheet)}`, ...describeGrid(rows, { unit: "row", isWhole }), ...first);
    await setImmediate();
  }
  return lines;
}

/** A sheet's XML, with no more rows than are read. */
function startOf(part: Uint8Array<ArrayBuffer>): Uint8Array<ArrayBuffer> {
  const xml = Buffer.from(part.subarray(0, READ.bytes)).toString("latin1");
  let [end, width] = [part.length > READ.bytes ? xml.length : undefined, 1];
  for (const { 1: letters = "", 2: row, index } of xml.matchAll(
    /<(?:\w+:)?c [^<>]*?\br="([A-Z]+)(\d+)"[^<>]*(?<!\/)>/g,
  )) {
    width = Math.max(
      width,
      Buffer.from(letters).reduce((column, letter) => column * 26 + letter - 64, 0),
    );
    if (width * Number(row) <= READ.cells) continue;
    end = index;
    break;
  }
  if (end === undefined) return part;
  const starts = [...xml.slice(0, end).matchAll(/<(\w+:)?row\b(?:[^<>]*?\br="(\d+)")?/g)];
  const [x, index] = [starts.at(-1)?.[1] ?? "", starts.at(-1)?.index ?? 0];
  const next = Number(starts.at(-2)?.[2] ?? starts.length - 1) + 1;
  const mark = `<${x}row r="${next}"><${x}c r="A${next}" t="str"><${x}v>${CUT}</${x}v></${x}c></${x}row>`;
  return Buffer.concat([part.subarray(0, index), Buffer.from(`${mark}</${x}sheetData></${x}worksheet>`)]);
}

/** Text is quoted, so that a number that was typed as text can be told. */
function showCell(cell: unknown): string {
  return typeof cell === "string" ? quoted(cell, FIRST.characters) : textOf(cell);
}
