import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { truncate } from "../../../base/text";

const MAX_OUTPUT_CHARS = 2000;

const multiline = z.union([z.string(), z.array(z.string()).transform((lines) => lines.join(""))]);
const outputSchema = z.object({
  text: multiline.optional(),
  data: z.record(z.string(), z.unknown()).optional(),
  ename: z.string().optional(),
  evalue: z.string().optional(),
});
const notebookSchema = z.object({
  cells: z.array(z.object({ cell_type: z.string(), source: multiline, outputs: z.array(outputSchema).default([]) })),
});

/** A Jupyter notebook as its cells and their saved outputs; null when `json` is not one. */
export function renderNotebook(json: string): { text: string; cells: number } | null {
  let notebook: z.infer<typeof notebookSchema>;
  try {
    notebook = notebookSchema.parse(JSON.parse(json));
  } catch {
    return null;
  }
  const parts = notebook.cells.flatMap((cell, index) => [
    `--- cell ${index + 1} (${cell.cell_type}) ---`,
    cell.source.trimEnd(),
    ...(cell.outputs.length > 0 ? ["--- saved output ---", renderOutputs(cell.outputs)] : []),
  ]);
  return { text: parts.join("\n"), cells: notebook.cells.length };
}

function renderOutputs(outputs: z.infer<typeof outputSchema>[]): string {
  const texts = outputs.map(({ text, data = {}, ename, evalue }) => {
    if (ename !== undefined) return `${ename}: ${evalue ?? ""}`;
    const others = Object.keys(data).filter((type) => type !== "text/plain");
    const plain = text ?? multiline.safeParse(data["text/plain"]).data ?? "";
    return `${plain.trimEnd()}${others.length > 0 ? ` [not shown: ${others.join(", ")}]` : ""}`;
  });
  return stripVTControlCharacters(truncate(texts.join("\n"), MAX_OUTPUT_CHARS));
}
