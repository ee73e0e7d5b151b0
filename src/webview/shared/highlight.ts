import hljs from "highlight.js/lib/core";
import bash from "highlight.js/lib/languages/bash";
import diff from "highlight.js/lib/languages/diff";
import json from "highlight.js/lib/languages/json";
import python from "highlight.js/lib/languages/python";
import r from "highlight.js/lib/languages/r";
import sql from "highlight.js/lib/languages/sql";
import yaml from "highlight.js/lib/languages/yaml";
import { escapeHtml } from "../../base/text";

const LONGEST_HIGHLIGHTED = 50_000;

for (const [name, grammar] of Object.entries({ bash, diff, json, python, r, sql, yaml })) {
  hljs.registerLanguage(name, grammar);
}

/** The code as HTML. Code that is very long, or in another language, is only escaped. */
export function highlight(code: string, language: string): string {
  if (code.length > LONGEST_HIGHLIGHTED || !hljs.getLanguage(language)) return escapeHtml(code);
  return hljs.highlight(code, { language, ignoreIllegals: true }).value;
}
