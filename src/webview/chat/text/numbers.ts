import type { CheckedNumber } from "../../../protocol/conversation";

const DATE_OR_TIME = String.raw`\b\d{4}-\d\d(?:-\d\d)?\b|\b\d{1,2}:\d\d(?::\d\d)?\b`;

/** Links each checked number in the prose to its cell, and marks those that have none. */
export function markNumbers(root: DocumentFragment, numbers: CheckedNumber[]): void {
  if (numbers.length === 0) return;
  const cells = new Map(numbers.map(({ text, cellId }) => [text, cellId]));
  const texts = [...cells.keys()]
    .sort((a, b) => b.length - a.length)
    .map((text) => text.replace(/[^\w\s,%−-]/g, "[$&]"));
  const pattern = new RegExp(
    String.raw`${DATE_OR_TIME}|(?<![\p{L}\p{N}_.]|\d,)(${texts.join("|")})(?!\.?\d|,\d{3})`,
    "gu",
  );
  for (const node of textNodes(root)) {
    if (node.parentElement?.closest("a, code, .maths")) continue;
    for (const { 1: text, index } of [...node.data.matchAll(pattern)].reverse()) {
      if (text === undefined) continue;
      const number = node.splitText(index);
      number.splitText(text.length);
      number.replaceWith(mark(text, cells.get(text) ?? null));
    }
  }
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

function mark(textContent: string, cellId: string | null): HTMLElement {
  if (cellId === null) {
    const title = "This number is in no cell's output, and in nothing that you wrote.";
    return Object.assign(document.createElement("span"), { textContent, title, className: "unchecked" });
  }
  const title = "Computed: show the cell whose output has this number";
  const link = Object.assign(document.createElement("a"), { textContent, title, className: "checked" });
  link.href = `#${cellAnchor(cellId)}`;
  link.dataset.cell = cellId;
  return link;
}
