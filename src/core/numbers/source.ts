import type { Cell } from "../../protocol/cell";
import { statementsOf, type Statement } from "./code/statements";
import { printedNumbers, type PrintedNumber } from "./printed";

/** All that the matcher knows of a cell. */
export interface Source extends Pick<Cell, "cellId" | "sessionKey" | "agentId" | "code" | "language"> {
  /** Set when a refresh ran it: the cell that first ran this code. */
  repeats?: string | undefined;
  statements: Statement[];
  numbers: PrintedNumber[];
}

/** The one way from a stored cell to its numbers. What it handed to `host.submit_output` counts as shown. */
export function sourceOf(cell: Cell, submitted?: unknown[]): Source {
  const { cellId, sessionKey, agentId, code, language, repeats, note, tables = [], findings } = cell;
  // The counts that the model was told of came from the kernel too.
  const told = [note ?? "", ...tables, ...findings.map(({ message }) => message)];
  const texts = (submitted ?? []).map((value) => (typeof value === "string" ? value : JSON.stringify(value, null, 1)));
  const outputs = [...cell.outputs, ...[...texts, ...told].map((text) => ({ type: "value" as const, text }))];
  const numbers = printedNumbers({ code, language, outputs, quoted: cell.quoted });
  return { cellId, sessionKey, agentId, code, language, repeats, statements: statementsOf(code, language), numbers };
}
