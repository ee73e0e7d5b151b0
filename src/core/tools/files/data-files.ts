import { posix } from "node:path";
import { counted, formatBytes, showName } from "../../../base/text";
import { abortable } from "../../../base/waiting";
import { Confinement } from "./confinement";
import { sizeOf, Walk, type Entry } from "./walk";

const DATA_FILE =
  /\.(csv|tsv|tab|psv|txt|dat|json|jsonl|ndjson|geojson|xml|parquet|pq|feather|arrow|orc|avro|xlsx?|xlsm|xlsb|ods|db|sqlite3?|duckdb|h5|h5ad|hdf5?|nc|npy|npz|mat|pkl|pickle|rds|rda|rdata|sav|dta|sas7bdat|xpt|shp|gpkg|tiff?|fits|fasta|fa|fastq|fq|vcf|bam|bed|zip|tar|ipynb)(\.(gz|bz2|xz|zst))?$/i;
const PROJECT_FILE =
  /^(package(-lock)?\.json|[tj]sconfig.*\.json|requirements.*\.txt|licen[cs]e\.txt|cmakelists\.txt)$/i;

const MAX_FILES = 60;
const MAX_FILES_PER_FOLDER = 20;
const MAX_LINKS = 10;
const TIMEOUT_MS = 3000;

/** The workspace's data files with their sizes, shallowest first, for the system prompt. Reads no file. */
export async function listDataFiles(workspace: string, signal?: AbortSignal): Promise<string> {
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const stop = signal ? AbortSignal.any([signal, timeout]) : timeout;
  const listing = new Listing();
  // A stalled network mount answers no call, so the wait is given up as well as the walk.
  const complete = await abortable(listing.collect(workspace, stop), stop).catch(() => false);
  signal?.throwIfAborted();
  const lines = listing.lines();
  if (!complete) lines.push("(Not every folder was looked at: use list_dir for more.)");
  return lines.length > 0 ? lines.join("\n") : "No data files were found.";
}

class Listing {
  readonly #files: string[] = [];
  readonly #links: string[] = [];
  readonly #seenPerFolder = new Map<string, number>();
  #unlisted = 0;

  /** Resolves to whether it saw everything. */
  async collect(workspace: string, signal: AbortSignal): Promise<boolean> {
    const confinement = await Confinement.of({ workspace, dataFolders: () => [] });
    const walk = new Walk(confinement, { maxDepth: 5, maxEntries: 10_000, hidden: false });
    for await (const entry of walk.entries(await confinement.resolve(".", "read"), signal)) await this.#add(entry);
    return walk.complete;
  }

  lines(): string[] {
    const rest = this.#unlisted > 0 ? [`(and ${counted(this.#unlisted, "more data file")}: use list_dir)`] : [];
    return [...this.#files, ...this.#links, ...rest];
  }

  async #add(entry: Entry): Promise<void> {
    const name = posix.basename(entry.shown);
    if (entry.kind === "outside" && this.#links.length < MAX_LINKS) {
      this.#links.push(`${showName(entry.shown)} (a link to a place outside the workspace)`);
    }
    if (entry.kind !== "file" || !DATA_FILE.test(name) || PROJECT_FILE.test(name)) return;
    const folder = posix.dirname(entry.shown);
    const seen = this.#seenPerFolder.get(folder) ?? 0;
    this.#seenPerFolder.set(folder, seen + 1);
    if (seen >= MAX_FILES_PER_FOLDER || this.#files.length >= MAX_FILES) this.#unlisted += 1;
    else this.#files.push(`${showName(entry.shown)} (${formatBytes(await sizeOf(entry))})`);
  }
}
