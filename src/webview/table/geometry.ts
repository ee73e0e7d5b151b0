import type { Span, TableWindow } from "../../protocol/table";

export const ROW_PX = 24;
export const HEADER_PX = 44;
/** What a step of one column counts for, on the scroll bar and the wheel. */
export const COLUMN_STEP_PX = 80;

/** Browsers cannot lay out much more than this, so beyond it a pixel of the bar stands for several rows. */
const LONGEST_TRACK_PX = 4_000_000;
const MEASURED_CHARACTERS = 80;
const PADDING_PX = 21;
const SORT_MARK_PX = 18;
const NARROWEST_COLUMN_PX = 72;
const WIDEST_COLUMN_PX = 320;

export interface Place {
  row: number;
  column: number;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(value, high));
}

/** How far a scroll bar travels for `steps` steps. */
export function trackPx(steps: number, stepPx: number): number {
  return Math.min(steps * stepPx, LONGEST_TRACK_PX);
}

/** What to fetch: the visible part and a margin, in whole blocks, so that a small scroll needs nothing new. */
export function spansAround(first: Place, widthPx: number, heightPx: number): { rows: Span; columns: Span } {
  const around = (start: number, visible: number, block: number, limit: number): Span => ({
    start: Math.max(0, (Math.floor(start / block) - 1) * block),
    count: Math.min((Math.ceil(visible / block) + 3) * block, limit),
  });
  return {
    rows: around(first.row, heightPx / ROW_PX, 40, 1000),
    columns: around(first.column, widthPx / NARROWEST_COLUMN_PX, 4, 100),
  };
}

/** Columns fit the values that have been seen. They never shrink, which would make scrolling jump. */
export class ColumnWidths {
  readonly #widths = new Map<number, number>();
  labelsPx = 48;

  fit({ labels, columns }: TableWindow, firstColumn: number): void {
    this.labelsPx = Math.max(this.labelsPx, Math.min(cellPx(labels), WIDEST_COLUMN_PX / 2));
    columns.forEach(({ name, type, cells }, index) => {
      const wanted = Math.max(cellPx(cells), cellPx([name], "600") + SORT_MARK_PX, cellPx([type.slice(0, 12)]));
      const column = firstColumn + index;
      this.#widths.set(column, clamp(wanted, this.of(column), WIDEST_COLUMN_PX));
    });
  }

  of(column: number): number {
    return this.#widths.get(column) ?? NARROWEST_COLUMN_PX;
  }

  /** The columns that show, wholly or in part, when `first` is at the left. */
  visibleFrom(first: number, total: number, widthPx: number): number[] {
    const visible = [];
    for (let column = first, x = this.labelsPx; column < total && x < widthPx; x += this.of(column++))
      visible.push(column);
    return visible;
  }

  /** The leftmost column with which `last` still shows whole. */
  firstToShow(last: number, widthPx: number): number {
    let first = Math.max(last, 0);
    for (let x = this.labelsPx + this.of(first); first > 0 && x + this.of(first - 1) <= widthPx;) x += this.of(--first);
    return first;
  }
}

let ruler: CanvasRenderingContext2D | undefined;

/** The width of a cell that fits each text. All digits are as wide as a zero, as in the grid. */
function cellPx(texts: (string | null)[], weight = "normal"): number {
  const context = (ruler ??= document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D);
  const { fontSize, fontFamily } = getComputedStyle(document.body);
  context.font = `${weight} ${fontSize} ${fontFamily}`;
  const shapes = new Set(texts.map((text) => (text ?? "missing").slice(0, MEASURED_CHARACTERS).replace(/\d/g, "0")));
  return Math.ceil(Math.max(0, ...[...shapes].map((text) => context.measureText(text).width)) + PADDING_PX);
}
