import { AssayError } from "../../base/errors";
import type { Message } from "../../protocol/message";
import type { MarkedNumber } from "../../protocol/number";
import type { Reply } from "../models/model";
import { assistantView } from "../transcript/entries";
import { noteMessage } from "../transcript/model-history";
import { objectionTo, submissionText } from "./answers";
import { askModel, type ReplySetup, type StreamedReply } from "./ask-model";
import type { HookContext, ToolEvent } from "./hooks";
import type { Inbox } from "./inbox";
import { describeFlaw, lastCellWasFence, routeReply, type Action, type Call, type Flaw } from "./reply-routing";
import { endingOf, explain, report, succeeded, type Ending, type Run, type Submission } from "./run";
import { performCalls, type CallSetup } from "./tool-calls";

/** The same failure this many times running ends a run. */
const REPEATS = 3;

const OWES_OUTPUT =
  "Words alone cannot end this task. Call host.submit_output(output, bullets) in a cell, with an output that fits the schema.";

/** All that the loop knows of the agent whose run it is. */
export interface LoopSetup extends ReplySetup, CallSetup {
  inbox: Pick<Inbox, "deliver" | "empty">;
  checkNumbers(answer: string, submission?: Submission): Promise<MarkedNumber[]>;
  /** Whether an answer with unsourced or outdated numbers goes back to the model once. */
  sendsBack: boolean;
  /** The answer reached the model's length limit. */
  onCutOff(): void;
}

interface Review {
  /** No answer has been sent back yet. */
  isDue: boolean;
  /** The one that was, for as long as it still answers the user's last message. */
  draft?: Ending | undefined;
}

interface Step {
  ending?: Ending;
  /** Tells this failure from another. */
  failure?: string;
  calls?: Call[];
  events?: ToolEvent[];
}

/** Asks the model and does what it says, until it answers. Rejects when the run fails, is stopped or has spent its budget. */
export async function runLoop(setup: LoopSetup, run: Run): Promise<Ending> {
  const review: Review = { isDue: setup.sendsBack && !setup.scripted };
  const ending = await takeSteps(setup, run, review).catch((fault: unknown) => {
    if (!review.draft || run.signal.aborted) throw fault;
    return endingOf(fault, run.signal);
  });
  if (!review.draft || succeeded(ending.stopReason)) return ending;
  // An answer with marked numbers is worth more than none.
  setup.transcript.warnAgain(`The model did not correct its numbers, so its first answer stands. ${explain(ending)}`);
  return review.draft;
}

