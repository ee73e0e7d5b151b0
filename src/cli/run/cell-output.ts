import { stripVTControlCharacters } from "node:util";
import type { ArtifactRef, Output } from "../../protocol/cell";

const MAX_LINE_CHARS = 10_000;

/** Turns one cell's live output into whole lines without colours. A progress bar leaves only its last frame. */
export class CellOutput {
  #open = "";
  #resultsShown = 0;

  add(output: Output): string[] {
    if (output.type !== "stream") {
      this.#resultsShown += 1;
      const text = output.type === "value" ? output.text : (output.display.data["text/plain"] ?? "");
      return [...this.#flush(), plain(text)];
    }
    const lines = (this.#open + output.text).split("\n").map(lastFrame);
    this.#open = lines.pop() ?? "";
    return [...lines.map(plain), ...(this.#open.length > MAX_LINE_CHARS ? this.#flush() : [])];
  }

  /** What is left to show of a finished cell's outputs: a trailing value never arrives live. */
  end(outputs: Output[]): string[] {
    const unseen = outputs.filter(({ type }) => type !== "stream").slice(this.#resultsShown);
    return [...this.#flush(), ...unseen.flatMap((output) => this.add(output))];
  }

  #flush(): string[] {
    const rest = this.#open;
    this.#open = "";
    return rest === "" ? [] : [plain(rest)];
  }
}

export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/\r$/, "");
}

/** A carriage return at the end stays: a line feed may follow it. */
function lastFrame(line: string): string {
  const frames = line.split("\r");
  return (frames.findLast((frame) => frame !== "") ?? "") + (frames.length > 1 && frames.at(-1) === "" ? "\r" : "");
}

/** A figure's path is left out, since no file has it. */
export function filesWritten(artifacts: ArtifactRef[]): string {
  return artifacts.flatMap(({ kind, path }) => (kind === "file" ? path : [])).join(", ");
}
