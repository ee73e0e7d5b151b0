// The names that code gives to output that has none.
import type { Language } from "../../../protocol/environment";

const PRINT = /\b(?:print|cat|display|message)\((.*)\)\s*$/;
const PRESENTATION = /^(?:round|to_\w+|sort_\w+|head|tail|T)$/;
const STATEMENT = /^\s|^(?:import|from|for|if|def|with|library|[)\]}#%!])|^[^(]*(?:<-|[^=!<>]=[^=])/;

/** For each line that shows something without words of its own, the expressions that it shows. */
export function shownExpressions(code: string, language: Language): string[][] {
  const lines = code
    .split(/\r?\n/)
    .map((line) => line.slice(0, 500))
    .filter((line) => line.trim() !== "");
  return lines.flatMap((line, index) => {
    const printed = PRINT.exec(line)?.[1];
    const shown = printed ?? ((language === "r" || index === lines.length - 1) && !STATEMENT.test(line) ? line : "");
    const parts = splitArguments(shown).filter((part) => !/^["']\\n["']$|^\w+ ?=[^=]/.test(part));
    return parts.length === 0 || parts.some((part) => /^(?:f?["']|sprintf|paste)/.test(part)) ? [] : [parts];
  });
}

/** "skew" for `df.skew().round(2)`, and "table" for `table(cars$cyl)`. */
export function lastStepOf(expression: string): string {
  let outer = expression.replace(/^(?:round|sort|print)\(/, "");
  while (/\([^()]*\)/.test(outer)) outer = outer.replace(/\([^()]*\)/g, "");
  return outer.match(/[\p{L}_][\p{L}\d_]*/gu)?.findLast((step) => !PRESENTATION.test(step)) ?? "";
}

function splitArguments(text: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const token of text.match(/"[^"]*"|'[^']*'|[^]/g) ?? []) {
    if ("([{".includes(token)) depth++;
    if (")]}".includes(token)) depth--;
    parts.push(token === "," && depth === 0 ? "" : `${parts.pop() ?? ""}${token}`);
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}
