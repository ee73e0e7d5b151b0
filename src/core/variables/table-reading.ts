import { z } from "zod";
import { AssayError } from "../../base/errors";
import type { ColumnSummary, SummaryQuery, TableWindow, WindowQuery } from "../../protocol/table";
import type { ValuePath } from "../../protocol/variables";
import type { Kernel } from "../kernels/kernel";
import { answerOf } from "./service";

const WINDOW_ROWS = 1000;
const WINDOW_COLUMNS = 100;
const CONDITIONS = 32;

const position = z.int().nonnegative();
const span = (limit: number) => z.object({ start: position, count: position.max(limit) });
const operator = z.enum(["=", "!=", "<", "<=", ">", ">=", "contains", "missing", "present"]);
const filters = z.array(z.object({ column: position, operator, value: z.string().max(1000) })).max(CONDITIONS);

export const windowQuerySchema: z.ZodType<WindowQuery> = z.object({
  rows: span(WINDOW_ROWS),
  columns: span(WINDOW_COLUMNS),
  sort: z.array(z.object({ column: position, descending: z.boolean() })).max(CONDITIONS),
  filters,
});
export const summaryQuerySchema: z.ZodType<SummaryQuery> = z.object({ column: position, filters });

const windowSchema = z.object({
  totalRows: position,
  matchingRows: position,
  totalColumns: position,
  labels: z.array(z.string()),
  columns: z.array(
    z.object({
      name: z.string(),
      type: z.string(),
      kind: z.enum(["number", "text", "boolean", "datetime", "other"]),
      cells: z.array(z.string().nullable()),
    }),
  ),
});
const summarySchema = z.object({
  count: position,
  missing: position,
  distinct: position.nullable(),
  statistics: z.array(z.object({ name: z.string(), value: z.string() })),
  histogram: z.object({ low: z.number(), high: z.number(), counts: z.array(position) }).nullable(),
  top: z.array(z.object({ value: z.string(), count: position })),
});

/** The kernel sorts and filters; only the window travels. */
export async function readWindow(
  kernel: Kernel,
  path: ValuePath,
  query: WindowQuery,
  signal?: AbortSignal,
): Promise<TableWindow> {
  const params = { path, ...checked(windowQuerySchema, query) };
  return answerOf(windowSchema, kernel.request("tables.window", params, signal));
}

export async function summarizeColumn(
  kernel: Kernel,
  path: ValuePath,
  query: SummaryQuery,
  signal?: AbortSignal,
): Promise<ColumnSummary> {
  const params = { path, ...checked(summaryQuerySchema, query) };
  return answerOf(summarySchema, kernel.request("tables.summary", params, signal));
}

/** Frees the row orders that the kernel keeps for scrolling. */
export async function releaseTables(kernel: Kernel): Promise<void> {
  await kernel.request("tables.release", {});
}

function checked<T>(schema: z.ZodType<T>, query: T): T {
  const parsed = schema.safeParse(query);
  if (parsed.success) return parsed.data;
  throw new AssayError("usage.table", `The table cannot be read that way: ${z.prettifyError(parsed.error)}.`);
}
