// Marks go in by two steps: a tag after each number in the Markdown, and then an element around the number.
import { escapeRegExp } from "../../../base/text";
import {
  explainNumber,
  STATUS_NAMES,
  type DigitMatch,
  type MarkedNumber,
  type NumberStatus,
} from "../../../protocol/number";

/** Characters for private use, which Markdown takes for letters. Each tells which number it follows. */
const TAGS = /[\u{f0000}-\u{ffffd}]/gu;
const FIRST_TAG = 0xf0000;
const SEVERITY: NumberStatus[] = ["computed", "uncertain", "outdated", "unsourced"];

export type AnswerNumbers = MarkedNumber[] | DigitMatch[];

/** Gives the numbers of an answer from release 0.1.0 a place, and no more credit than matching digits deserve. */
export function placed(text: string, numbers: AnswerNumbers): MarkedNumber[] {
  let from = 0;
  return numbers.flatMap((number): MarkedNumber | [] => {
    if (number.status) return number;
    const alone = new RegExp(String.raw`(?<![\w.:\x60]|\d[-,])${escapeRegExp(number.text)}(?![.,:-]?\d)`, "g");
    alone.lastIndex = from;
    const offset = alone.exec(text)?.index;
    if (offset === undefined) return [];
    from = alone.lastIndex;
    const { cellId } = number;
    if (cellId === null) return { ...number, offset, status: "unsourced", reason: "It is in no cell's output." };
    const reason = "An earlier version of Assay matched it by its digits alone.";
    return {
      ...number,
      offset,
      status: "uncertain",
      cellId: null,
      reason,
      match: { cellId, label: "", text: number.text },
    };
  });
}

export function tagged(markdown: string, numbers: MarkedNumber[]): string {
  let [text, from] = ["", 0];
  for (const [index, { offset, text: written }] of numbers.entries()) {
    if (offset < from || !markdown.startsWith(written, offset)) continue;
    text += markdown.slice(from, (from = offset + written.length)) + String.fromCodePoint(FIRST_TAG + index);
  }
  return text + markdown.slice(from);
}

/** Turns the tags into marks. A formula is marked as a whole, for the least sure of its numbers. */
export function markNumbers(root: DocumentFragment, numbers: MarkedNumber[]): void {
  if (numbers.length === 0) return;
  for (const node of textNodes(root)) {
    const found = [...node.data.matchAll(TAGS)].flatMap(({ 0: tag, index: end }) => {
      const number = numbers[(tag.codePointAt(0) ?? 0) - FIRST_TAG];
      return number ? { number, end } : [];
    });
    const whole = node.parentElement?.closest("a, code, .maths");
    for (const { number, end } of whole ? [] : found.reverse()) {
      node.splitText(end);
      wrap(node.splitText(Math.max(0, end - number.text.replaceAll("\\", "").length)), number);
    }
    const [worst] = found.sort((a, b) => SEVERITY.indexOf(b.number.status) - SEVERITY.indexOf(a.number.status));
    if (worst && whole?.matches(".maths")) wrap(whole, worst.number);
  }
  for (const node of textNodes(root)) node.data = node.data.replace(TAGS, "");
  for (const image of root.querySelectorAll("img")) image.alt = image.alt.replace(TAGS, "");
}

export function textNodes(root: Node): Text[] {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  return nodes;
}

export function cellAnchor(cellId: string): string {
  return `cell-${cellId}`;
}

function wrap(content: ChildNode, number: MarkedNumber): void {
  const { status, match } = number;
  const mark = document.createElement(match ? "a" : "span");
  mark.className = `${match ? "checked" : "unchecked"} ${status}`;
  mark.title = `${STATUS_NAMES[status]}. ${explainNumber(number)}`;
  if (match) {
    mark.setAttribute("href", `#${cellAnchor(match.cellId)}`);
    Object.assign(mark.dataset, { cell: match.cellId, number: match.text }, match.childId && { child: match.childId });
  }
  content.replaceWith(mark);
  mark.append(content);
}
