import type { Display } from "../../../protocol/cell";

export interface Figure {
  /** No file has this path. */
  path: string;
  /** Its position among the cell's displays. */
  display: number;
  content: string;
  encoding: "utf8" | "base64";
}

const FORMS: [mime: RegExp, suffix: string, encoding: Figure["encoding"]][] = [
  [/^image\/png$/, "png", "base64"],
  [/^image\/jpeg$/, "jpg", "base64"],
  [/^image\/gif$/, "gif", "base64"],
  [/^image\/svg\+xml$/, "svg", "utf8"],
  [/^application\/vnd\.plotly\./, "plotly.json", "utf8"],
  [/^application\/vnd\.vegalite\./, "vl.json", "utf8"],
  [/^application\/vnd\.vega\./, "vg.json", "utf8"],
];

/** The figure that stands where the one with that label stood, whichever cell showed it. */
export function figureLike(path: string, displays: Display[]): Figure | undefined {
  const placeOf = (label: string): string => label.slice(label.lastIndexOf("-"));
  return figuresOf("", displays).find((figure) => placeOf(figure.path) === placeOf(path));
}

/** The pictures and charts among what a cell showed, each in its best form. `cellId` is that of its first run. */
export function figuresOf(cellId: string, displays: Display[]): Figure[] {
  const forms = displays.flatMap(({ data }, display) => {
    for (const [mime, suffix, encoding] of FORMS) {
      const content = Object.entries(data).find(([type]) => mime.test(type))?.[1];
      if (content !== undefined) return [{ suffix, display, content, encoding }];
    }
    return [];
  });
  return forms.map(({ suffix, ...form }, index) => ({
    path: `.assay/figures/${cellId.replace(/\W/g, "").slice(0, 12)}-${index + 1}.${suffix}`,
    ...form,
  }));
}
