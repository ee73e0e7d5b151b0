import type { CellError, Display, Output } from "../../protocol/cell";

/** What running a cell gave. Every text is bounded: past the limit, its head and tail are kept with a count. */
export interface Execution {
  status: "ok" | "error" | "interrupted" | "crashed";
  stdout: string;
  stderr: string;
  /** The repr of a trailing expression. */
  value: string | null;
  displays: Display[];
  /** All of the above in the order shown, with carriage returns applied and colours kept. */
  outputs: Output[];
  error: CellError | null;
  /** After an error or an interrupt: how far the cell got. */
  progress: { line: number | null; assigned: { name: string; type: string; length: number | null }[] } | null;
  /** Sentences that the model must hear: a reloaded module, a restored `host`, where the full output is. */
  notes: string[];
  /** What each of the kernel's observers saw, by its name; parsed by whoever asked for the observer. */
  observations: Record<string, unknown>;
}

/** Calls a service of the worker, such as `inspection.variables`. */
export type ServiceRequest = (method: string, params: unknown, signal?: AbortSignal) => Promise<unknown>;

/** A call of the `host` API from inside a cell. */
export interface HostCall {
  /** As written after `host.`: `llm`, `env.use`. */
  method: string;
  /** The arguments, under their Python names. */
  params: unknown;
  /** Aborts when the cell ends or is interrupted. */
  signal: AbortSignal;
  /** Reaches the worker's services while the cell waits for this call. */
  request: ServiceRequest;
}

/** Resolves to the call's JSON result. A rejection becomes a `RuntimeError` in the cell, with its message. */
export type HostCallHandler = (call: HostCall) => Promise<unknown>;

export interface ExecuteRequest {
  cellId: string;
  code: string;
  /** Aborting interrupts the cell, and kills the kernel if it has not stopped after a grace period. */
  signal: AbortSignal;
  /** Live output, at a bounded rate. Must not throw. */
  onOutput(output: Output): void;
  onHostCall: HostCallHandler;
}
