import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { highlight } from "./highlight";

/** These reorder the text around them, so that code reads otherwise than it runs. */
const DIRECTION_CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g;

/** Highlighted code. With `wrap`, nothing is out of sight to the right. */
export function Code({ code, language, wrap }: { code: string; language: string; wrap?: boolean }): VNode {
  const html = useMemo(() => {
    const highlighted = highlight(code.trimEnd(), language).replace(DIRECTION_CONTROLS, spellOut);
    return wrap ? inLines(highlighted) : highlighted;
  }, [code, language, wrap]);
  return (
    <pre class={wrap ? "code wrap" : "code"} tabIndex={wrap ? undefined : 0}>
      <code dangerouslySetInnerHTML={{ __html: html }} />
    </pre>
  );
}

function spellOut(character: string): string {
  return `<mark>U+${character.charCodeAt(0).toString(16).toUpperCase()}</mark>`;
}

/** Gives each line an element, so that its continuation can hang under it and not pass for a new statement. */
function inLines(html: string): string {
  const open: string[] = [];
  const lines = html.split("\n").map((line) => {
    const carried = open.join("");
    for (const [tag] of line.matchAll(/<\/?span[^>]*>/g)) {
      if (tag === "</span>") open.pop();
      else open.push(tag);
    }
    const hang = Math.min(line.length - line.trimStart().length, 12) + 2;
    return `<span class="line" style="--hang:${hang}ch">${carried}${line}${"</span>".repeat(open.length)}\n</span>`;
  });
  return lines.join("");
}
