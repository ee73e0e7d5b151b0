import type { Generation } from "../../protocol/generation";
import type {
  Difference,
  Lineage,
  ProvenanceRecord,
  ReplayPlan,
  ReplayProgress,
  Reproduction,
} from "../../sdk/provenance";
import type { ChartSpec } from "../shared/figures/forms";

/** One version of an artifact. */
export interface Target {
  path: string;
  version: number;
}

export interface Details {
  record: ProvenanceRecord;
  /** What the artifact is called: a file's name, or "Figure 1". */
  name: string;
  size: string;
  /** The latest versions, newest first. */
  versions: { version: number; createdAt: string }[];
  /** Null when the session was deleted, or there was none. */
  sessionTitle: string | null;
  /** Null for the root agent. */
  childName: string | null;
  generation: Generation | null;
  lineage: Lineage;
  /** What has changed behind the inputs: the files that they were made from. */
  earlierChanges: ProvenanceRecord["changes"];
}

/** The beginning of a version's content, or why there is none. `partial` says that the file has more. */
export type Preview =
  | { kind: "picture"; url: string }
  | { kind: "chart"; spec: ChartSpec }
  | { kind: "table"; rows: string[][]; partial: boolean }
  | { kind: "text"; text: string; language: string; partial: boolean }
  | { kind: "none"; reason: string };

/** Two contents of one artifact, and how they differ. */
export interface Comparison {
  differences: Difference[];
  /** For pictures and charts, both of them. */
  sides: { label: string; preview: Preview }[];
  /** Whether `open-diff` can show them in the diff editor. */
  diffable: boolean;
}

/** What the page shows above the record: a step of Reproduce, or a comparison. */
export type Inquiry =
  | { kind: "plan"; plan: ReplayPlan; environment: string }
  | { kind: "replay"; plan: ReplayPlan; progress: ReplayProgress | null }
  | { kind: "verdict"; result: Reproduction; environment: string; comparison: Comparison }
  | { kind: "versions"; before: number; after: number; comparison: Comparison }
  | { kind: "environments"; labels: [string, string]; rows: [name: string, before: string, after: string][] };

export type HostMessage =
  /** Null once the record has gone. */
  | { type: "details"; details: Details | null }
  | { type: "preview"; preview: Preview }
  | { type: "inquiry"; inquiry: Inquiry | null };

/** Each is the command `assay.NAME`, run on the version shown. */
export type PageCommand =
  | "openArtifact"
  | "reproduce"
  | "compareVersions"
  | "compareEnvironments"
  | "restoreVersion"
  | "exportNotebook"
  | "exportRecord";

export type PageMessage =
  | { type: "ready" }
  | { type: "command"; command: PageCommand }
  /** Runs the plan that is shown. */
  | { type: "confirm" }
  /** Closes the inquiry, and cancels a replay. */
  | { type: "dismiss" }
  | { type: "choose-environment" }
  | { type: "open-diff" }
  | { type: "show-version"; version: number }
  /** Opens an artifact's page, or with no version the file itself. */
  | { type: "open-input"; path: string; version: number | null }
  | { type: "reveal-cell"; cellId: string }
  | { type: "copy"; text: string };
