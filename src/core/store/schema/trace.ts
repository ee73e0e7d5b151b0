import { z } from "zod";
import { isInside, isLabel } from "../../../base/paths";

const names = z.array(z.string()).optional();
export const insideLabel = z.string().refine(isInside, "must be a path inside the workspace");
export const sha256Schema = z.string().regex(/^[0-9a-f]{64}$/);

/** What a cell did to the kernel's state. A name that starts with `@` stands for state outside the namespace. */
export const effectsSchema = z.object({
  /** Names whose earlier value the cell may have read. */
  uses: names,
  /** Names that, if the cell ran to its end, no longer depend on their earlier value. */
  defines: names,
  changes: names,
  /** Names bound by an import: they bring none of the cell's data with them. */
  imports: names,
  /** The cell may have used or changed any name. */
  opaque: z.boolean().optional(),
  /** Where each top-level statement starts. */
  lines: z.array(z.number()).optional(),
});
export type Effects = z.infer<typeof effectsSchema>;

/** One top-level statement that ran, with all the code that it called. */
export const statementSchema = z.object({
  /** Where it starts. */
  line: z.number(),
  effects: effectsSchema.default({}),
  /** The files that it changed, and the figures that it showed, by their labels. */
  writes: names,
  /** The files that it left alone, and that a branch which it did not take would write over. */
  skipped: names,
  /** The files that it read after an earlier statement of the cell had written them. */
  rereads: names,
  /** Why some of its reads could not be seen, as a sentence. Absent when all were. */
  unseen: z.string().optional(),
});
export type Statement = z.infer<typeof statementSchema>;

/** Of a cell that drew random numbers by a seed that its code did not set, or that may have. */
export const chanceSchema = z.object({
  seed: z.string().regex(/^[0-9a-f]+$/),
  /** Where the statements begin that need the seed. */
  lines: z.array(z.int()),
  /** It is known to have drawn numbers that the code had not seeded. */
  unseeded: z.boolean(),
});

/** What a cell did, apart from what it read and wrote. What did not happen is left out. */
export const traceSchema = z.object({
  /** Those of the whole cell. */
  effects: effectsSchema,
  /** In order. Without them, the cell counts as one statement. */
  statements: z.array(statementSchema).optional(),
  chance: chanceSchema.optional(),
  /** Set where a refresh ran only the imports of a cell: that cell. */
  importsOf: z.string().optional(),
  /** The line at which the cell failed or was stopped. */
  stoppedAt: z.number().optional(),
  /** The `seq` of the last version that the cell could have read. */
  horizon: z.number().optional(),
  /** It ran compiled code or a subprocess, or touched more files than are listed. */
  unseen: z.boolean().optional(),
  /** Where the workspace was, if the code spells that out: the folder may move. */
  workspace: z.string().min(2).optional(),
  sandboxed: z.boolean().optional(),
  spawned: z.boolean().optional(),
  /** It ran code whose writes outside the workspace would not be seen. */
  native: z.boolean().optional(),
  network: z.boolean().optional(),
  /** Folders that it found, and folders that it made. */
  folders: z.array(insideLabel).optional(),
  made: z.array(insideLabel).optional(),
  /** Files that did not exist before it. */
  created: z.array(insideLabel).optional(),
  deleted: z.array(insideLabel).optional(),
  /** Files outside the workspace that it changed. */
  outside: names,
  /** The `context` variable that it used. */
  context: z.object({ sha256: sha256Schema, json: z.boolean() }).optional(),
});
export type Trace = z.infer<typeof traceSchema>;

export const inputSchema = z.object({
  path: z.string().refine(isLabel, "must not lead out of the workspace"),
  /**
   * Absent for the content of a file. `listing`: the names in the folder at `path`, or those that fit `pattern`.
   * `absent` and `present`: a path that was only looked for. `variable`: the value of `name` in the `.env` at `path`.
   */
  kind: z.enum(["listing", "absent", "present", "variable"]).optional(),
  pattern: z.string().optional(),
  name: z.string().optional(),
  /** For a `present` path that was a link: where it led. */
  leadsTo: z.string().optional(),
  /** A listing's names, relative to its folder, and apart from them those that the cell itself made. */
  entries: names,
  own: names,
  /** For a `.env` or a value in it, `sha256` is a keyed hash. This tells which key made it. */
  keyId: z.string().optional(),
  /** The index of the statement that read it. Absent when any may have. */
  statement: z.int().nonnegative().optional(),
  /** Of what was read. Null when that is not known. */
  sha256: sha256Schema.nullable(),
  /** Something else changed it after it was read, before it could be hashed. */
  outdated: z.boolean().optional(),
  /** For a file too large to hash. */
  signature: z.string().optional(),
  /** The cell handed the file to code whose reads cannot be seen. */
  inferred: z.boolean().optional(),
  /** It was used while the statement ran, but perhaps by another program. A change of it is only a doubt. */
  perhaps: z.boolean().optional(),
  /** The statement only added to it, so its content went into no other result. */
  appended: z.boolean().optional(),
  /** The cell then changed or removed the file. */
  replaced: z.boolean().optional(),
});
export type Input = z.infer<typeof inputSchema>;

/** How a call of the `host` API ended. */
export const answerSchema = z.object({
  method: z.string(),
  /** Tells apart the questions to a model or a child; empty for other calls, which go by their order. */
  key: z.string(),
  /** For a batch of prompts, the key of each. */
  parts: names,
  /** The `seq` of the last cell that had begun by then, for a call that may have waited for other cells. */
  afterSeq: z.number().optional(),
  /** The line that the cell had reached. */
  line: z.number().optional(),
  result: z.unknown().optional(),
  error: z.string().optional(),
  /** It came with a record that leaves the result out, but for the ids of children. */
  withheld: z.boolean().optional(),
});
export type Answer = z.infer<typeof answerSchema>;
