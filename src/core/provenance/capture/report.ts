import { z } from "zod";
import { isInside, isLabel } from "../../../base/paths";
import type { Execution } from "../../kernels/kernel";
import { effectsSchema, statementSchema } from "../../store/schema/trace";

export const OBSERVER = "provenance";

const labels = (allowed: (label: string) => boolean) =>
  z
    .array(z.string())
    .transform((all) => all.filter(allowed))
    .default([]);
const flag = z.boolean().default(false);
const versions = z.record(z.string(), z.string());

export const installedSchema = z.object({ packages: versions, condaPackages: versions });
export type Installed = z.infer<typeof installedSchema>;

/** What one top-level statement did. Each of its files is in the lists of the whole cell too. */
const statementReportSchema = statementSchema.extend({
  reads: labels(isLabel),
  writes: labels(isLabel),
  /** The positions, among the cell's displays, of those that it showed. */
  displays: z.array(z.int()).default([]),
  /** Folders whose names it read: all of them, or those that fit a glob pattern. The workspace itself is ".". */
  listings: z.array(z.object({ folder: z.string().refine(isLabel), pattern: z.string().optional() })).default([]),
  /** Paths that it looked for and did not find. */
  absent: labels(isLabel),
  /** The names of the process variables that it read. */
  variables: z.array(z.string()).default([]),
});

/** What a kernel's observer says of one cell. */
const reportSchema = z.object({
  /** Without them, the cell may have done anything. */
  effects: effectsSchema.default({ opaque: true }),
  /** Those that ran, in order. Without them, the cell counts as one statement. */
  statements: z.array(statementReportSchema).optional(),
  /** It ran code that can reach files without being seen. */
  native: flag,
  spawned: flag,
  network: flag,
  /** It touched more files than are listed. */
  incomplete: flag,
  reads: labels(isLabel),
  writes: labels(isLabel),
  /** Those of `writes` that came from a thread which an earlier cell started. */
  doubtful: labels(isLabel),
  deletes: labels(isLabel),
  /** Files on a subprocess's command line, or opened by SQLite. */
  suspects: labels(isLabel),
  /** Files that it named to a reader in compiled code. */
  named: labels(isLabel),
  /** Paths and patterns that it handed to a command, to SQLite or to a writer in compiled code. */
  aimed: labels(isInside),
  folders: labels(isInside),
  made: labels(isInside),
  /** What each changed file was: the number of its copy, this kernel's own last write, nothing, or not kept. */
  before: z.record(z.string(), z.union([z.int(), z.enum(["own", "absent"]), z.null()])).default({}),
  /** Sent when it may matter, and differs from the last that was sent. */
  installed: installedSchema.optional(),
});

export type Report = z.infer<typeof reportSchema>;

/** Null when the kernel gave none, as when it crashed. */
export function parseReport({ observations }: Execution): Report | null {
  return reportSchema.safeParse(observations[OBSERVER]).data ?? null;
}

export function blindReport(writes: string[]): Report {
  return reportSchema.parse({ native: true, writes });
}

export function touchedFiles(report: Report): boolean {
  const { reads, writes, deletes, folders, made } = report;
  return report.native || reads.length + writes.length + deletes.length + folders.length + made.length > 0;
}
