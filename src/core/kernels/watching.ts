// What a worker reports of the tables in a cell. docs/protocol.md says what each part means.
import { z } from "zod";
import { clip } from "../../base/text";
import { FINDING_KINDS } from "../../protocol/finding";
import { KERNEL_LIMITS } from "./settings";

const MESSAGE_CHARACTERS = 600;

const line = z.int().positive();
const count = z.int().nonnegative().nullable().default(null);
const text = z.string().transform((value) => clip(value, MESSAGE_CHARACTERS).replace(/\s*[\r\n]\s*/g, " "));

const findingSchema = z.object({
  kind: z.enum(FINDING_KINDS),
  line,
  statementLine: line.optional(),
  message: text,
  key: z.string(),
});
export type ReportedFinding = z.infer<typeof findingSchema>;

const rowStepSchema = z.object({
  operation: z.string(),
  line,
  statementLine: line.optional(),
  before: count,
  after: count,
  detail: text.optional(),
  path: z.string().optional(),
  times: z.int().positive().optional(),
  unseen: z.boolean().optional(),
  from: z.array(z.int()).optional(),
  to: z.int().optional(),
});
export type ReportedRowStep = z.infer<typeof rowStepSchema>;

/** A fault in the watching must not fail the cell, so an item that is malformed is left out. */
function listOf<Item>(item: z.ZodType<Item>, limit: number) {
  return z
    .array(z.unknown())
    .catch([])
    .default([])
    .transform((items) => items.slice(0, limit).flatMap((each) => item.safeParse(each).data ?? []));
}

export const findingsSchema = listOf(findingSchema, KERNEL_LIMITS.findingsPerCell);
export const rowStepsSchema = listOf(rowStepSchema, KERNEL_LIMITS.rowStepsPerCell);
