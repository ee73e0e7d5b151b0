// How the graph's queries grow with the work that was recorded. All of it is done by real cells.
import type { Assay } from "../src/sdk/index";
import { temporaryFolder } from "../test/support/folders";
import { elapsedMs, inTurns, type Benchmark, type Row } from "./measure";
import { openProduct, runCell } from "./product";

interface Shape {
  unit: string;
  sizes: [small: number, large: number];
  /** They lead from `raw.txt` to `result.txt`. */
  cells(size: number): string[];
}

const SHAPES: Record<string, Shape> = {
  variable: {
    unit: "cells that each update one variable and write a file",
    sizes: [200, 2000],
    cells: (size) => [
      "total = len(open('raw.txt').read())",
      ...Array.from({ length: size - 2 }, (_, n) => `total += 1\nopen('${n}.txt', 'w').write(str(total))`),
      "open('result.txt', 'w').write(str(total))",
    ],
  },
  chain: {
    unit: "cells that each read the last one's file",
    sizes: [200, 2000],
    cells(size) {
      const name = (n: number): string => (n === 0 ? "raw.txt" : n === size ? "result.txt" : `${n}.txt`);
      return Array.from({ length: size }, (_, n) => `open('${name(n + 1)}', 'w').write(open('${name(n)}').read())`);
    },
  },
  files: {
    unit: "files that one cell writes and the next reads",
    sizes: [2000, 20_000],
    cells: (size) => [
      `text = open('raw.txt').read()\nfor n in range(${size}): open(f'{n}.txt', 'w').write(text + str(n))`,
      `total = sum(len(open(f'{n}.txt').read()) for n in range(${size}))\nopen('result.txt', 'w').write(str(total))`,
    ],
  },
};

const QUERIES: Record<string, (assay: Assay) => Promise<unknown>> = {
  "List the artifacts": ({ provenance }) => provenance.artifacts(),
  "Plan a replay": ({ provenance }) => provenance.plan("result.txt"),
  async Reproduce({ provenance }) {
    const { verdict, error } = await provenance.reproduce("result.txt");
    if (verdict !== "identical") throw new Error(`The replay was ${verdict}. ${error ?? ""}`);
  },
  "Find the dependents": ({ provenance }) => provenance.dependents("raw.txt"),
};

export const benchmarks: Benchmark[] = Object.entries(SHAPES).map(([name, shape]) => ({
  name,
  run: () => growth(shape),
}));

async function growth(shape: Shape): Promise<Row[]> {
  await using small = await recorded(shape.cells(shape.sizes[0]));
  const recording = recorded(shape.cells(shape.sizes[1]));
  const blockMs = await longestBlockMs(() => recording);
  await using large = await recording;
  const [few, many] = shape.sizes.map((size) => size.toLocaleString("en-US"));
  const rows: Row[] = [
    { name: `Record ${many} ${shape.unit}: longest block`, unit: "ms", value: blockMs, atMost: 100 },
  ];
  for (const [work, query] of Object.entries(QUERIES)) {
    const [value, theirs] = await inTurns(
      5,
      () => elapsedMs(() => query(large)),
      () => elapsedMs(() => query(small)),
    );
    const name = `${work}, after ${many} ${shape.unit}`;
    rows.push(
      { name, unit: "ms", value, beside: { name: `after ${few}`, value: theirs }, atMost: 12 },
      { name: `${name}: longest block`, unit: "ms", value: await longestBlockMs(() => query(large)), atMost: 100 },
    );
  }
  return rows;
}

async function recorded(cells: string[]): Promise<Assay> {
  const assay = await openProduct({ workspace: temporaryFolder({ "raw.txt": "raw" }) });
  for (const code of cells) await runCell(assay, code);
  // A broken graph would be timed as a fast one.
  const made = await assay.provenance.dependents("raw.txt");
  if (!made.some(({ path, state }) => path === "result.txt" && state === "current")) {
    throw new Error("The result is not recorded as made from the raw file, and current.");
  }
  return assay;
}

/** The longest time for which the work kept a timer from running. */
async function longestBlockMs(work: () => Promise<unknown>): Promise<number> {
  let [longest, last] = [0, performance.now()];
  const tick = (): void => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(tick, 1);
  await work().finally(() => clearInterval(timer));
  tick();
  return longest;
}
