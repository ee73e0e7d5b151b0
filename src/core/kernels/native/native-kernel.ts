import { AssayError, codeOf, messageOf } from "../../../base/errors";
import { abortable, Mutex } from "../../../base/waiting";
import type { EndedReason, Generation } from "../../../protocol/generation";
import type { ExecuteRequest, Execution, Kernel, KernelContext } from "../kernel";
import type { Launch } from "../launchers/launcher";
import { OutputBetweenCells } from "../output/between-cells";
import { seedOfCell } from "../seeds";
import type { Connection } from "./connection";
import { outcomeSchema, outputSchema, type Spawned } from "./messages";
import { PendingExecution } from "./pending-execution";
import { download, piecesOfFile, piecesOfText, upload } from "./transfer";

/** An interrupt is repeated, because code can swallow one. */
const REPEAT_MS = 500;
/** Subprocesses hear it again less often, so that they can clean up. One that was just starting missed the first. */
const REPEATS_FOR_GROUP = 4;

export interface KernelParts extends Pick<Spawned, "cwd" | "scratch"> {
  connection: Connection;
  generation: Generation;
  sharesFiles: boolean;
  sandboxed: boolean;
  watchesTables: boolean;
  /** How long an interrupted cell may go on before its kernel is killed. */
  graceMs: number;
  annotate: Launch["annotate"];
  /** Closes the record. Must not throw. */
  closeGeneration(reason: EndedReason, detail: string | null): Generation;
}

/** A kernel that is one of Assay's own workers, reached through its supervisor. */
export class NativeKernel implements Kernel {
  readonly ended: Promise<Generation>;
  readonly sharesFiles: boolean;
  readonly sandboxed: boolean;
  readonly watchesTables: boolean;
  readonly cwd: string;
  readonly scratch: string;
  readonly #connection: Connection;
  readonly #graceMs: number;
  readonly #annotate: Launch["annotate"];
  readonly #mutex = new Mutex();
  readonly #betweenCells = new OutputBetweenCells();
  /** Of the idle requests that are running or waiting. */
  readonly #idleRequests = new Set<AbortController>();
  #generation: Generation;
  #cell: PendingExecution | undefined;
  #cells = 0;
  #reason: EndedReason | undefined;

