// The files of a project's record. Anyone may have written them, so all that they hold is checked here.
import { createHash } from "node:crypto";
import { z } from "zod";
import { isSkipped } from "../../base/skipped-folders";
import { FINDING_KINDS } from "../../protocol/finding";
import { answerSchema, inputSchema, insideLabel, sha256Schema, traceSchema } from "../store/schema/trace";

export const FORMAT_VERSION = 1;

const id = z.string().regex(/^[\w-]{1,80}$/);
const time = z.iso.datetime({ precision: 3 });
const language = z.enum(["python", "r"]);
const pins = z.record(z.string(), z.string());
/** A replay replaces it in the code, after the user has read that. */
const folder = z.string().regex(/^([a-z]:[\\/]|[\\/]).+$/i);
const count = z.number().nullable();

const outputSchema = z.object({
  path: insideLabel.refine((path) => !isSkipped(path), "must not be in a folder such as .git"),
  kind: z.enum(["file", "figure"]),
  sha256: sha256Schema,
  bytes: z.int().nonnegative(),
  attribution: z.enum(["observed", "inferred", "ambiguous"]),
  /** The project no longer had a file of that name. */
  gone: z.boolean().optional(),
});

const numberSchema = z.object({
  label: z.string(),
  text: z.string(),
  value: z.number(),
  step: z.number().positive(),
  percent: z.boolean(),
  key: z.string(),
  row: z.string(),
  column: z.string(),
  context: z.string(),
  isPValue: z.boolean(),
  bound: z.enum(["<", ">"]).optional(),
  inTable: z.boolean().optional(),
  listed: z.boolean().optional(),
});

const rowStepSchema = z.object({
  operation: z.string(),
  line: z.int(),
  statementLine: z.int().optional(),
  before: count,
  after: count,
  path: z.string().optional(),
  times: z.number().optional(),
  unseen: z.boolean().optional(),
  from: z.array(z.number()).optional(),
  to: z.number().optional(),
});

const findingSchema = z.object({ kind: z.enum(FINDING_KINDS), line: z.int(), statementLine: z.int() });

/** One time that a cell ran. A time stands where the store has the number of a row, which means nothing elsewhere. */
const runSchema = z.object({
  id,
  kernel: id,
  status: z.enum(["ok", "error", "interrupted", "crashed"]),
  ran: z.tuple([time, time]),
  /** For one that made something: its packages, and the state of git. */
  made: z.object({ environment: id, commit: id.nullable(), dirty: z.boolean().optional() }).optional(),
  /** The nearest runs that it rests on. */
  needs: z.array(id).default([]),
  trace: traceSchema.omit({ horizon: true, sandboxed: true }).extend({ workspace: folder.optional() }),
  inputs: z.array(inputSchema.omit({ signature: true })).default([]),
  outputs: z.array(outputSchema).default([]),
  answers: z.array(answerSchema.omit({ afterSeq: true }).extend({ waitedUntil: time.optional() })).default([]),
  findings: z.array(findingSchema).default([]),
  /** Null if it was not watched. */
  rows: z.array(rowStepSchema).nullable().default([]),
  /** Those that a manuscript quotes. */
  numbers: z.array(numberSchema).default([]),
});

export const SCHEMAS = {
  /** Its first run, and those of refreshes. */
  cell: z.object({
    language,
    author: z.enum(["model", "user", "background"]),
    code: z.array(z.string()),
    runs: z.array(runSchema).min(1),
  }),
  /** A generation. It names no interpreter and no launcher. */
  kernel: z.object({
    session: id,
    /** Null for the root. */
    agent: id.nullable(),
    parent: id.nullable().optional(),
    language,
    role: z.enum(["foreground", "background", "refresh"]),
    environment: id,
    seed: z.int().nonnegative().nullable(),
    startedAt: time,
    origin: z
      .object({
        kind: z.enum(["checkpoint", "share"]),
        generationId: id,
        asOfCellId: id,
        asOf: time,
        line: z.int().optional(),
        names: z.array(z.string()),
      })
      .optional(),
  }),
  environment: z.object({
    name: z.string(),
    runtime: z.string(),
    version: z.string(),
    platform: z.string().nullable(),
    packages: pins,
    condaPackages: pins,
    portable: z.object({ packages: z.array(z.string()), channels: z.array(z.string()) }).optional(),
  }),
};

export type Kind = keyof typeof SCHEMAS;
export type CellFile = z.infer<typeof SCHEMAS.cell>;
export type KernelFile = z.infer<typeof SCHEMAS.kernel>;
export type EnvironmentFile = z.infer<typeof SCHEMAS.environment>;
export type Run = CellFile["runs"][number];

/** By id. A cell's is that of its first run. */
export type RecordFiles = { [Name in Kind]: Map<string, z.infer<(typeof SCHEMAS)[Name]>> };

export function noFiles(): RecordFiles {
  return { cell: new Map(), kernel: new Map(), environment: new Map() };
}

export function runsIn({ cell }: RecordFiles): Map<string, Run> {
  return new Map([...cell.values()].flatMap(({ runs }) => runs.map((run) => [run.id, run])));
}

export function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 16);
}

const ON_ONE_LINE = new Set(["ran", "made", "needs", "trace", "names"]);

/** JSON with one fact to a line. The schema gives the fields their order, and drops any that it does not name. */
export function textOf(kind: Kind, content: unknown): string {
  return `${layOut({ format: `assay-${kind}`, formatVersion: FORMAT_VERSION, ...SCHEMAS[kind].parse(content) }, "")}\n`;
}

function layOut(value: unknown, indent: string, key = ""): string {
  if (typeof value !== "object" || value === null || ON_ONE_LINE.has(key)) return JSON.stringify(value);
  const inner = `${indent}  `;
  const isNeeded = ([, item]: [string, unknown]): boolean =>
    item !== undefined && (key !== "run" || !Array.isArray(item) || item.length > 0);
  const lines = Array.isArray(value)
    ? value.map((item: unknown) => (key === "runs" ? layOut(item, inner, "run") : JSON.stringify(item)))
    : Object.entries(value)
        .filter(isNeeded)
        .map(([name, item]) => `${JSON.stringify(name)}: ${layOut(item, inner, name)}`);
  const [open, close] = Array.isArray(value) ? ["[", "]"] : ["{", "}"];
  return lines.length === 0 ? open + close : `${open}\n${inner}${lines.join(`,\n${inner}`)}\n${indent}${close}`;
}
