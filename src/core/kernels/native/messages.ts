// What the supervisor and the workers send. docs/protocol.md says what each part means.
import { z } from "zod";
import { findingsSchema, rowStepsSchema } from "../watching";

const strings = z.record(z.string(), z.string());

export const spawnedSchema = z.object({ cwd: z.string(), scratch: z.string(), placement: strings, seed: z.int() });
export const outputSchema = z.object({ name: z.enum(["stdout", "stderr"]), text: z.string() });
export const spilledSchema = z.object({ path: z.string() });
export const exitedSchema = z.object({ code: z.int().optional(), signal: z.int().optional() });

export const reportSchema = z.object({
  interpreter: z.string(),
  root: z.string(),
  runtime: z.string(),
  version: z.string(),
});

export const displaySchema = z
  .object({ data: strings, reduced: z.string().nullish(), text: z.string().optional() })
  .transform(({ data, reduced, text }) => ({
    data: { "text/plain": "", ...data },
    ...(reduced ? { reduced } : {}),
    ...(text ? { text } : {}),
  }));

const assignedSchema = z.object({ name: z.string(), type: z.string(), length: z.number().nullable().default(null) });

export const outcomeSchema = z.object({
  status: z.enum(["ok", "error", "interrupted"]),
  value: z.string().nullable().default(null),
  valueDisplayed: z.boolean().default(false),
  error: z.object({ name: z.string(), message: z.string(), traceback: z.string() }).nullable().default(null),
  progress: z
    .object({ line: z.int().nullable().default(null), assigned: z.array(assignedSchema) })
    .nullable()
    .default(null),
  passedOver: z.array(z.object({ line: z.int(), error: z.string() })).optional(),
  notes: z.array(z.string()).default([]),
  findings: findingsSchema,
  rows: rowStepsSchema,
  tables: z.array(z.string()).default([]),
  savedFigures: z.array(z.object({ name: z.string(), mimeType: z.string(), data: z.string() })).default([]),
  observations: z.record(z.string(), z.unknown()).default({}),
});

export type Spawned = z.infer<typeof spawnedSchema>;
export type WorkerExit = z.infer<typeof exitedSchema>;
export type Outcome = z.infer<typeof outcomeSchema>;
