import { stripVTControlCharacters } from "node:util";
import { lastFrames } from "./stream-log";

const KEPT_CHARACTERS = 2_000;

/** What threads and subprocesses print while no cell runs. It is no cell's output, so the next cell gets it as a note. */
export class OutputBetweenCells {
  #text = "";
  #cut = false;

  write(text: string): void {
    const whole = lastFrames(this.#text + text);
    this.#cut ||= whole.length > KEPT_CHARACTERS;
    this.#text = whole.slice(-KEPT_CHARACTERS);
  }

  takeNotes(): string[] {
    const text = stripVTControlCharacters(this.#text).trimEnd().toWellFormed();
    const heading = `Before this cell, a thread or a subprocess printed${this.#cut ? " much, ending with" : ""}:`;
    this.#text = "";
    this.#cut = false;
    return text ? [`${heading}\n${text.replace(/^/gm, "> ")}`] : [];
  }
}