async function takeSteps(setup: LoopSetup, run: Run, review: Review): Promise<Ending> {
  const { transcript, inbox } = setup;
  const { signal, hooks, maxTurns } = run;
  let last: { failure?: string; flaw?: Flaw; times: number } = { times: 0 };
  const followsFences = lastCellWasFence(transcript.sinceSummary().rows.map(({ message }) => message));

  for (let iteration = 0; iteration < maxTurns; iteration += 1) {
    signal.throwIfAborted();
    run.meter.budget.check();
    if (!inbox.empty) review.draft = undefined;
    inbox.deliver();
    const context = ({ calls = [], events = [] }: Step): HookContext => ({
      iteration,
      messages: transcript.messages(),
      toolCalls: calls.map(({ id, name, arguments: args }) => ({ id, name, arguments: args })),
      toolEvents: events,
    });

    await hooks?.call("beforeIteration", () => context({}), signal);
    const reply = await askModel(setup, run, iteration);
    const { model, cells } = run.model().info;
    const action = routeReply(reply, {
      cells,
      tools: setup.tools.map(({ name }) => name),
      hasRunCell: run.toolsUsed.includes("run_cell"),
      followsFences: followsFences && cells === "tool",
      doubted: last.flaw === "not-run",
    });
    const flaw = action.kind === "answer" ? undefined : action.flaw;
    let step = await storeReply(setup, run, reply, action, iteration);
    const { calls } = step;
    if (calls) {
      const before = (): Promise<void> | undefined =>
        hooks?.call("beforeExecuteTools", () => context({ calls }), signal);
      const { events, submission, failure } = await performCalls({ ...setup, run, iteration }, calls, before);
      signal.throwIfAborted();
      step = { calls, events, failure, ending: submission && (await storeSubmission(setup, submission)) };
    }
    if (flaw) transcript.note(describeFlaw(flaw, cells));
    await hooks?.call("afterIteration", () => context(step), signal);

    const isLast = iteration + 1 === maxTurns;
    const objection = review.isDue && !isLast && !reply.truncated && objectionTo(step.ending?.numbers ?? []);
    if (objection) {
      Object.assign(review, { isDue: false, draft: step.ending });
      const view = { type: "notice", level: "info", text: objection.notice } as const;
      transcript.append({ message: noteMessage(objection.note), view });
    }
    // A message that arrived meanwhile is still owed an answer.
    else if (step.ending && (inbox.empty || isLast)) return step.ending;
    last = { failure: step.failure, flaw, times: step.failure === last.failure ? last.times + 1 : 1 };
    const stuck = last.failure !== undefined && last.times >= REPEATS;
    if (flaw === "empty" && (stuck || isLast)) throw noAnswer(model, reply);
    if (stuck)
      return {
        stopReason: "no_progress",
        reason: `The same step failed ${REPEATS} times in a row, so the run was ended.`,
      };
  }
  return { stopReason: "max_turns", reason: `The run reached its limit of ${maxTurns} turns (maxTurns).` };
}

/** Stores the reply, and says what follows from it. */
async function storeReply(
  setup: LoopSetup,
  run: Run,
  reply: StreamedReply,
  action: Action,
  iteration: number,
): Promise<Step> {
  const { transcript, scripted } = setup;
  const { content } = action;
  const { entryId, reasoning, providerData, toolCalls } = reply;
  const answers = action.kind === "answer" && !setup.owesOutput;
  const numbers = answers ? await setup.checkNumbers(action.prose.trimEnd()) : [];

  const message: Message = {
    role: "assistant",
    content,
    ...(reasoning && { reasoning }),
    ...(providerData && { providerData }),
  };
  if (toolCalls.length > 0)
    message.tool_calls = toolCalls.map(({ id, ...call }) => ({ id, type: "function", function: call }));
  transcript.append({
    entryId,
    message,
    view: { ...assistantView(action.prose.trimEnd(), reasoning), scripted, numbers },
  });
  if (content !== "") await report(run, transcript, { type: "text.completed", content, iteration });

  if (action.kind === "calls") return { calls: action.calls };
  if (action.kind === "flawed") return { failure: action.flaw };
  if (!answers) {
    transcript.note(OWES_OUTPUT);
    return { failure: "schema" };
  }
  if (reply.truncated) setup.onCutOff();
  else if (action.showsCode) transcript.notice("info", "The code in this answer was not run.");
  return { ending: { stopReason: "completed", content, numbers } };
}

/** Shows what was submitted as the run's answer. */
async function storeSubmission(setup: LoopSetup, submission: Submission): Promise<Ending> {
  const text = submissionText(submission);
  const numbers = await setup.checkNumbers(text, submission);
  setup.transcript.append({ view: { ...assistantView(text), numbers } });
  const content = typeof submission.output === "string" ? submission.output : "";
  return { stopReason: "submitted", content, submission, numbers };
}

function noAnswer(model: string, { reasoning, truncated }: Reply): AssayError {
  const what = reasoning ? "reasoning, but no answer" : "no answer: its replies were empty";
  return new AssayError("model.no-answer", `${model} gave ${what}.`, {
    remedy: truncated
      ? "It reached its length limit first. Raise maxTokens in its preset, or lower reasoningEffort."
      : "Try again, or choose another model.",
  });
}
