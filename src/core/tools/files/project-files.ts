import { posix } from "node:path";
import { counted, formatBytes, showName } from "../../../base/text";
import { abortable } from "../../../base/waiting";
import { Confinement } from "./confinement";
import { sizeOf, Walk, type Entry } from "./walk";

const DATA_FILE =
  /\.(csv|tsv|tab|psv|txt|dat|json|jsonl|ndjson|geojson|xml|parquet|pq|feather|arrow|orc|avro|xlsx?|xlsm|xlsb|ods|db|sqlite3?|duckdb|h5|h5ad|hdf5?|nc|npy|npz|mat|pkl|pickle|rds|rda|rdata|sav|dta|sas7bdat|xpt|shp|gpkg|tiff?|fits|fasta|fa|fastq|fq|vcf|bam|bed|zip|tar|ipynb)(\.(gz|bz2|xz|zst))?$/i;
const DOCUMENT = /\.(md|qmd|rmd|tex|typ|rst|docx|pdf)$|^(readme|codebook|data[-_ ]?dictionary)[^.]*(\.txt)?$/i;
const MODULE = /\.(py|r|sql|stan)$/i;
const PROJECT_FILE =
  /^(package(-lock)?\.json|[tj]sconfig.*\.json|requirements.*\.txt|licen[cs]e\.(txt|md)|agents\.md|setup\.py|__init__\.py|cmakelists\.txt)$/i;

const MAX_LINKS = 10;
const TIMEOUT_MS = 3000;

/** A line for each file, shallowest first. */
export interface ProjectFiles {
  dataFiles: string;
  documents: string;
  modules: string;
}

/** What the workspace holds, for the system prompt. Reads no file. */
export async function listProjectFiles(workspace: string, signal?: AbortSignal): Promise<ProjectFiles> {
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const stop = signal ? AbortSignal.any([signal, timeout]) : timeout;
  const data = new Listing("data file", { files: 60, perFolder: 20 });
  const documents = new Listing("document", { files: 20, perFolder: 8 });
  const modules = new Listing("file", { files: 30, perFolder: 15 });
  const links: string[] = [];

  /** Resolves to whether it saw everything. */
  async function collect(): Promise<boolean> {
    const confinement = await Confinement.of({ workspace, dataFolders: () => [] });
    const walk = new Walk(confinement, { maxDepth: 5, maxEntries: 10_000, hidden: false });
    for await (const entry of walk.entries(await confinement.resolve(".", "read"), stop)) {
      const [name, shown] = [posix.basename(entry.shown), showName(entry.shown)];
      if (entry.kind === "outside" && links.length < MAX_LINKS)
        links.push(`${shown} (a link to a place outside the workspace)`);
      if (entry.kind !== "file" || PROJECT_FILE.test(name)) continue;
      // Only data has its size, so that an edit of a manuscript or a module is no news.
      if (DOCUMENT.test(name)) await documents.add(entry, () => shown);
      else if (MODULE.test(name)) await modules.add(entry, () => shown);
      else if (DATA_FILE.test(name))
        await data.add(entry, async () => `${shown} (${formatBytes(await sizeOf(entry))})`);
    }
    return walk.complete;
  }

  // A stalled network mount answers no call, so the wait is given up as well as the walk.
  const complete = await abortable(collect(), stop).catch(() => false);
  signal?.throwIfAborted();
  const lines = data.lines(links);
  if (!complete) lines.push("(Not every folder was looked at: use list_dir for more.)");
  return {
    dataFiles: lines.join("\n") || "No data files were found.",
    documents: documents.lines().join("\n"),
    modules: modules.lines().join("\n"),
  };
}

class Listing {
  readonly #files: string[] = [];
  readonly #seenPerFolder = new Map<string, number>();
  #unlisted = 0;

  constructor(
    private readonly noun: string,
    private readonly most: { files: number; perFolder: number },
  ) {}

  async add({ shown }: Entry, line: () => string | Promise<string>): Promise<void> {
    const folder = posix.dirname(shown);
    const seen = this.#seenPerFolder.get(folder) ?? 0;
    this.#seenPerFolder.set(folder, seen + 1);
    if (seen >= this.most.perFolder || this.#files.length >= this.most.files) this.#unlisted += 1;
    else this.#files.push(await line());
  }

  lines(others: string[] = []): string[] {
    const rest = this.#unlisted > 0 ? [`(and ${counted(this.#unlisted, `more ${this.noun}`)}: use list_dir)`] : [];
    return [...this.#files, ...others, ...rest];
  }
}
