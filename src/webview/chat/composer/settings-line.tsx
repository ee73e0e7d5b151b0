import type { VNode } from "preact";
import type { ApprovalMode } from "../../../protocol/approval";
import type { Language } from "../../../protocol/environment";
import type { Usage } from "../../../protocol/usage";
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
  language: Language;
}

export function SettingsLine({ context, usage, language }: Props): VNode {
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
      {usage.totalTokens > 0 && <TokenUsage usage={usage} />}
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

function TokenUsage({ usage }: { usage: Usage }): VNode {
  const { promptTokens, completionTokens, totalTokens, estimatedTokens } = usage;
  const parts = Object.entries({ sent: promptTokens, received: completionTokens, estimated: estimatedTokens })
    .filter(([, count]) => count > 0)
    .map(([name, count]) => `${count.toLocaleString("en")} ${name}`);
  return (
    <span class="usage" title={`This session, child agents included: ${parts.join(", ")}`}>
      {estimatedTokens > 0 && "≈ "}
      {formatTokens(totalTokens)}
    </span>
  );
}
