import { z } from "zod";
import { AssayError } from "../../base/errors";
import {
  summaryQuerySchema,
  summarySchema,
  windowQuerySchema,
  windowSchema,
  type ColumnSummary,
  type SummaryQuery,
  type TableWindow,
  type WindowQuery,
} from "../../protocol/table";
import type { ValuePath } from "../../protocol/variables";
import type { Kernel } from "../kernels/kernel";
import { parseResult } from "./results";

/** The kernel sorts and filters; only the window travels. */
export async function readWindow(
  kernel: Kernel,
  path: ValuePath,
  query: WindowQuery,
  signal?: AbortSignal,
): Promise<TableWindow> {
  const params = { path, ...checked(windowQuerySchema, query) };
  return parseResult(windowSchema, kernel.request("tables.window", params, signal));
}

export async function summarizeColumn(
  kernel: Kernel,
  path: ValuePath,
  query: SummaryQuery,
  signal?: AbortSignal,
): Promise<ColumnSummary> {
  const params = { path, ...checked(summaryQuerySchema, query) };
  return parseResult(summarySchema, kernel.request("tables.summary", params, signal));
}

/** Frees the row orders that the kernel keeps for scrolling. */
export async function releaseTables(kernel: Kernel): Promise<void> {
  await kernel.request("tables.release", {});
}

function checked<T>(schema: z.ZodType<T>, query: T): T {
  const parsed = schema.safeParse(query);
  if (parsed.success) return parsed.data;
  throw new AssayError("usage.table", `The table cannot be read that way: ${z.prettifyError(parsed.error)}.`, {
    remedy: "Ask for fewer rows or columns, or clear the sort and the filters.",
  });
}
