import { AssayError } from "../../base/errors";
import type { ChildResult, ChildStatus } from "../../protocol/agent";
import type { Agent } from "../agent/agent";
import { plainLetter } from "../agent/inbox";
import type { Budget } from "../agent/meter";
import type { Run } from "../agent/run";
import type { Child, ChildSetup } from "./child";
import { resultOf } from "./result";

/** One agent's children. Those that have ended are read from the store, so they are there after a reload too. */
export class Children {
  readonly #unfinished = new Map<string, Child>();

  constructor(private readonly parent: Agent) {}

  get busy(): boolean {
    return this.#unfinished.size > 0;
  }

  /** What those that are still at work spend from. */
  get budget(): Budget | undefined {
    const [child] = this.#unfinished.values();
    return child?.setup.run.meter.budget;
  }

  start(setup: ChildSetup): Child {
    const child = this.parent.tree.newChild(this.parent, setup);
    const { agentId } = child.status;
    this.#unfinished.set(agentId, child);
    child.begin(() => this.#unfinished.delete(agentId));
    return child;
  }

  /** Oldest first. */
  all(): ChildStatus[] {
    const { key, services } = this.parent;
    return services.store.children.ofParent(key.sessionKey, key.agentId);
  }

  /** While the child works, its `stop_reason` is null. */
  result(agentId: string): ChildResult {
    const status = this.#own(agentId);
    return this.parent.services.store.children.result(agentId) ?? resultOf(status);
  }

  async ended(agentId: string): Promise<void> {
    this.#own(agentId);
    await this.#unfinished.get(agentId)?.done;
  }

  send(agentId: string, text: string): void {
    const { name } = this.#own(agentId);
    if (this.#unfinished.get(agentId)?.agent.inbox.post(plainLetter(text))) return;
    throw new AssayError("usage.child-ended", `The child ${name} has ended, and takes no more messages.`);
  }

  /** Resolves when the child and all below it have ended. */
  stop(agentId: string): Promise<void> {
    this.#unfinished.get(agentId)?.stop();
    return this.ended(agentId);
  }

  /** With a run, only those that it started. */
  async stopAll(run?: Run): Promise<void> {
    const children = [...this.#unfinished.values()].filter(({ setup }) => !run || setup.run === run);
    for (const child of children) child.stop();
    await Promise.all(children.map((child) => child.done));
  }

  #own(agentId: string): ChildStatus {
    const status = this.parent.services.store.children.get(agentId);
    if (status?.parentAgentId === this.parent.key.agentId) return status;
    throw new AssayError("usage.unknown-child", `unknown child "${agentId}".`, {
      remedy: "host.children() lists this agent's own.",
    });
  }
}
