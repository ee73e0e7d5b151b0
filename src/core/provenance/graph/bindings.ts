import type { BindingRow, GraphTable } from "../../store/tables/graph";
import { remembered } from "./nodes";

/** Just before a statement of a generation. */
export interface Moment {
  generationId: string;
  before: number;
}

/** Finds the statement that last bound a name. Each name's history is read once, and then searched in memory. */
export class Bindings {
  readonly #histories = new Map<string, Map<string, BindingRow[]>>();
  readonly #timelines = new Map<string, BindingRow[]>();

  constructor(private readonly table: GraphTable) {}

  last(name: string, { generationId, before }: Moment): BindingRow | undefined {
    const history = this.#historyOf(generationId, name);
    return history[countBefore(history, before) - 1];
  }

  /** The last binding of each name that was bound after a statement, and before that moment. */
  lastOfEach(after: number, { generationId, before }: Moment): BindingRow[] {
    const timeline = remembered(this.#timelines, generationId, () =>
      this.table
        .boundNames(generationId)
        .flatMap((name) => this.#historyOf(generationId, name))
        .sort((a, b) => a.statement - b.statement),
    );
    const between = timeline.slice(countBefore(timeline, after + 1), countBefore(timeline, before));
    return [...new Map(between.map((binding) => [binding.name, binding])).values()];
  }

  #historyOf(generationId: string, name: string): BindingRow[] {
    const histories = remembered(this.#histories, generationId, () => new Map<string, BindingRow[]>());
    return remembered(histories, name, () => this.table.bindings(generationId, name));
  }
}

function countBefore(sorted: BindingRow[], statement: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle]?.statement ?? Infinity) < statement) low = middle + 1;
    else high = middle;
  }
  return low;
}
