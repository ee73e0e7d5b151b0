import { AssayError, messageOf } from "../../base/errors";

/** The value of a run's `context` option, ready for a kernel. */
export interface RunContext {
  text: string;
  json: boolean;
  /** Its Python type and size, which is all that the model is told. */
  description: string;
}

export function toRunContext(value: unknown): RunContext {
  if (typeof value === "string") return { text: value, json: false, description: `a str of ${characters(value)}` };
  const text = toJsonText(value, "The context option");
  return { text, json: true, description: `${describe(value)} (${characters(text)} as JSON)` };
}

/** @param what Names the value at the start of a sentence. */
export function toJsonText(value: unknown, what: string): string {
  try {
    const text = JSON.stringify(value) as string | undefined;
    if (text === undefined) throw new Error(`it is of type ${typeof value}`);
    return text;
  } catch (error) {
    throw new AssayError("usage.json", `${what} cannot be written as JSON: ${messageOf(error)}.`, {
      remedy: "Give text, numbers, lists and plain objects only.",
    });
  }
}

function describe(value: unknown): string {
  if (Array.isArray(value)) return `a list of ${value.length} items`;
  return typeof value === "object" && value ? `a dict of ${Object.keys(value).length} keys` : "a single value";
}

function characters(text: string): string {
  return `${text.length} characters`;
}
