// What the provenance page and the editor say to each other.
import { z } from "zod";
import type { ArtifactSummary, ProvenanceRecord } from "./artifact";
import type { Generation } from "./generation";
import type { Lineage } from "./lineage";
import type { Difference, ReplayPlan, ReplayProgress, Reproduction } from "./reproduction";
import type { RowStep } from "./row-step";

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
  rows: RowStep[];
}

export interface ChartSpec {
  library: "plotly" | "vega-lite" | "vega";
  json: string;
}

const CHARTS = [
  [".plotly.json", "plotly"],
  [".vl.json", "vega-lite"],
  [".vg.json", "vega"],
] as const;

/** Undefined for a file that holds no chart. */
export function chartLibraryOf(path: string): ChartSpec["library"] | undefined {
  return CHARTS.find(([ending]) => path.endsWith(ending))?.[1];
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

export type ToProvenancePage =
  /** Null once the record has gone. */
  | { type: "details"; details: Details | null }
  | { type: "preview"; preview: Preview }
  /** What was made from the file, at any distance. */
  | { type: "dependents"; dependents: ArtifactSummary[] }
  /** In place of all the others, for a file that no cell wrote. */
  | { type: "source"; path: string; dependents: ArtifactSummary[] }
  | { type: "inquiry"; inquiry: Inquiry | null };

/** Each is the command `assay.NAME`, run on the version shown. */
const command = z.enum([
  "openArtifact",
  "reproduce",
  "refresh",
  "compareVersions",
  "compareEnvironments",
  "restoreVersion",
  "exportNotebook",
  "exportRecord",
]);

export const fromProvenancePageSchema = z.discriminatedUnion("type", [
  // `confirm` runs the plan that is shown. `dismiss` closes the inquiry, and cancels a replay.
  z.object({ type: z.literal(["ready", "dismiss", "choose-environment", "open-diff", "refresh-dependents"]) }),
  z.object({ type: z.literal("confirm"), allowOutsideWrites: z.boolean().optional() }),
  z.object({ type: z.literal("command"), command }),
  z.object({ type: z.literal("show-version"), version: z.int() }),
  // Opens an artifact's page, or with no version the file itself.
  z.object({ type: z.literal("open-input"), path: z.string(), version: z.int().nullable() }),
  z.object({ type: z.literal("reveal-cell"), cellId: z.string() }),
  z.object({ type: z.literal("dismiss-finding"), id: z.string(), dismissed: z.boolean() }),
  z.object({ type: z.literal("copy"), text: z.string() }),
]);

export type FromProvenancePage = z.infer<typeof fromProvenancePageSchema>;
export type PageCommand = z.infer<typeof command>;

/** What VS Code keeps of the page over a reload. */
export const savedProvenanceSchema = z.union([
  z.object({ target: z.object({ path: z.string(), version: z.int() }) }),
  z.object({ source: z.string() }),
]);
