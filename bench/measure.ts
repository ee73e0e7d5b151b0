// What a file of benchmarks is made of. Each `bench/AREA.bench.ts` exports `benchmarks: Benchmark[]`.

export interface Row {
  /** The work that was measured. */
  name: string;
  unit: "ms" | "MB" | "%";
  value: number;
  /** The same work done another way, in the same run. */
  beside?: { name: string; value: number };
  /** The target: for the ratio where there is something beside, else for the value. */
  atMost?: number;
}

export interface Benchmark {
  /** For choosing it on the command line. */
  name: string;
  run(): Promise<Row[]>;
}

export async function elapsedMs(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? NaN) + (sorted[sorted.length >> 1] ?? NaN)) / 2;
}

type Sample = () => number | Promise<number>;

/**
 * Takes two kinds of sample in turns, after a round to warm up, and gives the pair whose comparison is the median. A
 * machine's speed drifts from second to second, so the two medians could come from a fast moment and a slow one.
 */
export async function inTurns(
  rounds: number,
  ours: Sample,
  theirs: Sample,
  compare = (value: number, beside: number): number => value / beside,
): Promise<[number, number]> {
  const pairs: [number, number][] = [];
  for (let round = 0; round <= rounds; round++) pairs.push([await ours(), await theirs()]);
  return pairs.slice(1).sort((a, b) => compare(...a) - compare(...b))[rounds >> 1] ?? [NaN, NaN];
}
