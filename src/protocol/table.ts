import { z } from "zod";

const WINDOW_ROWS = 1000;
const WINDOW_COLUMNS = 100;
const CONDITIONS = 32;

const position = z.int().nonnegative();
const span = (limit: number) => z.object({ start: position, count: position.max(limit) });

/** Columns go by position, since their names may repeat. */
const filter = z.object({
  column: position,
  operator: z.enum(["=", "!=", "<", "<=", ">", ">=", "contains", "missing", "present"]),
  /** As the user typed it. It is parsed by the column's kind and never evaluated. */
  value: z.string().max(1000),
});
const sortKey = z.object({ column: position, descending: z.boolean() });

export const windowQuerySchema = z.object({
  /** Counted after filtering and sorting. */
  rows: span(WINDOW_ROWS),
  columns: span(WINDOW_COLUMNS),
  /** The first key decides first. */
  sort: z.array(sortKey).max(CONDITIONS),
  /** A row must pass them all. */
  filters: z.array(filter).max(CONDITIONS),
});

/** A column's name goes with its position, since it may be scrolled out of the window, or moved by a cell. */
export const arrangedQuerySchema = windowQuerySchema.extend({
  sort: z.array(sortKey.extend({ name: z.string() })).max(CONDITIONS),
  filters: z.array(filter.extend({ name: z.string() })).max(CONDITIONS),
});

export const summaryQuerySchema = z.object({ column: position, filters: windowQuerySchema.shape.filters });

const heading = z.object({
  name: z.string(),
  type: z.string(),
  kind: z.enum(["number", "text", "boolean", "datetime", "other"]),
});

/** A rectangle of a table, as text. A missing value is null. */
export const windowSchema = z.object({
  totalRows: position,
  matchingRows: position,
  totalColumns: position,
  labels: z.array(z.string()),
  columns: z.array(heading.extend({ cells: z.array(z.string().nullable()) })),
});

export const summarySchema = z.object({
  count: position,
  missing: position,
  distinct: position.nullable(),
  statistics: z.array(z.object({ name: z.string(), value: z.string() })),
  /** Bins of equal width from `low` to `high`. */
  histogram: z.object({ low: z.number(), high: z.number(), counts: z.array(position) }).nullable(),
  /** The most frequent values first. */
  top: z.array(z.object({ value: z.string(), count: position })),
});

export type Filter = z.infer<typeof filter>;
export type FilterOperator = Filter["operator"];
export type SortKey = z.infer<typeof sortKey>;
export type WindowQuery = z.infer<typeof windowQuerySchema>;
export type Span = WindowQuery["rows"];
export type SummaryQuery = z.infer<typeof summaryQuerySchema>;
export type ColumnHeading = z.infer<typeof heading>;
export type ColumnKind = ColumnHeading["kind"];
export type TableWindow = z.infer<typeof windowSchema>;
export type ColumnSummary = z.infer<typeof summarySchema>;

export type ArrangedQuery = z.infer<typeof arrangedQuerySchema>;
export type Arrangement = Pick<ArrangedQuery, "sort" | "filters">;
export type NamedColumn = Pick<Arrangement["sort"][number], "column" | "name">;
/** With the arrangement that was applied, which differs from the one asked for when columns have moved. */
export type ArrangedWindow = { window: TableWindow } & Arrangement;
