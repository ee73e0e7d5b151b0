import type { ArtifactState, Reason } from "./artifact-state";
import type { ArtifactRef } from "./cell";
import type { RecordedFinding } from "./finding";
import type { ReportedEnvironment } from "./generation";

/** `observed`: the kernel saw it. `inferred`: only this cell could have done it. `ambiguous`: others could too. */
export type Attribution = ArtifactRef["attribution"];

/** Whether Assay has a copy of a version, and if not, why. */
export type ContentState = "stored" | "too-large" | "freed" | "not-stored";

/** One immutable version of a file or a figure. */
export interface ArtifactVersion extends ArtifactRef {
  bytes: number;
  content: ContentState;
  /** These four are null where nothing made the file, as for one that was registered by hand. */
  sessionKey: string | null;
  agentId: string | null;
  cellId: string | null;
  generationId: string | null;
  /** ISO 8601. */
  createdAt: string;
}

/** A file that is no longer as it was recorded. */
export interface FileChange {
  path: string;
  change: "modified" | "deleted";
}

export interface ArtifactSummary extends ArtifactVersion {
  state: ArtifactState;
  /** Why it is not current: first what happened to the file itself, then changes behind it, then doubts. */
  reasons: Reason[];
  /** True when the state is `stale`, `edited` or `missing`. */
  stale: boolean;
  /** The files that have changed since: this one, and those behind it at any distance. */
  changes: FileChange[];
}

/** A file that was read. Its path is absolute when it is outside the workspace. */
export interface ArtifactInput {
  path: string;
  /** Null when the content that was read is unknown. */
  sha256: string | null;
}

export interface EnvironmentSnapshot extends ReportedEnvironment {
  /** Name to version: Python's or R's packages, and conda's. */
  packages: Record<string, string>;
  /** Those that conda installed, by conda's names. */
  condaPackages: Record<string, string>;
  platform: string | null;
  gitCommit: string | null;
  /** Whether a tracked file differed from that commit. Absent when that was not checked. */
  gitDirty?: boolean;
  /** In one that came with a record: the conda packages that another system can ask for, and their channels. */
  portable?: { packages: string[]; channels: string[] };
}

/** Such as "3f2a…, with uncommitted changes". Null outside a repository. */
export function describeCommit({ gitCommit, gitDirty }: EnvironmentSnapshot): string | null {
  if (gitCommit === null || gitDirty === false) return gitCommit;
  return `${gitCommit}, ${gitDirty ? "with" : "not checked for"} uncommitted changes`;
}

export interface ArtifactEnvironment extends EnvironmentSnapshot {
  /** `recorded` from the generation that wrote the file, or `assumed` because none did. */
  provenance: "recorded" | "assumed";
}

export interface ProvenanceRecord extends ArtifactSummary {
  /** The code of the cell that wrote it. */
  code: string | null;
  /** What that cell read, and the cells that made its variables. */
  inputs: ArtifactInput[];
  /** Compiled code or a subprocess ran, whose reads cannot all be seen. */
  inputsMayBeMissing: boolean;
  environment: ArtifactEnvironment;
  /** Those of the statements that it rests on, at any distance. Oldest first. */
  findings: RecordedFinding[];
  /** What this record does not know or does not hold, in sentences. */
  notes: string[];
}

export function toRef({ path, version, sha256, kind, attribution }: ArtifactRef): ArtifactRef {
  return { path, version, sha256, kind, attribution };
}

export interface ArtifactFilter {
  sessionKey?: string | undefined;
  kind?: "file" | "figure" | undefined;
  /** Paths after this one, for the next page. */
  after?: string | undefined;
  limit?: number | undefined;
}

/** Without a number: the version that the file on disk is, else the last one. */
export interface VersionChoice {
  version?: number | undefined;
}

export type VersionAddress = { path: string } & VersionChoice;

export interface FreeOptions {
  /** How many of each file's newest versions keep their content. The default is 1. */
  keep?: number | undefined;
  /** What is newer than this is left alone. The default is 0. */
  olderThanDays?: number | undefined;
  /** Also frees the copies of the user's files that Undo would bring back. They cannot be rebuilt. */
  undo?: boolean | undefined;
  /** Also frees the old versions that cannot be rebuilt, which `planFree` lists. */
  force?: boolean | undefined;
}

/** The old versions that have a stored content, oldest first. */
export interface FreePlan {
  rebuildable: { path: string; version: number; bytes: number }[];
  /** Only `force` frees these. A `reason` is a clause, such as "its input raw.csv has changed". */
  irreplaceable: { path: string; version: number; bytes: number; reason: string }[];
}

export interface UndoPlan {
  /** The files that Undo would bring back. */
  paths: string[];
  /** Those of them that are no longer as the cell left them. */
  changedSince: string[];
}

export interface Undone {
  paths: string[];
  /** For each file that had changed since the cell, the version that holds what Undo replaced. */
  kept: { path: string; version: number }[];
}

export interface FreeResult {
  versions: number;
  bytes: number;
}

/** One version of an artifact. */
export interface Target {
  path: string;
  version: number;
}

/** A file's name. A figure has none, so it goes by its place among the figures of its cell. */
export function nameOf({ path, kind }: Pick<ArtifactRef, "path" | "kind">): string {
  return kind === "figure" ? `Figure ${/-(\d+)\.[\w.]+$/.exec(path)?.[1] ?? ""}`.trim() : path.replace(/^.*[\\/]/, "");
}

/** `unknown`: a file that was registered by hand. */
export type Author = "cell" | "file-tool" | "user" | "unknown";

export function authorOf({ cellId, sessionKey, attribution }: ArtifactVersion): Author {
  if (cellId !== null) return "cell";
  if (attribution === "observed") return "file-tool";
  return sessionKey === null ? "user" : "unknown";
}

export const AUTHOR_LABELS: Record<Exclude<Author, "cell">, string> = {
  "file-tool": "The model, with a file tool",
  user: "You, or a program outside Assay",
  unknown: "No known cell",
};

/** Code made it, or may have. Any other version has no inputs and no environment to show. */
export function isComputed(version: ArtifactVersion): boolean {
  return ["cell", "unknown"].includes(authorOf(version));
}
