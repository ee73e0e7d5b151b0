import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { listed } from "../../../base/text";
import type { ApprovalDecision, PendingApproval } from "../../../protocol/approval";
import type { Language } from "../../../protocol/environment";
import { Code } from "../../shared/code";
import { Button, Icon } from "../../shared/controls";
import { LANGUAGE_NAMES } from "../../shared/format";
import { post, save, saved } from "../editor";
import { focusComposer, MODIFIER } from "../keys";
import { TextBox } from "../text-box";
import { ProposedChange } from "./proposed-change";

const NAMED_FILES = 12;

interface PlannedRefresh {
  files: string[];
  cells: number;
}

interface Props {
  approval: PendingApproval;
  offerSandbox: boolean;
}

/** A request that has no card of its own in this conversation: a tool's, or a child's. */
export function ApprovalCard({ approval, offerSandbox }: Props): VNode {
  const { childName, name, change, agentId } = approval;
  const cell = cellOf(approval);
  const wish = cell
    ? `run ${cell.language === "r" ? "an" : "a"} ${LANGUAGE_NAMES[cell.language]} cell`
    : change
      ? `${change.before === null ? "create" : "change"} ${change.path}`
      : refreshOf(approval)
        ? "refresh stale results"
        : `use ${name}`;
  return (
    <div class="card waiting">
      <p class="request row">
        <Icon name="question" tone="caution" />
        <span class="grow">
          {childName === null ? (
            "Assay"
          ) : (
            <Button kind="link" onClick={() => post({ type: "open-child", agentId })}>
              {childName}
            </Button>
          )}{" "}
          asks to {wish}
        </span>
      </p>
      <Approval approval={approval} offerSandbox={offerSandbox} />
    </div>
  );
}

/** All of what would be done, and the buttons that decide. */
export function Approval({ approval, offerSandbox }: Props): VNode {
  const { approvalId, change } = approval;
  const cell = cellOf(approval);
  const refresh = refreshOf(approval);
  const [edited, setEdited] = useState(() => editOf(approvalId));
  const edit = (code: string | undefined): void => {
    setEdited(code);
    save({ edit: code === undefined ? undefined : { approvalId, code } });
  };
  const decide = (decision: ApprovalDecision) => (): void => answer(approval, decision, edited);
  const stopEditing = (): void => {
    edit(undefined);
    focusComposer();
  };

  return (
    <>
      {cell && edited !== undefined ? (
        <TextBox
          label="Cell code"
          value={edited}
          language={cell.language}
          focused
          onChange={edit}
          onSubmit={decide("once")}
        />
      ) : cell ? (
        <Code {...cell} wrap />
      ) : change ? (
        <ProposedChange change={change} />
      ) : refresh ? (
        <RefreshPlan {...refresh} />
      ) : (
        <Arguments given={approval.arguments} />
      )}
      <div class="approval" role="group" aria-label="Approval">
        <div class="buttons">
          <Button kind="primary" title={`${MODIFIER}Enter`} onClick={decide("once")}>
            {cell ? "Run" : refresh ? "Refresh" : "Allow"}
          </Button>
          {cell && edited === undefined && <Button onClick={() => edit(cell.code)}>Edit</Button>}
          {edited !== undefined && <Button onClick={stopEditing}>Discard edits</Button>}
          {change && <Button onClick={() => post({ type: "show-diff", approvalId })}>Show diff</Button>}
          <Button onClick={decide("deny")}>Deny</Button>
          <Button
            title={`Stop asking about ${cell ? "cells" : approval.name} in this session`}
            onClick={decide("session")}
          >
            Allow for session
          </Button>
        </div>
        {cell && offerSandbox && edited === undefined && <SandboxOffer approvalId={approvalId} />}
      </div>
    </>
  );
}

/** Sends a decision, with the user's edit of the cell if there is one. */
export function answer(
  approval: PendingApproval,
  decision: ApprovalDecision,
  code = editOf(approval.approvalId),
): void {
  const changed = decision !== "deny" && code !== undefined && code !== approval.arguments.code;
  post({ type: "answer", approvalId: approval.approvalId, decision, ...(changed && { code }) });
  focusComposer();
}

function SandboxOffer({ approvalId }: { approvalId: string }): VNode {
  const accept = (): void => {
    post({ type: "use-sandbox", approvalId });
    focusComposer();
  };
  return (
    <p class="sandbox-offer muted small">
      <Icon name="shield" />
      <span>
        <Button kind="link" onClick={accept}>
          Use sandbox
        </Button>{" "}
        to run cells without asking. There they can change only this workspace, and have no network unless you allow it.
      </span>
    </p>
  );
}

function RefreshPlan({ files, cells }: PlannedRefresh): VNode {
  return (
    <p class="refresh-plan" title={files.join("\n")}>
      {cells === 1 ? "An earlier cell" : `Up to ${cells} earlier cells`} will run again on today's data, to{" "}
      {files.length > 0
        ? `rebuild ${listed(files, NAMED_FILES)}. The old files are kept as versions.`
        : "compute their numbers anew."}
    </p>
  );
}

function Arguments({ given }: { given: Record<string, unknown> }): VNode {
  return (
    <dl class="arguments">
      {Object.entries(given).map(([name, value]) => (
        <>
          <dt class="muted small">{name}</dt>
          <dd>
            <Code code={typeof value === "string" ? value : JSON.stringify(value, null, 2)} language="" wrap />
          </dd>
        </>
      ))}
    </dl>
  );
}

function cellOf({ name, arguments: { code, language } }: PendingApproval): { code: string; language: Language } | null {
  return name === "run_cell" && typeof code === "string" ? { code, language: language === "r" ? "r" : "python" } : null;
}

function refreshOf({ name, arguments: { files, cells } }: PendingApproval): PlannedRefresh | null {
  return name === "refresh" && Array.isArray(files) && typeof cells === "number"
    ? { files: files.map(String), cells }
    : null;
}

function editOf(approvalId: string): string | undefined {
  const { edit } = saved();
  return edit?.approvalId === approvalId ? edit.code : undefined;
}
