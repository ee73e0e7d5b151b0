import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { AssayError, messageOf } from "../../../base/errors";
import { escapeRegExp } from "../../../base/text";

/** Given as source, so that it needs no file of its own in a bundle. */
const THREAD = `
const { parentPort } = require("node:worker_threads");
parentPort.on("message", ({ pattern, lines }) => {
  const hits = [];
  lines.forEach((line, index) => {
    const column = line.search(pattern);
    if (column >= 0) hits.push({ index, column });
  });
  parentPort.postMessage(hits);
});
parentPort.postMessage("ready");`;

const BATCH_TIMEOUT_MS = 5000;

export interface Hit {
  index: number;
  column: number;
}

/** Runs regular expressions on a thread of their own, because one that backtracks can only be stopped by ending it. */
export class Matcher {
  readonly #worker = new Worker(THREAD, { eval: true, execArgv: [] });
  readonly #ready = once(this.#worker, "message");

  constructor() {
    // Failures reach whoever is waiting; with nobody waiting, they must not end the process.
    this.#worker.on("error", () => undefined);
    this.#ready.catch(() => undefined);
  }

  /** One call at a time. After a rejection, only `close` is left. */
  async match(pattern: RegExp, lines: string[], signal: AbortSignal): Promise<Hit[]> {
    await this.#ready;
    const slow = new AbortController();
    const timer = setTimeout(() => slow.abort(), BATCH_TIMEOUT_MS);
    try {
      this.#worker.postMessage({ pattern, lines });
      const [hits] = (await once(this.#worker, "message", { signal: AbortSignal.any([signal, slow.signal]) })) as [
        Hit[],
      ];
      return hits;
    } catch (error) {
      signal.throwIfAborted();
      throw new AssayError("tool.slow-pattern", "The pattern takes too long to match, and was stopped.", {
        remedy: "Avoid nested repetition such as (a+)+, or set literal to true.",
        cause: error,
      });
    } finally {
      clearTimeout(timer);
    }
  }

  async close(): Promise<void> {
    await this.#worker.terminate();
  }
}

/** Also takes the two Python spellings that models use most: a leading `(?i)`, and `(?P<name>`. */
export function searchPattern(pattern: string, options: { literal: boolean; ignoreCase: boolean }): RegExp {
  const source = options.literal ? escapeRegExp(pattern) : pattern.replace(/^\(\?i\)/, "").replaceAll("(?P<", "(?<");
  const flags = options.ignoreCase || (!options.literal && pattern.startsWith("(?i)")) ? "i" : "";
  let cause: unknown;
  // Unicode mode refuses needless escapes such as \-.
  for (const mode of ["u", ""]) {
    try {
      return new RegExp(source, flags + mode);
    } catch (error) {
      cause = error;
    }
  }
  const remedy = "Use JavaScript's syntax, or set literal to true.";
  throw new AssayError("tool.arguments", `${messageOf(cause)}.`, { remedy, cause });
}
