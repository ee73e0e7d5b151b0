import { codeOf, messageOf } from "../../base/errors";
import { log } from "./terminal";

/** As a shell reports them: 128 and the signal's number. */
const SIGNAL_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };
const CLOSED_PIPE_CODE = 141;
/** `npx` passes on the Ctrl-C that the terminal has already sent to both. */
const ECHO_MS = 500;

const controller = new AbortController();

/** Aborts on Ctrl-C, on a request to end, and when the output can no longer be written. */
export const stopping = controller.signal;

/** The first signal lets the command end its kernels and records. A later one ends the process at once. */
export function watchForStop(): void {
  let firstSignalAt: number | undefined;
  for (const [signal, code] of Object.entries(SIGNAL_CODES)) {
    process.on(signal, () => {
      firstSignalAt ??= performance.now();
      if (performance.now() - firstSignalAt > ECHO_MS) process.exit(code);
      stop(code);
    });
  }
  process.stdout.on("error", (error) => {
    const closed = codeOf(error) === "EPIPE";
    if (!closed && !stopping.aborted) log.warn(`The output could not be written (${messageOf(error)}).`);
    stop(closed ? CLOSED_PIPE_CODE : EXIT.failed);
  });
  // Progress that nobody reads is no reason to give up the work.
  process.stderr.on("error", () => undefined);
}

function stop(exitCode: number): void {
  if (stopping.aborted) return;
  process.on("exit", () => (process.exitCode = exitCode));
  controller.abort();
}

export const EXIT = { ok: 0, failed: 1, usage: 2 } as const;

/** A run that failed over its config is bad config too. */
export function exitCodeFor(error: unknown): number {
  const causes = [error, error instanceof Error ? error.cause : undefined];
  return causes.some((cause) => /^(config|usage)\./.test(codeOf(cause) ?? "")) ? EXIT.usage : EXIT.failed;
}
