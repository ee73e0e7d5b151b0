// Takes an HTML display apart into its tables and its lines of text.
import { DomUtils, parseDocument } from "htmlparser2";
import type { Field, Piece } from "./reading";
import { piecesOfText } from "./text";

type Node = ReturnType<typeof parseDocument>["children"][number];
type Element = ReturnType<typeof DomUtils.getElementsByTagName>[number];

const UNSEEN = new Set(["style", "script", "svg", "head"]);
const BLOCKS = /^(?:p|div|li|br|h\d|pre|dd|section)$/;
const FIELD_CHARACTERS = 200;
const MAX_SPAN = 100;

export function piecesOfHtml(html: string): Piece[] {
  const pieces: Piece[] = [];
  let text = "";
  function endLines(): void {
    pieces.push(...piecesOfText(text));
    text = "";
  }
  function visit(node: Node): void {
    if (DomUtils.isText(node)) text += node.data;
    if (!DomUtils.isTag(node) || UNSEEN.has(node.name)) return;
    if (node.name === "table" || BLOCKS.test(node.name)) endLines();
    if (node.name === "table") pieces.push({ type: "table", rows: rowsOf(node) });
    else node.children.forEach(visit);
    if (BLOCKS.test(node.name)) endLines();
  }
  parseDocument(html).children.forEach(visit);
  endLines();
  return pieces;
}

function rowsOf(table: Element): Field[][] {
  const lines = DomUtils.getElementsByTagName("tr", table);
  const grid = gridOf(lines);
  const isHeader = (cells: Element[]): boolean => cells.every((cell) => cell.name === "th" || textOf(cell) === "");
  const inHead = lines.filter(({ parent }) => parent && DomUtils.isTag(parent) && parent.name === "thead").length;
  const height =
    inHead ||
    Math.max(
      0,
      grid.findIndex((cells) => !isHeader(cells)),
    );
  // polars gives the types in a row of plain cells.
  const headers = grid.slice(0, height).filter((cells, index) => index === 0 || isHeader(cells));
  return grid.slice(height).map((cells) =>
    cells.map((cell, index): Field => {
      const names = headers.map((header) => textOf(header[index])).filter(Boolean);
      const isIndex = cell.name === "th";
      return { column: isIndex ? (names.at(-1) ?? "") : [...new Set(names)].join(" "), text: textOf(cell), isIndex };
    }),
  );
}

/** A cell that spans several places stands in each. */
function gridOf(lines: Element[]): Element[][] {
  const grid = lines.map((): Element[] => []);
  const span = (value: string | undefined): number => Math.min(MAX_SPAN, Number(value) || 1);
  for (const [y, line] of lines.entries()) {
    let x = 0;
    for (const cell of line.children.filter(DomUtils.isTag)) {
      while (grid[y]?.[x]) x++;
      for (const row of grid.slice(y, y + span(cell.attribs.rowspan))) {
        for (let offset = 0; offset < span(cell.attribs.colspan); offset++) row[x + offset] = cell;
      }
    }
  }
  return grid.map((row) => row.filter(Boolean));
}

function textOf(cell: Element | undefined): string {
  const text = cell ? DomUtils.textContent(cell) : "";
  return text
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, FIELD_CHARACTERS)
    .replace(/^"(.*)"$/, "$1");
}
