import { AssayError, codeOf } from "../base/errors";
import type { RunResult } from "../core/agent/hooks";
import type { TurnOutcome } from "../core/sessions/turn";

/** A run failed: through its provider, its environment or a fault of Assay's. A cell's exception is no such failure. */
export class RunError extends AssayError {
  /** The work so far, with the stop reason `error`. */
  readonly result: RunResult;

  constructor(result: RunResult, cause: unknown) {
    super(codeOf(cause) ?? "run.failed", result.error ?? "The run failed.", { cause });
    this.name = "RunError";
    this.result = result;
  }
}

/** @internal */
export function resultOrThrow({ result, fault }: TurnOutcome): RunResult {
  if (result.stopReason === "error") throw new RunError(result, fault);
  return result;
}
