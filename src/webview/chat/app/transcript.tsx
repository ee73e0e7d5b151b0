import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { counted } from "../../../base/text";
import type { ChildStatus } from "../../../protocol/agent";
import type { PendingApproval } from "../../../protocol/approval";
import type { ConversationView, Entry } from "../../../protocol/conversation";
import { Button, Icon, IconButton } from "../../shared/controls";
import { ApprovalCard } from "../entries/approval";
import { AssistantMessage } from "../entries/assistant-message";
import { CellCard } from "../entries/cell-card";
import { Notice, StallNotice } from "../entries/notice";
import { ToolCall } from "../entries/tool-call";
import { UserMessage } from "../entries/user-message";
import type { ChatContext } from "../../../protocol/chat-page";
import { showCell, type Reveal } from "./reveal";
import { useFollowing } from "./scrolling";
import { useVisibleRange } from "./visible-range";

interface Props {
  view: ConversationView;
  context: ChatContext;
  /** Each new object is a request to go there. */
  destination: Reveal | { end: true } | null;
}

export function Transcript({ view, context, destination }: Props): VNode {
  const { entries, approvals, running, child } = view;
  const { scroller, following, setFollowing } = useFollowing();
  const range = useVisibleRange(scroller, entries.length, following);
  const delegates = useMemo(() => Map.groupBy(view.children, ({ cellId }) => cellId), [view.children]);
  const toEnd = (): void => {
    range.showLatest();
    setFollowing(true);
  };

  const reached = useRef<Props["destination"]>(null);
  useLayoutEffect(() => {
    if (!destination || reached.current === destination) return;
    if ("cellId" in destination) {
      const index = entries.findIndex(({ id }) => id === destination.cellId);
      if (index >= 0) setFollowing(false);
      if (index >= 0 && (index < range.start || index >= range.end)) return range.showAround(index);
      void showCell(destination);
    } else toEnd();
    reached.current = destination;
  });

  const shown = entries.slice(range.start, range.end);
  const approvalOf = (entry: Entry): PendingApproval | undefined =>
    entry.type === "cell" && entry.cell.status === "waiting"
      ? approvals.find(({ entryId }) => entryId === entry.id)
      : undefined;
  const onCards = new Set(shown.map(approvalOf));
  const lastOfNote = entries.findLast((entry) => entry.type !== "notice" || entry.action);

  return (
    <div class="transcript">
      <div class={following ? "scroller following" : "scroller"} ref={scroller} tabIndex={0}>
        <div class="column entries" role="log" aria-live="off" aria-label="Conversation">
          {range.start > 0 && (
            <div class="more small">
              <Button kind="link" onClick={range.showEarlier}>
                {counted(range.start, "earlier message")}
              </Button>
            </div>
          )}
          {shown.map((entry, offset) => {
            const next = entries[range.start + offset + 1];
            return (
              <EntryView
                key={entry.id}
                entry={entry}
                context={context}
                approval={approvalOf(entry)}
                delegates={delegates.get(entry.id)}
                editable={entry.type === "user" && !running && !child}
                last={
                  entry.type === "notice" ? !running && entry === lastOfNote : next ? next.type === "user" : !running
                }
              />
            );
          })}
          {range.end < entries.length && (
            <div class="more small">
              <Button kind="link" onClick={range.showLater}>
                {counted(entries.length - range.end, "later message")}
              </Button>
            </div>
          )}
          {approvals
            .filter((approval) => !onCards.has(approval))
            .map((approval) => (
              <ApprovalCard key={approval.approvalId} approval={approval} offerSandbox={context.offerSandbox} />
            ))}
          {view.stall ? <StallNotice stall={view.stall} /> : <Activity view={view} />}
        </div>
      </div>
      {!following && (
        <div class="to-end">
          <IconButton icon="arrow-down" label="Go to the latest message" onClick={toEnd} />
        </div>
      )}
    </div>
  );
}

interface EntryProps {
  entry: Entry;
  context: ChatContext;
  approval: PendingApproval | undefined;
  delegates: ChildStatus[] | undefined;
  editable: boolean;
  /** Whether its turn ended with it. */
  last: boolean;
}

/** Preact skips an element that it has seen before, so an entry that did not change costs nothing. */
function EntryView({ entry, context, approval, delegates, editable, last }: EntryProps): VNode {
  return useMemo(() => {
    switch (entry.type) {
      case "user":
        return <UserMessage entry={entry} editable={editable} />;
      case "assistant":
        return <AssistantMessage entry={entry} final={last} />;
      case "tool":
        return <ToolCall entry={entry} />;
      case "notice":
        return <Notice entry={entry} current={last} />;
      case "cell": {
        const { offerSandbox, environments } = context;
        const nextEnvironment = environments?.[entry.cell.language] ?? null;
        return <CellCard cell={entry.cell} {...{ approval, delegates, offerSandbox, nextEnvironment }} />;
      }
    }
  }, [entry, context, approval, delegates, editable, last]);
}

/** Says that work goes on, when nothing else on the page does. */
function Activity({ view: { activity, running, approvals, entries } }: { view: ConversationView }): VNode | null {
  const last = entries.at(-1);
  const evident =
    approvals.length > 0 ||
    (last?.type === "cell" && last.cell.endedAt === null) ||
    (last?.type === "tool" && last.status === "running") ||
    (last?.type === "assistant" && last.streaming && last.text !== "");
  if (activity === null && (!running || evident)) return null;
  return (
    <p class="activity row muted small">
      <Icon name="loading" />
      {activity ?? "Working…"}
    </p>
  );
}
