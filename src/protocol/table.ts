export type ColumnKind = "number" | "text" | "boolean" | "datetime" | "other";
export type FilterOperator = "=" | "!=" | "<" | "<=" | ">" | ">=" | "contains" | "missing" | "present";

/** Columns go by position, since their names may repeat. */
export interface Filter {
  column: number;
  operator: FilterOperator;
  /** As the user typed it. It is parsed by the column's kind and never evaluated. */
  value: string;
}

export interface SortKey {
  column: number;
  descending: boolean;
}

export interface Span {
  start: number;
  count: number;
}

export interface WindowQuery {
  /** Counted after filtering and sorting. */
  rows: Span;
  columns: Span;
  /** The first key decides first. */
  sort: SortKey[];
  /** A row must pass them all. */
  filters: Filter[];
}

export interface ColumnHeading {
  name: string;
  type: string;
  kind: ColumnKind;
}

/** A rectangle of a table, as text. A missing value is null. */
export interface TableWindow {
  totalRows: number;
  matchingRows: number;
  totalColumns: number;
  labels: string[];
  columns: (ColumnHeading & { cells: (string | null)[] })[];
}

export interface SummaryQuery {
  column: number;
  filters: Filter[];
}

export interface ColumnSummary {
  count: number;
  missing: number;
  distinct: number | null;
  statistics: { name: string; value: string }[];
  /** Bins of equal width from `low` to `high`. */
  histogram: { low: number; high: number; counts: number[] } | null;
  /** The most frequent values first. */
  top: { value: string; count: number }[];
}
