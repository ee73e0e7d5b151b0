import type { Language } from "../../protocol/environment";

export interface FencedCell {
  language: Language;
  code: string;
  /** Where its opening line starts, and where its closing line ends. */
  start: number;
  end: number;
}

interface OpenFence {
  marker: string;
  indent: number;
  start: number;
  /** Undefined for a block that is not a cell. */
  language: Language | undefined;
  lines: string[];
  /** The delimiter of the string that is open at the end of the last line. */
  quote: string | null;
  /** The cell as it would be, had the last closing line inside a string really closed it. */
  fallback?: FencedCell;
}

const LANGUAGES = new Map<string, Language>([
  ["python", "python"],
  ["py", "python"],
  ["r", "r"],
]);

/** Finds the cells in a reply as it streams. A fence inside one of a cell's own strings does not close it. */
export class FenceScanner {
  readonly cells: FencedCell[] = [];
  #open: OpenFence | null = null;
  #partial = "";
  #offset = 0;

  /** Whether the text so far ends inside a cell. */
  get insideCell(): boolean {
    return this.#open?.language !== undefined;
  }

  push(text: string): void {
    const [first = "", ...rest] = text.split("\n");
    this.#partial += first;
    for (const next of rest) {
      this.#read(this.#partial);
      this.#partial = next;
    }
  }

  /** Reads the last line. In a whole reply, a string that never ends is a syntax error for the kernel to report. */
  finish(whole: boolean): void {
    // A cut-off line of backticks might have gone on to open another block.
    if (whole) this.#read(this.#partial);
    if (whole && this.#open?.quote && this.#open.fallback) {
      this.cells.push(this.#open.fallback);
      this.#open = null;
    }
  }

  #read(rawLine: string): void {
    const start = this.#offset;
    this.#offset += rawLine.length + 1;
    const line = rawLine.endsWith("\r") ? rawLine.slice(0, -1) : rawLine;
    const bare = line.trim();
    const indent = line.length - line.trimStart().length;
    const marker = /^(?:`{3,}|~{3,})/.exec(bare)?.[0] ?? "";
    const info = bare.slice(marker.length).trim();

    const open = this.#open;
    if (!open) {
      if (marker === "" || info.includes("`")) return;
      const language = marker.startsWith("`") ? LANGUAGES.get(info.toLowerCase().split(/\s/, 1)[0] ?? "") : undefined;
      this.#open = { marker, indent, start, language, lines: [], quote: null };
      return;
    }
    if (info === "" && marker.startsWith(open.marker)) {
      const { language, lines } = open;
      const end = start + line.length;
      if (language && open.quote) open.fallback ??= { language, code: lines.join("\n"), start: open.start, end };
      else {
        if (language) this.cells.push({ language, code: lines.join("\n"), start: open.start, end });
        this.#open = null;
        return;
      }
    }
    if (!open.language) return;
    open.lines.push(line.slice(Math.min(indent, open.indent)));
    const inString = open.quote !== null;
    open.quote = quoteAfter(line, open.quote, open.language);
    if (!inString) open.fallback = undefined;
  }
}

/** The string that is still open after a line of code, given the one that was open before it. */
function quoteAfter(line: string, before: string | null, language: Language): string | null {
  let quote = before;
  for (let at = 0; at < line.length; at += 1) {
    const character = line.charAt(at);
    if (quote) {
      if (character === "\\") at += 1;
      else if (line.startsWith(quote, at)) {
        at += quote.length - 1;
        quote = null;
      }
    } else if (character === "#") break;
    else if (character === '"' || character === "'" || (character === "`" && language === "r")) {
      quote = language === "python" && line.startsWith(character.repeat(3), at) ? character.repeat(3) : character;
      at += quote.length - 1;
    }
  }
  const spansLines = language === "python" ? quote?.length === 3 : quote !== "`";
  return spansLines ? quote : null;
}
