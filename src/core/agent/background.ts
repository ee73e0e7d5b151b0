import { AssayError, messageOf } from "../../base/errors";
import type { Cell } from "../../protocol/cell";
import { CellRun } from "../cells/cell-run";
import { launch, targetOf } from "../cells/launch";
import { printedText } from "../cells/report";
import type { Agent } from "./agent";
import { answerHostCall } from "./host/calls";
import type { Run } from "./run";

/** What `host.exec_peek` gives. */
export interface Peek {
  status: string;
  stdout: string;
  stderr: string;
  /** All that it showed, values and displays included. */
  output: string;
  error: string | null;
}

/** An agent's cells that each run in a kernel of their own while the conversation goes on. */
export class BackgroundCells {
  readonly #running = new Map<string, { cell: CellRun; run: Run; done: Promise<void> }>();
  readonly #unreported = new Map<string, string>();

  constructor(private readonly agent: Agent) {}

  get count(): number {
    return this.#running.size;
  }

  /** The cell outlives the run, unless that run is stopped. Returns its id. */
  start(run: Run, code: string): string {
    const { agent } = this;
    const { liveKernels } = agent.services.settings.config.limits;
    if ([...agent.tree.agents.values()].reduce((sum, { background }) => sum + background.count, 0) >= liveKernels) {
      throw new AssayError("limit.kernels", `${liveKernels} background cells are running (limits.liveKernels).`, {
        remedy: "Wait for one to end, or interrupt one.",
      });
    }
    const cell = new CellRun(agent.services, agent.transcript, run.id, {
      code,
      language: "python",
      author: "background",
    });
    const { cellId } = cell.cell;
    cell.hold("starting");
    agent.transcript.append({ entryId: cellId, view: { type: "cell" } });
    const done = agent
      .attend(cell, run.signal, () => this.#run(run, cell))
      .catch((error: unknown) => agent.services.log.warn(`A background cell was not stored. ${messageOf(error)}`))
      .finally(() => this.#running.delete(cellId));
    this.#running.set(cellId, { cell, run, done });
    return cellId;
  }

  peek(cellId: string): Peek {
    const running = this.#running.get(cellId)?.cell.cell;
    const { status, outputs, error } = running ?? this.#stored(cellId);
    this.#unreported.delete(cellId);
    const stream = (name: string): string =>
      outputs.map((output) => (output.type === "stream" && output.name === name ? output.text : "")).join("");
    return {
      status: running ? "running" : status,
      stdout: stream("stdout"),
      stderr: stream("stderr"),
      output: printedText(outputs),
      error: error && (error.traceback || error.message),
    };
  }

  /** Resolves when the cell has ended. */
  async interrupt(cellId: string): Promise<Peek> {
    const running = this.#running.get(cellId);
    running?.cell.stop();
    await running?.done;
    return this.peek(cellId);
  }

  /** One sentence for each cell that has ended unseen. */
  takeNews(): string[] {
    const news = [...this.#unreported].map(
      ([id, status]) => `A background cell ended (${status}): host.exec_peek("${id}")`,
    );
    this.#unreported.clear();
    return news;
  }

  /** Resolves when the cells that a run started have ended. */
  async ended(run: Run): Promise<void> {
    await Promise.all([...this.#running.values()].filter((job) => job.run === run).map(({ done }) => done));
  }

  async #run(run: Run, cell: CellRun): Promise<void> {
    const { agent } = this;
    const { signal } = cell;
    try {
      const target = await targetOf(agent.services, await agent.choice.current(signal), "python", signal);
      const kernel = await launch(agent, target, "background", signal);
      try {
        await cell.dispatch(kernel, (call) => answerHostCall({ agent, run, cell, kernel }, call));
      } finally {
        await kernel.close("closed");
      }
    } catch (error) {
      cell.fail(error);
    }
    this.#unreported.set(cell.cell.cellId, cell.commit().status);
  }

  #stored(cellId: string): Cell {
    const cell = this.agent.services.store.cells.get(cellId);
    if (cell?.author === "background" && cell.agentId === this.agent.key.agentId) return cell;
    throw new AssayError("usage.unknown-cell", `unknown background cell "${cellId}".`, {
      remedy: "Give an id that host.exec_background returned to this agent.",
    });
  }
}
