import { AssayError } from "../../base/errors";
import type { ModelInfo } from "../../protocol/model";
import { addUsage, formatCost, NO_USAGE, type Usage } from "../../protocol/usage";

/** No more may be spent. It ends a run as `budget`. */
export class BudgetError extends AssayError {}

/** What a run may spend, together with its children and sub-calls. */
export class Budget {
  #tokens = 0;
  /** Only what has a known price. */
  #usd = 0;
  readonly #unpriced = new Set<string>();

  constructor(
    private readonly limits: { treeTokens: number; runUsd?: number },
    private readonly warn: (text: string) => void,
  ) {}

  /** Throws once either limit is reached. */
  check(): void {
    const { treeTokens, runUsd = Infinity } = this.limits;
    if (this.#usd >= runUsd) {
      const problem = `This run and its children have cost an estimated ${formatCost(this.#usd)} (limits.runUsd is ${runUsd}).`;
      throw new BudgetError("limit.cost", problem, { remedy: "Ask it to go on, or raise the limit." });
    }
    if (this.#tokens >= treeTokens) {
      const problem = `The token budget of this agent and its children is spent (limits.treeTokens is ${treeTokens}).`;
      throw new BudgetError("limit.tokens", problem, { remedy: "Ask it to go on, or raise the limit." });
    }
  }

  /** Says once that the limit in dollars cannot hold for this model. */
  noteUnpriced({ model }: ModelInfo): void {
    if (this.limits.runUsd === undefined || this.#unpriced.has(model)) return;
    this.#unpriced.add(model);
    this.warn(
      `The price of ${model} is unknown, so limits.runUsd cannot count what it costs. ` +
        'Give it a preset with a "price". limits.treeTokens still holds.',
    );
  }

  spend({ totalTokens, costUsd }: Usage): void {
    this.#tokens += totalTokens;
    this.#usd += costUsd ?? 0;
  }
}

/** Counts the usage of one agent's run and of all below it. */
export class Meter {
  #usage = NO_USAGE;
  #budget: Budget | undefined;

  /** @param above The parent's meter. A root has in its place the source of its budget, which is asked at first need. */
  constructor(
    private readonly above: Meter | (() => Budget),
    private readonly onSpend: (usage: Usage) => void,
  ) {}

  get usage(): Usage {
    return this.#usage;
  }

  get budget(): Budget {
    return (this.#budget ??= this.above instanceof Meter ? this.above.budget : this.above());
  }

  spend(usage: Usage): void {
    this.#usage = addUsage(this.#usage, usage);
    if (this.above instanceof Meter) this.above.spend(usage);
    else this.budget.spend(usage);
    this.onSpend(usage);
  }
}
