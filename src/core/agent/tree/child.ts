import { randomBytes } from "node:crypto";
import type { ChildResult, ChildStatus } from "../../../protocol/agent";
import type { Environment, Selection } from "../../../protocol/environment";
import { NO_USAGE } from "../../../protocol/usage";
import type { EnvironmentChoice } from "../../execution/kernel-slot";
import { Assignment } from "../assignment";
import { resultOf, type ChildHandle, type ChildSetup } from "../children";
import { commitMessage, Inbox, plainMessage } from "../inbox";
import { Meter, type BudgetError } from "../meter";
import { endingOf, explain, startRun, succeeded, type Ending } from "../run";
import { Agent } from "./agent";
import { converse } from "./conversation";
import type { Waiter } from "./semaphore";

/** A status is sent at every change, so it holds only the start of a long task. The transcript has all of it. */
const TASK_CHARACTERS = 1_000;

/** One child's life: it queues, takes one run, and ends with a result, whatever happens. */
export class Child implements ChildHandle, Waiter {
  readonly agent: Agent;
  readonly status: ChildStatus;
  readonly #outcome = Promise.withResolvers<ChildResult>();
  readonly #stop = new AbortController();
  #selection: Selection;

  constructor(
    private readonly parent: Agent,
    readonly setup: ChildSetup,
  ) {
    const { sessionKey } = parent.key;
    const agentId = `child-${randomBytes(8).toString("hex")}`;
    const name = setup.name ?? `child ${parent.children.countInSession + 1}`;
    this.#selection = setup.assignment.selection;
    this.status = {
      sessionKey,
      agentId,
      parentAgentId: parent.key.agentId,
      cellId: setup.cellId,
      name,
      task: setup.task.slice(0, TASK_CHARACTERS).toWellFormed(),
      state: "queued",
      stopReason: null,
      error: null,
      environmentName: this.#selection.python?.name ?? null,
      turns: 0,
      usage: NO_USAGE,
      createdAt: new Date().toISOString(),
      endedAt: null,
    };
    this.#update({});

    const choose = (environment: Environment): void => {
      this.#selection = { ...this.#selection, [environment.language]: environment };
      this.#update({ environmentName: this.#selection.python?.name ?? null });
    };
    const choice: EnvironmentChoice = { current: () => Promise.resolve(this.#selection), choose, revert: choose };
    this.agent = new Agent(
      parent.tree,
      { sessionKey, agentId },
      choice,
      parent,
      new Assignment({ ...setup.assignment, name }),
    );
  }

  get inbox(): Inbox {
    return this.agent.inbox;
  }

  get done(): Promise<ChildResult> {
    return this.#outcome.promise;
  }

  get depth(): number {
    return this.agent.depth;
  }

  get hasUnfinishedChildren(): boolean {
    return this.agent.children.busy;
  }

  begin(onEnd: () => void): void {
    void this.#work()
      .then((ending) => this.#end(ending))
      .catch((fault: unknown) => resultOf(this.#markEnded({ stopReason: "error", fault })))
      .then((result) => {
        onEnd();
        this.agent.transcript.tell({ type: "run.ended", stopReason: result.stop_reason ?? "error" });
        this.#tell();
        this.parent.tree.semaphore.release(this);
        this.#outcome.resolve(result);
      });
  }

  stop(reason?: BudgetError): void {
    this.#stop.abort(reason);
  }

  async #work(): Promise<Ending> {
    const { agent, setup } = this;
    const { signal } = this.#stop;
    const meter: Meter = new Meter(setup.run.meter, () => {
      this.#update({ usage: meter.usage });
      agent.transcript.tell({ type: "usage", usage: meter.usage, runUsage: meter.usage });
    });
    try {
      commitMessage(agent.transcript, plainMessage(setup.task));
      agent.inbox.open();
      await agent.tree.semaphore.acquire(this, signal);
      this.#update({ state: "running" });
      const { model, modelPreset } = setup.model.info;
      agent.transcript.tell({ type: "run.started", model, modelPreset });
      const onReply = (): void => this.#update({ turns: this.status.turns + 1 });
      return await converse(
        agent,
        startRun({
          signal,
          model: () => setup.model,
          maxTurns: setup.maxTurns,
          meter,
          stalls: agent.stalls,
          secrets: agent.services.secrets,
          onReply,
        }),
      );
    } catch (error) {
      return endingOf(error, signal);
    }
  }

  async #end(ending: Ending): Promise<ChildResult> {
    const { agent } = this;
    const { store, provenance } = agent.services;
    const { stopReason, submission, content } = ending;
    await agent.close();
    agent.inbox.close();

    const result: ChildResult = {
      ...resultOf(this.#markEnded(ending)),
      output: submission ? submission.output : (content ?? null),
      completion_bullets: submission?.bullets ?? [],
      artifacts: provenance?.artifactsOf(agent.key) ?? [],
      environment: this.#environment(),
    };
    store.write(() => {
      store.children.save(this.status, result);
      store.journal.lapse(agent.key, null);
      if (succeeded(stopReason)) this.setup.onSuccess(result);
    });
    return result;
  }

  #markEnded(ending: Ending): ChildStatus {
    const end = { stopReason: ending.stopReason, error: explain(ending), endedAt: new Date().toISOString() };
    return Object.assign(this.status, { state: "ended", ...end });
  }

  /** As the child's own kernel reported it, where it had one. */
  #environment(): ChildResult["environment"] {
    const { key, services } = this.agent;
    const { python, r } = this.#selection;
    const ran = services.store.generations.latestForeground(key.sessionKey, key.agentId, "python")?.environment;
    return {
      python: ran?.interpreter ?? python?.interpreter ?? null,
      env_root: ran?.environmentRoot ?? python?.root ?? null,
      env_name: ran?.environmentName ?? python?.name ?? null,
      r_env: r?.name ?? null,
    };
  }

  #update(change: Partial<ChildStatus>): void {
    this.parent.services.store.children.save(Object.assign(this.status, change));
    this.#tell();
  }

  #tell(): void {
    this.parent.transcript.tell({ type: "child", child: { ...this.status } });
  }
}
