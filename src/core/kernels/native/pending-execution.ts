import { setMaxListeners } from "node:events";
import { abortable } from "../../../base/waiting";
import type { ExecuteRequest, Execution } from "../kernel";
import { OutputCollector } from "../output/collector";
import type { Connection } from "./connection";
import { displaySchema, outcomeSchema, outputSchema, spilledSchema, type Outcome } from "./messages";

/** An `execute` request that the worker has not answered yet. It collects the output and answers `host` calls. */
export class PendingExecution {
  readonly #output: OutputCollector;
  /** Made at the first `host` call, since most cells make none. */
  #calls: AbortController | undefined;

  constructor(
    private readonly request: ExecuteRequest,
    private readonly connection: Connection,
  ) {
    this.#output = new OutputCollector((output) => request.onOutput(output));
  }

  receive(method: string, params: unknown, id: number | undefined): unknown {
    if (method === "output") {
      const { name, text } = outputSchema.parse(params);
      this.#output.write(name, text);
    } else if (method === "display") {
      this.#output.display(displaySchema.parse(params));
      return this.#output.full;
    } else if (method === "spilled") this.#output.spill = spilledSchema.parse(params).path;
    else if (method.startsWith("host.") && id !== undefined) return this.#answer(method.slice(5), params, id);
    return null;
  }

  /** Ends the `host` calls in progress, and refuses later ones. */
  stopCalls(): void {
    this.#calls?.abort(new Error("The cell has ended or was stopped."));
  }

  finish({ valueDisplayed, ...outcome }: Outcome): Execution {
    // A library may turn the interrupt into an error of its own.
    const status = outcome.status === "error" && this.request.signal.aborted ? "interrupted" : outcome.status;
    const shown = this.#output.finish(valueDisplayed ? null : outcome.value);
    return { ...outcome, ...shown, status, notes: [...outcome.notes, ...shown.notes] };
  }

  /** The worker's own code failed, perhaps because the cell changed something that it uses. The variables remain. */
  fail(problem: string): Execution {
    const error = { name: "KernelError", message: `The kernel could not finish the cell: ${problem}`, traceback: "" };
    return this.finish(outcomeSchema.parse({ status: "error", error }));
  }

  crash(cause: string): Execution {
    const error = { name: "KernelCrash", message: cause, traceback: "" };
    // The spill file has gone with the kernel.
    this.#output.spill = undefined;
    const unreported = {
      value: null,
      progress: null,
      findings: [],
      rows: [],
      tables: [],
      savedFigures: [],
      observations: {},
    };
    return { ...this.#output.finish(null), ...unreported, status: "crashed", error };
  }

  async #answer(method: string, params: unknown, id: number): Promise<unknown> {
    const { signal } = (this.#calls ??= new AbortController());
    // Each thread of the cell may have a call waiting.
    setMaxListeners(0, signal);
    if (this.request.signal.aborted) this.stopCalls();
    signal.throwIfAborted();
    const request = (service: string, serviceParams: unknown, own?: AbortSignal): Promise<unknown> =>
      abortable(this.connection.call(service, serviceParams, id).result, own ? AbortSignal.any([own, signal]) : signal);
    const { _line: at, ...given } = (params ?? {}) as Record<string, unknown>;
    const line = typeof at === "number" ? at : undefined;
    return abortable(this.request.onHostCall({ method, params: given, line, signal, request }), signal);
  }
}
