// Joins an agent to the loop: what the loop is given before a run, and what the agent does after it.
import { resolve } from "node:path";
import { codeOf, messageOf } from "../../../base/errors";
import type { NoticeAction } from "../../../protocol/conversation";
import { TOUR_MODEL } from "../../../protocol/model";
import { checkAnswer } from "../answers";
import { brief } from "../briefing";
import { runLoop, type LoopSetup } from "../loop";
import { toolSpecs } from "../loop-tools";
import { BudgetError } from "../meter";
import { Outdated } from "../outdated";
import { promptSections } from "../prompt";
import { endingOf, explain, succeeded, type Ending, type Run } from "../run";
import type { Agent } from "./agent";

/** Has the agent answer the messages in its transcript. Never rejects. */
export async function converse(agent: Agent, run: Run): Promise<Ending> {
  const ending = await setUpLoop(agent, run)
    .then((setup) => runLoop(setup, run))
    .catch((error: unknown) => endingOf(error, run.signal));
  return conclude(agent, run, { ...ending, resumable: true });
}

/** Winds up a run, however it ended. Never rejects: a fault on the way becomes the ending. */
export async function conclude(agent: Agent, run: Run, reached: Ending): Promise<Ending> {
  let ending = reached;
  agent.transcript.setActivity(null);
  try {
    agent.inbox.close();
    if (succeeded(ending.stopReason)) agent.services.store.journal.lapse(agent.key, run.id);
  } catch (fault) {
    if (ending.stopReason !== "error") ending = { stopReason: "error", fault };
  }
  if (reached.stopReason === "cancelled")
    await Promise.all([agent.children.stopAll(), agent.background.stopAll(run.id)]);
  if (reached.fault instanceof BudgetError && reached.fault.code === "limit.cost")
    await agent.children.stopAll(undefined, reached.fault);
  if (!succeeded(ending.stopReason)) announce(agent, ending);
  return ending;
}

/** Tells the user why a run gave no answer, and what they can do about it. Never throws. */
export function announce({ transcript, assignment }: Agent, ending: Ending): void {
  const text = explain(ending) ?? "";
  const owesAnswer = !assignment && ending.resumable;
  if (ending.stopReason === "cancelled") transcript.alert("info", "Stopped.", owesAnswer ? "retry" : undefined);
  else if (ending.stopReason !== "error") transcript.alert("warning", text, assignment ? undefined : "retry");
  else transcript.alert("error", text, assignment ? undefined : remedyFor(codeOf(ending.fault) ?? ""));
}

async function setUpLoop(agent: Agent, run: Run): Promise<LoopSetup> {
  const { transcript, runner, assignment, services } = agent;
  const { approvals, workspaceFacts } = agent.tree;
  const { workspace, settings, store, provenance, log } = services;
  const { signal } = run;
  services.checkTrust();
  const contents = await workspaceFacts.contents(signal);
  const { tools, warnings } = await services.toolbox.tools(signal);
  if (!assignment) for (const warning of warnings) transcript.warn(warning);
  await run.model().prepare(signal);
  const owesOutput = assignment?.schema !== undefined;
  const outdated =
    provenance && new Outdated({ archive: provenance.archive, slots: runner.slots, withResults: !assignment, log });

  return {
    transcript,
    tools,
    owesOutput,
    inbox: agent.inbox,
    tokenScales: agent.tokenScales,
    cached: Boolean(store.sessions.get(agent.key.sessionKey)?.usage.cachedTokens),
    scripted: run.model().info.model === TOUR_MODEL,
    async opening() {
      const { cells } = run.model().info;
      const sections = promptSections({
        ...contents,
        ...(await workspaceFacts.environments(await runner.selection(signal), signal)),
        workspace,
        cells,
        assignment,
        today: new Date().toLocaleDateString("sv"),
        sandboxed: settings.approval === "sandbox",
        dataFolders: settings.config.tools.dataFolders,
        mayDelegate: agent.depth < settings.config.limits.depth,
        context: runner.context?.description ?? null,
      });
      return brief(transcript, sections, toolSpecs(tools, cells, owesOutput), await outdated?.describe(signal));
    },
    compact: (kept) => agent.compact(run, kept),
    runCell: (source, toolCallId) => agent.runCell(run, { ...source, author: "model" }, toolCallId),
    needsApproval: ({ name, effect }) => approvals.needed(name, effect),
    askApproval: (question, effect) => approvals.ask(agent, question, effect, signal),
    recordEdit: (path, edit) => services.provenance?.recordEdit(resolve(workspace, path), agent.key, edit) ?? edit(),
    checkNumbers: (answer, submission) =>
      checkAnswer(answer, submission, { transcript, store, archive: services.provenance?.archive ?? null }).catch(
        (error: unknown) => {
          transcript.warnAgain(`The numbers in this answer could not be checked. ${messageOf(error)}`);
          return [];
        },
      ),
    sendsBack: settings.config.numbers.sendBack,
    onCutOff: () =>
      transcript.warnAgain("The answer was cut off at the model's length limit.", assignment ? undefined : "retry"),
  };
}

function remedyFor(code: string): NoticeAction {
  if (code.startsWith("environment.") || ["kernel.start", "usage.unknown-environment"].includes(code))
    return "select-environment";
  return code.startsWith("config.") || code === "usage.unknown-preset" ? "select-model" : "retry";
}
