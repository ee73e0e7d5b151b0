import type { Difference, ReplayProgress } from "./reproduction";

export interface RefreshOptions {
  /** Only these, and what they are made from. A file that no cell wrote stands for all that is made from it. By default, all that is stale. */
  paths?: string[] | undefined;
  /** Runs nothing, and lists the most that would run. */
  dryRun?: boolean | undefined;
  /** Aborting changes no file, and rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** `total` is the most cells that may have to run. */
  onProgress?: ((progress: RefreshProgress) => void) | undefined;
  /** An environment to use in place of the recorded ones, by name or path. */
  env?: string | undefined;
  /** Builds the recorded environments in Assay's own folder, or uses an earlier build. */
  buildEnv?: boolean | undefined;
  /** Runs the cells that changed files outside the workspace, or used the network. */
  allowOutsideWrites?: boolean | undefined;
  /** Asks the model where a cell's `llm_query` has no recorded answer. */
  allowModelCalls?: boolean | undefined;
}

export type RefreshConsents = Pick<RefreshOptions, "allowOutsideWrites" | "allowModelCalls">;
export type RefreshRequest = Pick<RefreshOptions, "paths"> & RefreshConsents;

export type RefreshProgress = Omit<ReplayProgress, "scope">;

export interface RefreshedFile {
  path: string;
  /** In a dry run, a file that would be rebuilt is `skipped` with no error. */
  status: "changed" | "unchanged" | "failed" | "skipped";
  differences: Difference[];
  /** Why it failed, or was skipped. */
  error: string | null;
  /** For a changed file, its versions. `before` is null for a new one. */
  versions?: { before: number | null; after: number };
  /** The cell that failed, or that could not be run. */
  cellId?: string;
}

export interface ChangedNumber {
  label: string;
  before: number;
  after: number;
  cellId: string;
  /** The two as the cell printed them. */
  printed: { before: string; after: string };
  /** `significance`: a p-value crossed 0.05. */
  turn: "significance" | "sign" | null;
}

export interface FailedCell {
  cellId: string;
  error: string;
}

export interface Refresh {
  /** For `undoRefresh`. Null if no file was replaced. */
  refreshId: string | null;
  dryRun: boolean;
  /** In the order in which they ran, each by the id that it had when it first ran. */
  cells: string[];
  files: RefreshedFile[];
  /** Those with a `turn` come first. */
  numbers: ChangedNumber[];
  /** The cells that ran, and no longer work. That includes those which make no file. */
  failures: FailedCell[];
  /** What the files that were skipped for want of consent would need. */
  needs: { outsideEffects: string[]; modelCalls: number };
  warnings: string[];
}

export const TURN_LABELS = { significance: "crosses 0.05", sign: "changes sign" } as const;

const TURN_RANKS = { significance: 0, sign: 1 };

/** Those that may turn a conclusion come first. */
export function byImportance(numbers: ChangedNumber[]): ChangedNumber[] {
  const rank = ({ turn }: ChangedNumber): number => (turn ? TURN_RANKS[turn] : 2);
  return numbers.toSorted((a, b) => rank(a) - rank(b));
}

/** Whether it found nothing to do, and has nothing to say. */
export function isEmpty({ cells, files, warnings }: Refresh): boolean {
  return cells.length + files.length + warnings.length === 0;
}

/** Such as "density p-value 0.064 → 0.026". */
export function describeNumber({ label, printed }: ChangedNumber): string {
  return `${label} ${printed.before} → ${printed.after}`;
}

/** One sentence, such as "2 changed, 1 unchanged." */
export function summaryOf({ dryRun, cells, files, numbers, failures, warnings }: Refresh): string {
  const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
  if (files.length + cells.length === 0) return warnings.length > 0 ? "No cell ran." : "Nothing is stale.";
  if (dryRun) {
    const count = files.filter(({ error }) => error === null).length;
    return `It would run up to ${plural(cells.length, "cell")}, to rebuild ${plural(count, "file")}.`;
  }
  const counts = (["changed", "unchanged", "failed", "skipped"] as const).flatMap((status) => {
    const { length } = files.filter((file) => file.status === status);
    return length > 0 ? `${plural(length, "file")} ${status}` : [];
  });
  if (numbers.length > 0) counts.push(`${plural(numbers.length, "number")} changed`);
  const ran = `${plural(cells.length, "cell")} ran${failures.length > 0 ? `, and ${failures.length} failed` : ""}`;
  return `${ran}: ${counts.join(", ") || "nothing changed"}.`;
}
