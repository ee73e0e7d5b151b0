// The names that code gives to output that has none.
import type { Language } from "../../../protocol/environment";
import { holesOf } from "./statements";

const LINE_CHARACTERS = 500;
const PRINT = /\b(?:print|cat|display|message)\((.*)\)\s*$/;
const PRESENTATION = /^(?:round|to_\w+|sort_\w+|head|tail|T)$/;
const STATEMENT = /^\s|^(?:import|from|for|if|def|with|library|[)\]}#%!])|^[^(]*(?:<-|[^=!<>]=[^=])/;

/** For each line that shows something without words of its own, the expressions that it shows. */
export function shownExpressions(code: string, language: Language): string[][] {
  const lines = code
    .split(/\r?\n/)
    .map((line) => line.slice(0, LINE_CHARACTERS))
    .filter((line) => line.trim() !== "");
  return lines.flatMap((line, index) => {
    const printed = PRINT.exec(line)?.[1];
    const shown = printed ?? ((language === "r" || index === lines.length - 1) && !STATEMENT.test(line) ? line : "");
    const parts = splitArguments(shown).filter((part) => !/^["']\\n["']$|^\w+ ?=[^=]/.test(part));
    return parts.length === 0 || parts.some((part) => /^(?:f?["']|sprintf|paste)/.test(part)) ? [] : [parts];
  });
}

/** For each line that prints words among its values: the first of those words, and the expressions. */
export function captionedExpressions(code: string): { word: string; expressions: string[] }[] {
  return code.split(/\r?\n/).flatMap((line) => {
    const parts = splitArguments(PRINT.exec(line.slice(0, LINE_CHARACTERS))?.[1] ?? "");
    const strings = parts.filter((part) => /^f?["']/.test(part));
    const word = /\p{L}{2,}/u.exec(strings.join().replace(/\{[^}]*\}|\\\w/g, " "))?.[0] ?? "";
    return strings.length > 0
      ? { word, expressions: parts.flatMap((part) => (strings.includes(part) ? holesOf(part) : part)) }
      : [];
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
