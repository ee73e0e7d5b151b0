import type { VNode } from "preact";
import type { Cell } from "../../../protocol/cell";
import type { Entry } from "../../../protocol/conversation";
import { FINDING_LABELS } from "../../../protocol/finding";
import { Code } from "../../shared/code";
import { FindingText } from "../../shared/findings";
import { LANGUAGE_NAMES } from "../../shared/format";
import { CELL_STATES } from "../entries/cell-card";
import { describeTool } from "../entries/tool-call";
import { Outputs } from "../outputs/outputs";
import { Markdown } from "../text/markdown";
import { NumberNotes } from "../text/number-notes";
import { cellAnchor } from "../text/numbers";

export function Report({ title, entries }: { title: string; entries: Entry[] }): VNode {
  return (
    <main>
      <h1>{title}</h1>
      <p class="muted">Exported from Assay on {new Date().toLocaleDateString("en", { dateStyle: "long" })}</p>
      {entries.map(reportEntry)}
    </main>
  );
}

function reportEntry(entry: Entry): VNode {
  switch (entry.type) {
    case "user":
      return (
        <div class="question">
          {entry.text}
          {entry.attachments.length > 0 && <div class="muted">With {entry.attachments.join(", ")}</div>}
        </div>
      );
    case "assistant":
      return (
        <div>
          {entry.scripted && <p class="muted">Scripted tour reply, not from a model</p>}
          <Markdown text={entry.text} numbers={entry.numbers} />
          <NumberNotes text={entry.text} numbers={entry.numbers} open />
        </div>
      );
    case "cell":
      return <ReportCell cell={entry.cell} />;
    case "tool":
      return <p class="muted">{describeTool(entry) + (entry.status === "ok" ? "" : ` (${entry.status})`)}</p>;
    case "notice":
      return <p class="muted">{entry.text}</p>;
  }
}

function ReportCell({ cell }: { cell: Cell }): VNode {
  const { cellId, code, language, environmentName, status, artifacts } = cell;
  const facts = [LANGUAGE_NAMES[language], environmentName, status !== "ok" && CELL_STATES[status].label];
  return (
    <div class="cell" id={cellAnchor(cellId)}>
      <details open>
        <summary class="muted">{facts.filter(Boolean).join(" · ")}</summary>
        <Code code={code} language={language} wrap />
      </details>
      <Outputs cell={cell} whole />
      {cell.findings.map(({ kind, line, message, dismissed }) => (
        <p class={dismissed ? "finding dismissed muted" : "finding"}>
          <strong>
            {FINDING_LABELS[kind]}, line {line}
            {dismissed && " (dismissed)"}:
          </strong>{" "}
          <FindingText text={message} />
        </p>
      ))}
      {artifacts
        .filter(({ kind }) => kind === "file")
        .map(({ path, sha256 }) => (
          <p class="written muted">
            Wrote {path}, SHA-256 <code>{sha256}</code>
          </p>
        ))}
    </div>
  );
}
