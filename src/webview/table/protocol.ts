import type { ColumnSummary, Filter, SortKey, SummaryQuery, TableWindow, WindowQuery } from "../../protocol/table";

/** The name stays with the position, since the column may be scrolled out of the window, or moved by a cell. */
export interface NamedColumn {
  column: number;
  name: string;
}

export interface Arrangement {
  sort: (SortKey & NamedColumn)[];
  filters: (Filter & NamedColumn)[];
}

export type ArrangedQuery = Pick<WindowQuery, "rows" | "columns"> & Arrangement;

/** With the arrangement that was applied, which differs from the one asked for when columns have moved. */
export type ArrangedWindow = { window: TableWindow } & Arrangement;

/** What the page can ask the kernel. It has one question of each kind open at most. */
export interface Questions {
  window: { query: ArrangedQuery; result: ArrangedWindow };
  summary: { query: SummaryQuery; result: ColumnSummary };
}

export type TablePageMessage =
  | { type: "window"; id: number; query: ArrangedQuery }
  | { type: "summary"; id: number; query: SummaryQuery }
  | { type: "copy"; text: string };

export type TableHostMessage =
  | { type: "answer"; id: number; result: ArrangedWindow | ColumnSummary }
  | { type: "failure"; id: number; message: string }
  /** A cell has ended or the kernel was replaced: the value may be different. */
  | { type: "changed" };
