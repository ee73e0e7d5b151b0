import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ChartSpec } from "../../../protocol/provenance-page";
import { Icon } from "../controls";
import { draw } from "./drawing";
import type { Drawing, Picture } from "./forms";

type Progress = { state: "loading" } | { state: "drawn"; drawing: Drawing } | { state: "failed"; reason: string };

interface Props {
  spec: ChartSpec;
  /** Shown when the chart cannot be drawn. */
  fallback?: VNode;
  actions?: (picture: () => Promise<Picture>) => VNode;
}

export function Chart({ spec, fallback, actions }: Props): VNode {
  const canvas = useRef<HTMLDivElement>(null);
  const [progress, setProgress] = useState<Progress>({ state: "loading" });

  useEffect(() => {
    const holder = canvas.current;
    if (!holder) return;
    const element = holder.appendChild(document.createElement("div"));
    const drawn = draw(element, spec);
    const observer = new ResizeObserver(() => void drawn.then((drawing) => drawing.resize(), ignore));
    observer.observe(holder);
    drawn.then(
      (drawing) => element.isConnected && setProgress({ state: "drawn", drawing }),
      (error: unknown) =>
        setProgress({ state: "failed", reason: error instanceof Error ? error.message : String(error) }),
    );
    return () => {
      observer.disconnect();
      element.remove();
      void drawn.then((drawing) => drawing.dispose(), ignore);
    };
  }, [spec.json]);

  if (progress.state === "failed") {
    return (
      <>
        <p class="output-note muted small">The chart could not be drawn. {progress.reason}</p>
        {fallback}
      </>
    );
  }
  return (
    <figure class="figure" aria-label="Chart" aria-busy={progress.state === "loading"}>
      <div class="chart" ref={canvas} tabIndex={0} />
      {progress.state === "drawn" ? actions?.(progress.drawing.picture) : <Icon name="loading" />}
    </figure>
  );
}

/** A failure to draw is shown once, in the chart's place. */
function ignore(): undefined {
  return undefined;
}
