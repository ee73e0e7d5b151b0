import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { counted, listed } from "../../base/text";
import type { Undone } from "../../protocol/artifact";
import type { Comparison } from "../../protocol/provenance-page";
import { summaryOf } from "../../protocol/refresh";
import type { RefreshView } from "../../protocol/refresh-page";
import { Warnings } from "../provenance/panel";
import { Button, Icon } from "../shared/controls";
import { listen, post } from "./editor";
import { ChangedFiles, OtherFiles } from "./files";
import { Numbers } from "./numbers";
import { Failures, Question } from "./obstacles";

export function App(): VNode | null {
  const [view, setView] = useState<RefreshView>();
  const [comparisons, setComparisons] = useState(new Map<string, Comparison>());
  useLayoutEffect(() => {
    const stop = listen((message) => {
      if (message.type === "view") setView(message.view);
      else setComparisons((known) => new Map(known).set(message.path, message.comparison));
    });
    post({ type: "ready" });
    return stop;
  }, []);
  if (!view) return null;

  const { refresh, undone } = view;
  const { numbers, failures, warnings } = refresh;
  return (
    <main>
      <Heading view={view} />
      {numbers.length > 0 && <Numbers numbers={numbers} />}
      {!undone && <Question view={view} />}
      {!undone && <Failures view={view} />}
      <Warnings warnings={warnings.filter((warning) => !failures.some(({ error }) => warning.endsWith(error)))} />
      <OtherFiles view={view} title="Not refreshed" statuses={["failed", "skipped"]} />
      <ChangedFiles view={view} comparisons={comparisons} />
      <OtherFiles view={view} title="Unchanged" statuses={["unchanged"]} />
    </main>
  );
}

function Heading({ view: { refresh, undone, busy } }: { view: RefreshView }): VNode {
  const isUnfinished = refresh.failures.length > 0 || refresh.files.some(({ error }) => error !== null);
  return (
    <header>
      <div class="title">
        <Icon name={busy ? "loading" : "sync"} />
        <h1>What changed</h1>
        {undone && <span class="tag">Undone</span>}
      </div>
      <p role="status" class={undone ? "callout" : undefined}>
        {undone ? describeUndo(undone) : summaryOf(refresh)}
      </p>
      {!undone && (refresh.refreshId !== null || isUnfinished) && (
        <div class="buttons">
          {refresh.refreshId !== null && (
            <Button
              icon="discard"
              title="Bring back all the old files"
              disabled={busy}
              onClick={() => post({ type: "undo" })}
            >
              Undo
            </Button>
          )}
          {isUnfinished && (
            <Button icon="sync" disabled={busy} onClick={() => post({ type: "again" })}>
              Refresh again
            </Button>
          )}
        </div>
      )}
    </header>
  );
}

function describeUndo({ paths, kept }: Undone): string {
  const edits = listed(kept.map(({ path, version }) => `version ${version} of ${path}`));
  const later = kept.length > 0 ? ` Your later edits are kept as ${edits}.` : "";
  return `Put back ${counted(paths.length, "file")}.${later} Below is what the refresh had changed.`;
}
