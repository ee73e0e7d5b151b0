import type { VNode } from "preact";
import type { ApprovalMode } from "../../../protocol/approval";
import type { Language } from "../../../protocol/environment";
import { describeCost, formatCost, type Usage } from "../../../protocol/usage";
import { Icon } from "../../shared/controls";
import { formatTokens } from "../../shared/format";
import { act } from "../editor";
import type { ChatAction, ChatContext } from "../../../protocol/chat-page";

const APPROVALS: Record<ApprovalMode, { icon: string; text: string; hint: string }> = {
  ask: { icon: "question", text: "Ask to run", hint: "Each cell waits for your approval" },
  sandbox: { icon: "shield", text: "Sandbox", hint: "Cells run unasked, inside a sandbox" },
  auto: { icon: "zap", text: "Auto", hint: "Cells run unasked, with all your rights" },
};

export function ModelButton({ model }: { model: ChatContext["model"] }): VNode {
  if (!model) return <Picker name="Model" text="Connect a model" hint="No model is set" action="connect-model" />;
  const { label, destination } = model;
  const hint = `${label}\nYour questions and the cells' output go to: ${destination}`;
  return <Picker name="Model" text={label} detail={destination} hint={hint} action="select-model" />;
}

interface Props {
  context: ChatContext;
  usage: Usage;
  runUsage: Usage;
  language: Language;
}

export function SettingsLine({ context, usage, runUsage, language }: Props): VNode {
  return (
    <div class="settings-line row muted small">
      <Picker
        name="Environment"
        icon="server-environment"
        text={context.environments ? (context.environments[language] ?? "Select environment") : "Looking…"}
        hint="The environment that the next cell runs on"
        action="select-environment"
      />
      <Picker name="Approval" {...APPROVALS[context.approval]} action="select-approval" />
      {usage.totalTokens > 0 && <Spending usage={usage} runUsage={runUsage} />}
    </div>
  );
}

interface PickerProps {
  name: string;
  icon?: string;
  text: string;
  /** Shortened apart from the text, so that a long text cannot push it out of sight. */
  detail?: string;
  hint: string;
  action: ChatAction;
}

function Picker({ name, icon, text, detail, hint, action }: PickerProps): VNode {
  const label = `${name}: ${text}${detail ? ` · ${detail}` : ""}`;
  return (
    <button type="button" class="picker row" aria-label={label} title={hint} onClick={() => act(action)}>
      {icon && <Icon name={icon} />}
      <span class="truncate">{text}</span> {detail && <span class="truncate muted">· {detail}</span>}
    </button>
  );
}

function Spending({ usage, runUsage }: Pick<Props, "usage" | "runUsage">): VNode {
  const hasRun = runUsage.totalTokens > 0;
  const hint = [
    hasRun && `Latest run: ${itemise(runUsage)}`,
    `This session: ${itemise(usage)}`,
    "Child agents, sub-calls and summaries are included.",
    usage.costUsd === null
      ? 'Part of it has no known price. A preset\'s "price" gives one.'
      : "Costs are estimates. Your provider's bill may differ.",
  ];
  const apart = hasRun && runUsage.costUsd !== null && runUsage.costUsd !== usage.costUsd;
  return (
    <span class="usage" title={hint.filter(Boolean).join("\n")}>
      <span>
        {usage.estimatedTokens > 0 && "≈ "}
        {formatTokens(usage.totalTokens)}
      </span>
      {" · "}
      <span>{apart ? `${describeCost(runUsage)} run, ${formatCost(usage.costUsd)} session` : describeCost(usage)}</span>
    </span>
  );
}

function itemise(usage: Usage): string {
  const counts = {
    sent: usage.promptTokens,
    "of them cached": usage.cachedTokens,
    received: usage.completionTokens,
    "of them reasoning": usage.reasoningTokens,
    estimated: usage.estimatedTokens,
  };
  const parts = Object.entries(counts).flatMap(([name, count]) =>
    count > 0 ? `${count.toLocaleString("en")} ${name}` : [],
  );
  return [...parts, describeCost(usage)].join(", ");
}
