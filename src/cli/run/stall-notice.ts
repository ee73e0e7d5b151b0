import { createInterface, type Interface } from "node:readline";
import { describeStall, type Stall } from "../../protocol/conversation";

const REPEAT_MS = 30_000;

/** Says how long a model's server has been silent, for as long as it is. */
export class StallNotice {
  /** Set where someone is at the terminal. */
  retry: (() => void) | undefined;
  #clock: NodeJS.Timeout | undefined;
  #input: Interface | undefined;

  constructor(private readonly say: (text: string) => void) {}

  show(stall: Stall | null): void {
    clearInterval(this.#clock);
    this.#input?.close();
    if (!stall) return;
    const { retry } = this;
    const tell = (): void => {
      const seconds = Math.round((Date.now() - Date.parse(stall.since)) / 1000);
      this.say(
        `[waiting] ${describeStall(stall)} ${seconds} s. ${retry ? "Press Enter to retry, or " : "Press "}Ctrl-C to stop.`,
      );
    };
    tell();
    this.#clock = setInterval(tell, REPEAT_MS);
    if (retry) this.#input = createInterface({ input: process.stdin, terminal: false }).on("line", retry);
  }
}
