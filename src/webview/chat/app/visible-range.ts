import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

const PAGE_ENTRIES = 60;

interface VisibleRange {
  start: number;
  end: number;
  showEarlier: () => void;
  showLater: () => void;
  showAround: (index: number) => void;
  showLatest: () => void;
}

/**
 * Which entries are on the page: the latest, and more as the user scrolls towards them. A long conversation thus
 * costs no more to open, or to stream into, than a short one.
 */
export function useVisibleRange(
  scroller: RefObject<HTMLElement | null>,
  count: number,
  following: boolean,
): VisibleRange {
  const latest = { start: Math.max(0, count - PAGE_ENTRIES), end: Infinity };
  const [chosen, choose] = useState(latest);
  const outgrown = following && chosen.end === Infinity && count - chosen.start > 2 * PAGE_ENTRIES;
  const range = outgrown || (chosen.start > 0 && chosen.start >= count) ? latest : chosen;
  if (range !== chosen) choose(range);
  const { start, end } = range;

  const anchor = useRef<{ element: Element; top: number }>(null);
  const showEarlier = (): void => {
    const element = scroller.current?.querySelector(".more + *");
    if (element) anchor.current = { element, top: element.getBoundingClientRect().top };
    choose({ start: Math.max(0, start - PAGE_ENTRIES), end });
  };
  const upTo = (index: number): number => (index >= count ? Infinity : index);
  const showLater = (): void => choose({ start, end: upTo(end + PAGE_ENTRIES) });

  // The browser's own anchoring is off at the very top, which is where earlier entries are added.
  useLayoutEffect(() => {
    const [box, held] = [scroller.current, anchor.current];
    if (box && held) box.scrollTop += held.element.getBoundingClientRect().top - held.top;
    anchor.current = null;
  }, [start]);

  const extend = useRef<(box: HTMLElement) => void>(null);
  extend.current = (box) => {
    if (start > 0 && box.scrollTop < box.clientHeight) showEarlier();
    else if (end < count && box.scrollHeight - box.scrollTop < 2 * box.clientHeight) showLater();
  };
  useLayoutEffect(() => {
    const box = scroller.current;
    box?.addEventListener("scroll", () => extend.current?.(box), { passive: true });
  }, []);

  return {
    start,
    end: Math.min(end, count),
    showEarlier,
    showLater,
    showAround: (index) =>
      choose({ start: Math.max(0, index - PAGE_ENTRIES / 2), end: upTo(index + PAGE_ENTRIES / 2) }),
    showLatest: () => choose(latest),
  };
}
