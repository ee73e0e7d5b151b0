import type { RunResult } from "../core/agent/hooks";
import type { AgentEvent } from "../protocol/events";

export const STREAM_EVENT_RUN_STARTED = "run.started";
export const STREAM_EVENT_TEXT_DELTA = "text.delta";
export const STREAM_EVENT_TEXT_COMPLETED = "text.completed";
export const STREAM_EVENT_REASONING_DELTA = "reasoning.delta";
export const STREAM_EVENT_REASONING_COMPLETED = "reasoning.completed";
export const STREAM_EVENT_TOOL_STARTED = "tool.started";
export const STREAM_EVENT_TOOL_COMPLETED = "tool.completed";
export const STREAM_EVENT_TOOL_FAILED = "tool.failed";
export const STREAM_EVENT_RUN_COMPLETED = "run.completed";
export const STREAM_EVENT_RUN_FAILED = "run.failed";

export const STREAM_EVENT_TYPES = [
  STREAM_EVENT_RUN_STARTED,
  STREAM_EVENT_TEXT_DELTA,
  STREAM_EVENT_TEXT_COMPLETED,
  STREAM_EVENT_REASONING_DELTA,
  STREAM_EVENT_REASONING_COMPLETED,
  STREAM_EVENT_TOOL_STARTED,
  STREAM_EVENT_TOOL_COMPLETED,
  STREAM_EVENT_TOOL_FAILED,
  STREAM_EVENT_RUN_COMPLETED,
  STREAM_EVENT_RUN_FAILED,
] as const;

export type StreamEventType = (typeof STREAM_EVENT_TYPES)[number];

export interface StreamEvent {
  type: StreamEventType;
  delta?: string;
  /** One reply's whole text or reasoning; on the last event, the answer. */
  content?: string;
  /** A tool's name. A cell is `run_cell`, with the arguments `code` and `language`. */
  name?: string;
  toolCallId?: string;
  arguments?: Record<string, unknown>;
  /** From 0. */
  iteration?: number;
  error?: string;
  /** On the last event. */
  result?: RunResult;
  /** `model` and `modelPreset` on a run's events; `status` when a tool has ended. */
  metadata?: { model?: string | null; modelPreset?: string | null; status?: string };
}

/** The public form of a run's own event, where it has one. */
export function project(event: AgentEvent): StreamEvent | undefined {
  switch (event.type) {
    case "run.started":
      return { type: event.type, metadata: { model: event.model, modelPreset: event.modelPreset } };
    case "text.delta":
    case "reasoning.delta":
      return { type: event.type, delta: event.delta, iteration: event.iteration };
    case "text.completed":
    case "reasoning.completed":
    case "tool.started":
      return structuredClone(event);
    case "tool.ended": {
      const { type, status, error, ...call } = structuredClone(event);
      return {
        ...call,
        metadata: { status },
        ...(error === null ? { type: "tool.completed" } : { type: "tool.failed", error }),
      };
    }
    default:
      return undefined;
  }
}

export function lastEvent(result: RunResult): StreamEvent {
  const { content, stopReason, error, metadata } = result;
  const fields = { content, result, metadata: { model: metadata.model, modelPreset: metadata.modelPreset } };
  return stopReason === "error"
    ? { type: "run.failed", error: error ?? "", ...fields }
    : { type: "run.completed", ...fields };
}