  constructor(parts: KernelParts) {
    ({ sharesFiles: this.sharesFiles, sandboxed: this.sandboxed, cwd: this.cwd, scratch: this.scratch } = parts);
    this.watchesTables = parts.watchesTables;
    this.#connection = parts.connection;
    this.#generation = parts.generation;
    this.#graceMs = parts.graceMs;
    this.#annotate = parts.annotate;
    this.#connection.listener = (method, params, id) => {
      if (this.#cell) return this.#cell.receive(method, params, id);
      // During a request it is more likely Assay's own doing, such as a warning from a variable that is being saved.
      if (method === "output" && !this.#mutex.busy) this.#betweenCells.write(outputSchema.parse(params).text);
      return method.startsWith("host.") && id !== undefined
        ? Promise.reject(new Error(`${method} is not available after its cell has ended.`))
        : null;
    };
    this.ended = this.#connection.ended.then((cause) => {
      this.#generation = parts.closeGeneration(this.#reason ?? "crashed", this.#reason ? null : cause);
      return this.#generation;
    });
  }

  get generation(): Generation {
    return this.#generation;
  }

  get alive(): boolean {
    return this.#connection.open;
  }

  get busy(): boolean {
    return this.#cells > 0;
  }

  async execute(request: ExecuteRequest): Promise<Execution> {
    const cell = new PendingExecution(request, this.#connection);
    this.#cells += 1;
    this.#preempt();
    try {
      return await this.#mutex.run(() => this.#run(cell, request), request.signal);
    } catch {
      return cell.finish(
        outcomeSchema.parse({ status: "interrupted", notes: ["The cell was stopped before it began."] }),
      );
    } finally {
      this.#cells -= 1;
    }
  }

  async request(method: string, params: unknown, signal?: AbortSignal, options?: { idle?: boolean }): Promise<unknown> {
    const preemption = new AbortController();
    if (options?.idle) this.#idleRequests.add(preemption);
    else this.#preempt();
    const stop = signal ? AbortSignal.any([signal, preemption.signal]) : preemption.signal;
    const work = (): Promise<unknown> => {
      stop.throwIfAborted();
      return this.#call(method, params, stop);
    };
    try {
      // The caller is released at once; the turn lasts until the worker has answered.
      return await abortable(this.#mutex.run(work, stop), stop);
    } finally {
      this.#idleRequests.delete(preemption);
    }
  }

  async setContext(context: KernelContext | null, signal: AbortSignal): Promise<void> {
    const path = `${this.scratch}/context`;
    if (context) await upload(this.#connection, piecesOfText(context.text), path, signal);
    await this.request(context ? "context.load" : "context.clear", { path, json: context?.json }, signal);
  }

  fetchFile(there: string, here: string, signal?: AbortSignal): Promise<void> {
    return download(this.#connection, there, here, signal);
  }

  sendFile(here: string, there: string, signal?: AbortSignal): Promise<void> {
    return upload(this.#connection, piecesOfFile(here), there, signal);
  }

  async close(reason: EndedReason): Promise<void> {
    if (this.alive) this.#reason = reason;
    this.#preempt();
    this.#connection.close(`The kernel was ${reason === "restarted" ? "restarted" : "shut down"}.`);
    await this.ended;
  }

  async #run(cell: PendingExecution, request: ExecuteRequest): Promise<Execution> {
    const { cellId, code, mayFail, signal, seed = seedOfCell(this.#generation.seed, cellId) } = request;
    signal.throwIfAborted();
    this.#cell = cell;
    try {
      const execution = cell.finish(
        outcomeSchema.parse(await this.#call("execute", { cellId, code, seed, mayFail }, signal, cell)),
      );
      const notes = [...this.#betweenCells.takeNotes(), ...execution.notes, ...(this.#annotate?.(execution) ?? [])];
      return { ...execution, notes };
    } catch (error) {
      if (codeOf(error) === "kernel.request") return cell.fail(messageOf(error));
      if (codeOf(error) !== "kernel.ended") this.#connection.close(`The kernel failed: ${messageOf(error)}`);
      await this.ended;
      return cell.crash(await this.#connection.ended);
    } finally {
      this.#cell = undefined;
      cell.stopCalls();
    }
  }

  /** Only a cell is worth the kernel's life: a service that is slow to stop is waited for. */
  async #call(method: string, params: unknown, signal: AbortSignal, cell?: PendingExecution): Promise<unknown> {
    const connection = this.#connection;
    const { id, result } = connection.call(method, params);
    let repeating: NodeJS.Timeout | undefined;
    let grace: NodeJS.Timeout | undefined;
    const interrupt = (): void => {
      connection.notify("interrupt", { id, group: cell !== undefined });
      let repeats = 0;
      repeating = setInterval(() => {
        connection.notify("interrupt", { id, group: cell !== undefined && ++repeats % REPEATS_FOR_GROUP === 0 });
      }, REPEAT_MS);
      if (!cell) return;
      cell.stopCalls();
      const cause = `The cell did not stop within ${this.#graceMs / 1000} seconds, so its kernel was killed and its variables are gone.`;
      grace = setTimeout(() => connection.close(cause), this.#graceMs);
    };
    signal.addEventListener("abort", interrupt, { once: true });
    try {
      return await result;
    } finally {
      signal.removeEventListener("abort", interrupt);
      clearInterval(repeating);
      clearTimeout(grace);
    }
  }

  #preempt(): void {
    for (const preemption of this.#idleRequests)
      preemption.abort(
        new AssayError("kernel.preempted", "The kernel has other work.", {
          remedy: "Ask again when it is idle.",
        }),
      );
  }
}
