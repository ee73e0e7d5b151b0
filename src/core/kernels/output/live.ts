import type { Output } from "../../../protocol/cell";
import { lastFrames } from "./stream-log";

const INTERVAL_MS = 50;
const CHARACTERS_PER_INTERVAL = 16 * 1024;

type StreamName = "stdout" | "stderr";

/** Passes a cell's output on at a bounded rate: the first at once, then the latest of each interval. */
export class LiveOutput {
  readonly #pending = new Map<StreamName, { text: string; skipped: boolean }>();
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly emit: (output: Output) => void) {}

  write(name: StreamName, chunk: string): void {
    const pending = this.#pending.get(name) ?? { text: "", skipped: false };
    pending.text = latestFrames(pending.text + chunk);
    if (pending.text.length > CHARACTERS_PER_INTERVAL) {
      pending.text = pending.text.slice(-CHARACTERS_PER_INTERVAL);
      pending.skipped = true;
    }
    this.#pending.set(name, pending);
    if (!this.#timer) this.#tick();
  }

  show(output: Output): void {
    this.#flush();
    this.emit(output);
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#flush();
  }

  #tick(): void {
    this.#timer = this.#pending.size > 0 ? setTimeout(() => this.#tick(), INTERVAL_MS) : undefined;
    this.#flush();
  }

  #flush(): void {
    for (const [name, { text, skipped }] of this.#pending) {
      this.emit({ type: "stream", name, text: `${skipped ? "\n[...]\n" : ""}${text.toWellFormed()}` });
    }
    this.#pending.clear();
  }
}

/** Like `lastFrames`, but text that replaces a line which was already passed on still begins with its return. */
function latestFrames(text: string): string {
  const replaces = text.includes("\r") && /^[^\n]*?\r[^\r\n]/.test(text);
  return replaces ? `\r${lastFrames(text)}` : lastFrames(text);
}
