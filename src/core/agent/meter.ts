import { AssayError } from "../../base/errors";
import { addUsage, NO_USAGE, type Usage } from "../../protocol/usage";

/** The tokens that a tree of agents may spend. */
export interface Budget {
  readonly limit: number;
  spent: number;
}

/** Counts the tokens of one agent's run and of all below it. */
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

  /** The reason that no more may be spent, if there is one. */
  get exhaustion(): string | null {
    const { spent, limit } = this.budget;
    if (spent < limit) return null;
    return `The token budget of this agent and its children is spent (limits.treeTokens is ${limit}).`;
  }

  check(): void {
    const { exhaustion } = this;
    if (exhaustion) throw new AssayError("limit.tokens", exhaustion);
  }

  spend(usage: Usage): void {
    this.#usage = addUsage(this.#usage, usage);
    if (this.above instanceof Meter) this.above.spend(usage);
    else this.budget.spent += usage.totalTokens;
    this.onSpend(usage);
  }
}
