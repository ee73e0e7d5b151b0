/** Python code, without the indentation that it has in the test. */
export function python(strings: TemplateStringsArray, ...values: unknown[]) {
  const text = String.raw(strings, ...values).replace(/^\n/, "");
  return text.replace(new RegExp(`^ {${/^ */.exec(text)![0].length}}`, "gm"), "").trimEnd();
}
