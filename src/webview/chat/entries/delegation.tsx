import type { VNode } from "preact";
import { counted } from "../../../base/text";
import type { ChildStatus, StopReason } from "../../../protocol/agent";
import { describeCost } from "../../../protocol/usage";
import { Icon, IconButton, type Tone } from "../../shared/controls";
import { formatTokens } from "../../shared/format";
import { Elapsed } from "../elapsed";
import { post } from "../editor";

const STATES: Record<StopReason | "queued" | "running", { icon: string; tone?: Tone; label: string }> = {
  queued: { icon: "clock", tone: "muted", label: "Queued" },
  running: { icon: "loading", label: "Running" },
  completed: { icon: "check", tone: "good", label: "Done" },
  submitted: { icon: "check", tone: "good", label: "Done" },
  max_turns: { icon: "warning", tone: "caution", label: "Out of turns" },
  no_progress: { icon: "warning", tone: "caution", label: "No progress" },
  budget: { icon: "warning", tone: "caution", label: "Out of budget" },
  cancelled: { icon: "stop-circle", tone: "muted", label: "Stopped" },
  error: { icon: "error", tone: "bad", label: "Failed" },
};

/** The children of one cell, a row for each. */
export function Delegation({ delegates }: { delegates: ChildStatus[] }): VNode {
  const ended = delegates.filter(({ state }) => state === "ended").length;
  return (
    <div class="delegation cell-part small" role="group" aria-label="Child agents">
      <div class="row">
        <Icon name="type-hierarchy-sub" tone="muted" />
        {ended} of {counted(delegates.length, "child agent")} finished
      </div>
      {ended < delegates.length && <progress aria-label="Finished child agents" value={ended} max={delegates.length} />}
      <ul class="plain-list">
        {delegates.map((child) => (
          <ChildRow key={child.agentId} child={child} />
        ))}
      </ul>
    </div>
  );
}

function ChildRow({ child }: { child: ChildStatus }): VNode {
  const { agentId, name, task, state, error } = child;
  return (
    <li class="list-row" title={task}>
      <div>
        <ChildIcon child={child} />
        <span class="grow">
          <span class="truncate">
            <button
              type="button"
              class="child-name"
              aria-label={`Open ${name}`}
              onClick={() => post({ type: "open-child", agentId })}
            >
              {name}
            </button>{" "}
            {task}
          </span>
          <ChildFacts child={child} />
          {error && <span>{error}</span>}
        </span>
      </div>
      {state !== "ended" && (
        <IconButton icon="stop-circle" label={`Stop ${name}`} onClick={() => post({ type: "stop-child", agentId })} />
      )}
    </li>
  );
}

export function ChildIcon({ child }: { child: ChildStatus }): VNode {
  const { icon, tone } = stateOf(child);
  return <Icon name={icon} tone={tone} />;
}

export function ChildFacts({ child }: { child: ChildStatus }): VNode {
  const { state, turns, usage, environmentName, createdAt, endedAt } = child;
  const rest = [
    turns > 0 && counted(turns, "turn"),
    usage.totalTokens > 0 && formatTokens(usage.totalTokens),
    usage.totalTokens > 0 && describeCost(usage),
    environmentName,
  ].flatMap((fact) => (fact ? ` · ${fact.replaceAll(" ", "\u00a0")}` : []));
  return (
    <span class="muted">
      {stateOf(child).label}
      {state !== "queued" && (
        <>
          {" · "}
          <Elapsed from={createdAt} to={endedAt} />
          {rest}
        </>
      )}
    </span>
  );
}

function stateOf({ state, stopReason }: ChildStatus): (typeof STATES)["queued"] {
  return STATES[state === "ended" ? (stopReason ?? "cancelled") : state];
}
