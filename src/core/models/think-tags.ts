const CLOSERS = new Map([
  ["<think>", "</think>"],
  ["<thinking>", "</thinking>"],
  ["<thought>", "</thought>"],
  ["[THINK]", "[/THINK]"],
]);
const TAGS = [...CLOSERS].flat();
const LONGEST_FENCE_LINE = 200;

export interface Delta {
  type: "text" | "reasoning";
  delta: string;
}

/**
 * Separates reasoning that a model writes between tags from its text, with the same result wherever the pieces are
 * cut. A tag inside Markdown code is ordinary text.
 */
export class ThinkTags {
  text = "";
  reasoning = "";
  #held = "";
  #leadingSpace = "";
  #closer: string | null = null;
  #sawTag = false;
  #code = new CodeTracker();
  #deltas: Delta[] = [];

  push(piece: string): Delta[] {
    const input = this.#held + piece;
    this.#held = "";
    let from = 0;
    for (const { index } of input.matchAll(/[<[]/g)) {
      if (index < from) continue;
      const tag = TAGS.find((candidate) => candidate.startsWith(input.slice(index, index + candidate.length)));
      if (!tag) continue;
      this.#add(input.slice(from, index));
      from = index + tag.length;
      if (from > input.length) this.#held = input.slice(index);
      else this.#meet(tag);
    }
    this.#add(input.slice(from));
    return this.#deltas.splice(0);
  }

  /** Releases what might have been the start of a tag. */
  end(): Delta[] {
    this.#add(this.#held);
    this.#held = "";
    return this.#deltas.splice(0);
  }

  #meet(tag: string): void {
    const closer = CLOSERS.get(tag);
    if (this.#closer) {
      if (tag === this.#closer) this.#closer = null;
      else this.#add(tag);
    } else if (this.#code.inside || (!closer && this.#sawTag)) {
      this.#add(tag);
    } else {
      this.#sawTag = true;
      if (closer) this.#closer = closer;
      else this.#takeTextAsReasoning();
    }
  }

  /** Some chat templates put the opening tag in the prompt, so that only the closing one arrives. */
  #takeTextAsReasoning(): void {
    const { text } = this;
    this.text = "";
    this.#code = new CodeTracker();
    this.#emit("reasoning", text);
  }

  #add(piece: string): void {
    if (this.#closer) return this.#emit("reasoning", piece);
    this.#code.read(piece);
    if (this.text) return this.#emit("text", piece);
    if (this.#sawTag) return this.#emit("text", piece.trimStart());
    if (piece.trim()) this.#emit("text", this.#leadingSpace + piece);
    else this.#leadingSpace += piece;
  }

  #emit(type: Delta["type"], delta: string): void {
    if (!delta) return;
    this[type] += delta;
    this.#deltas.push({ type, delta });
  }
}

/** Knows whether the Markdown read so far ends inside a fence or a code span. */
class CodeTracker {
  #fence = 0;
  #span = false;
  #line = "";
  #previous = "";

  get inside(): boolean {
    return this.#fence > 0 ? !this.#closesFence() : this.#span;
  }

  read(text: string): void {
    for (const character of text) {
      if (character === "\n") this.#endLine();
      else if (this.#line.length < LONGEST_FENCE_LINE) this.#line += character;
      if (character === "`" && this.#previous !== "`") this.#span = !this.#span;
      this.#previous = character;
    }
  }

  #endLine(): void {
    if (this.#fence === 0) this.#fence = /^\s*(`{3,})[^`]*$/.exec(this.#line)?.[1]?.length ?? 0;
    else if (this.#closesFence()) this.#fence = 0;
    this.#line = "";
    this.#span = false;
  }

  #closesFence(): boolean {
    return (/^\s*(`+)\s*$/.exec(this.#line)?.[1]?.length ?? 0) >= this.#fence;
  }
}
