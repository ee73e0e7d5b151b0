import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ChatContext } from "../../../protocol/chat-page";
import type { ConversationView } from "../../../protocol/conversation";
import { Icon, IconButton } from "../../shared/controls";
import { LANGUAGE_NAMES } from "../../shared/format";
import { act, post, type Draft } from "../editor";
import { answer } from "../entries/approval";
import { focusComposer } from "../keys";
import { TextBox } from "../text-box";
import { AttachmentChips, useIncomingFiles } from "./attachments";
import { changeDraft, currentDraft, useDraft } from "./draft";
import { ModelButton, SettingsLine } from "./settings-line";
import { LIST_ID, useSuggestions } from "./suggestions";

interface Props {
  view: ConversationView;
  context: ChatContext;
  onSent: () => void;
}

export function Composer({ view, context, onSent }: Props): VNode {
  const draft = useDraft();
  const { text, attachments } = draft;
  const mode = view.child ? "ask" : draft.mode;
  const language = mode === "ask" ? undefined : mode;
  const input = useRef<HTMLTextAreaElement>(null);
  const [cursor, setCursor] = useState(0);
  const [wantedCursor, setWantedCursor] = useState<{ position: number }>();
  const files = useIncomingFiles();
  const suggestions = useSuggestions(draft, cursor, view.child ? [] : context.commands, (position) => {
    setCursor(position);
    setWantedCursor({ position });
  });
  useLayoutEffect(() => {
    if (wantedCursor) input.current?.setSelectionRange(wantedCursor.position, wantedCursor.position);
  }, [wantedCursor]);

  const submit = (): void => {
    const { text, attachments } = currentDraft();
    if (!text.trim() && (language || attachments.length === 0)) return;
    post(language ? { type: "run-code", code: text, language } : { type: "send", text: text.trim(), attachments });
    changeDraft(language ? { text: "" } : { text: "", attachments: [] });
    files.dismiss();
    onSent();
    focusComposer();
  };
  const onKey = (event: KeyboardEvent): boolean => {
    if (suggestions.onKey(event)) return true;
    if (currentDraft().text !== "") return false;
    const [approval, another] = view.approvals;
    const earlier = event.key === "ArrowUp" ? lastInput(view, mode) : undefined;
    // With several requests waiting, one key would not say which of them the user has read.
    const approves = event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat && !another;
    if (earlier !== undefined) changeDraft({ text: earlier });
    else if (approves && approval) answer(approval, "once");
    else return false;
    return true;
  };
  const working = isWorking(view);
  const empty = !text.trim() && (language !== undefined || attachments.length === 0);
  const noteCursor = (): void => setCursor(input.current?.selectionStart ?? 0);

  return (
    <div class="composer">
      {suggestions.list}
      {files.problem && (
        <p class="bar row small" role="alert">
          <Icon name="warning" tone="caution" />
          <span class="grow">{files.problem}</span>
          <IconButton icon="close" label="Dismiss" onClick={files.dismiss} />
        </p>
      )}
      <div class={files.dragging ? "input-frame dragging" : "input-frame"}>
        {!language && attachments.length > 0 && <AttachmentChips attachments={attachments} />}
        <TextBox
          label={language ? "Code" : "Message"}
          value={text}
          language={language}
          inputRef={input}
          attributes={{
            placeholder: files.dragging ? "Drop to attach" : placeholder(view, mode),
            "aria-autocomplete": "list",
            "aria-controls": suggestions.list ? LIST_ID : undefined,
            "aria-activedescendant": suggestions.activeId,
            onKeyUp: noteCursor,
            onClick: noteCursor,
          }}
          onChange={(text) => {
            changeDraft({ text });
            noteCursor();
          }}
          onSubmit={submit}
          onKey={onKey}
        />
        <div class="composer-tools row small">
          {!language && (
            <IconButton icon="add" label="Attach files" onClick={() => post({ type: "pick-attachments" })} />
          )}
          {!view.child && <ModePicker mode={mode} />}
          {!view.child && !language && <ModelButton model={context.model} />}
          <span class="grow" />
          {working && (
            <IconButton
              icon="stop-circle"
              label="Stop"
              onClick={() => {
                act("stop");
                focusComposer();
              }}
            />
          )}
          {!(working && empty) && (
            <IconButton
              icon={language ? "play" : "send"}
              label={language ? "Run code" : "Send"}
              keys={language ? "Shift+Enter" : "Enter"}
              disabled={empty}
              onClick={submit}
            />
          )}
        </div>
      </div>
      {!view.child && (
        <SettingsLine context={context} usage={view.usage} runUsage={view.runUsage} language={language ?? "python"} />
      )}
    </div>
  );
}

function ModePicker({ mode }: { mode: Draft["mode"] }): VNode {
  return (
    <select
      class="picker"
      aria-label="Mode"
      title="Ask the agent, or run code yourself"
      value={mode}
      onChange={(event) => changeDraft({ mode: event.currentTarget.value as Draft["mode"] })}
    >
      {Object.entries({ ask: "Ask", ...LANGUAGE_NAMES }).map(([value, name]) => (
        <option value={value}>{name}</option>
      ))}
    </select>
  );
}

/** Children that were not waited for, and the user's own cells, go on outside a run. */
function isWorking({ running, child, children, entries }: ConversationView): boolean {
  const last = entries.at(-1);
  const ownCell = last?.type === "cell" && last.cell.author === "user" && last.cell.endedAt === null;
  return running || ownCell || [...children, ...(child ? [child] : [])].some(({ state }) => state !== "ended");
}

function placeholder({ running, child }: ConversationView, mode: Draft["mode"]): string {
  if (mode !== "ask") return "Shift+Enter runs the code";
  if (child) return `Steer ${child.name}`;
  return running ? "Steer the next step" : "Ask about your data";
}

function lastInput({ entries }: ConversationView, mode: Draft["mode"]): string | undefined {
  for (const entry of entries.toReversed()) {
    if (entry.type === "user" && mode === "ask") return entry.text;
    if (entry.type === "cell" && entry.cell.author === "user" && entry.cell.language === mode) return entry.cell.code;
  }
  return undefined;
}
