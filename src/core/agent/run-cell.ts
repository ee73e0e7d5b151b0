import { codeOf, messageOf } from "../../base/errors";
import { fenced } from "../../base/text";
import type { CellResult } from "../../protocol/cell";
import { CellRun, type CellSource, type Submission } from "../cells/cell-run";
import type { Agent } from "./agent";
import { answerHostCall } from "./host/calls";
import type { Run } from "./run";

/** Faults that the model can work around. Any other needs the user, and ends the run. */
const FOR_THE_MODEL = new Set<string | undefined>(["environment.no-r", "environment.switch"]);

export interface CellOutcome {
  result: CellResult;
  submission?: Submission;
}

/** Runs a cell in the agent's foreground kernel. Whatever happens, the cell is stored and the model hears of it. */
export function runCell(agent: Agent, run: Run, source: CellSource, toolCallId?: string): Promise<CellOutcome> {
  const { services } = agent;
  const cell = new CellRun(services, agent.transcript, run.id, source);
  const slot = agent.kernels[source.language];
  let approved = source.author !== "model";
  const denied = async (): Promise<boolean> => {
    if (approved || !agent.tree.approvals.needed("run_cell", "write")) return false;
    approved = await approve(agent, cell);
    return !approved;
  };

  return agent.attend(cell, run.signal, async () => {
    try {
      services.checkTrust();
      if (await denied()) return { result: cell.commit(toolCallId) };
      if (!slot.idle) cell.hold("starting");
      return await slot.use(cell.signal, cell.notes, async (kernel) => {
        // The mode may have changed while the cell waited for its kernel.
        if (await denied()) return { result: cell.commit(toolCallId) };
        await cell.dispatch(kernel, (call) => answerHostCall({ agent, run, cell, kernel }, call));
        const result = cell.commit(toolCallId);
        for (const environment of cell.deferred.environments) agent.choice.choose(environment);
        slot.afterCell();
        return { result, submission: cell.deferred.submission };
      });
    } catch (error) {
      if (cell.cell.endedAt) throw error;
      const isResult = cell.signal.aborted || (source.author === "model" && FOR_THE_MODEL.has(codeOf(error)));
      // A fault that ends a run is shown once, as that run's, with its remedy.
      const endsRun = !isResult && source.author === "model";
      cell.fail(endsRun ? new Error("The cell could not be started.") : error);
      const result = cell.commit(toolCallId);
      if (isResult) return { result };
      if (endsRun) agent.transcript.note(messageOf(error));
      throw error;
    }
  });
}

async function approve(agent: Agent, run: CellRun): Promise<boolean> {
  const { cellId, code, language } = run.cell;
  run.hold("waiting");
  const request = { name: "run_cell", arguments: { code, language }, entryId: cellId };
  const verdict = await agent.tree.approvals.ask(agent, request, "write", run.signal);
  if (!verdict.granted) {
    run.notes.push(verdict.reason);
    run.end("denied");
  } else if (verdict.code !== undefined && verdict.code !== code) {
    run.cell.code = verdict.code;
    run.notes.push(`The user edited the cell first. This is what ran:\n${fenced(verdict.code, language)}`);
  }
  return verdict.granted;
}
