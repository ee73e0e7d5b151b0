/** A JSON string is also a string in Python and in R. */
export function literal(text: string): string {
  return JSON.stringify(text);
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
