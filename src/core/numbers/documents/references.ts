// The files that a document shows or includes.
import { posix } from "node:path";
import { unescape } from "node:querystring";

const SHOWN = [
  /!\[(?:[^[\]]|\[[^\]]*\])*\]\(\s*(?:<([^>]+)>|([^)\s]+))/g,
  /^ *\[[^\]]+\]: *<?([^>\s]+)/gm,
  /<img\b[^>]*\bsrc=["']([^"']+)|\binclude_graphics\(\s*["']([^"']+)/g,
  /\\include(?:graphics|svg)\*?(?:\[[^\]]*\])?\{([^}]+)\}/g,
];
const INCLUDED = [/^[^%\n]*?\\(?:input|include|subfile)\{([^}]+)\}/gm, /\{\{< *include +["']?([^"'>]+?)["']? *>\}\}/g];
/** LaTeX lets a name go without these. */
const ENDINGS = ["", ".pdf", ".png", ".jpg", ".svg", ".eps", ".tex"];

/** Each path that the document may mean, relative to the workspace. */
export function referencesOf(path: string, text: string): Record<"shown" | "included", string[]> {
  const searched = /\\graphicspath\{\{(.*)\}\}/.exec(text)?.[1]?.split(/\}\s*\{/) ?? [];
  const folders = [posix.dirname(path), "."].flatMap((base) => ["", ...searched].map((more) => posix.join(base, more)));
  const pathsOf = (patterns: RegExp[]): string[] => {
    const names = patterns.flatMap((pattern) => [...text.matchAll(pattern)].map((match) => match.slice(1).join("")));
    const endings = /\.(?:tex|rnw)$/i.test(path) ? ENDINGS : [""];
    const files = names.flatMap((name) => endings.map((ending) => unescape(name) + ending));
    return [...new Set(files.flatMap((file) => folders.map((folder) => posix.join(folder, file))))];
  };
  return { shown: pathsOf(SHOWN), included: pathsOf(INCLUDED) };
}
