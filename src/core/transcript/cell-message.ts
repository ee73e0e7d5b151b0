import { stripVTControlCharacters } from "node:util";
import { clip, fenced, listed } from "../../base/text";
import type { Cell, Display, Output } from "../../protocol/cell";
import type { Message } from "../../protocol/message";
import type { Image } from "../../protocol/model";

export const OUTPUT_CHARACTERS = 12_000;
const TRACEBACK_CHARACTERS = 4_000;
const IMAGES = 4;

/** How a finished cell is told to the model: as the result of its tool call, or else as the next user message. */
export function cellMessage(cell: Cell, toolCallId?: string): Message {
  const traceback = cell.error ? clip(errorText(cell), TRACEBACK_CHARACTERS) : "";
  const printed = clip(printedText(cell.outputs), OUTPUT_CHARACTERS - traceback.length);
  const files = cell.artifacts.filter(({ kind }) => kind === "file").map(({ path }) => path);
  const parts = [
    cell.author === "user" && `[The user ran this cell]\n${fenced(clip(cell.code, OUTPUT_CHARACTERS), cell.language)}`,
    `[Cell result: ${cell.status}]`,
    printed || (cell.status === "ok" && "(no output)"),
    traceback,
    files.length > 0 && `[Files written: ${listed(files)}]`,
    cell.note && `[Assay] ${cell.note}`,
  ];
  const images = cell.outputs.flatMap((output) => (output.type === "display" ? imageOf(output.display) : []));
  return {
    ...(toolCallId === undefined ? { role: "user" } : { role: "tool", tool_call_id: toolCallId, name: "run_cell" }),
    content: parts.filter(Boolean).join("\n"),
    ...(images.length > 0 && { images: images.slice(-IMAGES) }),
    assay: "cell",
    cellId: cell.cellId,
  };
}

/** All that a cell showed, as plain text. */
export function printedText(outputs: Output[]): string {
  const pieces = outputs.map((output) => {
    if (output.type === "stream") return output.text;
    return `${output.type === "value" ? output.text : (output.display.data["text/plain"] ?? "")}\n`;
  });
  return stripVTControlCharacters(pieces.join("")).trimEnd();
}

function errorText({ error }: Cell): string {
  return error ? stripVTControlCharacters(error.traceback || `${error.name}: ${error.message}`).trimEnd() : "";
}

function imageOf({ data, reduced }: Display): Image[] {
  if (reduced) return [{ mimeType: "image/png", data: reduced }];
  return ["image/png", "image/jpeg"]
    .flatMap((type) => (data[type] ? [{ mimeType: type, data: data[type] }] : []))
    .slice(0, 1);
}
