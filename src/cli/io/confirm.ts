import { createInterface } from "node:readline";

/** Asks a question on the terminal. Anything but yes is no, and so is the end of input. */
export async function confirm(question: string, signal: AbortSignal): Promise<boolean> {
  if (process.stdin.readableEnded) return false;
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  try {
    process.stderr.write(`${question} [y/N] `.replace(/\p{Cc}/gu, " "));
    for await (const line of lines) return /^y(es)?$/i.test(line.trim());
    return false;
  } finally {
    lines.close();
  }
}
