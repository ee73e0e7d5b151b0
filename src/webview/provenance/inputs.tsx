import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../../base/text";
import type { ProvenanceRecord } from "../../protocol/artifact";
import { hasDoubt } from "../../protocol/artifact-state";
import { Button, Icon } from "../shared/controls";
import { post } from "./editor";
import type { Details } from "../../protocol/provenance-page";
import { Section } from "./section";

const PAGE_ROWS = 50;

export function Inputs({ details: { record, lineage } }: { details: Details }): VNode {
  const { inputs, changes } = record;
  const remark = remarkOn(record);
  const files = lineage.nodes.filter((node) => node.type === "file");
  const [limit, setLimit] = useState(PAGE_ROWS);
  return (
    <Section title="Inputs">
      <ul class="inputs plain-list">
        {inputs.slice(0, limit).map(({ path, sha256 }) => {
          const change = path === record.path ? undefined : changes.find((other) => other.path === path)?.change;
          const version = files.find((file) => file.path === path && file.sha256 === sha256)?.version ?? null;
          return (
            <li class="row">
              <Icon name={change ? "warning" : "file"} tone={change ? "caution" : "muted"} />
              <span class="grow">
                <Button kind="link" onClick={() => post({ type: "open-input", path, version })}>
                  {path}
                </Button>{" "}
                <span class="muted small">
                  {[version && `version ${version}`, change && `${change} since`].filter(Boolean).join(", ")}
                </span>
              </span>
              <code class="muted" title={sha256 ?? undefined}>
                {sha256?.slice(0, 8) ?? "no hash"}
              </code>
            </li>
          );
        })}
      </ul>
      {inputs.length > limit && (
        <Button kind="link" onClick={() => setLimit(limit * 4)}>
          {counted(inputs.length - limit, "more input")}
        </Button>
      )}
      {remark && <p class="remark muted small">{remark}</p>}
    </Section>
  );
}

/** A doubt that the heading gives as a reason is not said again. */
function remarkOn(record: ProvenanceRecord): string | false {
  const { inputs, inputsMayBeMissing } = record;
  if (inputsMayBeMissing && !hasDoubt(record)) return "This list may be incomplete.";
  return inputs.length === 0 && (inputsMayBeMissing ? "No read was seen." : "Its cells read no file.");
}
