import { parseJson, readInput } from "../io/files";

const LONG_INTEGER = /(?<![\d.])\d{16,}(?![\d.])/;

/** A `.json` file is parsed. Any other is text. */
export async function readContext(path: string): Promise<unknown> {
  const text = await readInput(path);
  return /\.json$/i.test(path) ? parseJson(text, path, LONG_INTEGER.test(text) ? keepDigits : undefined) : text;
}

/** Python has room for an id that a JavaScript number would round. */
function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER || !context?.source) return value;
  return (JSON as JSON & { rawJSON(text: string): unknown }).rawJSON(context.source);
}
