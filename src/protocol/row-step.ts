/** One step on the way from the raw data to a result. */
export interface RowStep {
  /**
   * `read`, `filter`, `drop-missing`, `drop-duplicates`, `join`, `concat`, `group`, `reshape`, `fit`, `query` or
   * `write`. It is `unknown` where Assay can tell only that something happened.
   */
  operation: string;
  cellId: string;
  /** Of the cell, from 1. */
  line: number;
  /** Counts of rows. Null where there is none, as before a read, or where it was not seen. */
  before: number | null;
  after: number | null;
  unseen: boolean;
  /** A few words, such as "left join on fips". */
  detail: string | null;
  /** The file of a read or a write. */
  path: string | null;
  /** How many turns of a loop the counts add up. */
  times: number;
}

const OPERATION_LABELS: Partial<Record<string, string>> = {
  read: "Read",
  filter: "Filter",
  "drop-missing": "Drop missing",
  "drop-duplicates": "Drop duplicates",
  join: "Join",
  concat: "Stack",
  group: "Group",
  reshape: "Reshape",
  fit: "Fit",
  query: "Query",
  write: "Write",
  unknown: "Other work",
};

export function labelOfStep({ operation }: RowStep): string {
  return OPERATION_LABELS[operation] ?? operation;
}

/** What the step worked on, such as "counties.csv" or "left join on fips, 3 times". */
export function subjectOfStep({ path, detail, times }: RowStep): string {
  return [path ?? detail, times > 1 && `${times.toLocaleString("en-US")} times`].filter(Boolean).join(", ");
}

/** Such as "−12". Empty when the count stayed, or is not known. */
export function changeOfStep({ before, after }: RowStep): string {
  if (before === null || after === null || before === after) return "";
  return (after > before ? "+" : "−") + Math.abs(after - before).toLocaleString("en-US");
}
