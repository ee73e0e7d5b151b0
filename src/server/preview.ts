import { createReadStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { extname } from "node:path";
import { buffer } from "node:stream/consumers";
import { decodeText } from "../base/encoding";
import { formatBytes } from "../base/text";
import { chartLibraryOf, type Preview } from "../protocol/provenance-page";

const LARGEST_FIGURE_BYTES = 16_000_000;
const HEAD_BYTES = 64 * 1024;
const SHOWN_LINES = 100;
const SHOWN_COLUMNS = 50;

const PICTURES: Partial<Record<string, string>> = {
  png: "image/png",
  jpg: "image/jpeg",
  jpeg: "image/jpeg",
  gif: "image/gif",
  webp: "image/webp",
  svg: "image/svg+xml",
};

/** What a page shows of the bytes in `file`, which are a content of the artifact at `path`. */
export async function previewOf(path: string, file: string): Promise<Preview> {
  const { size } = await stat(file);
  const ending = extname(path).slice(1).toLowerCase();
  const mimeType = Object.hasOwn(PICTURES, ending) ? PICTURES[ending] : undefined;
  const library = chartLibraryOf(path);
  if (size === 0) return { kind: "none", reason: "The file is empty." };
  if ((mimeType ?? library) && size > LARGEST_FIGURE_BYTES) {
    return { kind: "none", reason: `At ${formatBytes(size)}, it is too large to preview.` };
  }
  if (mimeType) return { kind: "picture", url: `data:${mimeType};base64,${await readFile(file, "base64")}` };
  if (library) return { kind: "chart", spec: { library, json: await readFile(file, "utf8") } };

  const head = await buffer(createReadStream(file, { end: HEAD_BYTES - 1 }));
  const cut = size > head.length;
  const text = ending === "pdf" ? null : decodeText(head);
  if (text === null) return { kind: "none", reason: "This kind of file has no preview." };
  const { parseTable } = await import("../base/csv");
  const rows = await parseTable(path, text, { relax_column_count: true, skip_records_with_error: cut });
  if (rows) {
    const whole = cut && rows.length > 1 ? rows.slice(0, -1) : rows;
    const partial = cut || rows.length > SHOWN_LINES || rows.some((row) => row.length > SHOWN_COLUMNS);
    return { kind: "table", rows: whole.slice(0, SHOWN_LINES).map((row) => row.slice(0, SHOWN_COLUMNS)), partial };
  }
  const lines = text.trimEnd().split("\n");
  const partial = cut || lines.length > SHOWN_LINES;
  return { kind: "text", text: lines.slice(0, SHOWN_LINES).join("\n"), language: ending, partial };
}
