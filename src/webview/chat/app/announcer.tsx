import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { ConversationView } from "../../../protocol/conversation";

/** Tells a screen reader of each turn in the work. The conversation itself is silent, or every token would be read. */
export function Announcer({ view: { approvals, running, entries, stall } }: { view: ConversationView }): VNode {
  const sawRun = useRef(false);
  sawRun.current ||= running;
  const last = entries.at(-1);
  const outcome = last?.type === "notice" && last.level === "error" ? "The run failed." : "Assay has finished.";
  return (
    <div class="sr-only" role="status">
      {approvals.length > 0
        ? "Assay waits for your approval."
        : running
          ? stall
            ? "The model is slow to reply. You can retry."
            : "Assay is working."
          : sawRun.current && outcome}
    </div>
  );
}
