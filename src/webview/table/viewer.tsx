import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Arrangement } from "../../protocol/table";
import { cycleSort } from "./arrangement";
import { ColumnPanel } from "./column-panel";
import { useAnswer, useRevision } from "./editor";
import { clamp, ColumnWidths, HEADER_PX, ROW_PX, spansAround, type Place } from "./geometry";
import { Grid, HEADING_ROW, textAt } from "./grid";
import { Scroller } from "./scroller";
import { Sheet } from "./sheet";
import { Toolbar } from "./toolbar";

const PANEL_OPENS_FROM_PX = 560;
const MOST_CONDITIONS = 32;

export function Viewer(): JSX.Element {
  const [{ sort, filters }, setArrangement] = useState<Arrangement>({ sort: [], filters: [] });
  const [scrolled, setScrolled] = useState<Place>({ row: 0, column: 0 });
  const [chosen, setChosen] = useState<Place>({ row: 0, column: 0 });
  const [size, setSize] = useState({ width: 0, height: 0 });
  const [panelOpen, setPanelOpen] = useState(window.innerWidth >= PANEL_OPENS_FROM_PX);
  const [widths] = useState(() => new ColumnWidths());
  const [extent, setExtent] = useState({ rows: 0, columns: 0 });

  // The table may shrink under the scroll position and the cursor, so both are bounded as they are used.
  const wholeRows = Math.max(1, Math.floor((size.height - HEADER_PX) / ROW_PX));
  const furthest = {
    row: Math.max(0, extent.rows - wholeRows),
    column: widths.firstToShow(extent.columns - 1, size.width),
  };
  const first = { row: Math.min(scrolled.row, furthest.row), column: Math.min(scrolled.column, furthest.column) };
  const inside = ({ row, column }: Place): Place => ({
    row: clamp(row, HEADING_ROW, extent.rows - 1),
    column: clamp(column, 0, extent.columns - 1),
  });
  const cursor = extent.rows + extent.columns > 0 ? inside(chosen) : chosen;

  const revision = useRevision();
  const query = { ...spansAround(first, window.innerWidth, window.innerHeight), sort, filters };
  const { last, failure, waiting } = useAnswer("window", query, revision);
  const sheet = useMemo(() => {
    if (!last) return null;
    const { window: table, ...applied } = last.result;
    const next = new Sheet({ ...last.query, ...applied }, table);
    // Unless the user has rearranged the table meanwhile.
    if (sort === last.query.sort && filters === last.query.filters) setArrangement(applied);
    widths.fit(next.window, last.query.columns.start);
    setExtent({ rows: table.matchingRows, columns: table.totalColumns });
    return next;
  }, [last]);

  const move = (target: Place): void => {
    const { row, column } = inside(target);
    setChosen({ row, column });
    setScrolled({
      row: row === HEADING_ROW ? first.row : clamp(first.row, row - wholeRows + 1, row),
      column: clamp(first.column, widths.firstToShow(column, size.width), column),
    });
  };
  const rearrange = (newSort: Arrangement["sort"], newFilters: Arrangement["filters"]): void => {
    setArrangement({ sort: newSort.slice(0, MOST_CONDITIONS), filters: newFilters.slice(0, MOST_CONDITIONS) });
    setScrolled((before) => ({ ...before, row: 0 }));
    setChosen((before) => ({ ...before, row: Math.min(before.row, 0) }));
  };
  const sortBy = (column: number, further: boolean): void => {
    const name = sheet?.column(column)?.name;
    if (name !== undefined) rearrange(cycleSort(sort, { column, name }, further), filters);
  };

  const shownRows = Math.min(wholeRows + 1, extent.rows - first.row);
  const value = sheet && textAt(sheet, cursor);
  return (
    <main class="viewer">
      <h1 class="sr-only">{document.title}</h1>
      <Toolbar
        table={sheet?.window}
        sorted={sort.length > 0}
        filters={filters}
        waiting={waiting}
        panelOpen={panelOpen}
        onClearSort={() => rearrange([], filters)}
        onFilters={(kept) => rearrange(sort, kept)}
        onGoTo={(row) => move({ row, column: cursor.column })}
        onPanel={setPanelOpen}
      />
      {failure && (
        <p class="failure" role="alert">
          {failure}
        </p>
      )}
      <div class="body">
        <div class="sheet">
          <Scroller first={first} furthest={furthest} size={size} onScroll={setScrolled} onResize={setSize}>
            {sheet && (
              <Grid
                sheet={sheet}
                widths={widths}
                rows={Array.from({ length: shownRows }, (_, index) => first.row + index)}
                columns={widths.visibleFrom(first.column, extent.columns, size.width)}
                cursor={cursor}
                sort={sort}
                onMove={move}
                onSort={sortBy}
              />
            )}
            {sheet && extent.rows === 0 && (
              <p class="empty">
                {sheet.window.totalRows > 0 ? "No row passes the filters." : "The table has no rows."}
              </p>
            )}
          </Scroller>
          <div class="value" title={value ?? undefined}>
            {value}
          </div>
        </div>
        {panelOpen && sheet && extent.columns > 0 && (
          <ColumnPanel
            column={cursor.column}
            heading={sheet.column(cursor.column)}
            // Those that the kernel has accepted, so that a bad filter is reported once.
            filters={sheet.query.filters}
            revision={revision}
            onFilter={(filter) => rearrange(sort, [...filters, filter])}
          />
        )}
      </div>
    </main>
  );
}
