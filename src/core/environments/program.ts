import type { Confine } from "./environment";
import type { Variables } from "./machine";

const KEPT_ERROR_CHARACTERS = 2000;
const MAX_OUTPUT_BYTES = 8 * 1024 * 1024;

export interface ProgramOptions {
  cwd: string;
  /** The user's own. With `confine`, the sandbox's launcher starts with these and no others. */
  inherited: Variables;
  /** On top of those, for the program alone. */
  variables?: Variables;
  confine?: Confine;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Gets both streams as they come, in place of `stdout`. */
  onOutput?: (text: string) => void;
}

/** Runs a tool to its end. `failure` says how it failed, with the end of its output. Rejects only when aborted. */
export async function runProgram(
  command: string[],
  options: ProgramOptions,
): Promise<{ stdout: string; failure: string | null }> {
  const { cwd, inherited, variables = {}, confine, signal, timeoutMs, onOutput } = options;
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  // `env` takes a first argument with "=" in it for one more assignment, so a shell starts the program.
  const inside = ["/usr/bin/env", ...assignments, "/bin/sh", "-c", 'exec "$@"', "sh", ...command];
  const [file = "", ...args] = confine ? await confine(inside) : command;
  const { execa } = await import("execa");
  signal?.throwIfAborted();
  const running = execa(file, args, {
    cwd,
    env: confine ? inherited : { ...inherited, ...variables },
    extendEnv: false,
    stdin: "ignore",
    reject: false,
    buffer: !onOutput,
    maxBuffer: MAX_OUTPUT_BYTES,
    stripFinalNewline: false,
    timeout: timeoutMs,
    cancelSignal: signal,
    killDescendants: true,
  });
  let outputTail = "";
  for (const stream of onOutput ? [running.stdout, running.stderr] : []) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      outputTail = (outputTail + text).slice(-KEPT_ERROR_CHARACTERS);
      onOutput?.(text);
    });
  }
  const result = await running;
  signal?.throwIfAborted();
  const stdout = onOutput ? "" : String(result.stdout);
  if (!result.failed) return { stdout, failure: null };
  if (result.timedOut) return { stdout, failure: `it did not finish in ${(timeoutMs ?? 0) / 1000} s` };
  const output = (onOutput ? outputTail : String(result.stderr).slice(-KEPT_ERROR_CHARACTERS)).trim();
  const how =
    result.exitCode === undefined ? result.originalMessage || result.signal : `exit status ${result.exitCode}`;
  return { stdout, failure: [how, output].filter(Boolean).join(": ") };
}
