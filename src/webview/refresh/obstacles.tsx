// What stands between a refresh and its end, with the way past it.
import type { VNode } from "preact";
import { counted } from "../../base/text";
import type { RefreshView } from "../../protocol/refresh-page";
import { Panel } from "../provenance/panel";
import { Code } from "../shared/code";
import { Button } from "../shared/controls";
import { post } from "./editor";

export function Question({ view: { refresh, busy } }: { view: RefreshView }): VNode | null {
  const { outsideEffects, modelCalls } = refresh.needs;
  if (outsideEffects.length === 0 && modelCalls === 0) return null;
  return (
    <Panel icon="question" tone="caution" title="Refresh the rest too?">
      {outsideEffects.length > 0 && (
        <>
          <p>Some cells did not run, because they act outside the workspace. Undo cannot take that back. They use:</p>
          <ul class="effects" aria-label="Outside the workspace">
            {outsideEffects.map((effect) => (
              <li>{effect}</li>
            ))}
          </ul>
        </>
      )}
      {modelCalls > 0 && (
        <p>
          Some prompts have changed with the data. Answering them takes at least {counted(modelCalls, "call")} to your
          model, which is sent those prompts.
        </p>
      )}
      <div class="buttons">
        <Button kind="primary" disabled={busy} onClick={() => post({ type: "agree" })}>
          Allow and refresh
        </Button>
      </div>
    </Panel>
  );
}

export function Failures({ view: { refresh, code, handedOver } }: { view: RefreshView }): VNode {
  return (
    <>
      {refresh.failures.map(({ cellId, error }) => {
        const cell = code[cellId];
        const isHandedOver = handedOver.includes(cellId);
        return (
          <Panel key={cellId} icon="error" tone="bad" title="This cell no longer works">
            <p class="error-text">{error}</p>
            {cell && (
              <div class="card scrolls" tabIndex={0}>
                <Code {...cell} wrap />
              </div>
            )}
            <div class="buttons">
              <Button
                kind="primary"
                icon="comment-discussion"
                disabled={isHandedOver}
                onClick={() => post({ type: "repair", cellId })}
              >
                Ask Assay to repair it
              </Button>
              {isHandedOver && <span role="status">It is in the chat. Once it is repaired, choose Refresh again.</span>}
            </div>
          </Panel>
        );
      })}
    </>
  );
}
