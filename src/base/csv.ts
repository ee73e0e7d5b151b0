import { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { CsvError, type Options, parse } from "csv-parse";

/** Excel writes semicolons wherever the comma is the decimal mark. */
const DELIMITERS = [",", ";", "\t", "|"];
const CHUNK_BYTES = 64 * 1024;

/**
 * The rows of a file that is named as a table. Null for any other, and for one with broken quotes or, unless `options`
 * allow it, with rows of unequal length.
 */
export async function parseTable(path: string, text: string, options: Options = {}): Promise<string[][] | null> {
  if (!/\.[ct]sv$/i.test(path)) return null;
  try {
    return await parseRows(text, { delimiter: /\.tsv$/i.test(path) ? "\t" : delimiterOf(text), ...options });
  } catch (error) {
    if (error instanceof CsvError) return null;
    throw error;
  }
}

export function parseRows<Row = string[]>(text: string, options: Options): Promise<Row[]> {
  const parser = parse({
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_quotes: true,
    skip_empty_lines: true,
    ...options,
  });
  return Readable.from(chunksOf(Buffer.from(text)))
    .pipe(parser)
    .toArray() as Promise<Row[]>;
}

/** The one that parts the header into the most columns. */
function delimiterOf(text: string): string {
  const header = /.+/.exec(text.slice(0, CHUNK_BYTES).replace(/"[^"]*"/g, "x"))?.[0] ?? "";
  return DELIMITERS.reduce((best, next) => (header.split(next).length > header.split(best).length ? next : best));
}

/** With a pause after each, so that a large table holds nothing else up. */
async function* chunksOf(bytes: Buffer): AsyncGenerator<Buffer> {
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    yield bytes.subarray(start, start + CHUNK_BYTES);
    await setImmediate();
  }
}
