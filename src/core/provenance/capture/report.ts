import { z } from "zod";
import { isInside, isLabel } from "../../../base/paths";
import type { Execution } from "../../kernels/kernel";
import { effectsSchema } from "../../store/schema/trace";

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

/** What a kernel's observer says of one cell. */
const reportSchema = z.object({
  /** Without them, the cell may have done anything. */
  effects: effectsSchema.default({ opaque: true }),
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
