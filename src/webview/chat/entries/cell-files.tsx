import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../../../base/text";
import { describeState, isReplaced, needsRefresh, STATE_LABELS } from "../../../protocol/artifact-state";
import type { ArtifactRef, Cell } from "../../../protocol/cell";
import { Button, Icon, IconButton } from "../../shared/controls";
import { fileName } from "../../shared/format";
import { StateIcon } from "../../shared/state";
import { post } from "../editor";
import { useMark } from "./marks";

const SHOWN_FILES = 8;
const NAMED_CHANGES = 3;

/** The files that a cell wrote, and the way back from those that it overwrote. */
export function CellFiles({ cell: { cellId, artifacts, undoable } }: { cell: Cell }): VNode {
  const [all, setAll] = useState(false);
  const figures = artifacts.filter(({ kind }) => kind === "figure");
  const labelOf = (artifact: ArtifactRef): string =>
    artifact.kind === "file"
      ? fileName(artifact.path)
      : `Figure ${figures.length > 1 ? figures.indexOf(artifact) + 1 : ""}`;
  const changed = undoable.length > NAMED_CHANGES ? `${undoable.length} of your files` : undoable.join(", ");
  return (
    <>
      {artifacts.length > 0 && (
        <ul class="cell-part chips plain-list" aria-label="Files">
          {(all ? artifacts : artifacts.slice(0, SHOWN_FILES)).map((artifact) => (
            <FileChip artifact={artifact} label={labelOf(artifact)} />
          ))}
          {!all && artifacts.length > SHOWN_FILES && (
            <li class="small">
              <Button kind="link" onClick={() => setAll(true)}>
                {counted(artifacts.length - SHOWN_FILES, "more file")}
              </Button>
            </li>
          )}
        </ul>
      )}
      {undoable.length > 0 && (
        <div class="cell-part row small">
          <span class="grow muted" title={undoable.join("\n")}>
            Overwrote or deleted {changed}
          </span>
          <Button icon="discard" onClick={() => post({ type: "undo-cell", cellId })}>
            Undo
          </Button>
        </div>
      )}
    </>
  );
}

function FileChip({ artifact: { path, version, kind }, label }: { artifact: ArtifactRef; label: string }): VNode {
  const name = kind === "file" ? path : label.trim();
  const mark = useMark({ path, version });
  return (
    <li class="chip">
      <button
        type="button"
        class="row"
        aria-label={`Open ${name}`}
        title={`${path}, version ${version}`}
        onClick={() => post({ type: "open-artifact", path, version })}
      >
        <Icon name={kind === "figure" ? "graph" : "file"} />
        <span class="truncate">{label}</span>
      </button>
      {mark && (
        <span class="row muted" role="img" aria-label={describeState(mark)} title={describeState(mark)}>
          {isReplaced(mark) ? <Icon name="history" /> : <StateIcon state={mark.state} />}
          {isReplaced(mark) ? "Replaced" : mark.state !== "current" && STATE_LABELS[mark.state]}
        </span>
      )}
      {mark && needsRefresh(mark) && (
        <IconButton icon="sync" label={`Refresh ${name}`} onClick={() => post({ type: "refresh", path })} />
      )}
      <IconButton
        icon="git-commit"
        label={`Show provenance of ${name}`}
        onClick={() => post({ type: "show-provenance", path, version })}
      />
    </li>
  );
}
