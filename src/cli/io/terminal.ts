// Text from a model, a cell or a file reaches the terminal through here, and so cannot drive it.
import { once } from "node:events";
import { fstatSync } from "node:fs";
import { styleText } from "node:util";
import type { Log } from "../../base/log";

/** Control characters but for tab and line feed, and the marks that reorder what is displayed. */
const ACTIVE = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

export const log: Log = {
  warn: (message) => tell(`assay: ${message}`),
  debug(message) {
    if (process.env.ASSAY_DEBUG) tell(`assay: ${message}`, "dim");
  },
};

/** One line of the result, on standard output. */
export function print(text: string): void {
  process.stdout.write(`${harmless(text)}\n`);
}

/** One line of progress, on standard error. */
export function tell(text: string, style?: "dim" | "bold" | "red" | "yellow"): void {
  const coloured = style !== undefined && process.stderr.isTTY && process.stderr.hasColors();
  process.stderr.write(`${coloured ? styleText(style, harmless(text), { validateStream: false }) : harmless(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${toJson(value, 2)}\n`);
}

/** Resolves when there is room for more, so that a slow reader holds the writer back. */
export async function printJsonLine(value: unknown, signal: AbortSignal): Promise<void> {
  if (process.stdout.write(`${toJson(value)}\n`)) return;
  await once(process.stdout, "drain", { signal }).catch(() => undefined);
}

/** With no rows, `empty` goes to standard error. */
export function printTable(header: string[], rows: string[][], empty: string): void {
  if (rows.length === 0) return tell(empty);
  const lines = [header, ...rows].map((row) => row.map((cell) => harmless(oneLine(cell))));
  const widths = header.map((_, column) => lines.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  for (const row of lines)
    print(
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    );
}

/** Whether standard output and standard error end up in one place, as on a terminal or after `2>&1`. */
export function streamsAreShared(): boolean {
  if (process.stdout.isTTY) return process.stderr.isTTY;
  const [out, error] = [fstatSync(1), fstatSync(2)];
  return out.ino !== 0 && out.ino === error.ino && out.dev === error.dev;
}

/** Writes out each character that a terminal would act on. It keeps no state, so a stream may be cut anywhere. */
export function harmless(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(ACTIVE, escaped);
}

export function oneLine(text: string): string {
  return text.replace(/\s*[\n\t]\s*/g, " ");
}

/** JSON leaves some control characters as they are, and some readers of lines split at U+2028. */
function toJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent)
    .replace(ACTIVE, escaped)
    .replace(/[\u2028\u2029]/g, escaped);
}

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
