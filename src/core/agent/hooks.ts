import { messageOf } from "../../base/errors";
import type { Log } from "../../base/log";
import { abortable } from "../../base/waiting";
import type { StopReason } from "../../protocol/agent";
import type { Finding } from "../../protocol/finding";
import type { CheckedNumber } from "../../protocol/number";
import type { Message } from "../../protocol/message";
import type { Usage } from "../../protocol/usage";

export interface RunResult {
  /** The answer in words; "" when there is none. */
  content: string;
  /** What was given to `host.submit_output` or `finalize_response`; otherwise null. */
  output: unknown;
  /** Every tool, in call order. A cell is `run_cell`. */
  toolsUsed: string[];
  /** The session's messages when the run ended. */
  messages: Message[];
  /** Of this run, its sub-calls and its children. */
  usage: Usage;
  stopReason: StopReason;
  error: string | null;
  metadata: {
    /** Null when no model is set, which only a slash command allows. */
    model: string | null;
    modelPreset: string | null;
    latencyMs: number;
    /** Of the whole session so far, this run included. */
    sessionUsage: Usage;
    completionBullets: string[];
    numbers: CheckedNumber[];
    /** What Assay noticed about the data in this run's cells. Those of children are in their own conversations. */
    findings: (Finding & { cellId: string })[];
    /** Lasting faults that this run was the first to meet, such as a server that cuts the prompt. */
    warnings: string[];
  };
}

export interface ToolCall {
  id: string;
  name: string;
  arguments: Record<string, unknown>;
}

export interface ToolEvent {
  name: string;
  /** `ok`, `error` or `denied`; for a cell also `interrupted` and `crashed`. */
  status: string;
  detail: string;
}

export interface HookContext {
  /** From 0. */
  iteration: number;
  messages: Message[];
  toolCalls: ToolCall[];
  toolEvents: ToolEvent[];
}

/** The run waits for a hook. One that throws is logged, and the run goes on. */
export interface Hook {
  beforeIteration?(context: HookContext): unknown;
  beforeExecuteTools?(context: HookContext): unknown;
  afterIteration?(context: HookContext): unknown;
  afterRun?(result: RunResult): unknown;
}

/** The hooks of one run. */
export class Hooks {
  constructor(
    private readonly hooks: readonly Hook[],
    private readonly log: Log,
  ) {}

  /** Each hook gets a context of its own, and none is made when no hook wants it. */
  async call(name: Exclude<keyof Hook, "afterRun">, context: () => HookContext, signal: AbortSignal): Promise<void> {
    await abortable(
      this.#each(name, (hook) => hook[name]?.(structuredClone(context()))),
      signal,
    );
  }

  async afterRun(result: RunResult): Promise<void> {
    await this.#each("afterRun", (hook) => hook.afterRun?.(result));
  }

  async #each(name: keyof Hook, call: (hook: Hook) => unknown): Promise<void> {
    for (const hook of this.hooks) {
      try {
        await call(hook);
      } catch (error) {
        this.log.warn(`A ${name} hook failed: ${messageOf(error)}`);
      }
    }
  }
}
