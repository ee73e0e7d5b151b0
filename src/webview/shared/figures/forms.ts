import type { Display } from "../../../protocol/cell";
import type { ChartSpec } from "../../../protocol/provenance-page";

export interface Picture {
  mimeType: string;
  /** Base64, but text for SVG. */
  data: string;
}

/** A chart that is on the page. */
export interface Drawing {
  picture: () => Promise<Picture>;
  resize: () => void;
  dispose: () => void;
}

const PICTURE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml"];

export function pictureOf({ data }: Display): Picture | undefined {
  return PICTURE_TYPES.flatMap((mimeType) => (data[mimeType] ? { mimeType, data: data[mimeType] } : []))[0];
}

export function chartOf({ data }: Display): ChartSpec | undefined {
  for (const [mimeType, json] of Object.entries(data)) {
    const name = /^application\/vnd\.(plotly|vegalite|vega)\.v\d+[+.]json$/.exec(mimeType)?.[1];
    if (name) return { library: name === "plotly" || name === "vega" ? name : "vega-lite", json };
  }
  return undefined;
}

export function dataUrl({ mimeType, data }: Picture): string {
  if (mimeType !== "image/svg+xml") return `data:${mimeType};base64,${data}`;
  return `data:${mimeType};charset=utf-8,${encodeURIComponent(data.toWellFormed())}`;
}
