import type { VNode } from "preact";
import type { ChildStatus } from "../../../protocol/agent";
import { IconButton } from "../../shared/controls";
import { ChildFacts, ChildIcon } from "../entries/delegation";
import { act } from "../editor";

interface Props {
  title: string;
  onSessions: () => void;
  onExport: () => void;
}

/** In a tab, stands in for the title bar that the side bar has. */
export function TabHeader({ title, onSessions, onExport }: Props): VNode {
  return (
    <header class="header row">
      <h1 class="grow truncate">{title || "New session"}</h1>
      <IconButton icon="add" label="New session" onClick={() => act("new-session")} />
      <IconButton icon="history" label="Sessions" onClick={onSessions} />
      <IconButton icon="export" label="Export report" onClick={onExport} />
    </header>
  );
}

export function ChildHeader({ child }: { child: ChildStatus }): VNode {
  return (
    <header class="header">
      <div class="row">
        <ChildIcon child={child} />
        <h1 class="truncate">{child.name}</h1>
      </div>
      <div class="small">
        <ChildFacts child={child} />
      </div>
    </header>
  );
}
