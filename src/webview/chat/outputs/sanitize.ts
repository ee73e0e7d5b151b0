import DOMPurify from "dompurify";
import { linkKind } from "../text/links";

const FORBID_TAGS = ["form", "button", "textarea", "select", "dialog", "audio", "video", "source", "track", "map"];
const FORBID_ATTR = ["srcset", "background", "poster", "autofocus", "popover", "popovertarget", "download", "tabindex"];

/**
 * A cell's HTML without anything that runs, asks for input or loads from elsewhere. Its styles stay, so it belongs in
 * a shadow root. Null when nothing is left to see.
 */
export function sanitize(html: string): DocumentFragment | null {
  const fragment = DOMPurify.sanitize(html, {
    RETURN_DOM_FRAGMENT: true,
    FORCE_BODY: true,
    ALLOW_DATA_ATTR: false,
    FORBID_TAGS,
    FORBID_ATTR,
  });
  if (!fragment) return null;
  let visible = false;
  for (const element of fragment.querySelectorAll("*")) {
    if (element.localName === "style") element.textContent = offlineCss(element.textContent);
    else disarm(element);
    visible ||= element.matches("svg, img[src]");
  }
  const text = fragment.cloneNode(true) as DocumentFragment;
  for (const style of text.querySelectorAll("style")) style.remove();
  return visible || text.textContent.trim() ? fragment : null;
}

function disarm(element: Element): void {
  for (const name of ["src", "href", "xlink:href"]) {
    const address = element.getAttribute(name);
    if (address === null) continue;
    const allowed = element.localName === "a" ? linkKind(address) === "web" : /^(data:image\/|#)/.test(address);
    if (!allowed) element.removeAttribute(name);
  }
  // scikit-learn and xarray fold their sections with check boxes.
  if (element.matches("input:not([type=checkbox], [type=radio])")) element.remove();
  if (element.matches("img:not([src])")) element.replaceWith(element.getAttribute("alt") ?? "");
  else if (element.matches("img:not([alt])")) element.setAttribute("alt", "Image");
  const style = element.getAttribute("style");
  if (style) element.setAttribute("style", withoutAddresses(style));
}

/** A constructed sheet drops `@import` however it is spelt. The result cannot close its element in a report. */
function offlineCss(css: string): string {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  return withoutAddresses([...sheet.cssRules].map((rule) => rule.cssText).join("\n")).replaceAll("</", "<\\/");
}

/** Spares the content security policy the plain cases. It blocks the rest. */
function withoutAddresses(css: string): string {
  return css.replace(/url\((?!\s*["']?(?:data:|#))[^)]*\)/gi, "none");
}
