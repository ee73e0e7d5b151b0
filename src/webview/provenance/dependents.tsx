import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../../base/text";
import { nameOf, type ArtifactSummary } from "../../protocol/artifact";
import { describeState, needsRefresh } from "../../protocol/artifact-state";
import { Button, Icon } from "../shared/controls";
import { StateIcon } from "../shared/state";
import { post } from "./editor";
import { Section } from "./section";

const PAGE_ROWS = 50;

export function Dependents({ dependents }: { dependents: ArtifactSummary[] }): VNode {
  const [limit, setLimit] = useState(PAGE_ROWS);
  const refresh = dependents.some(needsRefresh) && (
    <Button icon="sync" onClick={() => post({ type: "refresh-dependents" })}>
      Refresh what is made from it
    </Button>
  );
  return (
    <Section title="Made from this file" aside={refresh}>
      <ul class="dependents plain-list">
        {dependents.slice(0, limit).map((artifact) => {
          const { path, version, kind, state } = artifact;
          return (
            <li>
              <StateIcon state={state} />
              <span>
                <Button kind="link" onClick={() => post({ type: "open-input", path, version })}>
                  {kind === "file" ? path : nameOf(artifact)}
                </Button>
              </span>
              <span class="muted">{describeState(artifact)}</span>
            </li>
          );
        })}
      </ul>
      {dependents.length > limit && (
        <Button kind="link" onClick={() => setLimit(limit * 4)}>
          {counted(dependents.length - limit, "more artifact")}
        </Button>
      )}
      {dependents.length === 0 && <p class="muted">Nothing on record is made from it any more.</p>}
    </Section>
  );
}

/** The whole page, for a file that no cell wrote. */
export function Source({ path, dependents }: { path: string; dependents: ArtifactSummary[] }): VNode {
  return (
    <main>
      <header>
        <div class="title">
          <Icon name="database" />
          <h1>{path}</h1>
          <span class="tag">No cell wrote it</span>
        </div>
        <div class="buttons">
          <Button onClick={() => post({ type: "open-input", path, version: null })}>Open</Button>
        </div>
      </header>
      <Dependents dependents={dependents} />
    </main>
  );
}
