import type { VNode } from "preact";
import { describeStall, type Entry, type NoticeAction, type Stall } from "../../../protocol/conversation";
import { Button, Icon } from "../../shared/controls";
import { act } from "../editor";
import { Elapsed } from "../elapsed";
import { focusComposer } from "../keys";

const ACTION_LABELS: Record<Exclude<NoticeAction, "restore">, string> = {
  retry: "Retry",
  "select-environment": "Select environment",
  "select-model": "Select model",
};
const TONES = { info: "muted", warning: "caution", error: "bad" } as const;

interface Props {
  entry: Extract<Entry, { type: "notice" }>;
  /** Whether the conversation rests here. An older notice offers nothing. */
  current: boolean;
}

export function Notice({ entry: { level, text, action }, current }: Props): VNode {
  // The bar above the message box offers Restore for as long as it is possible.
  const remedy = action === "restore" ? undefined : action;
  const actions = new Set(remedy ? [remedy, ...(level === "error" ? ["retry" as const] : [])] : []);
  return (
    <div class={`notice ${level}`}>
      <Icon name={level} tone={TONES[level]} />
      <div class="grow">
        <p>
          {level !== "info" && <span class="sr-only">{level}: </span>}
          {text}
        </p>
        {current && actions.size > 0 && (
          <div class="buttons">
            {[...actions].map((name) => (
              <Button
                kind={name === remedy && level !== "info" ? "primary" : "secondary"}
                onClick={() => {
                  act(name);
                  focusComposer();
                }}
              >
                {ACTION_LABELS[name]}
              </Button>
            ))}
          </div>
        )}
      </div>
    </div>
  );
}

export function StallNotice({ stall }: { stall: Stall }): VNode {
  const retry = (): void => {
    act("retry");
    focusComposer();
  };
  return (
    <div class="notice">
      <Icon name="loading" />
      <div class="grow">
        <p>
          {describeStall(stall)} <Elapsed from={stall.since} to={null} />.{" "}
          <span class="muted">It may still be working.</span>
        </p>
        <div class="buttons">
          <Button kind="secondary" onClick={retry}>
            Retry
          </Button>
        </div>
      </div>
    </div>
  );
}
