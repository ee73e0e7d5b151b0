import type { VNode } from "preact";
import { Button, Icon } from "../shared/controls";
import { formatAge } from "../shared/format";
import { post, run } from "./editor";
import type { Details } from "../../protocol/provenance-page";

export function Heading({ details, replaying }: { details: Details; replaying: boolean }): VNode {
  const { record, name, versions } = details;
  const { path, kind, stale, changes, content, cellId } = record;
  const superseded = changes.some((change) => change.path === path);
  const fate = ({ change }: (typeof changes)[number]): string =>
    `has been ${change === "deleted" ? change : "changed"} since.`;
  const warnings = changes.map((it) => {
    if (it.path === path) return `The file in the workspace ${fate(it)}`;
    const isInput = record.inputs.some((input) => input.path === it.path);
    return `${isInput ? "The input" : "Further back in its lineage,"} ${it.path} ${fate(it)}`;
  });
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
        <span class="tag">
          <Icon name={warnings.length > 0 ? "warning" : "check"} tone={warnings.length > 0 ? "caution" : "good"} />
          {stale ? "Stale" : warnings.length > 0 ? "Source changed" : "Up to date"}
        </span>
      </div>
      <div class="buttons">
        <Button kind="primary" icon="debug-rerun" disabled={replaying || cellId === null} onClick={run("reproduce")}>
          Reproduce
        </Button>
        <Button onClick={run("openArtifact")}>Open</Button>
        {versions.length > 1 && (
          <Button disabled={replaying} onClick={run("compareVersions")}>
            Compare versions
          </Button>
        )}
        {superseded && content === "stored" && <Button onClick={run("restoreVersion")}>Restore this version</Button>}
        <Button disabled={replaying} onClick={run("compareEnvironments")}>
          Compare environments
        </Button>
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
      {warnings.length > 0 && (
        <ul class="callout plain-list" aria-label="Changes since it was made" tabIndex={0}>
          {warnings.map((warning) => (
            <li class="row">
              <Icon name="warning" tone="caution" />
              {warning}
            </li>
          ))}
        </ul>
      )}
    </header>
  );
}
