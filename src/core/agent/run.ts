import { randomUUID } from "node:crypto";
import { messageOf } from "../../base/errors";
import type { StopReason } from "../../protocol/agent";
import type { MarkedNumber } from "../../protocol/number";
import type { AgentEvent } from "../../protocol/events";
import type { Finding } from "../../protocol/finding";
import type { KnownSecrets } from "../environments/known-secrets";
import type { Model, ModelRequest, Reply } from "../models/model";
import type { Transcript } from "../transcript/transcript";
import type { Hooks } from "./hooks";
import { BudgetError, type Meter } from "./meter";
import type { Stalls } from "./stalls";

/** How a run ended. */
export interface Ending {
  stopReason: StopReason;
  /** The answer in words. */
  content?: string;
  submission?: Submission;
  /** Why, when it is `error` or `budget`. */
  fault?: unknown;
  /** Why, when a limit ended it. */
  reason?: string;
  numbers?: MarkedNumber[];
  /** Whether there is a question in the transcript to carry on with. A slash command leaves none. */
  resumable?: boolean;
}

export function endingOf(fault: unknown, signal: AbortSignal): Ending {
  const cause: unknown = signal.aborted ? signal.reason : fault;
  if (cause instanceof BudgetError) return { stopReason: "budget", fault: cause, reason: cause.message };
  return signal.aborted ? { stopReason: "cancelled" } : { stopReason: "error", fault };
}

export function succeeded(stopReason: StopReason): boolean {
  return stopReason === "completed" || stopReason === "submitted";
}

/** Why a run gave no answer; null when it gave one. */
export function explain({ stopReason, fault, reason }: Ending): string | null {
  if (succeeded(stopReason)) return null;
  return stopReason === "error" ? messageOf(fault) : (reason ?? "It was stopped.");
}

export interface RunSetup {
  signal: AbortSignal;
  /** Asked when first needed, since a cell that the user typed may need none. */
  model: () => Model;
  maxTurns: number;
  meter: Meter;
  stalls: Stalls;
  secrets: Pick<KnownSecrets, "mask">;
  hooks?: Hooks;
  /** Gets the run's own events. The run waits for it, which is how a slow reader holds it back. Must not throw. */
  observe?: (event: AgentEvent) => void | Promise<void>;
  onReply?: () => void;
}

/** One message to an agent, and everything that it does in answer. */
export interface Run extends RunSetup {
  id: string;
  toolsUsed: string[];
  /** Those that its own cells said. */
  findings: (Finding & { cellId: string })[];
  /** A summary that failed would be paid for again at every turn. */
  summaryFailed: boolean;
}

export function startRun(setup: RunSetup): Run {
  return { ...setup, id: randomUUID(), toolsUsed: [], findings: [], summaryFailed: false };
}

/**
 * The one way in which a run asks a model, for a step, a summary or a sub-call: within its budget, never unseen, and
 * with no known secret.
 */
export async function callModel(
  { meter, stalls, secrets }: Pick<Run, "meter" | "stalls" | "secrets">,
  model: Model,
  request: ModelRequest,
): Promise<Reply> {
  await model.prepare(request.signal);
  meter.budget.check();
  if (!model.info.priced) meter.budget.noteUnpriced(model.info);
  const { mask } = secrets;
  // What the model wrote came from masked text, and some providers check that it comes back unchanged.
  const messages = request.messages.map((message) =>
    message.role === "assistant" && message.providerData ? message : mask.all(message),
  );
  const reply = await stalls.watch(model, { ...request, messages, onLoss: (usage) => meter.spend(usage) });
  meter.spend(reply.usage);
  if (reply.usage.costUsd === null) meter.budget.noteUnpriced(model.info);
  return reply;
}

/** Shows an event of the run, and waits until the run's own reader has room for it. */
export async function report(run: Run, transcript: Transcript, event: AgentEvent): Promise<void> {
  transcript.tell(event);
  await run.observe?.(event);
}

export interface Submission {
  output: unknown;
  bullets: string[];
  /** A cell gave it to `host.submit_output`, and so may have computed it. */
  fromCell?: boolean;
}
