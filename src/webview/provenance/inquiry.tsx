import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { counted } from "../../base/text";
import { Code } from "../shared/code";
import { Button } from "../shared/controls";
import { ComparisonView } from "./comparison";
import { post } from "./editor";
import { Panel, Warnings } from "./panel";
import { Table } from "./preview";
import type { Inquiry } from "../../protocol/provenance-page";

type Step<Kind> = Extract<Inquiry, { kind: Kind }>;

const VERDICTS = {
  identical: { title: "Identical", icon: "verified-filled", tone: "good" },
  different: { title: "Different", icon: "diff", tone: "caution" },
  failed: { title: "Failed", icon: "error", tone: "bad" },
} as const;

const TITLE_ID = "inquiry-title";

const dismiss = (): void => post({ type: "dismiss" });
const openDiff = (): void => post({ type: "open-diff" });

/** Takes the focus at each step, so that it is in sight and a screen reader says it. */
export function InquiryPanel({ inquiry, name }: { inquiry: Inquiry; name: string }): VNode {
  const panel = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    if (document.hasFocus()) panel.current?.focus({ preventScroll: true });
  }, [inquiry.kind === "replay" || inquiry]);
  return (
    <section ref={panel} class="inquiry" aria-labelledby={TITLE_ID} tabIndex={-1}>
      {stepOf(inquiry, name)}
    </section>
  );
}

function stepOf(inquiry: Inquiry, name: string): VNode {
  switch (inquiry.kind) {
    case "plan":
      return <Plan {...inquiry} name={name} />;
    case "replay":
      return <Replay {...inquiry} />;
    case "verdict":
      return <Verdict {...inquiry} />;
    case "versions":
      return (
        <Panel
          titleId={TITLE_ID}
          icon="diff"
          title={`Version ${inquiry.before} and version ${inquiry.after}`}
          onClose={dismiss}
        >
          {inquiry.comparison.differences.length === 0 && <p>They have the same bytes.</p>}
          <ComparisonView comparison={inquiry.comparison} onOpenDiff={openDiff} />
        </Panel>
      );
    case "environments":
      return (
        <Panel titleId={TITLE_ID} icon="server-environment" title="Environments compared" onClose={dismiss}>
          {inquiry.rows.length === 0 ? (
            <p>{inquiry.labels.join(" and ")} were made with the same interpreter and packages.</p>
          ) : (
            <div class="card scrolls" tabIndex={0}>
              <Table rows={[["What differs", ...inquiry.labels], ...inquiry.rows]} />
            </div>
          )}
        </Panel>
      );
  }
}

function Plan({ plan: { cells, otherCells, warnings }, environment, name }: Step<"plan"> & { name: string }): VNode {
  const [unfolded, setUnfolded] = useState(false);
  const [allowOutsideWrites, setAllowed] = useState(false);
  return (
    <Panel titleId={TITLE_ID} icon="debug-rerun" title={`Reproduce ${name}?`}>
      <p>
        {cells.length === 1 ? "This cell" : `These ${cells.length} cells`} will run in a fresh kernel on{" "}
        <strong>{environment}</strong>, in a scratch folder. No model is called. Effects outside the workspace, such as
        on a database or a web service, would happen again.
      </p>
      <Warnings warnings={warnings} />
      <Cells cells={cells} label="Cells to run" />
      {otherCells.length > 0 && (
        <details class="plan-history" onToggle={(event) => setUnfolded(event.currentTarget.open)}>
          <summary>
            If the result differs, the rest of its history runs too: {counted(otherCells.length, "more cell")}
          </summary>
          {unfolded && <Cells cells={otherCells} label="The rest of its history" />}
        </details>
      )}
      <label class="consent">
        <input
          type="checkbox"
          checked={allowOutsideWrites}
          onChange={(event) => setAllowed(event.currentTarget.checked)}
        />
        Let the replay change files outside the workspace
      </label>
      <div class="buttons">
        <Button
          kind="primary"
          icon="play"
          onClick={() => post({ type: "confirm", ...(allowOutsideWrites && { allowOutsideWrites }) })}
        >
          Run {counted(cells.length, "cell")}
        </Button>
        <Button onClick={() => post({ type: "choose-environment" })}>Use another environment</Button>
        <Button onClick={dismiss}>Cancel</Button>
      </div>
    </Panel>
  );
}

function Cells({ cells, label }: { cells: Step<"plan">["plan"]["cells"]; label: string }): VNode {
  return (
    <ol class="card scrolls plan-cells plain-list" tabIndex={0} aria-label={label}>
      {cells.map(({ code, language }) => (
        <li>
          <Code code={code} language={language} wrap />
        </li>
      ))}
    </ol>
  );
}

function Replay({ plan, progress }: Step<"replay">): VNode {
  const { done = 0, total = plan.cells.length, scope } = progress ?? {};
  return (
    <Panel titleId={TITLE_ID} icon="loading" title="Reproducing">
      <p role="status">
        {scope === "history" && "The cells that it needs did not give the same bytes, so its whole history runs. "}
        {progress ? `Cell ${done + 1} of ${total}` : "Starting a fresh kernel"}
      </p>
      <progress aria-label="Cells run" value={done} max={total} />
      <div class="buttons">
        <Button onClick={dismiss}>Cancel</Button>
      </div>
    </Panel>
  );
}

function Verdict({ result, environment, comparison }: Step<"verdict">): VNode {
  const { verdict, cells, scope, error, warnings } = result;
  const onlyEdited = result.differences.length > 0 && result.differences.every(({ kind }) => kind === "edited");
  const made = verdict === "identical" ? "the same bytes" : onlyEdited ? "the recorded bytes" : "other bytes";
  const replay = `A fresh kernel on ${environment} ran ${scope === "history" ? "its whole history, " : ""}${counted(cells.length, "cell")}`;
  return (
    <Panel titleId={TITLE_ID} {...VERDICTS[verdict]} onClose={dismiss}>
      {verdict === "failed" ? (
        <p class="error-text">{error}</p>
      ) : (
        <p>
          {replay}
          {scope === "history" && ","} and made {made}.
        </p>
      )}
      <ComparisonView comparison={comparison} onOpenDiff={openDiff} />
      <Warnings warnings={warnings} />
      {verdict === "failed" && (
        <div class="buttons">
          <Button onClick={() => post({ type: "choose-environment" })}>Use another environment</Button>
        </div>
      )}
    </Panel>
  );
}
