import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { counted } from "../../../base/text";
import type { SessionSummary } from "../../../protocol/conversation";
import { Button, IconButton } from "../../shared/controls";
import { formatAge } from "../../shared/format";
import { post } from "../editor";
import { consume, isComposing } from "../keys";

const PAGE_ROWS = 100;

interface Props {
  sessions: SessionSummary[];
  currentKey: string;
  onClose: () => void;
}

export function Sessions({ sessions, currentKey, onClose }: Props): VNode {
  const [query, setQuery] = useState("");
  const [limit, setLimit] = useState(PAGE_ROWS);
  const search = useRef<HTMLInputElement>(null);
  const focusSearch = (): void => search.current?.focus();
  useLayoutEffect(focusSearch, []);
  const matches = sessions.filter((session) => titleOf(session).toLowerCase().includes(query.trim().toLowerCase()));
  return (
    <section class="sessions column" aria-label="Sessions" onKeyDown={onEscape(onClose)}>
      <div class="row">
        <IconButton icon="arrow-left" label="Back to the chat" keys="Escape" onClick={onClose} />
        <input
          ref={search}
          class="grow"
          type="text"
          aria-label="Search sessions"
          placeholder="Search sessions"
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
      </div>
      <ul class="plain-list">
        {matches.slice(0, limit).map((session) => (
          <Row key={session.key} {...{ session, onClose, focusSearch }} current={session.key === currentKey} />
        ))}
      </ul>
      {matches.length === 0 && (
        <p class="muted">{query ? "No session has that in its title." : "Your conversations will be listed here."}</p>
      )}
      {matches.length > limit && (
        <Button kind="link" onClick={() => setLimit(limit + PAGE_ROWS)}>
          {counted(matches.length - limit, "older session")}
        </Button>
      )}
    </section>
  );
}

export function SessionLink(props: { session: SessionSummary; current?: boolean; onOpen?: () => void }): VNode {
  const { session, current, onOpen } = props;
  const open = (): void => {
    post({ type: "open-session", sessionKey: session.key });
    onOpen?.();
  };
  return (
    <button type="button" aria-current={current} title={session.title} onClick={open}>
      <span class="grow">
        <span class="truncate">{titleOf(session)}</span> <span class="muted small">{formatAge(session.updatedAt)}</span>
      </span>
    </button>
  );
}

function Row(props: {
  session: SessionSummary;
  current: boolean;
  onClose: () => void;
  focusSearch: () => void;
}): VNode {
  const { session, current, onClose, focusSearch } = props;
  const [task, setTask] = useState<"rename" | "delete" | null>(null);
  const row = useRef<HTMLLIElement>(null);
  const title = titleOf(session);
  const sessionKey = session.key;
  const previousTask = useRef(task);
  useLayoutEffect(() => {
    if (task === previousTask.current) return;
    previousTask.current = task;
    const control = row.current?.querySelector<HTMLElement>(task === "delete" ? ".secondary" : "input, button");
    if (document.activeElement === document.body || task) control?.focus();
    if (control instanceof HTMLInputElement) control.select();
  }, [task]);

  const rename = (event: KeyboardEvent & { currentTarget: HTMLInputElement }): void => {
    const entered = event.currentTarget.value.trim();
    if (event.key !== "Enter" || isComposing(event)) return;
    consume(event);
    if (entered && entered !== session.title) post({ type: "rename-session", sessionKey, title: entered });
    setTask(null);
  };
  const remove = (): void => {
    post({ type: "delete-session", sessionKey });
    setTask(null);
    focusSearch();
  };

  return (
    <li ref={row} class={task ? "list-task" : "list-row"} onKeyDown={task ? onEscape(() => setTask(null)) : undefined}>
      {task === "rename" && (
        <input
          type="text"
          aria-label="Title"
          defaultValue={session.title}
          onKeyDown={rename}
          onBlur={() => setTask(null)}
        />
      )}
      {task === "delete" && (
        <div role="group" aria-label={`Delete ${title}?`}>
          <p>Delete “{title}” and its saved variables? This cannot be undone. Its files stay.</p>
          <div class="buttons">
            <Button kind="primary" onClick={remove}>
              Delete
            </Button>
            <Button onClick={() => setTask(null)}>Cancel</Button>
          </div>
        </div>
      )}
      {task === null && (
        <>
          <SessionLink session={session} current={current} onOpen={onClose} />
          <IconButton icon="edit" label={`Rename ${title}`} onClick={() => setTask("rename")} />
          <IconButton icon="trash" label={`Delete ${title}`} onClick={() => setTask("delete")} />
        </>
      )}
    </li>
  );
}

function titleOf({ title, key }: SessionSummary): string {
  return title || key;
}

function onEscape(action: () => void): (event: KeyboardEvent) => void {
  return (event) => {
    if (event.key !== "Escape" || isComposing(event)) return;
    consume(event);
    action();
  };
}
