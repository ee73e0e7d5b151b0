import { z } from "zod";

/** Servers differ in what they leave out or set to null, so a field of another type counts as absent. */
export function lenient<T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<z.ZodNullable<T>>> {
  return schema.nullish().catch(undefined);
}

export const text = lenient(z.string());
export const count = lenient(z.int().nonnegative());
export const fields = z.record(z.string(), z.unknown());

export type Fields = z.infer<typeof fields>;
