import type { JSX } from "preact";
import type { SortKey } from "../../protocol/table";
import { Icon } from "../shared/controls";
import { ROW_PX, type ColumnWidths, type Place } from "./geometry";
import { copy } from "./editor";
import type { Sheet } from "./sheet";

/** The `row` of the headings. */
export const HEADING_ROW = -1;

interface Props {
  sheet: Sheet;
  widths: ColumnWidths;
  rows: number[];
  columns: number[];
  cursor: Place;
  sort: SortKey[];
  onMove: (cursor: Place) => void;
  onSort: (column: number, further: boolean) => void;
}

/** The visible cells. The focus stays on the grid, since the cell at the cursor may be scrolled out of existence. */
export function Grid({ sheet, widths, rows, columns, cursor, sort, onMove, onSort }: Props): JSX.Element {
  const { matchingRows, totalColumns } = sheet.window;
  const cursorShows = columns.includes(cursor.column) && (cursor.row === HEADING_ROW || rows.includes(cursor.row));
  const placed = (row: number, column: number, classes: string) => {
    const atCursor = row === cursor.row && column === cursor.column;
    return {
      id: `cell-${row}-${column}`,
      class: `cell ${sheet.column(column)?.kind ?? ""} ${classes} ${atCursor ? "cursor" : ""}`,
      style: { width: `${widths.of(column)}px` },
      "aria-colindex": column + 2,
    };
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    const target = targetOf(event, cursor, Math.max(1, rows.length - 2));
    if (target) onMove(target);
    else if (event.key === "Enter") onSort(cursor.column, event.shiftKey);
    else if (event.key === "c" && (event.ctrlKey || event.metaKey)) copy(textAt(sheet, cursor) ?? "");
    else return;
    event.preventDefault();
    // The editor would otherwise act on the key as well.
    event.stopPropagation();
  };

  return (
    <div
      class="grid"
      role="grid"
      aria-label="Data. Enter sorts by the column."
      aria-readonly
      aria-rowcount={matchingRows + 1}
      aria-colcount={totalColumns + 1}
      aria-activedescendant={cursorShows ? `cell-${cursor.row}-${cursor.column}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div class="line headings" role="row" aria-rowindex={1}>
        <div class="cell label" role="columnheader" aria-colindex={1} style={{ width: `${widths.labelsPx}px` }}>
          <span class="sr-only">Row</span>
        </div>
        {columns.map((column) => {
          const { name = "…", type = "" } = sheet.column(column) ?? {};
          const key = sort.find((candidate) => candidate.column === column);
          return (
            <div
              key={column}
              {...placed(HEADING_ROW, column, column === cursor.column ? "chosen" : "")}
              role="columnheader"
              aria-sort={key && (key.descending ? "descending" : "ascending")}
              title={`${name} (${type})\nClick to sort. Shift+click adds to the sort.`}
              onClick={(event) => {
                onMove({ row: HEADING_ROW, column });
                onSort(column, event.shiftKey);
              }}
            >
              <div class="title">
                <span class="name">{name}</span>
                {key && <Icon name={key.descending ? "arrow-down" : "arrow-up"} />}
                {key && sort.length > 1 && <small>{sort.indexOf(key) + 1}</small>}
              </div>
              <div class="type">{type}</div>
            </div>
          );
        })}
      </div>
      {rows.map((row) => (
        <div key={row} class="line" role="row" aria-rowindex={row + 2} style={{ height: `${ROW_PX}px` }}>
          <div class="cell label" role="rowheader" aria-colindex={1} style={{ width: `${widths.labelsPx}px` }}>
            {sheet.label(row) ?? "…"}
          </div>
          {columns.map((column) => {
            const text = sheet.cell(row, column);
            return (
              <div
                key={column}
                {...placed(row, column, text === null ? "missing" : "")}
                role="gridcell"
                onClick={() => onMove({ row, column })}
              >
                {text === null ? "missing" : text}
              </div>
            );
          })}
        </div>
      ))}
    </div>
  );
}

export function textAt(sheet: Sheet, { row, column }: Place): string | null | undefined {
  return row === HEADING_ROW ? sheet.column(column)?.name : sheet.cell(row, column);
}

/** Where a key leads, which may be beyond the table's edge. */
function targetOf(event: KeyboardEvent, { row, column }: Place, pageRows: number): Place | undefined {
  const far = event.ctrlKey || event.metaKey;
  const step = far ? Infinity : 1;
  const targets: Record<string, Place> = {
    ArrowUp: { row: far ? 0 : row - 1, column },
    ArrowDown: { row: row + step, column },
    ArrowLeft: { row, column: column - step },
    ArrowRight: { row, column: column + step },
    Home: { row: far ? 0 : row, column: 0 },
    End: { row: far ? Infinity : row, column: Infinity },
    // With Ctrl, these switch the editor's tabs.
    ...(!far && { PageUp: { row: Math.max(0, row - pageRows), column }, PageDown: { row: row + pageRows, column } }),
  };
  return event.altKey ? undefined : targets[event.key];
}
