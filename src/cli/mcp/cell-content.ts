import type { CallToolResult, ImageContent } from "@modelcontextprotocol/sdk/types.js";
import type { CellResult } from "../../sdk";
import { filesWritten, plain } from "../run/cell-output";

const MAX_CHARS = 20_000;
const MAX_IMAGES = 4;
/** The official client drops a connection over a message of 10 MB. */
const MAX_IMAGE_CHARS = 2_000_000;

/** A cell's result for another agent's model: its text, and its figures as images. */
export function cellContent({
  status,
  stdout,
  stderr,
  value,
  displays,
  error,
  artifacts,
  note,
}: CellResult): CallToolResult {
  const files = filesWritten(artifacts);
  const parts = [
    stdout,
    stderr,
    ...displays.map(({ data }) => data["text/plain"]),
    displays.some(({ data }) => data["text/plain"] === value) ? null : value,
    error && (error.traceback || `${error.name}: ${error.message}`),
    files && `[Wrote ${files}]`,
    note,
    status === "ok" ? null : `[The cell's status is ${status}.]`,
  ];
  const text = plain(parts.flatMap((part) => (part ? part.trimEnd() : [])).join("\n")) || "[No output.]";
  const images = displays.flatMap(imageOf).slice(0, MAX_IMAGES);
  return { content: [{ type: "text", text: headAndTail(text) }, ...images], isError: status !== "ok" };
}

function imageOf({ data: forms, reduced }: CellResult["displays"][number]): ImageContent[] {
  const mimeType = (reduced ?? forms["image/png"]) ? "image/png" : "image/jpeg";
  const data = reduced ?? forms[mimeType];
  return data !== undefined && data.length <= MAX_IMAGE_CHARS ? [{ type: "image", mimeType, data }] : [];
}

function headAndTail(text: string): string {
  if (text.length <= MAX_CHARS) return text;
  const [head, tail] = [text.slice(0, MAX_CHARS / 2), text.slice(-MAX_CHARS / 2)];
  return `${head}\n[${text.length - MAX_CHARS} characters left out]\n${tail}`.toWellFormed();
}
