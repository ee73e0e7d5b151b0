// Which numbers a statement hands on as they were typed, with no computing between.
import { numeralsIn, type Numeral } from "../text/numerals";
import { holesOf, STRING } from "./statements";

export interface Passed {
  literals: Numeral[];
  /** The variables and functions whose values it hands on. */
  names: string[];
}

/** A word, a string or an operator; or what stands between a pair of brackets. */
type Item = string | { open: string; items: Item[] };

type Quoted = `${string}${'"' | "'"}`;

const TOKEN = new RegExp(
  String.raw`${STRING.source}|\d[\d_]*\.?\d*(?:e[-+]?\d+)?|\.\d+|[\p{L}_][\p{L}\d_]*|<-|[-+*/=!<>]=|[^\s]|\n`,
  "giu",
);
const SEPARATOR = /^(?:[,:;=\n]|<-|return|in|for|else|def)$/;
const OPERATOR = /^(?:[-+*/%^<>@~|&]|[-+*/=!<>]=)$/;
/** These show or hold their arguments, and compute nothing. */
const TRANSPARENT =
  /^(?:p?print|cat|display|message|writeLines|write|submit_output|Markdown|HTML|paste0?|sprintf|format|str|float(?:64)?|int|numeric|abs|dict|list|c|array|Series|DataFrame|frame|tibble|dumps|items|values|get|append|update|to_\w+|join|zip|enumerate)$/;
const ROUNDING = /^(?:round|signif)$/;

export function passedBy(code: string): Passed {
  const passed: Passed = { literals: [], names: [] };
  readItems(parse(code), passed);
  return passed;
}

function parse(code: string): Item[] {
  const stack: Item[][] = [[]];
  for (const token of code.match(TOKEN) ?? []) {
    if ("([{".includes(token)) {
      const group = { open: token, items: [] };
      stack.at(-1)?.push(group);
      stack.push(group.items);
    } else if (!")]}".includes(token)) stack.at(-1)?.push(token);
    else if (stack.length > 1) stack.pop();
  }
  return stack[0] ?? [];
}

function readItems(items: Item[], passed: Passed, limit = Infinity): void {
  const terms: Item[][] = [[]];
  for (const item of items) {
    // What is assigned to is not handed on.
    if (item === "=" || item === "<-") terms.pop();
    if (typeof item === "string" && SEPARATOR.test(item)) terms.push([]);
    else terms.at(-1)?.push(item);
  }
  for (const term of terms.slice(0, limit)) readTerm(term, passed);
}

function readTerm(term: Item[], passed: Passed): void {
  const [first, second] = term;
  const isString = (item: Item): item is Quoted => typeof item === "string" && /["']$/.test(item);
  if (term.length === 2 && first === "-" && typeof second === "string") return readTerm([`-${second}`], passed);
  // To show a share as a percentage computes nothing.
  if (term.length === 3 && second === "*" && term.includes("100"))
    return readTerm(
      term.filter((item) => item !== "*" && item !== "100"),
      passed,
    );
  const isComputed = term.some((item) => typeof item === "string" && OPERATOR.test(item));
  if (isComputed && !(first && isString(first))) return;

  const own: Passed = { literals: [], names: [] };
  for (const [index, item] of term.entries()) {
    const before = term[index - 1];
    if (isString(item)) {
      own.literals.push(...numeralsIn(item.replace(/\{[^{}]*\}|%[-+\d.]*[a-z]|\\[nt]/g, " ")));
      for (const hole of holesOf(item)) readItems(parse(hole), own);
    } else if (typeof item === "string") {
      if (/^-?\.?\d/.test(item)) own.literals.push(...numeralsIn(item.replaceAll("_", "")));
      else if (/^[\p{L}_]/u.test(item) && before !== "." && before !== "$") own.names.push(item);
    } else if (before === undefined || before === "%" || item.open === "{") readItems(item.items, own);
    else if (item.open === "(" && typeof before === "string") {
      const isMethod = term[index - 2] === ".";
      if (TRANSPARENT.test(before)) readItems(item.items, own);
      else if (ROUNDING.test(before)) readItems(item.items, own, isMethod && index > 3 ? 0 : 1);
      else if (isMethod) return;
    }
  }
  passed.literals.push(...own.literals);
  passed.names.push(...own.names);
}
