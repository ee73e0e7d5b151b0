import { randomUUID } from "node:crypto";
import { codeOf, messageOf } from "../../base/errors";
import type { Cell, CellResult, CellStatus, Output } from "../../protocol/cell";
import type { Environment, Language } from "../../protocol/environment";
import { openFindings } from "../../protocol/finding";
import type { ExecuteRequest, Execution, HostCall, HostCallHandler, Kernel } from "../kernels/kernel";
import { toCellFindings } from "../store/tables/findings";
import { triage } from "./findings";
import type { Frontend } from "./frontend";
import { CellJournal } from "./journal";
import type { KernelServices } from "./launch";
import { describeProgress } from "./notes";

/** What is kept of a running cell's output for a page that opens in the middle of it. */
const LIVE_CHARACTERS = 100_000;
const LIVE_OUTPUTS = 200;
const PROGRESS_INTERVAL_MS = 100;

export interface CellSource {
  code: string;
  language: Language;
  author: Cell["author"];
  /** The run that it is part of, for the journal. */
  runId: string;
  cellId?: string;
  notes?: string[];
  repeats?: string;
}

/** One cell, from its first appearance to its commit. */
export class CellRun {
  readonly cell: Cell;
  readonly runId: string;
  readonly journal: CellJournal;
  /** What its author should know beside the output. */
  readonly notes: string[];
  /** What the cell chose through `host.env`, for the cells after it. */
  readonly nextEnvironments: Environment[] = [];
  /** The ends of the children that it waits for. They stop when it does, and it is not over until they are. */
  readonly awaited: Promise<unknown>[] = [];
  readonly #stop = new AbortController();
  #execution: Execution | undefined;
  #saveCapture: (() => void) | undefined;
  #saveFindings: (() => void) | undefined;
  #progressTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly services: Pick<KernelServices, "store" | "provenance" | "secrets" | "kernels">,
    private readonly frontend: Pick<Frontend, "key" | "show" | "tell">,
    { cellId = randomUUID(), notes = [], runId, code, language, author, repeats }: CellSource,
  ) {
    this.runId = runId;
    this.notes = [...notes];
    this.journal = new CellJournal(services.store.journal, frontend.key, cellId, runId);
    this.cell = {
      cellId,
      ...frontend.key,
      code,
      language,
      author,
      generationId: null,
      environmentName: null,
      status: "starting",
      outputs: [],
      error: null,
      note: null,
      artifacts: [],
      findings: [],
      undoable: [],
      subCalls: null,
      ...(repeats !== undefined && { repeats }),
      startedAt: new Date().toISOString(),
      endedAt: null,
    };
  }

  /** Aborts when this cell is stopped. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  stop(): void {
    this.#stop.abort();
  }

  /** Also stored, so that a cell that waits when Assay dies is found and marked. */
  hold(status: "waiting" | "starting"): void {
    this.cell.status = status;
    this.services.store.cells.save(this.cell);
    this.show();
  }

  show(): void {
    this.frontend.show({ id: this.cell.cellId, type: "cell", cell: this.cell });
  }

  /**
   * Binds the cell to the kernel's generation, and runs it there.
   * @param repeat For a refresh: the code with its paths redirected, and the recorded seed.
   */
  async dispatch(
    kernel: Kernel,
    answer: HostCallHandler,
    repeat?: Pick<ExecuteRequest, "code" | "seed">,
  ): Promise<void> {
    const { cell, services } = this;
    const { generationId, environment } = kernel.generation;
    this.signal.throwIfAborted();
    Object.assign(cell, { generationId, environmentName: environment.environmentName, status: "running" });
    cell.startedAt = new Date().toISOString();
    services.store.cells.save(cell);
    this.show();

    const capture = await services.provenance?.begin(cell, kernel);
    const onHostCall = async (call: HostCall): Promise<unknown> => {
      try {
        const result = (await answer(call)) ?? null;
        capture?.recordHostCall(call, { result });
        return result;
      } catch (error) {
        capture?.recordHostCall(call, { error: messageOf(error) });
        throw error;
      }
    };
    const onOutput = (output: Output): void => this.#relay(output);
    const execution = await kernel.execute({
      cellId: cell.cellId,
      code: cell.code,
      ...repeat,
      signal: this.signal,
      onOutput,
      onHostCall,
    });
    this.#execution = execution;
    if (capture) {
      const { save, ...files } = await capture.finish(execution);
      Object.assign(cell, files);
      this.#saveCapture = save;
    }
    const isWatched = kernel.watchesTables && services.kernels.findingsEnabled;
    const { findings, rows } = execution;
    const { mask } = services.secrets;
    this.#takeFindings(isWatched ? mask.all({ findings, rows }) : null);
    await Promise.all(this.awaited);
    this.notes.push(...execution.notes, ...describeProgress(execution, cell.subCalls?.finished ?? 0));
    if (cell.subCalls?.reused) {
      const { reused, tokensSaved } = cell.subCalls;
      this.notes.push(`${reused} of its answers were reused from the journal, which saved ${tokensSaved} tokens.`);
    }
    // Here, before anything cuts a secret in half or stores it.
    Object.assign(cell, mask.all({ outputs: execution.outputs, error: execution.error }));
    if (execution.tables.length > 0) cell.tables = execution.tables;
    this.end(execution.status);
  }

  /** Ends a cell that could not be run, or that was stopped before it began. */
  fail(error: unknown): void {
    if (this.signal.aborted) {
      this.notes.push("The cell was stopped before it began.");
      this.end("interrupted");
    } else {
      this.cell.error = { name: codeOf(error) ?? "Error", message: messageOf(error), traceback: "" };
      this.end("error");
    }
  }

  end(status: CellStatus): void {
    clearTimeout(this.#progressTimer);
    Object.assign(this.cell, { status, note: this.notes.join("\n") || null, endedAt: new Date().toISOString() });
  }

  /** Has `store` write the ended cell, with its files and its journal. */
  commit(store: (cell: Cell, save: () => void) => void): CellResult {
    const { cell } = this;
    const status = cell.status as CellStatus;
    const { savedFigures = [] } = this.#execution ?? {};
    // The pictures go into the model's message, and are not kept a second time with the cell.
    const pictures = savedFigures.length > 0 && { savedFigures };
    store({ ...cell, ...pictures }, () => {
      this.services.store.cells.save(cell);
      this.#saveCapture?.();
      this.#saveFindings?.();
      this.journal.settle(status);
    });
    const { stdout = "", stderr = "", value = null, displays = [] } = this.#execution ?? {};
    const { cellId, generationId, error, artifacts, note } = cell;
    const findings = openFindings(cell.findings);
    const forModel = { ...(cell.tables && { tables: cell.tables }), ...pictures };
    return {
      cellId,
      generationId,
      status,
      stdout,
      stderr,
      value,
      displays,
      error,
      artifacts,
      findings,
      note,
      ...forModel,
    };
  }

  /** Adds to the progress on the cell's card. */
  countSubCalls(change: Partial<NonNullable<Cell["subCalls"]>>): void {
    if (this.cell.endedAt) return;
    const counts = (this.cell.subCalls ??= { total: 0, finished: 0, reused: 0, tokensSaved: 0 });
    for (const [name, count] of Object.entries(change)) counts[name as keyof typeof counts] += count;
    this.#progressTimer ??= setTimeout(() => {
      this.#progressTimer = undefined;
      this.show();
    }, PROGRESS_INTERVAL_MS);
  }

  /** With null, the cell is recorded as not watched. */
  #takeFindings(watched: Pick<Execution, "findings" | "rows"> | null): void {
    const { cell } = this;
    const { cellId } = cell;
    const table = this.services.store.findings;
    const findings = triage(watched?.findings ?? [], (id) => table.isKnown(id, cell));
    cell.findings = toCellFindings(findings.map((finding) => ({ ...finding, cellId, dismissed: false })));
    this.#saveFindings = () => table.save(cellId, findings, watched?.rows ?? null);
  }

  #relay(output: Output): void {
    const { outputs, cellId } = this.cell;
    const last = outputs.at(-1);
    if (output.type === "stream" && last?.type === "stream" && last.name === output.name) {
      last.text = (last.text + output.text).slice(-LIVE_CHARACTERS);
    } else if (outputs.push({ ...output }) > LIVE_OUTPUTS) outputs.shift();
    this.frontend.tell({ type: "cell.output", cellId, output });
  }
}
