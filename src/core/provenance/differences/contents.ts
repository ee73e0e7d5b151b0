import { readFile, stat } from "node:fs/promises";
import { extname } from "node:path";
import { imageSize } from "image-size";
import { parseTable } from "../../../base/csv";
import { decodeText, UNDECODED } from "../../../base/encoding";
import { shortHash } from "../../../base/text";
import type { Difference } from "../../../protocol/reproduction";
import type { Archive } from "../archive/archive";
import { compareTables } from "./tables";
import { differsOnlyInTime } from "./timestamps";

/** Larger files are compared by their hashes alone. */
const MAX_COMPARED_BYTES = 8 * 1024 * 1024;
const MAX_DIFF_LINES = 60;
const MAX_LINE_LENGTH = 300;
const DIFF_TIMEOUT_MS = 80;
const NOT_UTF8 = `Bytes that are not UTF-8 are shown as ${UNDECODED}, and were not compared.`;
const IMAGES = new Set([".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg"]);
const BINARY_TABLES = new Set([".parquet", ".pq", ".xlsx"]);

export interface Content {
  sha256: string;
  /** Null when the bytes were not kept. */
  file: string | null;
}

/** Says how two contents of one path differ. They must not be equal. The archive keeps a picture of where images do. */
export async function compareContents(
  path: string,
  before: Content,
  after: Content,
  archive?: Archive,
): Promise<Difference> {
  const suffix = extname(path).toLowerCase();
  const hashes = `SHA-256 ${shortHash(before.sha256)} became ${shortHash(after.sha256)}`;
  const [old, now] = await Promise.all([bytesOf(before), bytesOf(after)]);
  if (!old || !now) return { kind: IMAGES.has(suffix) ? "image" : "bytes", path, detail: `${hashes}.` };
  if (await differsOnlyInTime(old, now)) {
    return {
      kind: "timestamp",
      path,
      detail: `Only an embedded timestamp differs, or ids made with it. The content of ${path} is the same.`,
    };
  }
  const sizes = `${old.length} bytes became ${now.length}`;
  if (IMAGES.has(suffix)) {
    const detail = `The images differ: ${(suffix === ".svg" ? null : dimensions(old, now)) ?? sizes}.`;
    const pixels = archive && (await (await import("./pictures")).comparePixels(old, now));
    if (!pixels) return { kind: "image", path, detail };
    const { changed, total, picture } = pixels;
    if (changed === 0)
      return { kind: "image", path, detail: "The pixels are the same. Only metadata or compression differs." };
    const share = (changed / total).toLocaleString("en-US", { style: "percent", maximumSignificantDigits: 2 });
    const { sha256 } = await archive.put(picture.toString("base64"), "base64");
    return {
      kind: "image",
      path,
      detail: `${detail} ${share} of the pixels changed.`,
      picture: archive.blobPath(sha256),
    };
  }
  const rowChanges =
    BINARY_TABLES.has(suffix) && (await (await import("./binary-tables")).compareBinaryTables(suffix, old, now));
  if (rowChanges) return { kind: "table", path, detail: rowChanges };
  const [oldText, nowText] = [textOf(old), textOf(now)];
  if (oldText === null || nowText === null || oldText === nowText)
    return { kind: "bytes", path, detail: `${sizes}; ${hashes}.` };
  const [oldRows, rows] = [await parseTable(path, oldText), await parseTable(path, nowText)];
  const table = oldRows && rows && (await compareTables(oldRows, rows));
  const detail = table ?? (await diffOf(oldText, nowText));
  const isLossy = oldText.includes(UNDECODED) || nowText.includes(UNDECODED);
  return { kind: table ? "table" : "text", path, detail: isLossy ? `${detail}\n${NOT_UTF8}` : detail };
}

async function bytesOf({ file }: Content): Promise<Buffer | null> {
  return file !== null && (await stat(file)).size <= MAX_COMPARED_BYTES ? readFile(file) : null;
}

function textOf(bytes: Buffer): string | null {
  return bytes.toString("latin1", 0, 5) === "%PDF-" ? null : decodeText(bytes);
}

function dimensions(...images: Buffer[]): string | null {
  try {
    const [before = "", after = ""] = images
      .map((image) => imageSize(image))
      .map(({ width, height }) => `${width}×${height}`);
    return before === after ? `both are ${before} pixels` : `${before} pixels became ${after}`;
  } catch {
    return null;
  }
}

async function diffOf(before: string, after: string): Promise<string> {
  const { structuredPatch } = await import("diff");
  const patch = structuredPatch("", "", before, after, "", "", { context: 2, timeout: DIFF_TIMEOUT_MS });
  const lines =
    patch?.hunks.flatMap((hunk) => [`@@ line ${hunk.oldStart} @@`, ...hunk.lines]) ?? firstChange(before, after);
  const more = lines.length - MAX_DIFF_LINES;
  const shown = lines.slice(0, MAX_DIFF_LINES).map((line) => line.slice(0, MAX_LINE_LENGTH));
  return [...shown, ...(more > 0 ? [`… and ${more} more lines`] : [])].join("\n");
}

/** For texts too unlike each other to align in time. */
function firstChange(before: string, after: string): string[] {
  const [old, now] = [before.split("\n"), after.split("\n")];
  const index = Math.max(
    old.findIndex((line, at) => line !== now[at]),
    0,
  );
  return [`@@ line ${index + 1}, the first of many @@`, `-${old[index] ?? ""}`, `+${now[index] ?? ""}`];
}
