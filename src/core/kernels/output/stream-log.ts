export const HEAD_CHARACTERS = 128 * 1024;
export const TAIL_CHARACTERS = 128 * 1024;
/** A line longer than this is no progress bar, and is not held back for a carriage return. */
const LINE_CHARACTERS = 16 * 1024;
/** A change of colour writes nothing over the line, so at the end of one it belongs to the frame before the return. */
// eslint-disable-next-line no-control-regex
const RETURN_BEFORE_COLOUR = /\r((?:\x1b\[[\d;]*m)+)\r?$/;

/** Text with its place among all that the cell showed. */
export interface Piece {
  order: number;
  text: string;
}

/** One stream of one cell, in bounded memory: carriage returns applied, then the head and the tail. */
export class StreamLog {
  readonly #head: Piece[] = [];
  #tail: Piece[] = [];
  #headSize = 0;
  #tailSize = 0;
  #omitted = 0;
  #line: Piece = { order: 0, text: "" };

  get truncated(): boolean {
    return this.#omitted > 0;
  }

  add(order: number, chunk: string): void {
    const text = lastFrames(this.#line.text + chunk);
    const lineStart = text.lastIndexOf("\n") + 1;
    const cut = text.length - lineStart > LINE_CHARACTERS ? text.length - Number(text.endsWith("\r")) : lineStart;
    this.#keep(order, text.slice(0, cut));
    this.#line = { order, text: text.slice(cut) };
  }

  /** Fixes the unfinished line in its place, because something else is shown after it. */
  endLine(): void {
    this.#keep(this.#line.order, this.#line.text.replace(/\r$/, ""));
    this.#line.text = "";
  }

  finish(): Piece[] {
    this.endLine();
    this.#trim();
    const [first] = this.#tail;
    if (first && this.truncated) {
      first.text = `\n[... ${this.#omitted.toLocaleString("en-US")} characters omitted ...]\n${first.text}`;
    }
    return [...this.#head, ...this.#tail];
  }

  #keep(order: number, text: string): void {
    const head = text.slice(0, HEAD_CHARACTERS - this.#headSize);
    this.#headSize += append(this.#head, order, head);
    this.#tailSize += append(this.#tail, order, text.slice(head.length));
    if (this.#tailSize > 2 * TAIL_CHARACTERS) this.#trim();
  }

  #trim(): void {
    let excess = Math.max(0, this.#tailSize - TAIL_CHARACTERS);
    this.#omitted += excess;
    this.#tailSize -= excess;
    this.#tail = this.#tail.filter((piece) => {
      const dropped = Math.min(excess, piece.text.length);
      excess -= dropped;
      piece.text = piece.text.slice(dropped);
      return piece.text !== "";
    });
  }
}

/** Keeps what follows the last carriage return of each line. One that no text follows yet stays, for the next chunk. */
export function lastFrames(text: string): string {
  if (!text.includes("\r")) return text;
  const lines = text.split("\n").map((line) => line.replace(RETURN_BEFORE_COLOUR, "$1\r"));
  const frames = lines.map((line) => line.split("\r").findLast((frame) => frame !== "") ?? "");
  return frames.join("\n") + (lines.at(-1)?.endsWith("\r") ? "\r" : "");
}

function append(pieces: Piece[], order: number, text: string): number {
  if (text) pieces.push({ order, text });
  return text.length;
}
