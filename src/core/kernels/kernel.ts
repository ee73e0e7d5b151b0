import type { CellError, Display, Output, SavedFigure } from "../../protocol/cell";
import type { EndedReason, Generation } from "../../protocol/generation";
import type { ReportedFinding, ReportedRowStep } from "./watching";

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
  /** The errors that `mayFail` let pass. */
  passedOver?: { line: number; error: string }[];
  /** Sentences that the model must hear: a reloaded module, a restored `host`, where the full output is. */
  notes: string[];
  /** Both are empty unless the kernel watches tables. */
  findings: ReportedFinding[];
  rows: ReportedRowStep[];
  /** A line for each table that the cell made or reshaped. */
  tables: string[];
  savedFigures: SavedFigure[];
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
  /** The line that the cell had reached, where the kernel can tell. */
  line?: number;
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
  /** That of a recorded cell, to draw its random numbers again. */
  seed?: string;
  /** The cell goes on after an error in a top-level statement that begins at one of these lines. */
  mayFail?: number[];
  /** Aborting interrupts the cell, and kills the kernel if it has not stopped after a grace period. */
  signal: AbortSignal;
  /** Live output, at a bounded rate. Must not throw. */
  onOutput(output: Output): void;
  onHostCall: HostCallHandler;
}

/** One running interpreter, with its generation. */
export interface Kernel {
  readonly generation: Generation;
  readonly alive: boolean;
  /** Whether a cell is running or waiting to. */
  readonly busy: boolean;
  /** Resolves to the closed generation, and never rejects. */
  readonly ended: Promise<Generation>;
  /** Whether it sees this machine's files, under the same paths. */
  readonly sharesFiles: boolean;
  readonly sandboxed: boolean;
  /** Whether it reports findings and counts of rows. */
  readonly watchesTables: boolean;
  readonly cwd: string;
  /** Its private temporary folder, on its side. */
  readonly scratch: string;

  /** A crash is a result, never a rejection. */
  execute(request: ExecuteRequest): Promise<Execution>;
  /**
   * Calls a service of the worker, after the cells and requests before it. An `idle` request is interrupted, and
   * rejects with `kernel.preempted`, as soon as a cell or an ordinary request arrives.
   */
  request(method: string, params: unknown, signal?: AbortSignal, options?: { idle?: boolean }): Promise<unknown>;
  /** Sets or removes the variable `context` of a Python kernel. */
  setContext(context: KernelContext | null, signal: AbortSignal): Promise<void>;
  /** `there` is a path on the kernel's side, absolute or from its `cwd`. Files travel also while a cell runs. */
  fetchFile(there: string, here: string, signal?: AbortSignal): Promise<void>;
  sendFile(here: string, there: string, signal?: AbortSignal): Promise<void>;
  /** Ends the process tree, also in the middle of a cell, and closes the generation. Twice is harmless. */
  close(reason: EndedReason): Promise<void>;
}

/** The value of the variable `context`. */
export interface KernelContext {
  text: string;
  /** Whether the kernel parses the text. */
  json: boolean;
}
