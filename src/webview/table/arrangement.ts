import type { Arrangement, ColumnKind, FilterOperator, NamedColumn } from "../../protocol/table";

export const OPERATOR_NAMES: Record<FilterOperator, string> = {
  contains: "contains",
  "=": "=",
  "!=": "≠",
  ">": ">",
  ">=": "≥",
  "<": "<",
  "<=": "≤",
  missing: "is missing",
  present: "is present",
};

export type NamedFilter = Arrangement["filters"][number];

/** The likeliest first. */
export function operatorsFor(kind: ColumnKind): FilterOperator[] {
  if (kind === "number" || kind === "datetime") return [">", ">=", "<", "<=", "=", "!=", "missing", "present"];
  return kind === "boolean" ? ["=", "missing", "present"] : ["contains", "=", "!=", "missing", "present"];
}

export function takesValue(operator: FilterOperator): boolean {
  return operator !== "missing" && operator !== "present";
}

export function describeFilter({ name, operator, value }: NamedFilter): string {
  return `${name} ${OPERATOR_NAMES[operator]}${takesValue(operator) ? ` ${value}` : ""}`;
}

/** Ascending, then descending, then unsorted. With `further`, the other keys stay. */
export function cycleSort(
  sort: Arrangement["sort"],
  { column, name }: NamedColumn,
  further: boolean,
): Arrangement["sort"] {
  const present = sort.find((key) => key.column === column);
  const keys = further ? sort : present ? [present] : [];
  if (!present) return [...keys, { column, name, descending: false }];
  return keys.flatMap((key) => (key !== present ? [key] : key.descending ? [] : [{ ...key, descending: true }]));
}
