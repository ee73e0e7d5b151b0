export interface Difference {
  /**
   * `input`, `package` and `interpreter` are causes. The others describe the result: `missing` when the replay did not
   * write it, and `timestamp` when only a time embedded in it differs. `edited`: with no version named, the file on disk
   * is not the recorded one.
   */
  kind: "input" | "package" | "interpreter" | "edited" | "missing" | "timestamp" | "text" | "table" | "image" | "bytes";
  /** The input or the artifact; for a package, its name. */
  path: string;
  detail: string;
  /** For two PNG images: a PNG file that shows in red where they differ. */
  picture?: string;
}

export interface Reproduction {
  verdict: "identical" | "different" | "failed";
  /** The ids of the cells that were replayed for this verdict, in order. */
  cells: string[];
  differences: Difference[];
  error: string | null;
  /** Whether the slice gave the verdict, or it took the whole history. */
  scope: "slice" | "history";
  /** What could not be guarded, what had changed without changing the result, and the likely cause of a difference. */
  warnings: string[];
  /** Unless they are identical: the files that hold the recorded and the replayed bytes, where Assay has them. */
  recordedFile: string | null;
  replayedFile: string | null;
}

export interface ReplayProgress {
  scope: Reproduction["scope"];
  /** The cell that is about to run. */
  cellId: string;
  done: number;
  total: number;
}

export interface ReproduceOptions {
  /** Aborting ends the replay's kernels, and rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: ReplayProgress) => void) | undefined;
  /** An environment to use in place of the recorded ones, by name or path. */
  env?: string | undefined;
  /** Lets the cells change files outside the workspace, as they did when they first ran. */
  allowOutsideWrites?: boolean | undefined;
  /** Builds the recorded environments in Assay's own folder, or uses an earlier build. */
  buildEnv?: boolean | undefined;
  /** Gives the cells their inputs as they first read them, from Assay's copies or from git. */
  originalInputs?: boolean | undefined;
  /** Code from a record that the caller has shown to the user, who agreed to run it. */
  agreedCode?: string[] | undefined;
}

/** What Reproduce would run, to show before it does. */
export interface ReplayPlan {
  /** The artifact. */
  path: string;
  cells: { cellId: string; language: "python" | "r"; code: string }[];
  /** The rest of the history, which also runs if the slice fails or differs. */
  otherCells: ReplayPlan["cells"];
  /** The files outside the workspace that any of these cells was seen to change. */
  outsideWrites?: string[];
  /** Effects that would happen again. */
  warnings: string[];
}

export function codeIn({ cells, otherCells }: ReplayPlan): string[] {
  return [...cells, ...otherCells].map(({ code }) => code);
}
