import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

/** Zoom makes scroll positions fractional, so the end is never met exactly. */
const END_SLACK_PX = 4;

interface Following {
  scroller: RefObject<HTMLDivElement | null>;
  following: boolean;
  setFollowing: (follow: boolean) => void;
}

/** Keeps a scrolling element at its end as it grows, until the user scrolls up or unfolds something. */
export function useFollowing(): Following {
  const scroller = useRef<HTMLDivElement>(null);
  const [following, show] = useState(true);
  const control = useMemo(() => {
    let follows = true;
    let lastTop = 0;
    const set = (follow: boolean): void => show((follows = follow));
    const atEnd = (box: HTMLElement): boolean => box.scrollHeight - box.scrollTop - box.clientHeight <= END_SLACK_PX;
    const notice = (): void => {
      const box = scroller.current;
      if (!box?.clientHeight) return;
      if (box.scrollTop !== lastTop && (atEnd(box) || box.scrollTop < lastTop)) set(atEnd(box));
      lastTop = box.scrollTop;
    };
    const follow = (): void => {
      const box = scroller.current;
      if (!box?.clientHeight) return;
      if (follows) box.scrollTop = box.scrollHeight;
      else if (box.scrollHeight <= box.clientHeight) set(true);
      lastTop = box.scrollTop;
    };
    return { set, notice, follow, atEnd };
  }, []);

  // A scroll event comes a frame late. Looking before each change tells the user's scrolling from the change's own.
  control.notice();
  useLayoutEffect(control.follow);

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box?.firstElementChild) return;
    const observer = new ResizeObserver(control.follow);
    observer.observe(box);
    observer.observe(box.firstElementChild);
    box.addEventListener("scroll", control.notice, { passive: true });
    box.addEventListener("click", ({ target }) => {
      if (!(target as Element).closest("summary, [aria-expanded]")) return;
      control.set(false);
      requestAnimationFrame(() => control.set(control.atEnd(box)));
    });
    return () => observer.disconnect();
  }, []);

  return { scroller, following, setFollowing: control.set };
}
