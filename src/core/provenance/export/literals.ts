/** A JSON string is also a string in Python and in R. */
export function literal(text: string): string {
  return JSON.stringify(text);
}

/** JSON data as the lists that the R kernel would read from it. */
export function rValue(value: unknown): string {
  if (value === null || value === undefined) return "NULL";
  if (typeof value !== "object")
    return typeof value === "boolean" ? String(value).toUpperCase() : JSON.stringify(value);
  const items = Array.isArray(value)
    ? value.map(rValue)
    : Object.entries(value).map(([name, item]) => `${literal(name)} = ${rValue(item)}`);
  return `list(${items.join(", ")})`;
}

/** Code as a Python string, on its own lines where it can be. */
export function quoted(code: string): string {
  const quotes = ["'''", '"""'].find((mark) => !code.includes(mark));
  return quotes === undefined || /[\r\0]/.test(code) ? literal(code) : `r${quotes}\n${code.trimEnd()}\n${quotes}`;
}

/** Texts by their names, as a Python dict or an R vector. */
export function namedTexts(language: "python" | "r", entries: Map<string, string>): string {
  const [open, sign, close] = language === "r" ? ["c(", " =", ")"] : ["{", ":", "}"];
  const lines = [...entries].map(([name, text]) => `\n    ${literal(name)}${sign} ${literal(text)}`);
  return `${open}${lines.join(",")}${close}`;
}
