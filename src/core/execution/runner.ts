import { AssayError } from "../../base/errors";
import { fenced } from "../../base/text";
import type { Verdict } from "../../protocol/approval";
import type { Cell, CellResult } from "../../protocol/cell";
import type { Language, Selection } from "../../protocol/environment";
import type { HostCall, Kernel, KernelContext } from "../kernels/kernel";
import { CellRun, type CellSource } from "./cell-run";
import { KernelSlot, type SlotOptions } from "./kernel-slot";
import { expectLaunches, launch, targetOf } from "./launch";

export interface RunnerOptions extends Omit<SlotOptions, "language" | "onChange"> {
  /** Throws unless code may run in this workspace. */
  checkTrust(): void;
  /** Gives a new foreground Python kernel the variables that it starts with. */
  initialize?(kernel: Kernel, signal: AbortSignal): Promise<void>;
}

export interface CellRequest extends CellSource {
  /** Aborting stops the cell. */
  signal: AbortSignal;
  /** Absent for a cell that needs nobody's consent. */
  approval?: { needed(): boolean; ask(cell: Cell, signal: AbortSignal): Promise<Verdict> };
  onHostCall(call: HostCall, cell: CellRun, kernel: Kernel): Promise<unknown>;
  /** Stores the ended cell by calling `save`, in one transaction with whatever else tells of it, and then shows it. */
  commit: (cell: Cell, save: () => void) => void;
  /** The error that a cell is stored with when this fault kept it from running. By default, the fault itself. */
  errorFor?(fault: unknown): unknown;
}

export interface CellOutcome {
  result: CellResult;
  /** What kept the cell from running, unless it was refused or stopped. */
  fault?: unknown;
}

/** Runs the cells of one frontend, on the kernels that it keeps for it. */
export class CellRunner {
  readonly kernels: Record<Language, KernelSlot>;
  /** The variable `context` of the next Python cell. Like any variable, it stays until another is given. */
  context: (KernelContext & { description: string }) | null = null;
  /** Each with a promise of its end. */
  readonly #cells = new Map<CellRun, Promise<unknown>>();
  /** The context that each initialized kernel has. */
  readonly #contexts = new WeakMap<Kernel, KernelContext | null>();

  constructor(private readonly options: RunnerOptions) {
    const onChange = (): void => options.frontend.tell({ type: "restorable", restorable: this.restorable });
    this.kernels = {
      python: new KernelSlot({ ...options, language: "python", onChange }),
      r: new KernelSlot({ ...options, language: "r", onChange, preload: undefined }),
    };
  }

  get slots(): KernelSlot[] {
    return Object.values(this.kernels);
  }

  /** Whether a checkpoint holds variables that no kernel has. */
  get restorable(): boolean {
    return this.slots.some((slot) => slot.restorable);
  }

