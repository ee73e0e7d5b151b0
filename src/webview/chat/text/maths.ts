import type { MarkdownIt, StateBlock, StateInline } from "markdown-it";
import { escapeHtml } from "../../../base/text";

/** As in Pandoc, single dollars must hug their contents and the last is not before a digit, so prices stay prices. */
const INLINE = /\$\$([^]+?)\$\$|\\\[([^]+?)\\\]|\\\(([^]+?)\\\)|\$(?![\s$])((?:\\[^]|[^\\$`])+?)(?<!\s)\$(?!\d)/y;
const CLOSERS: Record<string, string> = { $$: "$$", "\\[": "\\]" };

let katex: typeof import("katex").default | undefined;

/** Reads `$…$`, `$$…$$`, `\(…\)` and `\[…\]` into `.maths` elements that hold the TeX, for `typeset`. */
export function mathsSyntax(markdown: MarkdownIt): void {
  markdown.inline.ruler.before("escape", "maths", inlineMaths);
  markdown.block.ruler.before("fence", "maths", blockMaths, { alt: ["paragraph", "list", "blockquote"] });
  markdown.renderer.rules.maths = (tokens, index) => {
    const { content = "", info = "" } = tokens[index] ?? {};
    return `<span class="maths ${info}">${escapeHtml(content)}</span>`;
  };
}

export async function loadTypesetter(): Promise<void> {
  katex ??= (await import("katex")).default;
}

/** Draws the formulas. False when there are some, and `loadTypesetter` has yet to finish. */
export function typeset(root: ParentNode): boolean {
  for (const element of root.querySelectorAll<HTMLElement>(".maths")) {
    if (!katex) return false;
    const displayMode = element.classList.contains("display");
    if (displayMode) element.tabIndex = 0;
    const options = { displayMode, throwOnError: false, errorColor: "inherit", strict: false, maxSize: 20 };
    katex.render(element.textContent, element, options);
  }
  return true;
}

function inlineMaths(state: StateInline, silent: boolean): boolean {
  INLINE.lastIndex = state.pos;
  const match = INLINE.exec(state.src);
  if (!match || INLINE.lastIndex > state.posMax) return false;
  const display = match[1] ?? match[2];
  if (!silent) {
    const content = display ?? match[3] ?? match[4];
    Object.assign(state.push("maths", "", 0), { content, info: display ? "display" : "inline" });
  }
  state.pos += match[0].length;
  return true;
}

/** A formula over several lines, some of which would otherwise read as a list or a heading. */
function blockMaths(state: StateBlock, first: number, end: number, silent: boolean): boolean {
  const lineAt = (line: number): string => state.getLines(line, line + 1, 0, false).trim();
  const closer = CLOSERS[lineAt(first)];
  if (typeof closer !== "string") return false;
  let last = first + 1;
  while (last < end && lineAt(last) !== closer) last++;
  if (last === end) return false;
  if (!silent) {
    const content = state.getLines(first + 1, last, state.blkIndent, false);
    Object.assign(state.push("maths", "", 0), { content, info: "display" });
    state.line = last + 1;
  }
  return true;
}
