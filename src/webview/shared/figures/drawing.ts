import type { ChartSpec } from "../../../protocol/provenance-page";
import type { Drawing } from "./forms";

/** Loads the chart's library, which is large, and draws into the element. */
export async function draw(element: HTMLElement, { library, json }: ChartSpec): Promise<Drawing> {
  const spec: unknown = JSON.parse(json);
  if (library === "plotly") return (await import("./plotly")).drawPlotly(element, spec);
  return (await import("./vega")).drawVega(element, spec, library);
}