  /** The cells that wait or run, background ones included. */
  get cells(): CellRun[] {
    return [...this.#cells.keys()];
  }

  /** What the next cell should run on. */
  selection(signal?: AbortSignal): Promise<Selection> {
    return this.options.choice.current(signal);
  }

  /** Whatever happens, the cell is stored. Rejects only if that fails. */
  async run(request: CellRequest): Promise<CellOutcome> {
    const { services, frontend } = this.options;
    const cell = new CellRun(services, frontend, request);
    const stop = (): void => cell.stop();
    if (request.signal.aborted) stop();
    request.signal.addEventListener("abort", stop);
    const ended = Promise.withResolvers<undefined>();
    this.#cells.set(cell, ended.promise);
    try {
      return { result: await this.#run(cell, request) };
    } catch (fault) {
      if (cell.cell.endedAt) throw fault;
      cell.fail(request.errorFor?.(fault) ?? fault);
      return { result: cell.commit(request.commit), ...(!cell.signal.aborted && { fault }) };
    } finally {
      this.#cells.delete(cell);
      ended.resolve(undefined);
      request.signal.removeEventListener("abort", stop);
    }
  }

  /** Gives later kernels a head start on importing these modules, until `wanted` resolves. */
  expectKernels(selection: Selection, modules: string[], wanted: Promise<unknown>): void {
    if (!this.options.sandboxed()) expectLaunches(this.options.services, selection, modules, wanted);
  }

  /** A cell cannot leave the sandbox by starting another. */
  checkSandbox(kernel: Kernel): void {
    if (!kernel.sandboxed || this.options.sandboxed()) return;
    throw new AssayError("sandbox.changed", "This cell is in the sandbox, and a background cell no longer would be.", {
      remedy: "Start the background cell from a later cell.",
    });
  }

  /** Stops the cells that match, or all. Their kernels keep their variables. Resolves when they have ended. */
  async stop(matches: (cell: CellRun) => boolean = () => true): Promise<void> {
    const stopping = [...this.#cells].filter(([cell]) => matches(cell));
    for (const [cell] of stopping) cell.stop();
    await Promise.all(stopping.map(([, ended]) => ended));
  }

  /** Once for each change: whether the next cells will see the variables of the earlier ones. */
  async news(signal: AbortSignal): Promise<string[]> {
    return (await Promise.all(this.slots.map((slot) => slot.news(signal)))).flatMap((news) => news ?? []);
  }

  /** Ends the kernels. The next cell finds a new one, with nothing in it. */
  async reset(options: { checkpoint: boolean }): Promise<void> {
    await Promise.all(this.slots.map((slot) => slot.end("restarted", options)));
    this.context = null;
  }

  async close(): Promise<void> {
    await Promise.all([this.stop(), ...this.slots.map((slot) => slot.close())]);
  }

  async #run(cell: CellRun, request: CellRequest): Promise<CellResult> {
    const { commit } = request;
    let { approval } = request;
    const refused = async (): Promise<boolean> => {
      if (!approval?.needed()) return false;
      await askApproval(cell, approval);
      approval = undefined;
      return cell.cell.status === "denied";
    };
    const dispatch = (kernel: Kernel): Promise<void> =>
      cell.dispatch(kernel, (call) => request.onHostCall(call, cell, kernel));

    this.options.checkTrust();
    if (approval && (await refused())) return cell.commit(commit);
    if (request.author === "background") {
      await this.#inOwnKernel(cell, dispatch);
      return cell.commit(commit);
    }

    const slot = this.kernels[request.language];
    if (!slot.idle) cell.hold("starting");
    return slot.use(cell.signal, cell.notes, async (kernel) => {
      if (request.language === "python") await this.#prepare(kernel, cell.signal);
      // The approval mode may have changed while the cell waited for its kernel.
      if (await refused()) return cell.commit(commit);
      await dispatch(kernel);
      const result = cell.commit(commit);
      for (const environment of cell.nextEnvironments) this.options.choice.choose(environment);
      slot.afterCell();
      return result;
    });
  }

  async #inOwnKernel(cell: CellRun, work: (kernel: Kernel) => Promise<void>): Promise<void> {
    const { services, sandboxed } = this.options;
    const { signal } = cell;
    cell.hold("starting");
    const selection = await this.selection(signal);
    const target = await targetOf(services.environments, selection, cell.cell.language, sandboxed(), signal);
    const kernel = await launch({ ...this.options, preload: undefined }, target, { role: "background", signal });
    try {
      await work(kernel);
    } finally {
      await kernel.close("closed");
    }
  }

  async #prepare(kernel: Kernel, signal: AbortSignal): Promise<void> {
    if (!this.#contexts.has(kernel)) {
      await this.options.initialize?.(kernel, signal);
      this.#contexts.set(kernel, null);
    }
    const { context } = this;
    if (context && this.#contexts.get(kernel) !== context) {
      await kernel.setContext(context, signal);
      this.options.services.provenance?.noteContext(kernel, context);
      this.#contexts.set(kernel, context);
    }
  }
}

/** Ends a cell that is refused, and takes over the user's edits to one that is not. */
async function askApproval(run: CellRun, approval: NonNullable<CellRequest["approval"]>): Promise<void> {
  const { cell } = run;
  run.hold("waiting");
  const verdict = await approval.ask(cell, run.signal);
  if (!verdict.granted) {
    run.notes.push(verdict.reason);
    run.end("denied");
  } else if (verdict.code !== undefined && verdict.code !== cell.code) {
    cell.code = verdict.code;
    run.notes.push(`The user edited the cell first. This is what ran:\n${fenced(cell.code, cell.language)}`);
  }
}
