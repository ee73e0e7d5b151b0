import { stripVTControlCharacters } from "node:util";
import type { Cell, CellResult, Display, Output } from "../protocol/cell";
import { describeFindings, openFindings, type Finding } from "../protocol/finding";
import type { Message } from "../protocol/message";
import type { Image } from "../protocol/model";
import { clip, fenced, listed } from "./text";

export const OUTPUT_CHARACTERS = 12_000;
const TRACEBACK_CHARACTERS = 4_000;
const IMAGES = 4;

/** A finished cell as any model is told of it: Assay's own, the editor's, or an MCP client's. Each adds the status. */
export function cellReport(
  cell: Pick<Cell, "status" | "outputs" | "error" | "artifacts" | "note" | "tables"> &
    Pick<CellResult, "savedFigures"> & { findings: Finding[] },
  characters = OUTPUT_CHARACTERS,
): { text: string; images: Image[] } {
  const traceback = clip(errorText(cell.error), TRACEBACK_CHARACTERS);
  const printed = clip(printedText(cell.outputs), characters - traceback.length);
  const files = cell.artifacts.filter(({ kind }) => kind === "file").map(({ path }) => path);
  const shown = cell.outputs
    .flatMap((output) => (output.type === "display" ? imageOf(output.display) : []))
    .slice(-IMAGES);
  const saved = (cell.savedFigures ?? []).slice(0, IMAGES - shown.length);
  const parts = [
    printed || (cell.status === "ok" && "(no output)"),
    traceback,
    ...(cell.tables ?? []).map((line) => `[Table ${line}]`),
    files.length > 0 && `[Files written: ${listed(files)}]`,
    saved.length > 0 &&
      `[Pictures of ${listed(saved.map(({ name }) => name))} follow${shown.length > 0 ? " those that were shown" : ""}]`,
    findingsText(cell.findings),
    cell.note && `[Assay] ${cell.note}`,
  ];
  const images = [...shown, ...saved.map(({ mimeType, data }) => ({ mimeType, data }))];
  return { text: parts.filter(Boolean).join("\n"), images };
}

/** The report as a message: the result of the cell's tool call, or else the next user message. */
export function cellMessage(cell: Cell, toolCallId?: string): Message {
  const { text, images } = cellReport(cell);
  const findings = openFindings(cell.findings);
  const typed =
    cell.author === "user" && `[The user ran this cell]\n${fenced(clip(cell.code, OUTPUT_CHARACTERS), cell.language)}`;
  return {
    ...(toolCallId === undefined ? { role: "user" } : { role: "tool", tool_call_id: toolCallId, name: "run_cell" }),
    content: [typed, `[Cell result: ${cell.status}]`, text].filter(Boolean).join("\n"),
    ...(images.length > 0 && { images }),
    ...(findings.length > 0 && { findings }),
    assay: "cell",
    cellId: cell.cellId,
  };
}

/** A result keeps a cell's outputs by kind, not in order. A rich value is among its displays too. */
export function outputsOf({ stdout, stderr, displays, value }: CellResult): Output[] {
  const stream = (name: "stdout" | "stderr", text: string): Output[] =>
    text === "" ? [] : [{ type: "stream", name, text: `${text.trimEnd()}\n` }];
  const isShown = value === null || displays.some(({ data }) => data["text/plain"] === value);
  return [
    ...stream("stdout", stdout),
    ...stream("stderr", stderr),
    ...displays.map((display) => ({ type: "display" as const, display })),
    ...(isShown ? [] : [{ type: "value" as const, text: value }]),
  ];
}

/** All that a cell showed, as plain text. */
export function printedText(outputs: Output[]): string {
  const pieces = outputs.map((output) => {
    if (output.type === "stream") return output.text;
    return `${output.type === "value" ? output.text : (output.display.text ?? output.display.data["text/plain"] ?? "")}\n`;
  });
  return stripVTControlCharacters(pieces.join("")).trimEnd();
}

/** Empty when there is none to say. */
export function findingsText(findings: Finding[]): string {
  const lines = describeFindings(openFindings(findings));
  const advice =
    "[Assay] Check this before you rely on the result. Correct the code, or tell the user why it does no harm.";
  return lines.length === 0 ? "" : [...lines, advice].join("\n");
}

function errorText(error: Cell["error"]): string {
  return error ? stripVTControlCharacters(error.traceback || `${error.name}: ${error.message}`).trimEnd() : "";
}

function imageOf({ data, reduced }: Display): Image[] {
  if (reduced) return [{ mimeType: "image/png", data: reduced }];
  return ["image/png", "image/jpeg"]
    .flatMap((type) => (data[type] ? [{ mimeType: type, data: data[type] }] : []))
    .slice(0, 1);
}
