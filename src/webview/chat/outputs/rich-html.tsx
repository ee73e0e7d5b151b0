import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import tableStyles from "../../shared/table.css" with { type: "text" };
import ownStyles from "./rich-html.css" with { type: "text" };

/** Shows sanitized HTML in a shadow root, inside a box that it cannot paint out of. */
export function RichHtml({ content }: { content: DocumentFragment }): VNode {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = holder.current;
    if (!element) return;
    const root = element.shadowRoot ?? element.attachShadow({ mode: "open", serializable: true });
    const style = Object.assign(document.createElement("style"), { textContent: tableStyles + ownStyles });
    root.replaceChildren(style, content.cloneNode(true));
  }, [content]);
  return (
    <div class="rich-html" tabIndex={0}>
      <div ref={holder} />
    </div>
  );
}
