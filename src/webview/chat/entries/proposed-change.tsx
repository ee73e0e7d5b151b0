import { structuredPatch } from "diff";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { counted } from "../../../base/text";
import type { ProposedEdit } from "../../../protocol/approval";
import { DiffLines } from "../../shared/diff-lines";

const SHOWN_LINES = 40;
/** Past this many changed lines, comparing would stall the page. */
const LARGEST_EDIT = 2000;

export function ProposedChange({ change }: { change: ProposedEdit }): VNode {
  const lines = useMemo(() => diffOf(change), [change]);
  if (!lines) return <p class="output-note muted small">The change is large. Show diff opens all of it.</p>;
  return (
    <>
      <DiffLines lines={lines.slice(0, SHOWN_LINES)} />
      {lines.length > SHOWN_LINES && (
        <p class="output-note muted small">Show diff opens {counted(lines.length - SHOWN_LINES, "more line")}.</p>
      )}
    </>
  );
}

function diffOf({ before, after }: ProposedEdit): string[] | undefined {
  const patch = structuredPatch("", "", before ?? "", after, "", "", { context: 2, maxEditLength: LARGEST_EDIT });
  return patch?.hunks
    .flatMap(({ lines }, index) => (index === 0 ? lines : ["@@", ...lines]))
    .filter((line) => !line.startsWith("\\"));
}
