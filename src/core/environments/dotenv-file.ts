// Reads `.env` as python-dotenv does, so that a script sees the same values with Assay and without.
// The readers for Node do not: they cut `p@ss#word` short, and keep the backslash of `\"`.
import { decodeText, UNDECODED } from "../../base/encoding";

/** A name that stands alone has no value. */
export interface Assignment {
  name: string;
  value: string | null;
}

export interface DotenvFile {
  assignments: Assignment[];
  /** Where each statement that was passed over begins, from 1. */
  unreadLines: number[];
}

/** Python's white space, which is not JavaScript's, but for the line feed. */
const BLANKS = String.raw`\t\v\f\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000`;
const BLANK = new RegExp(`[${BLANKS}]`);

const token = (source: string): RegExp => new RegExp(source, "ys");
const GAP = token(`[${BLANKS}\n]*`);
const EXPORT = token(`export[${BLANKS}]+`);
const NAME = token(`(?:'([^']+)'|((?!')[^=#${BLANKS}\n]+))[${BLANKS}]*`);
const EQUALS = token(`=[${BLANKS}]*`);
const QUOTED = token(String.raw`(['"])((?:(?!\1)[^\\]|\\.)*)\1`);
const UNQUOTED = token(`(?!['"])[^\n]*`);
const END = token(`[${BLANKS}]*(?:#[^\n]*)?(?:\n|$)`);
const REST_OF_LINE = token("[^\n]*\n?");
const COMMENT_START = new RegExp(`[${BLANKS}]#`);

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** Takes UTF-16 too, which PowerShell writes. A binary file declares nothing. */
export function readDotenv(bytes: Buffer): DotenvFile {
  const text = decodeText(bytes);
  return text === null ? { assignments: [], unreadLines: [1] } : parseDotenv(text);
}

export function parseDotenv(text: string): DotenvFile {
  const scanner = new Scanner(text.replace(/\r\n?/g, "\n"));
  const file: DotenvFile = { assignments: [], unreadLines: [] };
  for (scanner.take(GAP); !scanner.done; scanner.take(GAP)) {
    const { line } = scanner;
    scanner.take(EXPORT);
    const assignment = scanner.next === "#" ? null : takeAssignment(scanner);
    if (assignment === undefined || !scanner.take(END)) {
      scanner.take(REST_OF_LINE);
      file.unreadLines.push(line);
    } else if (assignment?.value?.includes(UNDECODED)) file.unreadLines.push(line);
    else if (assignment) file.assignments.push(assignment);
  }
  return file;
}

/** Replaces `${NAME}` and `${NAME:-default}`, whatever quotes the value had. The default is for a name that is not set. */
export function interpolate(value: string, lookUp: (name: string) => string | undefined): string {
  return value.replace(
    /\$\{([^}:]*)(?::-([^}]*))?\}/g,
    (_, name: string, fallback: string | undefined) => lookUp(name) ?? fallback ?? "",
  );
}

/** Undefined for a statement that is not one. */
function takeAssignment(scanner: Scanner): Assignment | undefined {
  const [, quotedName, name = quotedName] = scanner.take(NAME) ?? [];
  if (name === undefined) return undefined;
  const equals = scanner.take(EQUALS)?.[0];
  if (equals === undefined) return { name, value: null };
  // `A= # note` is empty, and `A=#fff` is a colour.
  if (equals !== "=" && scanner.next === "#") return { name, value: "" };
  const [, quote, quoted] = scanner.take(QUOTED) ?? [];
  if (quoted !== undefined) {
    const escape = quote === "'" ? /\\([\\'])/g : /\\([\\'"abfnrtv])/g;
    return { name, value: quoted.replace(escape, (_, letter: string) => ESCAPES[letter] ?? letter) };
  }
  const rest = scanner.take(UNQUOTED)?.[0];
  return rest === undefined ? undefined : { name, value: withoutComment(rest) };
}

function withoutComment(rest: string): string {
  let end = COMMENT_START.exec(rest)?.index ?? rest.length;
  while (BLANK.test(rest.charAt(end - 1))) end--;
  return rest.slice(0, end);
}

class Scanner {
  line = 1;
  #position = 0;

  constructor(private readonly text: string) {}

  get done(): boolean {
    return this.#position >= this.text.length;
  }

  get next(): string {
    return this.text.charAt(this.#position);
  }

  /** Moves past the token, if it comes next. */
  take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#position;
    const match = pattern.exec(this.text);
    if (match) {
      this.#position = pattern.lastIndex;
      this.line += match[0].split("\n").length - 1;
    }
    return match;
  }
}
