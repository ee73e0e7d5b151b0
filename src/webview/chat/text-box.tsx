import type { RefObject, TextareaHTMLAttributes, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Language } from "../../protocol/environment";
import { highlight } from "../shared/highlight";
import { consume, isComposing } from "./keys";

interface Props {
  label: string;
  value: string;
  /** Makes it a code editor, in which Enter breaks the line and Shift+Enter submits. For prose it is the reverse. */
  language?: Language;
  focused?: boolean;
  inputRef?: RefObject<HTMLTextAreaElement | null>;
  attributes?: TextareaHTMLAttributes;
  onChange: (value: string) => void;
  onSubmit: () => void;
  onCancel?: () => void;
  /** Sees each key first, and answers whether it used it. */
  onKey?: (event: KeyboardEvent) => boolean;
}

/** A text area that grows with its text. */
export function TextBox(props: Props): VNode {
  const { label, value, language, focused, attributes, onChange, onSubmit, onCancel, onKey } = props;
  const ownRef = useRef<HTMLTextAreaElement>(null);
  const input = props.inputRef ?? ownRef;
  useLayoutEffect(() => {
    if (focused) input.current?.focus();
  }, []);

  const handleKey = (event: KeyboardEvent): void => {
    if (isComposing(event)) return;
    const submits = event.ctrlKey || event.metaKey || event.shiftKey === (language !== undefined);
    if (onKey?.(event)) consume(event);
    else if (event.key === "Escape" && onCancel) {
      consume(event);
      onCancel();
    } else if (event.key === "Enter" && submits) {
      consume(event);
      onSubmit();
    } else if (event.key === "Enter" && language && input.current) {
      consume(event);
      breakLine(input.current);
    }
  };

  return (
    <div class={language ? "text-box for-code" : "text-box"}>
      <div data-value={language ? undefined : value}>
        {language && (
          <pre
            class="code"
            aria-hidden="true"
            dangerouslySetInnerHTML={{ __html: `${highlight(value, language)}\n` }}
          />
        )}
        <textarea
          {...attributes}
          ref={input}
          rows={1}
          aria-label={label}
          spellcheck={false}
          value={value}
          onInput={(event) => onChange(event.currentTarget.value)}
          onKeyDown={handleKey}
        />
      </div>
    </div>
  );
}

function breakLine(input: HTMLTextAreaElement): void {
  const line = input.value.slice(0, input.selectionStart).split("\n").at(-1) ?? "";
  const indent = (/^\s*/.exec(line)?.[0] ?? "") + (/[:{([]\s*$/.test(line) ? "    " : "");
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- the only way to insert text that Undo knows of
  document.execCommand("insertText", false, `\n${indent}`);
}
