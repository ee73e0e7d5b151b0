import type { Language } from "../../protocol/environment";

export interface FencedBlock {
  /** What follows the opening marker. */
  label: string;
  code: string;
  /** Where its opening line starts, and where its closing line ends. */
  start: number;
  end: number;
}

export interface FencedCell extends FencedBlock {
  language: Language;
}

interface OpenFence {
  marker: string;
  label: string;
  indent: number;
  start: number;
  /** Undefined for a block that is not a cell. */
  language: Language | undefined;
  lines: string[];
  /** The delimiter of the string that is open at the end of the last line. */
  quote: string | null;
  /** The cell as it would be, had the last closing line inside a string really closed it. */
  fallback?: FencedBlock;
}

/** The language that a fence's label or a tool's argument names: `python3`, `py`, `{r setup}`, `{code-cell} ipython3`. */
export function languageOf(label: string): Language | undefined {
  const [, name = ""] = /^(?:\{code-cell\}\s*|\{\s*\.?)?([\w.-]+)/.exec(label.trim().toLowerCase()) ?? [];
  if (/^(?:i?python|py)(?:-?3[.\d]*)?$/.test(name)) return "python";
  return name === "r" || name === "rscript" ? "r" : undefined;
}

/** Reads a reply that has ended. Unless it is `whole`, it was cut off. */
export function scanFences(text: string, whole = true): FenceScanner {
  const scanner = new FenceScanner();
  scanner.push(text);
  scanner.finish(whole);
  return scanner;
}

/** Finds the cells in a reply as it streams. A fence inside one of a cell's own strings does not close it. */
export class FenceScanner {
  readonly cells: FencedCell[] = [];
  /** Every closed block, whether it is a cell or not. */
  readonly blocks: FencedBlock[] = [];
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
    if (whole && this.#open?.quote && this.#open.fallback) this.#close(this.#open.fallback);
  }

  #read(rawLine: string): void {
    const start = this.#offset;
    this.#offset += rawLine.length + 1;
    const line = rawLine.endsWith("\r") ? rawLine.slice(0, -1) : rawLine;
    const open = this.#open;
    if (!open) {
      this.#open = openedBy(line, start);
      return;
    }
    const { marker, label, indent } = partsOf(line);
    if (label === "" && marker.startsWith(open.marker)) {
      const block = { label: open.label, code: open.lines.join("\n"), start: open.start, end: start + line.length };
      if (!open.quote) return this.#close(block);
      open.fallback ??= block;
    }
    open.lines.push(line.slice(Math.min(indent, open.indent)));
    if (!open.language) return;
    const inString = open.quote !== null;
    open.quote = quoteAfter(line, open.quote, open.language);
    if (!inString) open.fallback = undefined;
  }

  #close(block: FencedBlock): void {
    const language = this.#open?.language;
    this.blocks.push(block);
    if (language) this.cells.push({ ...block, language });
    this.#open = null;
  }
}

function openedBy(line: string, start: number): OpenFence | null {
  const { marker, label, indent } = partsOf(line);
  if (marker !== "" && !label.includes("`")) {
    const language = marker.startsWith("`") ? languageOf(label) : undefined;
    return { marker, label, indent, start, language, lines: [], quote: null };
  }
  // Small models open a cell on the line of their last sentence.
  const at = line.indexOf("```");
  const late = at > 0 && /^`+[\w.{}]+\s*$/.test(line.slice(at)) ? openedBy(line.slice(at), start + at) : null;
  return late?.language ? late : null;
}

function partsOf(line: string): { marker: string; label: string; indent: number } {
  const bare = line.trimStart();
  const marker = /^(?:`{3,}|~{3,})/.exec(bare)?.[0] ?? "";
  return { marker, label: bare.slice(marker.length).trim(), indent: line.length - bare.length };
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
