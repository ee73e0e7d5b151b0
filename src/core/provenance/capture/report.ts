import { z } from "zod";
import { isInside, isLabel } from "../../../base/paths";
import type { Execution } from "../../kernels/kernel";
import { chanceSchema, effectsSchema, statementSchema } from "../../store/schema/trace";

export const OBSERVER = "provenance";

/** A list may have tens of thousands, on which `z.array` would spend as long as the cell did. */
const labels = (allowed: (label: string) => boolean) =>
  z
    .custom<string[]>((all) => Array.isArray(all) && all.every((label) => typeof label === "string"))
    .transform((all) => all.filter(allowed))
    .default([]);
const flag = z.boolean().default(false);
const versions = z.record(z.string(), z.string());

export const installedSchema = z.object({ packages: versions, condaPackages: versions });
export type Installed = z.infer<typeof installedSchema>;

const listingSchema = z.object({
  folder: z.string().refine(isLabel),
  pattern: z.string().optional(),
  /** When the names were read. Without it, they are those at the cell's end. */
  atMs: z.number().optional(),
});

const openedSchema = z.tuple([z.number(), z.number(), z.number().nullable()]);

/** The system does not say who opened a file. `clue` is how well the statement's code accounts for it. */
const heardSchema = z.object({
  path: z.string().refine(isLabel),
  clue: z.enum(["named", "likely", "none"]),
  /** How often it was opened. */
  count: z.int().default(0),
});
export type Heard = z.infer<typeof heardSchema>;

/** What happened in the workspace while a statement ran, as the supervisor heard it. */
const watchedSchema = z.object({
  sinceMs: z.number(),
  untilMs: z.number(),
  reads: z.array(heardSchema.extend({ opened: openedSchema })),
  listings: z.array(heardSchema.extend({ pattern: z.string().optional() })),
  /** Paths that its code seems to look for, which makes no event. */
  probes: z.array(heardSchema.extend({ exists: z.boolean() })),
  /** Files that changed, and folders that came or went. */
  writes: labels(isInside),
  /** Those of `writes` that were read first, and those that its code seems to add to. */
  edits: labels(isInside),
  appends: labels(isInside),
  /** The process variables that its code names. */
  variables: z.array(z.string()),
  /** Why it may have read more than this. */
  doubt: z.string().optional(),
});
export type Watched = z.infer<typeof watchedSchema>;

/** What one top-level statement did. Its files are in the lists of the whole cell too, but for reads of what the cell wrote. */
const statementReportSchema = statementSchema.extend({
  reads: labels(isLabel),
  writes: labels(isLabel),
  skipped: labels(isInside),
  /** Those of `reads` that it only added to. */
  appends: labels(isLabel),
  /** The positions, among the cell's displays, of those that it showed. */
  displays: z.array(z.int()).default([]),
  /** Folders whose names it read: all of them, or those that fit a glob pattern. The workspace itself is ".". */
  listings: z.array(listingSchema).default([]),
  /** Paths that it looked for and did not find. */
  absent: labels(isLabel),
  /** Paths that it looked for, and found. */
  present: labels(isLabel),
  /** The names of the process variables that it read. `*` stands for handing them all to a subprocess. */
  variables: z.array(z.string()).default([]),
  /** Those that the user's code asked for in vain. */
  unsetVariables: z.array(z.string()).default([]),
  /** It may have written files that are not in `writes`. Where no statement says so, any may have. */
  native: flag,
  /** No watch of this machine's files can settle `unseen`, as when the data came over the network. */
  unwatchable: flag,
  /** For one that is `unseen`: what the system told, or a sentence on why it could not. */
  watched: z
    .union([watchedSchema, z.object({ failure: z.string() })])
    .optional()
    .catch(undefined),
  /** The inputs, by `inputKey`, that may have been another program's. Assay fills this in. */
  perhaps: z.array(z.string()).default([]),
});
export type StatementReport = z.infer<typeof statementReportSchema>;

/** What a kernel's observer says of one cell. */
const reportSchema = z.object({
  /** Without them, the cell may have done anything. */
  effects: effectsSchema.default({ opaque: true }),
  /** Those that ran, in order. Without them, the cell counts as one statement. */
  statements: z.array(statementReportSchema).optional(),
  chance: chanceSchema.optional(),
  /** It ran code that can reach files without being seen. */
  native: flag,
  spawned: flag,
  /** A process that an earlier cell started may have written files while it ran. */
  strays: flag,
  network: flag,
  /** It touched more files than are listed. */
  incomplete: flag,
  reads: labels(isLabel),
  writes: labels(isLabel),
  /** Each file of `reads` as it was when first opened: its size, and in milliseconds its mtime and ctime. */
  opened: z.record(z.string(), openedSchema).default({}),
  /** From this time on, files were opened without a look at them. */
  unsignedSinceMs: z.number().optional(),
  /** Those of `writes` that came from a thread which an earlier cell started, or that something else then changed. */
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
  const looked = report.statements?.some(({ listings, absent, present, variables, unsetVariables }) =>
    [listings, absent, present, variables, unsetVariables].some(({ length }) => length > 0),
  );
  return (
    report.native ||
    report.incomplete ||
    looked === true ||
    reads.length + writes.length + deletes.length + folders.length + made.length > 0
  );
}
