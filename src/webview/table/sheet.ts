import type { TableWindow, WindowQuery } from "../../protocol/table";

/** The window that the kernel sent last, addressed as a part of the whole table. Outside it, all is undefined. */
export class Sheet {
  readonly window: TableWindow;

  constructor(
    readonly query: WindowQuery,
    window: TableWindow,
  ) {
    const columns = window.columns.map((column) =>
      column.kind === "datetime" ? { ...column, cells: asDays(column.cells) } : column,
    );
    this.window = { ...window, labels: asDays(window.labels), columns };
  }

  column(column: number): TableWindow["columns"][number] | undefined {
    return this.window.columns[column - this.query.columns.start];
  }

  label(row: number): string | undefined {
    return this.window.labels[row - this.query.rows.start];
  }

  /** Null for a missing value. */
  cell(row: number, column: number): string | null | undefined {
    return this.column(column)?.cells[row - this.query.rows.start];
  }
}

/** Times that are all midnight are shown as dates. */
function asDays<Text extends string | null>(texts: Text[]): Text[] {
  const allMidnight = texts.every((text) => text === null || /^\d{4}-\d\d-\d\d[ T]00:00:00(\.0+)?$/.test(text));
  return allMidnight ? texts.map((text) => (text?.slice(0, "2024-01-31".length) ?? null) as Text) : texts;
}
