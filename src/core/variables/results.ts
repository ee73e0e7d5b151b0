import { z } from "zod";
import { AssayError } from "../../base/errors";

/** Parses what a worker's service answered. A cell can change the worker, so nothing about it is taken on trust. */
export async function parseResult<T>(schema: z.ZodType<T>, request: Promise<unknown>): Promise<T> {
  const parsed = schema.safeParse(await request);
  if (parsed.success) return parsed.data;
  throw new AssayError("kernel.answer", `The kernel's answer is malformed: ${z.prettifyError(parsed.error)}.`, {
    remedy: "Restart the kernel.",
  });
}
