// What a refresh does not do unasked.
import { listed } from "../../../base/text";
import type { Refresh, RefreshOptions } from "../../../protocol/refresh";
import type { Archive } from "../../provenance/archive/archive";
import { remembered } from "../../provenance/graph/nodes";
import { cellsOf } from "../../provenance/recipe/recipe";
import { outsideWritesOf } from "../outside-writes";
import { Today } from "../today";
import { Obstacle } from "./obstacle";
import type { Step } from "./steps";

const NETWORK = "the network";

export class Consent {
  readonly needs: Refresh["needs"] = { outsideEffects: [], modelCalls: 0 };
  readonly #checks = new Map<Step, Promise<void>>();

  constructor(
    private readonly archive: Archive,
    private readonly options: Pick<RefreshOptions, "allowOutsideWrites" | "env">,
  ) {}

  /** Throws an `Obstacle` unless the step may run. */
  check(step: Step): Promise<void> {
    return remembered(this.#checks, step, () => this.#check(step));
  }

  async #check(step: Step): Promise<void> {
    const { cellId, trace, generation, lane } = step;
    if (this.options.env === undefined && generation.requested.interpreter !== lane.generation.requested.interpreter) {
      const problem = "Its variables were restored from another environment.";
      throw new Obstacle("unsafe", `${problem} Name the environment to rebuild it on.`, cellId);
    }
    if (this.options.allowOutsideWrites) return;
    const paths = await this.#outsideWrites(step);
    // A request that only reads cannot be told from one that changes something.
    const effects = [...paths, ...(trace.network ? [NETWORK] : [])];
    if (effects.length === 0) return;
    this.needs.outsideEffects = [...new Set([...this.needs.outsideEffects, ...effects])];
    const what = paths.length > 0 ? `changes ${listed(paths)}, outside the workspace` : `uses ${NETWORK}`;
    throw new Obstacle("consent", `A cell that it needs ${what}. That needs your consent.`, cellId);
  }

  async #outsideWrites({ trace, records }: Step): Promise<string[]> {
    const recorded = this.archive.traces.step(records[0].cellId);
    if (!recorded || !(trace.outside ?? trace.spawned ?? trace.unseen)) return [];
    const { cells } = await cellsOf(this.archive, [recorded], () => true);
    return outsideWritesOf(cells, await Today.of(this.archive, cells));
  }
}
