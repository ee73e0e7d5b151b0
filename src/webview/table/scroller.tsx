import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { clamp, COLUMN_STEP_PX, type Place, ROW_PX, trackPx } from "./geometry";

export interface Size {
  width: number;
  height: number;
}

interface Props {
  first: Place;
  /** The furthest that `first` can go. */
  furthest: Place;
  size: Size;
  onScroll: (first: Place) => void;
  onResize: (size: Size) => void;
  children: ComponentChildren;
}

/**
 * Native scroll bars around content that stays put and is redrawn, in whole rows and columns. `first` is the truth and
 * the bars follow it, so the wheel moves row by row even where one pixel of the bar is many rows.
 */
export function Scroller({ first, furthest, size, onScroll, onResize, children }: Props): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const unspent = useRef({ x: 0, y: 0 });
  const track = { x: trackPx(furthest.column, COLUMN_STEP_PX), y: trackPx(furthest.row, ROW_PX) };
  /** Where the bars were last seen or put, which tells the user's scrolling from that of this component. */
  const bars = useRef({ x: 0, y: 0 });
  const placeAt = (x: number, y: number): Place => ({
    row: Math.round((clamp(y, 0, track.y) / (track.y || 1)) * furthest.row),
    column: Math.round((clamp(x, 0, track.x) / (track.x || 1)) * furthest.column),
  });

  useLayoutEffect(() => {
    const scroller = element.current as HTMLDivElement;
    const observer = new ResizeObserver(() => onResize({ width: scroller.clientWidth, height: scroller.clientHeight }));
    observer.observe(scroller);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    const scroller = element.current as HTMLDivElement;
    const shown = placeAt(scroller.scrollLeft, scroller.scrollTop);
    if (shown.row !== first.row) scroller.scrollTop = (first.row / furthest.row) * track.y;
    if (shown.column !== first.column) scroller.scrollLeft = (first.column / furthest.column) * track.x;
    bars.current = { x: scroller.scrollLeft, y: scroller.scrollTop };
  }, [first.row, first.column, furthest.row, furthest.column]);

  const followBars = ({ currentTarget: { scrollLeft: x, scrollTop: y } }: { currentTarget: HTMLDivElement }): void => {
    const [before, shown] = [bars.current, placeAt(x, y)];
    bars.current = { x, y };
    if (x === before.x && y === before.y) return;
    onScroll({ row: y === before.y ? first.row : shown.row, column: x === before.x ? first.column : shown.column });
  };

  const followWheel = (event: WheelEvent): void => {
    if (event.ctrlKey) return;
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : ROW_PX;
    const sideways = event.shiftKey && event.deltaX === 0;
    const x = unspent.current.x + (sideways ? event.deltaY : event.deltaX) * unit;
    const y = unspent.current.y + (sideways ? 0 : event.deltaY) * unit;
    unspent.current = { x: x % COLUMN_STEP_PX, y: y % ROW_PX };
    onScroll({
      row: clamp(first.row + Math.trunc(y / ROW_PX), 0, furthest.row),
      column: clamp(first.column + Math.trunc(x / COLUMN_STEP_PX), 0, furthest.column),
    });
  };

  return (
    <div class="scroller" ref={element} onScroll={followBars} onWheel={followWheel}>
      <div style={{ width: `calc(100% + ${track.x}px)`, height: `calc(100% + ${track.y}px)` }}>
        <div class="viewport" style={{ width: `${size.width}px`, height: `${size.height}px` }}>
          {children}
        </div>
      </div>
    </div>
  );
}
