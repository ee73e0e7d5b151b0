import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Entry } from "../../../protocol/conversation";
import { Icon } from "../../shared/controls";
import { CopyButton } from "../copy-button";
import { Markdown } from "../text/markdown";
import { NumberNotes } from "../text/number-notes";

interface Props {
  entry: Extract<Entry, { type: "assistant" }>;
  /** Whether it is the last word on its question. */
  final: boolean;
}

export function AssistantMessage({ entry, final }: Props): VNode | null {
  const { text, reasoning, streaming, scripted, numbers } = entry;
  if (!text.trim() && !reasoning.trim()) return null;
  return (
    <article class="assistant" aria-label="Assay" aria-busy={streaming}>
      {scripted && (
        <p class="scripted row muted small">
          <Icon name="mortar-board" />
          Scripted tour reply, not from a model
        </p>
      )}
      {reasoning.trim() && <Reasoning text={reasoning} live={streaming && !text} />}
      {text.trim() && <Markdown text={text} numbers={numbers} />}
      <NumberNotes text={text} numbers={numbers} />
      {final && !streaming && text.trim() && (
        <div class="answer-actions">
          <CopyButton label="Copy answer" text={text} />
        </div>
      )}
    </article>
  );
}

function Reasoning({ text, live }: { text: string; live: boolean }): VNode {
  const [open, setOpen] = useState(false);
  return (
    <details class="reasoning muted" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="small">{live ? "Reasoning…" : "Reasoning"}</summary>
      {open && <Markdown text={text} />}
    </details>
  );
}
