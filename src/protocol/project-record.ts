// The record that travels with a project, in git.
import type { Language } from "./environment";
import type { ReproduceOptions, Reproduction } from "./reproduction";

/** Relative to the workspace. */
export const RECORD_FOLDER = ".assay/provenance";

export const RECORD_HOLDS =
  "It holds code, the names and hashes of files, seeds, pinned packages, counts of rows, and the numbers that a manuscript quotes.";

/** The name of the request for approval whose `arguments` are a `Review`. */
export const RUN_RECORD = "run_record";

/** Code that came with a record, and is about to run here for the first time. */
export interface Review {
  cells: { cellId: string; language: Language; code: string }[];
  /** The packages that the record names are to be installed too. */
  installs: boolean;
}

export interface SaveOptions {
  /** Adds what models, children and tools answered to the cells, which may be data. */
  answers?: boolean | undefined;
}

export interface SavedRecord {
  /** The files and figures that it describes. */
  artifacts: string[];
  /** How many cells' code it holds. */
  cells: number;
  /** Its files that this save wrote or removed, relative to the workspace. */
  written: string[];
  removed: string[];
  /** What to look at before committing it. */
  warnings: string[];
}

export interface VerifyOptions extends Omit<ReproduceOptions, "originalInputs"> {
  /** By default, all of the project's artifacts. */
  paths?: string[] | undefined;
}

export interface Verification {
  /** There are artifacts, and each is `identical`. */
  holds: boolean;
  files: ({ path: string } & Reproduction)[];
  /** How many times a cell ran. */
  cellsRun: number;
}

/** Such as "The record in .assay/provenance describes 3 artifacts, …". */
export function describeSaved({ artifacts, cells, written, removed }: SavedRecord): string {
  const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
  const changes = [
    ...(written.length > 0 ? [`${plural(written.length, "file")} written`] : []),
    ...(removed.length > 0 ? [`${plural(removed.length, "file")} removed`] : []),
  ];
  const what = `${plural(artifacts.length, "artifact")}, with the code of ${plural(cells, "cell")}`;
  return `The record in ${RECORD_FOLDER} describes ${what}: ${changes.join(", ") || "nothing changed"}.`;
}

/** A script of `# %%` blocks, which Python and R comment alike. */
export function listingOf({ cells, installs }: Review): string {
  const head = [
    "# This code came with a record, and has not run on this machine. Read it before you agree.",
    ...(installs ? ["# The packages that the record pins would be installed too."] : []),
  ];
  return [head.join("\n"), ...cells.map(({ language, code }) => `# %% ${language}\n${code}`)].join("\n\n");
}
