import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ChildStatus } from "../../../protocol/agent";
import type { PendingApproval } from "../../../protocol/approval";
import type { Cell } from "../../../protocol/cell";
import { splitFindings } from "../../../protocol/finding";
import { Code } from "../../shared/code";
import { Icon, IconButton, type Tone } from "../../shared/controls";
import { FindingList } from "../../shared/findings";
import { LANGUAGE_NAMES } from "../../shared/format";
import { CopyButton } from "../copy-button";
import { Elapsed } from "../elapsed";
import { Fold } from "../fold";
import { post } from "../editor";
import { Outputs } from "../outputs/outputs";
import { cellAnchor } from "../text/numbers";
import { Approval } from "./approval";
import { CellFiles } from "./cell-files";
import { Delegation } from "./delegation";
import { SubCalls } from "./sub-calls";

export const CELL_STATES: Record<Cell["status"], { icon: string; tone?: Tone; label: string }> = {
  waiting: { icon: "question", tone: "caution", label: "Needs approval" },
  starting: { icon: "loading", label: "Starting" },
  running: { icon: "loading", label: "Running" },
  ok: { icon: "check", tone: "good", label: "Done" },
  error: { icon: "error", tone: "bad", label: "Failed" },
  interrupted: { icon: "stop-circle", tone: "muted", label: "Interrupted" },
  crashed: { icon: "flame", tone: "bad", label: "Crashed" },
  denied: { icon: "circle-slash", tone: "muted", label: "Denied" },
};

const FOLDED_LINES = 8;
const LONGEST_UNFOLDED = 12;

interface Props {
  cell: Cell;
  approval: PendingApproval | undefined;
  delegates: ChildStatus[] | undefined;
  offerSandbox: boolean;
  /** Where the cell would run, for one that has not yet. */
  nextEnvironment: string | null;
}

export function CellCard({ cell, approval, delegates, offerSandbox, nextEnvironment }: Props): VNode {
  const { cellId, status, author, language, note, subCalls } = cell;
  const onlyChildren = subCalls?.reused === 0 && subCalls.total <= (delegates?.length ?? 0);
  return (
    <article
      id={cellAnchor(cellId)}
      class={`cell card ${status}`}
      aria-label={`${author === "background" ? "Background " : ""}${LANGUAGE_NAMES[language]} cell`}
      data-status={status}
      tabIndex={-1}
    >
      <CellHeader cell={cell} environment={cell.environmentName ?? (status === "waiting" ? nextEnvironment : null)} />
      {approval ? <Approval key={approval.approvalId} {...{ approval, offerSandbox }} /> : <FoldedCode cell={cell} />}
      {subCalls && !onlyChildren && <SubCalls counts={subCalls} running={cell.endedAt === null} />}
      {delegates && <Delegation delegates={delegates} />}
      <Outputs cell={cell} />
      {cell.findings.length > 0 && (
        <FindingList
          findings={cell.findings}
          named={splitFindings(cell.findings.filter(({ dismissed }) => !dismissed)).named}
          placeOf={({ line }) => `line ${line}`}
          onDismiss={(id, dismissed) => post({ type: "dismiss-finding", id, dismissed })}
        />
      )}
      {note && status !== "denied" && (
        <details class="cell-part muted small" open={status === "crashed"}>
          <summary>Note</summary>
          <p>{note}</p>
        </details>
      )}
      <CellFiles cell={cell} />
    </article>
  );
}

function CellHeader({ cell, environment }: { cell: Cell; environment: string | null }): VNode {
  const { cellId, status, author, code, language, generationId, startedAt, endedAt } = cell;
  const { icon, tone, label } = CELL_STATES[status];
  const origin = { model: null, user: "your code", background: "background" }[author];
  const facts = [LANGUAGE_NAMES[language], environment, origin].filter(Boolean).join(" · ");
  return (
    <div class="cell-header row small">
      <Icon name={icon} tone={tone} />
      <span class={status === "ok" || status === "running" ? "sr-only" : "state"}>{label}</span>

      <span class="grow truncate muted" title={facts}>
        {facts}
      </span>
      <span class="cell-actions">
        <CopyButton label="Copy code" text={code} />
        <IconButton
          icon="insert"
          label="Insert into editor"
          onClick={() => post({ type: "insert-code", code, language })}
        />
      </span>
      {generationId !== null && <Elapsed from={startedAt} to={endedAt} />}
      {(status === "running" || status === "starting") && (
        <IconButton icon="stop-circle" label="Stop cell" onClick={() => post({ type: "stop-cell", cellId })} />
      )}
    </div>
  );
}

function FoldedCode({ cell: { code, language } }: { cell: Cell }): VNode {
  const [open, setOpen] = useState(false);
  const lines = code.trimEnd().split("\n");
  const long = lines.length > LONGEST_UNFOLDED;
  return (
    <>
      <Code code={long && !open ? lines.slice(0, FOLDED_LINES).join("\n") : code} language={language} />
      {long && <Fold open={open} lines={lines.length} of="code" onChange={setOpen} />}
    </>
  );
}
