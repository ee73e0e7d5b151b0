import { cellAnchor, textNodes } from "../text/numbers";

const NUMBER = /-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?/gi;

export interface Reveal {
  cellId: string;
  /** A number to point out in the cell's output. */
  number?: string | undefined;
}

/** Brings a cell that is on the page into view, and focuses it. */
export async function showCell({ cellId, number }: Reveal): Promise<void> {
  const card = document.getElementById(cellAnchor(cellId));
  if (!card) return;
  card.scrollIntoView({ block: "start" });
  card.focus({ preventScroll: true });
  CSS.highlights.delete("evidence");
  if (number === undefined) return;

  let range = findNumber(card, number);
  if (!range) {
    for (const fold of card.querySelectorAll<HTMLElement>(".outputs .fold[aria-expanded=false]")) fold.click();
    await new Promise(requestAnimationFrame);
    range = findNumber(card, number);
  }
  if (!range) return;
  CSS.highlights.set("evidence", new Highlight(range));
  range.startContainer.parentElement?.scrollIntoView({ block: "nearest" });
}

/** The first number in the outputs that rounds to the written one. */
function findNumber(card: HTMLElement, written: string): Range | undefined {
  const digits = written.replace(/[^\d.]/g, "");
  const isSame = (text: string): boolean => Number(text) === Number(written);
  const tolerance = 0.5000001 * 10 ** -(digits.split(".")[1]?.length ?? 0);
  const scales = written.endsWith("%") ? [1, 100] : [1];
  const roots = [...card.querySelectorAll(".terminal pre, .rich-html > div")].map((part) => part.shadowRoot ?? part);
  for (const node of roots.flatMap(textNodes).filter(({ parentElement }) => parentElement?.localName !== "style")) {
    for (const { 0: text, index } of node.data.matchAll(NUMBER)) {
      const value = Math.abs(Number(text.replaceAll(",", "")));
      if (!isSame(text) && !scales.some((scale) => Math.abs(value * scale - Number(digits)) <= tolerance)) continue;
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + text.length);
      return range;
    }
  }
  return undefined;
}
