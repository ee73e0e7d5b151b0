import type { VNode } from "preact";
import { counted } from "../../../base/text";
import type { Cell } from "../../../protocol/cell";
import { Icon } from "../../shared/controls";
import { formatTokens } from "../../shared/format";

export function SubCalls({ counts, running }: { counts: NonNullable<Cell["subCalls"]>; running: boolean }): VNode {
  const { total, finished, reused, tokensSaved } = counts;
  return (
    <div class="cell-part small">
      <div class="row">
        <Icon name="sparkle" tone="muted" />
        <span class="grow">
          {finished.toLocaleString("en")} of {counted(total, "sub-call")}
          {reused > 0 && (
            <span class="muted">
              {" · "}
              {reused.toLocaleString("en")} reused, {formatTokens(tokensSaved)} saved
            </span>
          )}
        </span>
      </div>
      {running && <progress aria-label="Sub-calls" value={finished} max={total} />}
    </div>
  );
}
