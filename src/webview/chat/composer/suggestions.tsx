import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { ChatContext } from "../../../protocol/chat-page";
import type { Attachment } from "../../../protocol/conversation";
import { Icon } from "../../shared/controls";
import { listen, post, type Draft } from "../editor";
import { ATTACHMENT_ICONS } from "./attachments";
import { changeDraft, compose } from "./draft";

interface Suggestion {
  icon: string;
  label: string;
  detail: string | undefined;
  /** Replaces the word at the cursor. */
  word: string;
  attachment?: Attachment;
}

interface Suggestions {
  list: VNode | null;
  /** The id of the option that Enter would take. */
  activeId: string | undefined;
  onKey: (event: KeyboardEvent) => boolean;
}

export const LIST_ID = "suggestions";

/** Offers files and variables after an `@`, and commands after a leading `/`. */
export function useSuggestions(
  { text, mode }: Draft,
  cursor: number,
  commands: ChatContext["commands"],
  moveCursor: (position: number) => void,
): Suggestions {
  const before = mode === "ask" ? text.slice(0, cursor) : "";
  const word = /^\/\S*$/.test(before) ? before : /(?<=^|\s)@\S*$/.exec(before)?.[0];
  const mentions = useMentions(word?.startsWith("@") ? word.slice(1) : undefined);
  const [index, setIndex] = useState(0);
  const [dismissed, setDismissed] = useState(false);
  useLayoutEffect(() => {
    setIndex(0);
    setDismissed(false);
  }, [word]);

  const options = !word || dismissed ? [] : word.startsWith("@") ? mentions : matchingCommands(commands, word);
  const active = options[Math.min(index, options.length - 1)];
  const activeId = active && `${LIST_ID}-${options.indexOf(active)}`;
  useLayoutEffect(() => {
    if (activeId) document.getElementById(activeId)?.scrollIntoView({ block: "nearest" });
  }, [activeId]);

  const accept = (option: Suggestion): void => {
    const head = `${before.slice(0, before.length - (word?.length ?? 0))}${option.word} `;
    changeDraft({ text: head + text.slice(cursor).replace(/^ /, "") });
    if (option.attachment) compose({ attachments: [option.attachment] });
    moveCursor(head.length);
  };
  const onKey = ({ key, shiftKey }: KeyboardEvent): boolean => {
    if (!active || shiftKey) return false;
    const step = key === "ArrowDown" ? 1 : key === "ArrowUp" ? options.length - 1 : undefined;
    const typedOut = !active.attachment && active.word === word;
    if (step !== undefined) setIndex((options.indexOf(active) + step) % options.length);
    else if (key === "Escape") setDismissed(true);
    else if (key === "Tab" || (key === "Enter" && !typedOut)) accept(active);
    else return false;
    return true;
  };

  const list = active ? (
    <ul id={LIST_ID} class="suggestions plain-list" role="listbox" aria-label="Suggestions" tabIndex={-1}>
      {options.map((option, position) => (
        <li
          id={`${LIST_ID}-${position}`}
          class="row"
          role="option"
          aria-selected={option === active}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => accept(option)}
        >
          <Icon name={option.icon} />
          <span class="truncate">{option.label}</span>
          <span class="grow truncate small detail">{option.detail}</span>
        </li>
      ))}
    </ul>
  ) : null;
  return { list, activeId, onKey };
}

/** Asks the editor as the query changes. Until it answers, the last matches that still fit stay. */
function useMentions(query: string | undefined): Suggestion[] {
  const [found, setFound] = useState<{ query: string; matches: Attachment[] }>();
  useLayoutEffect(() => {
    if (query === undefined) return;
    post({ type: "find-mentions", query });
    return listen((message) => {
      if (message.type === "mentions" && message.query === query) setFound(message);
    });
  }, [query]);
  if (query === undefined || !found) return [];
  return found.matches
    .filter(({ label }) => found.query === query || label.toLowerCase().includes(query.toLowerCase()))
    .map((attachment) => {
      const { kind, label, detail } = attachment;
      return { icon: ATTACHMENT_ICONS[kind], label, detail, word: `@${label}`, attachment };
    });
}

function matchingCommands(commands: ChatContext["commands"], typed: string): Suggestion[] {
  return commands
    .map(({ name, description }) => ({ icon: "terminal", label: `/${name}`, detail: description, word: `/${name}` }))
    .filter(({ word }) => word.startsWith(typed));
}
