// A short account of a data file. Libraries read it, so that looking at a file runs no code of the workspace's.
import { promisify } from "node:util";
import { constants, gunzip } from "node:zlib";
import { messageOf } from "../../../base/errors";
import { clip } from "../../../base/text";
import type { ResolvedPath } from "./confinement";
import { codecFor, type OpenFile } from "./open-file";

const MAX_CHARACTERS = 12_000;
const TEXT_BYTES = 2_000_000;
/** Of a compressed file. However well it packs, this unpacks to no more than memory holds. */
const PACKED_BYTES = 200_000;
const LOADED_BYTES = 50_000_000;
const COPIED_BYTES = 500_000_000;

const TABLE = /\.(csv|tsv|tab|psv)(\.gz)?$/i;
const MAYBE_TABLE = /\.(txt|dat)(\.gz)?$/i;

/** The text is empty for a file that is no table, or of a kind or size that only a cell can read. */
export type Profile = { text: string } | { problem: string };

export function profileOf(file: OpenFile, place: ResolvedPath, encoding: string | undefined): Promise<Profile> {
  return read(file, place, encoding).then(
    (lines) => ({ text: clip(lines.join("\n"), MAX_CHARACTERS) }),
    (error: unknown) => ({
      problem: `It could not be read as a table (${messageOf(error)}), and may be damaged or incomplete.`,
    }),
  );
}

async function read(file: OpenFile, { real, shown }: ResolvedPath, encoding: string | undefined): Promise<string[]> {
  const { size } = file;
  const start = file.head.toString("latin1", 0, 16);
  if (start.startsWith("PAR1\x15")) return (await import("./profile/parquet")).profileParquet(file);
  if (start === "SQLite format 3\0")
    return size > COPIED_BYTES ? [] : (await import("./profile/sqlite")).profileSqlite(real);
  if (start.startsWith("ARROW1\0"))
    return size > LOADED_BYTES ? [] : (await import("./profile/arrow")).profileArrow(await file.bytes());
  if (start.startsWith("PK\x03\x04"))
    return size > LOADED_BYTES ? [] : (await import("./profile/workbook")).profileWorkbook(await file.bytes());

  const isPacked = start.startsWith("\x1f\x8b");
  if (!(TABLE.test(shown) || MAYBE_TABLE.test(shown)) || (file.headText === null && !isPacked)) return [];
  const stored = await file.bytes(0, Math.min(size, isPacked ? PACKED_BYTES : TEXT_BYTES));
  const isAll = stored.length === size;
  const bytes = isPacked
    ? await promisify(gunzip)(stored, isAll ? {} : { finishFlush: constants.Z_SYNC_FLUSH })
    : stored;
  const text = (await codecFor(bytes, encoding)).decode(bytes.subarray(0, TEXT_BYTES));
  const { profileDelimited } = await import("./profile/delimited");
  return profileDelimited(text, { isWhole: isAll && bytes.length <= TEXT_BYTES, promises: TABLE.test(shown) });
}
