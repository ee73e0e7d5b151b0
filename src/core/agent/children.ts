import { AssayError } from "../../base/errors";
import type { AgentKey, ChildResult, ChildStatus } from "../../protocol/agent";
import type { Model } from "../models/model";
import { ChildTable } from "../store/tables/children";
import type { AssignmentOptions } from "./assignment";
import { Inbox, plainMessage } from "./inbox";
import type { Budget, BudgetError } from "./meter";
import type { Run } from "./run";

export interface ChildSetup {
  task: string;
  name: string | undefined;
  assignment: Omit<AssignmentOptions, "name">;
  /** The parent's cell. */
  cellId: string;
  model: Model;
  maxTurns: number;
  /** The parent's. */
  run: Run;
  /** Called in the transaction that stores the result. */
  onSuccess(result: ChildResult): void;
}

/** A child, as its parent sees it. */
export interface ChildHandle {
  readonly setup: ChildSetup;
  readonly status: ChildStatus;
  /** Never rejects. */
  readonly done: Promise<ChildResult>;
  readonly inbox: Inbox;
  /** `onEnd` is called before anyone is told of the end. */
  begin(onEnd: () => void): void;
  stop(reason?: BudgetError): void;
}

/** One agent's children. Those that have ended are read from the store, so they are there after a reload too. */
export class Children {
  readonly #unfinished = new Map<string, ChildHandle>();

  constructor(
    private readonly parent: AgentKey,
    private readonly table: ChildTable,
    private readonly newChild: (setup: ChildSetup) => ChildHandle,
  ) {}

  get busy(): boolean {
    return this.#unfinished.size > 0;
  }

  /** What those that are still at work spend from. */
  get budget(): Budget | undefined {
    const [child] = this.#unfinished.values();
    return child?.setup.run.meter.budget;
  }

  /** How many children the whole session has had. */
  get countInSession(): number {
    return this.table.count(this.parent.sessionKey);
  }

  start(setup: ChildSetup): ChildHandle {
    const child = this.newChild(setup);
    const { agentId } = child.status;
    this.#unfinished.set(agentId, child);
    child.begin(() => this.#unfinished.delete(agentId));
    return child;
  }

  /** Oldest first. */
  all(): ChildStatus[] {
    return this.table.ofParent(this.parent.sessionKey, this.parent.agentId);
  }

  /** While the child works, its `stop_reason` is null. */
  result(agentId: string): ChildResult {
    const status = this.#own(agentId);
    return this.table.result(agentId) ?? resultOf(status);
  }

  /** The files that one of these children wrote, and also a sibling that was at work in its time. With their names. */
  sharedFiles(agentIds: string[]): Map<string, string[]> {
    const all = this.all();
    const given = all.filter(({ agentId }) => agentIds.includes(agentId));
    const writes = all
      .filter((child) => given.some((other) => overlap(child, other)))
      .flatMap((child) => (this.table.result(child.agentId)?.artifacts ?? []).map(({ path }) => ({ path, child })));
    const shared = [...Map.groupBy(writes, ({ path }) => path)].filter(
      ([, writers]) => writers.length > 1 && writers.some(({ child }) => given.includes(child)),
    );
    return new Map(shared.map(([path, writers]) => [path, writers.map(({ child }) => child.name)]));
  }

  async ended(agentId: string): Promise<void> {
    this.#own(agentId);
    await this.#unfinished.get(agentId)?.done;
  }

  send(agentId: string, text: string): void {
    const { name } = this.#own(agentId);
    if (this.#unfinished.get(agentId)?.inbox.post(plainMessage(text))) return;
    throw new AssayError("usage.child-ended", `The child ${name} has ended, and takes no more messages.`, {
      remedy: "Read its result with host.collect, or delegate again.",
    });
  }

  /** Resolves when the child and all below it have ended. */
  stop(agentId: string): Promise<void> {
    this.#unfinished.get(agentId)?.stop();
    return this.ended(agentId);
  }

  /** With a run, only those that it started. */
  async stopAll(run?: Run, reason?: BudgetError): Promise<void> {
    const children = [...this.#unfinished.values()].filter(({ setup }) => !run || setup.run === run);
    for (const child of children) child.stop(reason);
    await Promise.all(children.map((child) => child.done));
  }

  #own(agentId: string): ChildStatus {
    const status = this.table.get(agentId);
    if (status?.parentAgentId === this.parent.agentId) return status;
    throw new AssayError("usage.unknown-child", `unknown child "${agentId}".`, {
      remedy: "host.children() lists this agent's own.",
    });
  }
}

function overlap(a: ChildStatus, b: ChildStatus): boolean {
  return a.createdAt <= (b.endedAt ?? a.createdAt) && b.createdAt <= (a.endedAt ?? b.createdAt);
}

/** All that is known of a child that has given no result. */
export function resultOf({ agentId, name, stopReason, error, usage, environmentName }: ChildStatus): ChildResult {
  return {
    child_id: agentId,
    name,
    stop_reason: stopReason,
    output: null,
    completion_bullets: [],
    artifacts: [],
    usage: {
      prompt_tokens: usage.promptTokens,
      completion_tokens: usage.completionTokens,
      total_tokens: usage.totalTokens,
    },
    error,
    environment: { python: null, env_root: null, env_name: environmentName, r_env: null },
  };
}
