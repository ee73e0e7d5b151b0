/** A fault of the surroundings (config, disk, interpreter, provider), as opposed to a cell's own exception. */
export class AssayError extends Error {
  /** Stable and dotted, by area: `kernel.start`, `store.full`. The `config.` and `usage.` areas are the caller's. */
  readonly code: string;
  /** What to do next. It is also the last sentence of `message`. */
  readonly remedy: string | undefined;

  constructor(code: string, problem: string, options: { remedy?: string; cause?: unknown } = {}) {
    // A problem may end in another program's words, which have no full stop.
    const stop = /[\p{L}\p{N}]$/u.test(problem) ? "." : "";
    super(options.remedy ? `${problem}${stop} ${options.remedy}` : problem, { cause: options.cause });
    this.name = "AssayError";
    this.code = code;
    this.remedy = options.remedy;
  }
}

export function closedError(): AssayError {
  return new AssayError("usage.closed", "This Assay is closed.", { remedy: "Open another with Assay.fromConfig." });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The message without its remedy, for an error that gives a better one. */
export function problemOf(error: unknown): string {
  const remedy = error instanceof AssayError ? error.remedy : undefined;
  return remedy ? messageOf(error).slice(0, -remedy.length).trimEnd() : messageOf(error);
}

/** The `code` of a system, SQLite or Assay error. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** `fetch` says only "fetch failed", and keeps the reason in a cause. */
export function innermostMessage(error: unknown): string {
  if (error instanceof Error && error.cause instanceof Error) return innermostMessage(error.cause);
  return messageOf(error) || (codeOf(error) ?? "no reason given");
}
