import type { ModelInfo } from "../../protocol/model";
import type { ModelToolCall, Reply } from "../models/model";
import { FenceScanner, type FencedCell } from "./fences";

/** The one action of a reply. `content` is what the history keeps of its text. */
export type Action = { content: string } & (
  | { kind: "tools"; calls: ModelToolCall[] }
  | { kind: "cell"; cell: FencedCell; moreCells: boolean }
  /** It was cut off in the middle of a cell, or before it said anything. */
  | { kind: "fragment" }
  | { kind: "answer"; unclosedCell?: boolean }
);

export function routeReply(
  { text, toolCalls, truncated }: Pick<Reply, "text" | "toolCalls" | "truncated">,
  cells: ModelInfo["cells"],
): Action {
  if (toolCalls.length > 0) return { kind: "tools", calls: toolCalls, content: text };
  if (cells === "fence") {
    const scanner = new FenceScanner();
    scanner.push(text);
    scanner.finish(!truncated);
    const [cell] = scanner.cells;
    // Whatever follows a cell was written without its output, and so is invention.
    if (cell) {
      return {
        kind: "cell",
        cell,
        moreCells: scanner.cells.length > 1 || scanner.insideCell,
        content: text.slice(0, cell.end),
      };
    }
    if (scanner.insideCell) {
      return truncated ? { kind: "fragment", content: text } : { kind: "answer", unclosedCell: true, content: text };
    }
  }
  return { kind: truncated && text.trim() === "" ? "fragment" : "answer", content: text };
}
