// What the watching of tables saw on the way to an artifact.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../../base/text";
import type { Details } from "../../protocol/provenance-page";
import { changeOfStep, labelOfStep, subjectOfStep, type RowStep } from "../../protocol/row-step";
import { Button, Icon } from "../shared/controls";
import { FindingList } from "../shared/findings";
import { post } from "./editor";
import { cellName } from "./lineage";
import { Section } from "./section";

const PAGE_ROWS = 30;
const CODE_CHARACTERS = 80;

export function Findings({ details }: { details: Details }): VNode {
  return (
    <Section title="Findings">
      <div class="card">
        <FindingList
          findings={details.record.findings}
          placeOf={(finding) => <Place details={details} {...finding} />}
          onDismiss={(id, dismissed) => post({ type: "dismiss-finding", id, dismissed })}
        />
      </div>
    </Section>
  );
}

export function Rows({ details }: { details: Details }): VNode {
  const { rows } = details;
  const [limit, setLimit] = useState(PAGE_ROWS);
  const most = rows.reduce((count, { before, after }) => Math.max(count, before ?? 0, after ?? 0), 1);
  return (
    <Section title="Where did my rows go?">
      <div class="card row-steps">
        <table>
          <thead>
            <tr>
              <th>Step</th>
              <th class="count">Rows</th>
              <th class="count">Change</th>
              <th class="bar" aria-hidden="true" />
              <th>Where</th>
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, limit).map((step) => (
              <Step step={step} most={most} details={details} />
            ))}
          </tbody>
        </table>
      </div>
      {rows.length > limit && (
        <Button kind="link" onClick={() => setLimit(limit * 4)}>
          {counted(rows.length - limit, "more step")}
        </Button>
      )}
    </Section>
  );
}

function Step({ step, most, details }: { step: RowStep; most: number; details: Details }): VNode {
  const { before, after, unseen } = step;
  const width = (count: number): { width: string } => ({ width: `${(100 * count) / most}%` });
  return (
    <tr>
      <td>
        <strong>{labelOfStep(step)}</strong> <span class="muted">{subjectOfStep(step) || codeOf(step, details)}</span>
      </td>
      <td class="count">{after?.toLocaleString("en-US")}</td>
      <td class="count muted" title={before === null ? undefined : `From ${counted(before, "row")}`}>
        {unseen ? (
          <span class="unseen">
            <Icon name="eye-closed" /> unseen
          </span>
        ) : (
          changeOfStep(step)
        )}
      </td>
      <td class="bar" aria-hidden="true">
        {after !== null && (
          <div>
            <i style={width(after)} />
            {before !== null && before > after && <i class="gone" style={width(before - after)} />}
          </div>
        )}
      </td>
      <td class="place muted">
        <Place details={details} {...step} />
      </td>
    </tr>
  );
}

/** For a step that has no words of its own, such as a filter. */
function codeOf({ cellId, line }: RowStep, { lineage }: Details): string {
  const cell = lineage.nodes.filter((node) => node.type === "cell").find((node) => node.cellId === cellId);
  const code = cell?.code.split("\n")[line - 1]?.trim() ?? "";
  return code.length > CODE_CHARACTERS ? `${code.slice(0, CODE_CHARACTERS)}…` : code;
}

function Place({ details, cellId, line }: { details: Details; cellId: string; line: number }): VNode {
  const text = `${cellName(details.lineage, cellId)}, line ${line}`;
  if (details.sessionTitle === null) return <>{text}</>;
  return (
    <Button kind="link" title="Show the cell in its chat" onClick={() => post({ type: "reveal-cell", cellId })}>
      {text}
    </Button>
  );
}
