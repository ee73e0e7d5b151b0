import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Entry } from "../../../protocol/conversation";
import { Button, Icon, IconButton } from "../../shared/controls";
import { post } from "../editor";
import { focusComposer } from "../keys";
import { TextBox } from "../text-box";

type UserEntry = Extract<Entry, { type: "user" }>;

export function UserMessage({ entry, editable }: { entry: UserEntry; editable: boolean }): VNode {
  const [editing, setEditing] = useState(false);
  const close = (): void => {
    setEditing(false);
    focusComposer();
  };
  if (editing && editable) return <QuestionEditor entry={entry} onClose={close} />;
  return (
    <article class="user" aria-label="You">
      {editable && <IconButton icon="edit" label="Edit question" onClick={() => setEditing(true)} />}
      <div class="bubble">
        <p dir="auto">{entry.text}</p>
        {entry.attachments.map((label) => (
          <span class="chip" title={label}>
            <Icon name="attach" />
            <span class="truncate">{label}</span>
          </span>
        ))}
      </div>
    </article>
  );
}

function QuestionEditor({ entry, onClose }: { entry: UserEntry; onClose: () => void }): VNode {
  const [text, setText] = useState(entry.text);
  const submit = (): void => {
    if (!text.trim()) return;
    post({ type: "rewind", entryId: entry.id, text });
    onClose();
  };
  return (
    <article class="question-editor" aria-label="You">
      <div class="input-frame">
        <TextBox label="Question" value={text} focused onChange={setText} onSubmit={submit} onCancel={onClose} />
      </div>
      <p class="muted small">
        Everything after this question leaves the conversation. The kernel is not rewound: it still holds the variables
        that later cells set, and their files stay.
      </p>
      <div class="buttons">
        <Button kind="primary" disabled={!text.trim()} onClick={submit}>
          Run from here
        </Button>
        <Button onClick={onClose}>Cancel</Button>
      </div>
    </article>
  );
}
