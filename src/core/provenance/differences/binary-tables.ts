// Compares small Parquet files and Excel workbooks by their rows.
import { unzipSync } from "fflate";
import { decompress } from "fzstd";
import { parquetMetadata, parquetReadObjects, parquetSchema } from "hyparquet";
import readWorkbook from "read-excel-file/universal";
import { compareTables } from "./tables";

/** More would hold up the thread while it is read. */
const MAX_VALUES = 200_000;
const MAX_SHEET_BYTES = 2_000_000;
/** The reader fills a whole rectangle, however few cells it has. */
const FAR_CELL = / r="(?:[A-Z]{3}|[A-Z]+\d{5})/;

/** By the name of its sheet, which is empty for Parquet. */
type Tables = Map<string, string[][]>;

/** Null where they cannot be read, or hold the same values. */
export async function compareBinaryTables(suffix: string, before: Buffer, after: Buffer): Promise<string | null> {
  const read = suffix === ".xlsx" ? sheetsOf : parquetOf;
  const [old, now] = await Promise.all(
    [before, after].map((bytes) => read(new Uint8Array(bytes).buffer).catch(() => null)),
  );
  if (!old || !now) return null;
  const lines = [...old.keys()].filter((name) => !now.has(name)).map((name) => `Sheet removed: ${name}.`);
  for (const [name, rows] of now) {
    const oldRows = old.get(name);
    const change = oldRows ? await compareTables(oldRows, rows) : "It is new.";
    if (change !== null) lines.push(now.size > 1 ? `Sheet ${name}: ${change}` : change);
  }
  return lines.join("\n") || null;
}

async function parquetOf(file: ArrayBuffer): Promise<Tables | null> {
  const metadata = parquetMetadata(file);
  const header = parquetSchema(metadata).children.map(({ element }) => element.name);
  if (Number(metadata.num_rows) * header.length > MAX_VALUES) return null;
  const rows = await parquetReadObjects({ file, compressors: { ZSTD: (bytes) => decompress(bytes) } });
  return new Map([["", [header, ...rows.map((row) => header.map((name) => textOf(row[name])))]]]);
}

async function sheetsOf(file: ArrayBuffer): Promise<Tables | null> {
  let bytes = 0;
  const parts = unzipSync(new Uint8Array(file), {
    filter: ({ originalSize }) => (bytes += originalSize) <= MAX_SHEET_BYTES,
  });
  if (
    bytes > MAX_SHEET_BYTES ||
    Object.values(parts).some((part) => FAR_CELL.test(Buffer.from(part).toString("latin1")))
  )
    return null;
  const sheets = await readWorkbook(file, { trim: false });
  return new Map(sheets.map(({ sheet, data }) => [sheet, data.map((row) => row.map(textOf))]));
}

function textOf(value: unknown): string {
  if (value instanceof Date) return value.toISOString().replace(/(T00:00:00)?\.000Z$/, "");
  if (typeof value === "string") return value;
  if (typeof value === "number" || typeof value === "bigint") return String(value);
  return value === null || value === undefined
    ? ""
    : JSON.stringify(value, (_, item: unknown) => (typeof item === "bigint" ? String(item) : item));
}
