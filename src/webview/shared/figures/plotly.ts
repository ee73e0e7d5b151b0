// The strict build is the one whose WebGL charts compile no code at run time, which the page forbids.
import Plotly from "plotly.js-strict-dist-min";
import type { Drawing } from "./forms";

interface PlotlyFigure {
  data?: { type?: string }[];
  layout?: { width?: number; height?: number; margin?: object };
  frames?: unknown[];
}

/** A page may have only a few WebGL charts at a time, so a trace that is small enough is drawn as SVG. */
const SVG_TRACES = new Map<string | undefined, string>([
  ["scattergl", "scatter"],
  ["scatterpolargl", "scatterpolar"],
]);
const LARGEST_SVG_TRACE_CHARACTERS = 200_000;
const MAP_TRACES = /^(scatter(geo|map)|choropleth|densitymap)/;

export async function drawPlotly(element: HTMLElement, spec: unknown): Promise<Drawing> {
  const { data = [], layout = {}, frames } = spec as PlotlyFigure;
  if (data.some(({ type = "" }) => MAP_TRACES.test(type))) {
    throw new Error("A map needs outlines or tiles from the network. Save it with write_html() and open that file.");
  }
  const widthOf = (): number => Math.min(element.clientWidth, layout.width ?? Infinity);
  const figure = {
    data: data.map(preferSvg),
    layout: { height: 340, ...layout, width: widthOf(), margin: { l: 48, r: 16, b: 44, t: 56, ...layout.margin } },
    config: { displaylogo: false, modeBarButtonsToRemove: ["toImage", "sendChartToCloud"] },
    frames,
  };
  await Plotly.newPlot(element, figure);
  return {
    async picture() {
      const size = { width: layout.width ?? 800, height: layout.height ?? 480 };
      const url = await Plotly.toImage(element, { format: "png", scale: 2, ...size });
      return { mimeType: "image/png", data: url.slice(url.indexOf(",") + 1) };
    },
    resize() {
      if (element.clientWidth > 0) void Plotly.relayout(element, { width: widthOf() });
    },
    dispose: () => Plotly.purge(element),
  };
}

function preferSvg(trace: { type?: string }): object {
  const type = SVG_TRACES.get(trace.type);
  return type && JSON.stringify(trace).length <= LARGEST_SVG_TRACE_CHARACTERS ? { ...trace, type } : trace;
}
