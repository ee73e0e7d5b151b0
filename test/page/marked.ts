import type { MarkedNumber, NumberStatus } from "../../src/protocol/number";

const REASONS = {
  computed: "A cell computed it.",
  uncertain: "A cell showed 12 (2013 snow), but that may be chance.",
  outdated: "It was computed before plots.csv changed.",
  unsourced: "It is in no cell's output.",
};

/** The last place of each of these numbers in a text, as matched in the cell c1. */
export function marked(answer: string, statuses: Record<string, NumberStatus>): MarkedNumber[] {
  const numbers = Object.entries(statuses).map(([text, status]) => ({
    text,
    status,
    offset: answer.lastIndexOf(text),
    reason: REASONS[status],
    cellId: status === "computed" || status === "outdated" ? "c1" : null,
    ...(status !== "unsourced" && { match: { cellId: "c1", label: "total", text } }),
    ...(status === "outdated" && { now: "0.026" }),
  }));
  return numbers.sort((a, b) => a.offset - b.offset);
}
