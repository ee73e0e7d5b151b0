// Long work on the thread that also answers requests is done in slices, with a turn of the event loop between them.
import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 10;

/** Work that yields wherever it may be paused. */
export type Pausable<Result> = Generator<undefined, Result, undefined>;

/** For a series of steps that cannot themselves be paused. */
export class Pace {
  #sliceStarted = performance.now();

  get isDue(): boolean {
    return performance.now() - this.#sliceStarted >= SLICE_MS;
  }

  /** Gives up the thread if the slice is used up. Quick work never waits. */
  async rest(): Promise<void> {
    if (!this.isDue) return;
    // The first turn may come before the timers and the descriptors have had theirs.
    await nextTurn();
    await nextTurn();
    this.#sliceStarted = performance.now();
  }
}

export async function inSlices<Result>(work: Pausable<Result>): Promise<Result> {
  for (const pace = new Pace(); ;) {
    const step = work.next();
    if (step.done) return step.value;
    if (pace.isDue) await pace.rest();
  }
}

/** For a caller that cannot wait, as within a transaction. */
export function atOnce<Result>(work: Pausable<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

export function* mapPausing<Item, Result>(
  items: Iterable<Item>,
  transform: (item: Item, index: number) => Result,
): Pausable<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    results.push(transform(item, results.length));
    yield;
  }
  return results;
}

export function mapInSlices<Item, Result>(
  items: Iterable<Item>,
  transform: (item: Item, index: number) => Result,
): Promise<Result[]> {
  return inSlices(mapPausing(items, transform));
}

export function batchesOf<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}
