import { AssayError, codeOf } from "../../base/errors";
import type { NoticeAction } from "../../protocol/conversation";
import type { Message } from "../../protocol/message";
import { TOUR_MODEL } from "../../protocol/model";
import type { Reply } from "../models/model";
import { assistantView } from "../transcript/entries";
import { checkAnswer, showSubmission } from "./answers";
import { askModel, type Asked } from "./ask-model";
import { Briefing } from "./briefing";
import type { HookContext, ToolEvent } from "./hooks";
import { BudgetError } from "./meter";
import { describeFlaw, routeReply, type Action, type Call, type Flaw } from "./reply-routing";
import { endingOf, explain, report, succeeded, type Ending, type Run } from "./run";
import { performCalls } from "./tool-calls";
import type { Agent } from "./tree/agent";

/** The same failure this many times running ends a run. */
const REPEATS = 3;

const OWES_OUTPUT =
  "Words alone cannot end this task. Call host.submit_output(output, bullets) in a cell, with an output that fits the schema.";

interface Step {
  ending?: Ending;
  /** Tells this failure from another. */
  failure?: string;
  calls?: Call[];
  events?: ToolEvent[];
}

/** Has the agent answer the messages in its transcript. Never rejects. */
export async function converse(agent: Agent, run: Run): Promise<Ending> {
  const ending = await iterate(agent, run).catch((error: unknown) => endingOf(error, run.signal));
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

async function iterate(agent: Agent, run: Run): Promise<Ending> {
  const briefing = await Briefing.gather(agent, run);
  let last: { failure?: string; times: number } = { times: 0 };
  let flaw: Flaw | undefined;

  for (let iteration = 0; iteration < run.maxTurns; iteration += 1) {
    run.signal.throwIfAborted();
    run.meter.budget.check();
    agent.inbox.deliver();
    const context = ({ calls = [], events = [] }: Step): HookContext => ({
      iteration,
      messages: agent.transcript.messages(),
      toolCalls: calls.map(({ id, name, arguments: args }) => ({ id, name, arguments: args })),
      toolEvents: events,
    });

    await run.hooks?.call("beforeIteration", () => context({}), run.signal);
    const asked = await askModel(agent, run, briefing, iteration);
    const { cells } = run.model().info;
    const action = routeReply(asked.reply, {
      cells,
      tools: briefing.tools.map(({ name }) => name),
      hasRunCell: run.toolsUsed.includes("run_cell"),
      doubted: flaw === "not-run",
    });
    flaw = action.kind === "answer" ? undefined : action.flaw;
    let step = await commit(agent, run, asked, action, iteration);
    const { calls } = step;
    if (calls) {
      const before = (): Promise<void> | undefined =>
        run.hooks?.call("beforeExecuteTools", () => context({ calls }), run.signal);
      const { events, submission, failure } = await performCalls(
        { agent, run, tools: briefing.tools, iteration },
        calls,
        before,
      );
      run.signal.throwIfAborted();
      step = { calls, events, failure, ending: submission && showSubmission(agent, submission) };
    }
    if (flaw) agent.transcript.note(describeFlaw(flaw, cells));
    await run.hooks?.call("afterIteration", () => context(step), run.signal);

    // A message that arrived meanwhile is still owed an answer.
    if (step.ending && (agent.inbox.empty || iteration + 1 === run.maxTurns)) return step.ending;
    last = { failure: step.failure, times: step.failure === last.failure ? last.times + 1 : 1 };
    if (flaw === "empty" && (last.times >= REPEATS || iteration + 1 === run.maxTurns))
      throw noAnswer(run.model().info.model, asked.reply);
    if (last.failure !== undefined && last.times >= REPEATS) {
      return {
        stopReason: "no_progress",
        reason: `The same step failed ${REPEATS} times in a row, so the run was ended.`,
      };
    }
  }
  return { stopReason: "max_turns", reason: `The run reached its limit of ${run.maxTurns} turns (maxTurns).` };
}

/** Stores the reply, and says what follows from it. */
async function commit(
  agent: Agent,
  run: Run,
  { reply, entryId }: Asked,
  action: Action,
  iteration: number,
): Promise<Step> {
  const { transcript } = agent;
  const { content } = action;
  const { reasoning, providerData } = reply;
  const answers = action.kind === "answer" && agent.assignment?.schema === undefined;
  const numbers = answers ? checkAnswer(agent, content) : [];

  const message: Message = {
    role: "assistant",
    content,
    ...(reasoning && { reasoning }),
    ...(providerData && { providerData }),
  };
  if (reply.toolCalls.length > 0) {
    message.tool_calls = reply.toolCalls.map(({ id, ...call }) => ({ id, type: "function", function: call }));
  }
  const text = action.prose.trimEnd();
  const scripted = run.model().info.model === TOUR_MODEL;
  transcript.append({ entryId, message, view: { ...assistantView(text, reasoning), scripted, numbers } });
  if (content !== "") await report(run, transcript, { type: "text.completed", content, iteration });

  if (action.kind === "calls") return { calls: action.calls };
  if (action.kind === "flawed") return { failure: action.flaw };
  if (!answers) {
    transcript.note(OWES_OUTPUT);
    return { failure: "schema" };
  }
  if (reply.truncated) {
    transcript.warnAgain("The answer was cut off at the model's length limit.", agent.assignment ? undefined : "retry");
  } else if (action.endsInCode) transcript.notice("info", "The code in this answer was not run.");
  return { ending: { stopReason: "completed", content, numbers } };
}

function noAnswer(model: string, { reasoning, truncated }: Reply): AssayError {
  const what = reasoning ? "reasoning, but no answer" : "no answer: its replies were empty";
  return new AssayError("model.no-answer", `${model} gave ${what}.`, {
    remedy: truncated
      ? "It reached its length limit first. Raise maxTokens in its preset, or lower reasoningEffort."
      : "Try again, or choose another model.",
  });
}

function remedyFor(code: string): NoticeAction {
  if (code.startsWith("environment.") || ["kernel.start", "usage.unknown-environment"].includes(code))
    return "select-environment";
  return code.startsWith("config.") || code === "usage.unknown-preset" ? "select-model" : "retry";
}
