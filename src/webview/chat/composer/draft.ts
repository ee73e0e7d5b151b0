import { useLayoutEffect, useState } from "preact/hooks";
import type { Attachment } from "../../../protocol/conversation";
import { save, saved, type Draft } from "../editor";
import { focusComposer } from "../keys";

const EMPTY: Draft = { text: "", attachments: [], mode: "ask" };
const watchers = new Set<(draft: Draft) => void>();

export function currentDraft(): Draft {
  return saved().draft ?? EMPTY;
}

/** The draft lives in the page's saved state, so typing redraws only the message box and a reload loses nothing. */
export function changeDraft(change: Partial<Draft>): void {
  const draft = { ...currentDraft(), ...change };
  save({ draft });
  for (const watcher of watchers) watcher(draft);
}

export function useDraft(): Draft {
  const [draft, setDraft] = useState(currentDraft);
  useLayoutEffect(() => {
    watchers.add(setDraft);
    return () => watchers.delete(setDraft);
  }, []);
  return draft;
}

/** Adds to the draft, and puts the cursor there. `text` never replaces what the user has typed. */
export function compose({ attachments = [], text = "", mode }: Partial<Draft>): void {
  const draft = currentDraft();
  const identity = ({ kind, path, label }: Attachment): string => JSON.stringify([kind, path, label]);
  changeDraft({
    text: draft.text || text,
    attachments: [...new Map([...draft.attachments, ...attachments].map((it) => [identity(it), it])).values()],
    mode: mode ?? (attachments.length > 0 || text ? "ask" : draft.mode),
  });
  setTimeout(focusComposer);
}
