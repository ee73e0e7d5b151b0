import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatDuration } from "../shared/format";

const TICK_MS = 200;

/** The time between two moments. It counts on while there is no end. */
export function Elapsed({ from, to }: { from: string; to: string | null }): VNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (to) return;
    const timer = setInterval(() => setNow(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, [to]);
  return <span class="elapsed">{formatDuration((to ? Date.parse(to) : now) - Date.parse(from))}</span>;
}
