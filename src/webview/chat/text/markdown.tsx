import { render, type VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { CopyButton } from "../copy-button";
import { loadTypesetter, typeset } from "./maths";
import { markNumbers, placed, tagged, type AnswerNumbers } from "./numbers";
import { renderMarkdown } from "./render";

export function Markdown({ text, numbers }: { text: string; numbers?: AnswerNumbers }): VNode {
  const holder = useRef<HTMLDivElement>(null);
  const [typesetterLoaded, setTypesetterLoaded] = useState(false);
  useLayoutEffect(() => {
    const marked = placed(text, numbers ?? []);
    const content = renderMarkdown(tagged(text, marked));
    markNumbers(content, marked);
    if (!typeset(content)) void loadTypesetter().then(() => setTypesetterLoaded(true));
    for (const block of content.querySelectorAll("pre")) addCopyButton(block);
    if (holder.current) replaceChanged(holder.current, content);
  }, [text, numbers, typesetterLoaded]);
  return <div class="markdown" ref={holder} />;
}

function addCopyButton(block: HTMLElement): void {
  const frame = Object.assign(document.createElement("div"), { className: "code-block" });
  const actions = Object.assign(document.createElement("div"), { className: "hover-actions" });
  render(<CopyButton label="Copy code" text={block.textContent} />, actions);
  block.replaceWith(frame);
  frame.append(block, actions);
}

/** Leaves finished blocks in place while text streams, so that a selection in them holds. */
function replaceChanged(holder: HTMLElement, content: DocumentFragment): void {
  const blocks = [...content.children];
  for (const [index, block] of blocks.entries()) {
    const old = holder.children[index];
    if (!old) holder.append(block);
    else if (!old.isEqualNode(block)) old.replaceWith(block);
  }
  while (holder.children.length > blocks.length) holder.lastElementChild?.remove();
}
