import { render } from "preact";
import { escapeHtml } from "../../../base/text";
import type { Output } from "../../../protocol/cell";
import type { ConversationView, Entry } from "../../../protocol/conversation";
import codeStyles from "../../shared/code.css" with { type: "text" };
import { draw } from "../../shared/figures/drawing";
import figureStyles from "../../shared/figures/figures.css" with { type: "text" };
import { chartOf } from "../../shared/figures/forms";
import { post } from "../editor";
import outputStyles from "../outputs/outputs.css" with { type: "text" };
import markdownStyles from "../text/markdown.css" with { type: "text" };
import { loadTypesetter } from "../text/maths";
import { Report } from "./report";
import reportStyles from "./report.css" with { type: "text" };

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";
const CHART_WIDTH_PX = 760;

/** Hands the editor the whole conversation as one HTML document, which has no script and loads nothing. */
export async function exportReport(view: ConversationView): Promise<void> {
  const title = view.title || "Assay session";
  await loadTypesetter();
  const entries: Entry[] = [];
  for (const entry of view.entries) entries.push(await withStillCharts(entry));

  const body = document.createElement("div");
  render(<Report title={title} entries={entries} />, body);
  // Browsers draw MathML themselves, which spares the report KaTeX's fonts.
  for (const part of body.querySelectorAll(".hover-actions, .katex-html")) part.remove();
  for (const link of body.querySelectorAll("a[data-file]")) link.replaceWith(...link.childNodes);
  const html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(title)}</title>
<style>${[codeStyles, figureStyles, markdownStyles, outputStyles, reportStyles].join("\n")}</style>
</head>
<body>${body.getHTML({ serializableShadowRoots: true })}</body>
</html>
`;
  render(null, body);
  post({ type: "report", title, html });
}

async function withStillCharts(entry: Entry): Promise<Entry> {
  if (entry.type !== "cell") return entry;
  const outputs: Output[] = [];
  for (const output of entry.cell.outputs) outputs.push(await stillOutput(output));
  return { ...entry, cell: { ...entry.cell, outputs } };
}

async function stillOutput(output: Output): Promise<Output> {
  const chart = output.type === "display" && chartOf(output.display);
  if (!chart) return output;
  const stage = document.body.appendChild(document.createElement("div"));
  stage.style.cssText = `position: fixed; visibility: hidden; width: ${CHART_WIDTH_PX}px`;
  try {
    const drawing = await draw(stage, chart);
    const { mimeType, data } = await drawing.picture().finally(drawing.dispose);
    return { type: "display", display: { data: { [mimeType]: data } } };
  } catch (error) {
    return { type: "value", text: `The chart could not be drawn. ${error instanceof Error ? error.message : ""}` };
  } finally {
    stage.remove();
  }
}
