import { randomUUID } from "node:crypto";
import { messageOf } from "../../base/errors";
import type { StopReason } from "../../protocol/agent";
import type { CheckedNumber } from "../../protocol/conversation";
import type { AgentEvent } from "../../protocol/events";
import type { Model } from "../models/model";
import type { Transcript } from "../transcript/transcript";
import type { Hooks } from "./hooks";
import type { Meter } from "./meter";

/** How a run ended. */
export interface Ending {
  stopReason: StopReason;
  /** The answer in words. */
  content?: string;
  submission?: Submission;
  /** Why, when it is `error`. */
  fault?: unknown;
  /** Why, when a limit ended it. */
  reason?: string;
  numbers?: CheckedNumber[];
}

export function endingOf(fault: unknown, signal: AbortSignal): Ending {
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
  hooks?: Hooks;
  /** Gets the run's own events. The run waits for it, which is how a slow reader holds it back. Must not throw. */
  observe?: (event: AgentEvent) => void | Promise<void>;
  onReply?: () => void;
}

/** One message to an agent, and everything that it does in answer. */
export interface Run extends RunSetup {
  id: string;
  toolsUsed: string[];
  /** A summary that failed would be paid for again at every turn. */
  summaryFailed: boolean;
}

export function startRun(setup: RunSetup): Run {
  return { ...setup, id: randomUUID(), toolsUsed: [], summaryFailed: false };
}

/** Shows an event of the run, and waits until the run's own reader has room for it. */
export async function report(run: Run, transcript: Transcript, event: AgentEvent): Promise<void> {
  transcript.tell(event);
  await run.observe?.(event);
}

export interface Submission {
  output: unknown;
  bullets: string[];
}
