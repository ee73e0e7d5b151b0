import DOMPurify from "dompurify";
import markdownIt from "markdown-it";
import { escapeHtml } from "../../../base/text";
import { highlight } from "../../shared/highlight";
import { linkKind } from "./links";
import { mathsSyntax } from "./maths";

const markdown = markdownIt({ html: false, linkify: true, highlight }).use(mathsSyntax);
// Otherwise file names such as analysis.py and notes.md would read as web addresses.
markdown.linkify.set({ fuzzyLink: false });

markdown.renderer.rules.image = (tokens, index) => {
  const source = String(tokens[index]?.attrGet("src") ?? "");
  const description = escapeHtml(tokens[index]?.content || "Image");
  return source.startsWith("data:image/")
    ? `<img src="${escapeHtml(source)}" alt="${description}">`
    : `<a href="${escapeHtml(source)}">${description}</a>`;
};
// The only way to break a line inside a table.
markdown.renderer.rules.text = (tokens, index) =>
  escapeHtml(tokens[index]?.content ?? "").replace(/&#60;br ?\/?&#62;/g, "<br>");

/** Markdown as inert elements. HTML in it stays text, and an image from elsewhere becomes a link. */
export function renderMarkdown(text: string): DocumentFragment {
  const fragment = DOMPurify.sanitize(markdown.render(text), { RETURN_DOM_FRAGMENT: true }) ?? new DocumentFragment();
  for (const link of fragment.querySelectorAll("a")) {
    const address = link.getAttribute("href") ?? "";
    const kind = linkKind(address);
    if (kind === "none") link.replaceWith(...link.childNodes);
    else link.title = markdown.normalizeLinkText(address);
    if (kind === "file") {
      link.dataset.file = decodePath(address);
      link.href = "#";
    }
  }
  for (const wide of fragment.querySelectorAll<HTMLElement>("pre, table")) wide.tabIndex = 0;
  for (const block of fragment.querySelectorAll("pre")) block.className = "code";
  return fragment;
}

function decodePath(address: string): string {
  try {
    return decodeURIComponent(address);
  } catch {
    return address;
  }
}
