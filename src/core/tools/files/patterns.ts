import { AssayError, messageOf } from "../../../base/errors";

const escape = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Also takes the two Python spellings that models use most: a leading `(?i)`, and `(?P<name>`. */
export function searchPattern(pattern: string, options: { literal: boolean; ignoreCase: boolean }): RegExp {
  const source = options.literal ? escape(pattern) : pattern.replace(/^\(\?i\)/, "").replaceAll("(?P<", "(?<");
  const flags = options.ignoreCase || (!options.literal && pattern.startsWith("(?i)")) ? "i" : "";
  try {
    return new RegExp(source, `${flags}u`);
  } catch {
    // Unicode mode refuses needless escapes such as \-.
    return compile(source, flags, "Use JavaScript's syntax, or set literal to true.");
  }
}

/** Matches the end of a path, from the start of a name. */
export function globPattern(glob: string): RegExp {
  const wildcards: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
  const translate = (text: string): string =>
    text.replace(/\*\*\/?|\{[^{}]*\}|\[[^\]]+\]|[^]/g, (token) => {
      if (token.length === 1 || token.startsWith("*")) return wildcards[token] ?? escape(token);
      if (token.startsWith("[")) return token.replace(/^\[!/, "[^");
      return `(?:${token.slice(1, -1).split(",").map(translate).join("|")})`;
    });
  return compile(`(?:^|/)${translate(glob.replace(/^\.\//, ""))}$`, "i", "Use a glob such as *.csv or *.{py,R}.");
}

function compile(source: string, flags: string, remedy: string): RegExp {
  try {
    return new RegExp(source, flags);
  } catch (error) {
    throw new AssayError("tool.arguments", `${messageOf(error)}.`, { remedy, cause: error });
  }
}
