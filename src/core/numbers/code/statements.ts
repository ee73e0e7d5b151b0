// Cells' code as top-level statements. It is read loosely, in Python and R alike, and never run.
import type { Language } from "../../../protocol/environment";
import { LONG_WORD } from "../text/numerals";

export interface Statement {
  /** From 1. */
  line: number;
  text: string;
  /** The names to which it gives a value, or whose value it changes. */
  assigns: string[];
  names: string[];
  /** It may have produced output. */
  shows: boolean;
}

export const STRING = /(?:\b[fFrR]{1,2})?(?:"""[^]*?"""|'''[^]*?'''|"(?:\\[^]|[^"\\])*"|'(?:\\.|[^'\\\n])*')/;
/** The rest of a longer one is pasted data. */
const STATEMENT_CHARACTERS = 5_000;
const TOKEN = new RegExp(`${STRING.source}|#.*|[^]`, "g");
const PRINTS = /\b(?:p?print|cat|display|message|writeLines|submit_output|info|str|write|show)\(|^[!%]/m;
const ASSIGNMENT =
  /^[ \t]*(?=\S)(?:def (\w+)|for \(?([\w, ]+?)\)? in |([\w., ]+?)(?:[[$].*?)? *(?:<-|[-+*]?=(?!=))|(\w+)\.(?:fit|append|update)\()/gm;

export function statementsOf(code: string, language: Language): Statement[] {
  const parts: { line: number; text: string }[] = [];
  let [line, depth, text, first] = [1, 0, "", 1];
  for (const { 0: token, index } of `${code}\n`.matchAll(TOKEN)) {
    if ("([{".includes(token)) depth++;
    if (")]}".includes(token)) depth = Math.max(0, depth - 1);
    if (text === "") first = line;
    line += token.split("\n").length - 1;
    if (token.startsWith("#") || (text === "" && /^\s$/.test(token))) continue;
    const goesOn = (): boolean =>
      /^\s*?(?:^[ \t]+\S|^(?:else|elif|except|finally)\b)/my.test(code.slice(index + 1, index + 200)) ||
      /(?:[+\\]|\|>|%>%|<-)\s*$/.test(text.slice(-20));
    if (depth === 0 && ((token === "\n" && !goesOn()) || (token === ";" && !/:\s/.test(text)))) {
      parts.push({ line: first, text: text.trim() });
      text = "";
    } else text += token;
  }
  return parts.map(({ line, text: whole }, index) => {
    const part = { line, text: whole.slice(0, STATEMENT_CHARACTERS).replace(LONG_WORD, "_") };
    const bare = part.text.replace(new RegExp(STRING, "g"), (string) => holesOf(string).join(" ") || '""');
    // What stands in brackets is an argument, and no assignment.
    const outline = bare.replace(/\((?:[^()]|\([^()]*\))*\)/g, (group) => (/^\([\w, ]+\)$/.test(group) ? group : "()"));
    const targets = [...outline.matchAll(ASSIGNMENT)].flatMap((match) => match.slice(1).join("").split(","));
    const assigns = targets.map((name) => (language === "r" ? name : (name.split(".")[0] ?? "")).trim());
    const isValue = assigns.length === 0 && (language === "r" || index === parts.length - 1);
    const used = bare.replace(/^[\w., ]+(?:<-|=(?!=))/, "");
    const names = used.match(language === "r" ? /(?<![\w.$])[a-z][\w.]*/gi : /(?<![\w.])[a-z_]\w*/gi) ?? [];
    const isSetUp = /^(?:import|from|library|suppress\w+)\b/.test(bare);
    return { ...part, assigns, names: [...new Set(names)], shows: !isSetUp && (isValue || PRINTS.test(bare)) };
  });
}

/** The expressions in an f-string. */
export function holesOf(string: string): string[] {
  if (!/^r?f/i.test(string)) return [];
  return [...string.matchAll(/\{([^{}]+)\}/g)].map(([, hole = ""]) => hole.replace(/=?(?:![rs])?(?::[^:\])]*)?$/, ""));
}
