// A listing is the names in a folder, or those beneath it that fit a glob pattern.
import { posix, resolve } from "node:path";
import { SKIPPED } from "../../../base/skipped-folders";
import type { Archive } from "./archive";

/** Of the entries that are looked at for one listing. */
const MAX_ENTRIES = 200_000;

/** What systems, editors and databases leave beside data. */
const LITTER = String.raw`Thumbs\.db|desktop\.ini|\.assay|\._.*|~\$.*|\.~lock\..*|\..*\.sw[op]|.*(~|-wal|-shm|-journal|\.wal)`;
const IGNORED = new RegExp(`^(${SKIPPED.names.join("|").replaceAll(".", "\\.")}|${LITTER})$`);

export interface Listing {
  /** The folder's label. */
  path: string;
  pattern?: string;
  /** Leaves out what arrived after this time. */
  untilMs?: number;
}

/** The names are sorted, relative to the folder, and end in a slash for a folder. Null where they cannot be read. */
export async function namesIn(archive: Archive, wanted: Listing[]): Promise<(string[] | null)[]> {
  if (wanted.length === 0) return [];
  const { listingPattern } = await import("./listing-pattern");
  const listings = wanted.map(({ path, pattern, untilMs }) => ({
    folder: resolve(archive.workspace, path),
    fits: pattern ? listingPattern(pattern) : undefined,
    depth: pattern?.includes("**") ? Infinity : (pattern ?? "").split("/").length,
    untilMs,
  }));
  return archive.disk.run("list", { listings, ignored: IGNORED, maxEntries: MAX_ENTRIES });
}

/** The label of one of a listing's names. */
export function entryLabel(folder: string, name: string): string {
  return posix.join(folder, name).replace(/\/$/, "");
}
