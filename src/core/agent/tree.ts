import pLimit, { type LimitFunction } from "p-limit";
import type { Child, ChildSetup } from "../delegation/child";
import type { Services } from "../services";
import { Admission } from "./admission";
import type { Agent } from "./agent";
import { Approvals } from "./approvals";
import { Surroundings } from "./surroundings";

/** What the agents of one session share. */
export class Tree {
  /** Those that have not ended, by id. */
  readonly agents = new Map<string, Agent>();
  readonly approvals: Approvals;
  readonly admission: Admission;
  readonly surroundings: Surroundings;
  readonly #subCalls = pLimit(1);

  /** @param newChild Given from above, since a child runs the very loop that delegates to it. */
  constructor(
    readonly services: Services,
    readonly newChild: (parent: Agent, setup: ChildSetup) => Child,
  ) {
    this.approvals = new Approvals(services);
    this.admission = new Admission(() => services.settings.config.limits.liveKernels);
    this.surroundings = new Surroundings(services);
  }

  /** Holds the whole tree's sub-calls to the configured number at a time. */
  get subCalls(): LimitFunction {
    this.#subCalls.concurrency = this.services.settings.config.limits.subCalls;
    return this.#subCalls;
  }
}
