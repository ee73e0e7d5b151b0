import type { VNode } from "preact";
import { isComputed } from "../../protocol/artifact";
import { describeReason, needsRefresh, type Mark } from "../../protocol/artifact-state";
import { Button, Icon } from "../shared/controls";
import { formatAge } from "../shared/format";
import { StateTag } from "../shared/state";
import { post, run } from "./editor";
import type { Details } from "../../protocol/provenance-page";

export function Heading({ details, replaying }: { details: Details; replaying: boolean }): VNode {
  const { record, name, versions } = details;
  const { path, kind, state, changes, content, cellId } = record;
  const superseded = changes.some((change) => change.path === path);
  const isStale = needsRefresh(record);
  return (
    <header>
      <div class="title">
        <Icon name={kind === "figure" ? "graph" : "file"} />
        <h1>{kind === "figure" ? name : path}</h1>
        {versions.length > 1 ? (
          <select
            aria-label="Version"
            value={record.version}
            disabled={replaying}
            onChange={(event) => post({ type: "show-version", version: Number(event.currentTarget.value) })}
          >
            {versions.map(({ version, createdAt }) => (
              <option value={version}>
                Version {version}, {formatAge(createdAt)}
              </option>
            ))}
          </select>
        ) : (
          <span class="tag">Version {record.version}</span>
        )}
        <StateTag state={state} />
      </div>
      {state !== "current" && <Reasons mark={record} />}
      <div class="buttons">
        {isStale && (
          <Button
            kind="primary"
            icon="sync"
            title="Rebuild it from today's data, and replace it"
            onClick={run("refresh")}
          >
            Refresh
          </Button>
        )}
        <Button
          kind={isStale ? "secondary" : "primary"}
          icon="debug-rerun"
          disabled={replaying || cellId === null}
          onClick={run("reproduce")}
        >
          Reproduce
        </Button>
        <Button onClick={run("openArtifact")}>Open</Button>
        {versions.length > 1 && (
          <Button disabled={replaying} onClick={run("compareVersions")}>
            Compare versions
          </Button>
        )}
        {superseded && content === "stored" && <Button onClick={run("restoreVersion")}>Restore this version</Button>}
        {isComputed(record) && (
          <Button disabled={replaying} onClick={run("compareEnvironments")}>
            Compare environments
          </Button>
        )}
        {cellId !== null && (
          <>
            <Button title="The cells that make it, to run without Assay" onClick={run("exportNotebook")}>
              Export notebook
            </Button>
            <Button title="One file from which a colleague or a CI job can reproduce it" onClick={run("exportRecord")}>
              Export record
            </Button>
          </>
        )}
      </div>
    </header>
  );
}

function Reasons({ mark: { state, reasons } }: { mark: Mark }): VNode {
  return (
    <ul class={`callout plain-list ${state}`} aria-label="Reasons" tabIndex={0}>
      {reasons.map((reason) => (
        <li>
          {reason.kind === "unknown" && state !== "unknown" && "Also unknown: "}
          {describeReason(reason)}
        </li>
      ))}
    </ul>
  );
}
