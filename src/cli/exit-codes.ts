import { codeOf } from "../base/errors";

export const EXIT = { ok: 0, failed: 1, usage: 2 } as const;

/** A run that failed over its config is bad config too. */
export function exitCodeFor(error: unknown): number {
  const causes = [error, error instanceof Error ? error.cause : undefined];
  return causes.some((cause) => /^(config|usage)\./.test(codeOf(cause) ?? "")) ? EXIT.usage : EXIT.failed;
}
