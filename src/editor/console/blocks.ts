const MARKER = /^\s*#\s*%%/;

/** Lines from `start` up to, and not including, `end`. */
export interface Block {
  start: number;
  end: number;
}

export function isMarker(line: string): boolean {
  return MARKER.test(line);
}

/** The `# %%` block that has this line. Text without a marker is one block. */
export function blockAt(lines: string[], line: number): Block {
  const start = lines.findLastIndex((text, index) => index <= line && isMarker(text));
  const end = lines.findIndex((text, index) => index > line && isMarker(text));
  return { start: Math.max(start, 0), end: end === -1 ? lines.length : end };
}

/** Lines as a cell: without a leading marker, blank lines at either end, or the indentation that all of them have. */
export function codeOfLines(lines: string[]): string {
  const body = lines.slice(lines[0] !== undefined && isMarker(lines[0]) ? 1 : 0);
  const first = body.find((line) => line.trim() !== "" && !line.trimStart().startsWith("#")) ?? "";
  const indentation = first.slice(0, first.length - first.trimStart().length);
  return body
    .map((line) => (line.startsWith(indentation) ? line.slice(indentation.length) : line))
    .join("\n")
    .replace(/^\s*\n/, "")
    .trimEnd();
}
