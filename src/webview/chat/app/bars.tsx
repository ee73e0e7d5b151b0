import type { VNode } from "preact";
import type { ConversationView } from "../../../protocol/conversation";
import { Button, Icon, IconButton } from "../../shared/controls";
import { Elapsed } from "../elapsed";
import { act, post } from "../editor";
import { focusComposer } from "../keys";

/** What stays in sight above the message box, wherever the conversation is scrolled to. */
export function Bars({ view, onReveal }: { view: ConversationView; onReveal: (cellId: string) => void }): VNode {
  const background = view.entries.flatMap((entry) =>
    entry.type === "cell" && entry.cell.author === "background" && entry.cell.endedAt === null ? entry.cell : [],
  );
  const restore = (): void => {
    act("restore");
    focusComposer();
  };
  return (
    <div class="bars">
      {background.map(({ cellId, code, startedAt }) => (
        <div key={cellId} class="bar row small">
          <Icon name="loading" />
          <button type="button" class="grow truncate" title="Show the cell" onClick={() => onReveal(cellId)}>
            In the background: <span class="muted">{code.trim().slice(0, 200)}</span>
          </button>
          <Elapsed from={startedAt} to={null} />
          <IconButton
            icon="stop-circle"
            label="Stop background cell"
            onClick={() => post({ type: "stop-cell", cellId })}
          />
        </div>
      ))}
      {view.restorable && !view.running && (
        <div class="bar row small">
          <Icon name="history" />
          <span class="grow">The kernel is gone, but its variables were saved.</span>
          <Button kind="primary" title="Load the saved variables. No cell runs again." onClick={restore}>
            Restore
          </Button>
        </div>
      )}
    </div>
  );
}
