import { randomUUID } from "node:crypto";
import { findingsText, printedText } from "../../base/cell-report";
import { AssayError, messageOf } from "../../base/errors";
import type { Log } from "../../base/log";
import type { Cell } from "../../protocol/cell";
import type { CellRequest, CellRunner } from "../execution/runner";
import type { Store } from "../store/store";
import type { Transcript } from "../transcript/transcript";

/** What `host.exec_peek` gives. */
export interface Peek {
  status: string;
  stdout: string;
  stderr: string;
  /** All that it showed, values and displays included. */
  output: string;
  error: string | null;
}

/** What an agent is told of its cells that run, each in a kernel of its own, while the conversation goes on. */
export class BackgroundCells {
  /** The cells that have ended unseen. */
  readonly #unreported = new Map<string, Pick<Cell, "status" | "findings">>();

  constructor(
    private readonly runner: CellRunner,
    private readonly transcript: Transcript,
    private readonly store: Store,
    private readonly log: Log,
  ) {}

  get running(): Cell[] {
    return this.runner.cells.map(({ cell }) => cell).filter(({ author }) => author === "background");
  }

  /** Returns the cell's id. */
  start(request: Pick<CellRequest, "code" | "runId" | "signal" | "onHostCall">): string {
    const cellId = randomUUID();
    const commit = (cell: Cell, save: () => void): void => {
      this.store.write(save);
      this.#unreported.set(cellId, { status: cell.status, findings: cell.findings });
      this.transcript.settle({ id: cellId, type: "cell", cell });
    };
    this.runner
      .run({ ...request, cellId, language: "python", author: "background", commit })
      .catch((error: unknown) => {
        this.transcript.withdraw(cellId);
        this.log.warn(`A background cell was not stored. ${messageOf(error)}`);
      });
    this.transcript.append({ entryId: cellId, view: { type: "cell" } });
    return cellId;
  }

  peek(cellId: string): Peek {
    const { status, outputs, error, findings } = this.#find(cellId);
    this.#unreported.delete(cellId);
    const stream = (name: string): string =>
      outputs.map((output) => (output.type === "stream" && output.name === name ? output.text : "")).join("");
    return {
      status: this.running.some((cell) => cell.cellId === cellId) ? "running" : status,
      stdout: stream("stdout"),
      stderr: stream("stderr"),
      output: [printedText(outputs), findingsText(findings)].filter(Boolean).join("\n"),
      error: error && (error.traceback || error.message),
    };
  }

  /** Resolves when the cell has ended. */
  async interrupt(cellId: string): Promise<Peek> {
    const wanted = this.#find(cellId);
    await this.runner.stop(({ cell }) => cell === wanted);
    return this.peek(cellId);
  }

  /** One sentence for each cell that has ended unseen. */
  takeNews(): string[] {
    const news = [...this.#unreported].map(([id, { status, findings }]) =>
      `A background cell ended (${status}): host.exec_peek("${id}")\n${findingsText(findings)}`.trimEnd(),
    );
    this.#unreported.clear();
    return news;
  }

  /** Stops the cells that a run started, and resolves when they have ended. */
  stopAll(runId: string): Promise<void> {
    return this.runner.stop((run) => run.cell.author === "background" && run.runId === runId);
  }

  #find(cellId: string): Cell {
    const cell = this.running.find((running) => running.cellId === cellId) ?? this.store.cells.get(cellId);
    if (cell?.author === "background" && cell.agentId === this.transcript.key.agentId) return cell;
    throw new AssayError("usage.unknown-cell", `unknown background cell "${cellId}".`, {
      remedy: "Give an id that host.exec_background returned to this agent.",
    });
  }
}
