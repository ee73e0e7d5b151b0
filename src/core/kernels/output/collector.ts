import type { Display, Output } from "../../../protocol/cell";
import type { Execution } from "../kernel";
import { KERNEL_LIMITS } from "../settings";
import { LiveOutput } from "./live";
import { StreamLog } from "./stream-log";

export const MAX_DISPLAYS = 200;
const MAX_DISPLAY_CHARACTERS = 64 * 1024 * 1024;

type Shown = Pick<Execution, "stdout" | "stderr" | "displays" | "outputs" | "notes">;

/** All that one cell shows, in order and within the limits. */
export class OutputCollector {
  /** The file on the kernel's side that holds the long output. */
  spill: string | undefined;
  readonly #streams = { stdout: new StreamLog(), stderr: new StreamLog() };
  readonly #displays: { order: number; display: Display }[] = [];
  readonly #live: LiveOutput;
  #order = 0;
  #characters = 0;
  #displayCharacters = 0;
  #droppedDisplays = 0;

  constructor(onOutput: (output: Output) => void) {
    this.#live = new LiveOutput(onOutput);
  }

  /** Whether any further display will be left out, however small. */
  get full(): boolean {
    return this.#displays.length >= MAX_DISPLAYS;
  }

  write(name: "stdout" | "stderr", text: string): void {
    this.#streams[name].add(++this.#order, text);
    this.#characters += text.length;
    this.#live.write(name, text);
  }

  display(display: Display): void {
    const size = Object.values(display.data).reduce((sum, form) => sum + form.length, display.reduced?.length ?? 0);
    if (this.full || this.#displayCharacters + size > MAX_DISPLAY_CHARACTERS) {
      this.#droppedDisplays += 1;
      return;
    }
    this.#displayCharacters += size;
    this.#streams.stdout.endLine();
    this.#streams.stderr.endLine();
    this.#displays.push({ order: ++this.#order, display });
    this.#live.show({ type: "display", display });
  }

  /** `value` is a trailing expression that no display has shown. */
  finish(value: string | null): Shown {
    this.#live.end();
    const placed = this.#displays.map(({ order, display }): [number, Output] => [order, { type: "display", display }]);
    const texts = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      for (const { order, text } of this.#streams[name].finish()) {
        placed.push([order, { type: "stream", name, text }]);
        texts[name] += text;
      }
    }
    const outputs = joinStreams(placed.sort(([a], [b]) => a - b).map(([, output]) => output));
    if (value !== null) outputs.push({ type: "value", text: value });
    return {
      stdout: texts.stdout.toWellFormed(),
      stderr: texts.stderr.toWellFormed(),
      displays: this.#displays.map(({ display }) => display),
      outputs,
      notes: this.#notes(),
    };
  }

  #notes(): string[] {
    const notes = [];
    if (this.spill && (this.#streams.stdout.truncated || this.#streams.stderr.truncated)) {
      const printed = `The cell printed ${this.#characters.toLocaleString("en-US")} characters, and the middle was left out.`;
      notes.push(`${printed} Up to the first ${KERNEL_LIMITS.spillBytes >> 20} MB are in ${this.spill}`);
    }
    if (this.#droppedDisplays > 0) {
      const limit = `${MAX_DISPLAYS} displays or ${MAX_DISPLAY_CHARACTERS >> 20} MB`;
      notes.push(`${this.#droppedDisplays} displays were left out: a cell can show ${limit}.`);
    }
    return notes;
  }
}

function joinStreams(outputs: Output[]): Output[] {
  const joined: Output[] = [];
  for (const output of outputs) {
    const last = joined.at(-1);
    if (output.type === "stream" && last?.type === "stream" && last.name === output.name) last.text += output.text;
    else joined.push(output);
  }
  // The head and the tail are cut by length, which can part a surrogate pair.
  for (const output of joined) if (output.type === "stream") output.text = output.text.toWellFormed();
  return joined;
}
