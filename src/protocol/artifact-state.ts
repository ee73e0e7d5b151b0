// An artifact's state, the reasons for it, and the words in which every surface says them.

/**
 * The first that holds. `missing`: the file is gone. `edited`: it is no recorded version. `stale`: something that it
 * was made from has changed. `unknown`: nothing is known to have changed, but not all can be checked. Else `current`.
 */
export type ArtifactState = "current" | "stale" | "edited" | "missing" | "unknown";

export interface Reason {
  /**
   * What happened at the first of `paths`. `added`: a file is now where the code found none. `listing`: a folder no
   * longer has the names that the code read. `unknown`: it cannot be checked, and `detail` says why.
   */
  kind: "modified" | "deleted" | "added" | "listing" | "unknown";
  /** The files from the cause to the artifact, which is last. A reason about the artifact itself has only that. */
  paths: string[];
  /** How many files of a long chain are left out of `paths`, after the first. */
  omitted?: number;
  /** The part of the first path that counts: the pattern of a listing, or the name of a variable in a `.env`. */
  part?: string;
  /** A sentence. */
  detail?: string;
}

export const STATE_LABELS: Record<ArtifactState, string> = {
  current: "Up to date",
  stale: "Stale",
  edited: "Edited",
  missing: "Missing",
  unknown: "Unknown",
};

/** Codicons. Each has a shape of its own, so that no state is told by colour alone. */
export const STATE_ICONS: Record<ArtifactState, string> = {
  current: "check",
  stale: "warning",
  edited: "edit",
  missing: "circle-slash",
  unknown: "question",
};

/** A state with its reasons. */
export interface Mark {
  state: ArtifactState;
  reasons: Reason[];
}

/** Whether the file has become another version since. */
export function isReplaced({ state, reasons }: Mark): boolean {
  return state === "stale" && reasons.some(({ kind, paths }) => kind === "modified" && paths.length === 1);
}

/** Whether to offer Refresh. It leaves alone a file that was edited, and a version that another has replaced. */
export function needsRefresh(mark: Mark): boolean {
  return mark.state === "missing" || (mark.state === "stale" && !isReplaced(mark));
}

/** One line, such as "Stale: raw.csv changed → clean.csv → figure.png". */
export function describeState({ state, reasons }: Mark): string {
  const [first, ...others] = reasons;
  if (!first) return STATE_LABELS[state];
  return `${STATE_LABELS[state]}: ${describeReason(first)}${others.length > 0 ? " (among other reasons)" : ""}`;
}

/** Such as "raw.csv changed → clean.csv → figure.png". */
export function describeReason(reason: Reason): string {
  const { kind, paths, omitted = 0, detail } = reason;
  const gap = omitted > 0 ? [`${omitted} more ${omitted === 1 ? "file" : "files"}`] : [];
  const onward = [...gap, ...paths.slice(1)];
  if (kind !== "unknown") return [describeCause(reason), ...onward].join(" → ");
  const why = detail ?? "It cannot be checked.";
  return onward.length > 0 ? `${why.replace(/\.$/, "")} (${[paths[0], ...onward].join(" → ")})` : why;
}

function describeCause({ kind, paths: [path = "", ...onward], part, detail }: Reason): string {
  if (kind === "deleted") return `${path} was deleted`;
  if (kind === "added") return `${path} was added`;
  if (kind === "listing") {
    const folder = path === "." ? "the workspace" : path;
    return part === undefined ? `the files in ${folder} changed` : `the files that fit ${part} in ${folder} changed`;
  }
  if (part !== undefined) return `${part} in ${path} changed`;
  return onward.length > 0 ? `${path} changed` : (detail ?? `${path} changed after it was recorded`);
}

/** A record's notes, for a place that shows its reasons too: these already say why inputs may be missing. */
export function notesBeside({ reasons, notes }: Pick<Mark, "reasons"> & { notes: string[] }): string[] {
  return hasDoubt({ reasons }) ? notes.filter((note) => !note.startsWith("Inputs may be missing")) : notes;
}

export function hasDoubt({ reasons }: Pick<Mark, "reasons">): boolean {
  return reasons.some(({ kind }) => kind === "unknown");
}
