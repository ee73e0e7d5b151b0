import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Cell, CellError, Display } from "../../../protocol/cell";
import { Chart } from "../../shared/figures/chart";
import { chartOf, pictureOf } from "../../shared/figures/forms";
import { Markdown } from "../text/markdown";
import { Figure, FigureActions } from "./figure";
import { RichHtml } from "./rich-html";
import { sanitize } from "./sanitize";
import { TerminalText } from "./terminal-text";

/** All that a cell showed. With `whole`, no text is folded. */
export function Outputs({ cell, whole = false }: { cell: Cell; whole?: boolean }): VNode | null {
  const { outputs, error, endedAt, status } = cell;
  if (outputs.length === 0 && !error) return null;
  const keep = whole ? "all" : endedAt ? "head" : "tail";
  return (
    <div class="outputs">
      {outputs.map((output) =>
        output.type === "display" ? (
          <DisplayView display={output.display} whole={whole} />
        ) : (
          <TerminalText text={output.text} kind={output.type === "value" ? "value" : output.name} keep={keep} />
        ),
      )}
      {error && <Failure error={error} expected={status === "interrupted"} />}
    </div>
  );
}

function DisplayView({ display, whole }: { display: Display; whole: boolean }): VNode {
  return useMemo(() => {
    const chart = chartOf(display);
    const still = stillForm(display, whole);
    if (!chart) return still;
    return <Chart spec={chart} fallback={still} actions={(picture) => <FigureActions picture={picture} />} />;
  }, [display, whole]);
}

function stillForm(display: Display, whole: boolean): VNode {
  const { "text/html": html, "text/markdown": markdown, "text/latex": latex, "text/plain": text = "" } = display.data;
  const picture = pictureOf(display);
  if (picture) return <Figure picture={picture} />;
  const content = html === undefined ? null : sanitize(html);
  if (content) return <RichHtml content={content} />;
  const prose = markdown ?? latex;
  if (prose !== undefined) return <Markdown text={prose} />;
  return <TerminalText text={text} kind="value" keep={whole ? "all" : "head"} />;
}

function Failure({ error, expected }: { error: CellError; expected: boolean }): VNode {
  // Assay's own faults are named by a code, such as environment.missing, and their message is a whole sentence.
  if (!error.traceback && /^[a-z]+\.[\w.-]+$/.test(error.name))
    return <p class="failure output-note">{error.message}</p>;
  return (
    <div class={expected ? "failure expected" : "failure"}>
      <p>
        <strong>{error.name}</strong>
        {error.message && `: ${error.message}`}
      </p>
      {error.traceback && (
        <details>
          <summary class="muted small">Traceback</summary>
          <TerminalText text={error.traceback} kind="value" keep="all" />
        </details>
      )}
    </div>
  );
}
