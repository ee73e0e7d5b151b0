import { loader, parse, View, type Loader, type Spec, type TooltipHandler } from "vega";
import { expressionInterpreter } from "vega-interpreter";
import { compile, type TopLevelSpec } from "vega-lite";
import type { Drawing } from "./forms";

const WIDEST_DEFAULT_PX = 640;
const PADDING_PX = 10;

export async function drawVega(element: HTMLElement, source: unknown, library: "vega" | "vega-lite"): Promise<Drawing> {
  const fluid = library === "vega-lite" && isFluid(source as object);
  const width = (): number => Math.min(element.clientWidth, WIDEST_DEFAULT_PX) - 2 * PADDING_PX;
  const fitted = fluid && { width: width(), padding: PADDING_PX, autosize: { type: "fit-x", contains: "content" } };
  const spec = library === "vega" ? source : compile({ ...(source as object), ...fitted } as TopLevelSpec).spec;

  const refused: string[] = [];
  // The interpreter stands in for `eval`, which the page forbids.
  const view = new View(parse(keepControlsInside(spec), undefined, { ast: true }), {
    expr: expressionInterpreter,
    renderer: "svg",
    container: element,
    hover: true,
    loader: offlineLoader(refused),
    tooltip: tooltipIn(element),
  });
  await view.runAsync();
  if (refused[0] !== undefined) {
    view.finalize();
    throw new Error(`It loads ${refused[0]}, and charts here are offline. Put the data in the chart.`);
  }
  return {
    picture: async () => ({ mimeType: "image/svg+xml", data: await view.toSVG() }),
    resize() {
      if (fluid && element.clientWidth > 0) void view.width(width()).runAsync();
    },
    dispose: () => view.finalize(),
  };
}

/** Whether the chart is a single view that leaves its width to the page. */
function isFluid(spec: { width?: unknown; encoding?: object }): boolean {
  const faceted = ["row", "column", "facet"].some((channel) => channel in (spec.encoding ?? {}));
  return ("mark" in spec || "layer" in spec) && !faceted && (spec.width ?? "container") === "container";
}

/** A binding may name any element of the page as the place for its control. */
function keepControlsInside(spec: unknown): Spec {
  const revive = (key: string, value: unknown): unknown =>
    key === "bind" && typeof value === "object" && value && "element" in value
      ? { ...value, element: undefined }
      : value;
  return JSON.parse(JSON.stringify(spec), revive) as Spec;
}

function offlineLoader(refused: string[]): Loader {
  const refusal = (address: string): Promise<never> => Promise.reject(new Error(`${address} is not loaded.`));
  return {
    ...loader(),
    load(address) {
      refused.push(address);
      return refusal(address);
    },
    sanitize: (address, { context }) =>
      context === "image" && address.startsWith("data:image/") ? Promise.resolve({ href: address }) : refusal(address),
  };
}

function tooltipIn(element: HTMLElement): TooltipHandler {
  const tip = Object.assign(document.createElement("div"), { className: "chart-tip", hidden: true });
  return (_handler, event, _item, value: unknown) => {
    tip.hidden = value === null || value === undefined || value === "";
    if (tip.hidden) return;
    const rows = typeof value === "object" && value ? Object.entries(value).map((row) => row.join(": ")) : [value];
    tip.textContent = rows.join("\n");
    element.append(tip);
    const box = element.getBoundingClientRect();
    tip.style.left = `${Math.max(0, Math.min(event.clientX - box.left + 12, box.width - tip.offsetWidth))}px`;
    tip.style.top = `${Math.max(0, Math.min(event.clientY - box.top + 12, box.height - tip.offsetHeight))}px`;
  };
}
