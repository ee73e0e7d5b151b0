import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Fold } from "../fold";
import { parseAnsi } from "./ansi";
import { applyCarriageReturns } from "../../../protocol/view-reducer";

const FOLDED_LINES = 14;
/** A few more lines are better shown than announced. */
const SLACK_LINES = 4;

interface Props {
  text: string;
  kind: "stdout" | "stderr" | "value";
  /** Which part a long text shows until it is unfolded. */
  keep: "head" | "tail" | "all";
}

export function TerminalText({ text, kind, keep }: Props): VNode {
  const [open, setOpen] = useState(false);
  const lines = useMemo(() => applyCarriageReturns(text).trimEnd().split("\n"), [text]);
  const long = keep !== "all" && lines.length > FOLDED_LINES + SLACK_LINES;
  const shown = !long || open ? lines : keep === "head" ? lines.slice(0, FOLDED_LINES) : lines.slice(-FOLDED_LINES);
  return (
    <div class={`terminal ${kind}`}>
      <pre tabIndex={0} class={long && open ? "tall" : undefined}>
        {parseAnsi(shown.join("\n")).map(({ text, colour, bold }) =>
          colour || bold ? <span style={{ color: colour, fontWeight: bold ? "bold" : undefined }}>{text}</span> : text,
        )}
      </pre>
      {long && <Fold open={open} lines={lines.length} of="output" onChange={setOpen} />}
    </div>
  );
}
