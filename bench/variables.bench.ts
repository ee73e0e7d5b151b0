import assert from "node:assert/strict";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { temporaryFolder } from "../test/support/folders";
import { type Benchmark, elapsedMs, inTurns, median, type Row } from "./measure";
import { openProduct, runCell } from "./product";

const CSV_BYTES = 500e6;
const CELLS = [
  "import pandas as pd",
  "sales = pd.read_csv('sales.csv')",
  "totals = sales.groupby(['region', 'product']).amount.agg(['sum', 'mean'])",
];
const TRIVIAL = "x = 1 + 1\nx";

export const benchmarks: Benchmark[] = [{ name: "restore", run: restore }];

async function restore(): Promise<Row[]> {
  const workspace = temporaryFolder();
  await writeSales(join(workspace, "sales.csv"));
  await using assay = await openProduct({ workspace });
  const rerun = async (sessionKey: string) => {
    for (const code of CELLS) await runCell(assay, code, sessionKey);
  };
  const trivialMs = (sessionKey: string) => async () => {
    const samples = [];
    while (samples.length < 100) samples.push(await elapsedMs(() => runCell(assay, TRIVIAL, sessionKey)));
    return median(samples);
  };

  await rerun("loaded");
  const [loaded, usual] = await inTurns(9, trivialMs("loaded"), trivialMs("empty"));
  const answer = async () => (await runCell(assay, "float(sales.amount.sum()), totals.shape", "loaded")).value;
  const expected = await answer();

  // Either way a kernel starts and imports pandas. That varies by more than the rest of a restore takes, so it cannot be
  // taken off. Leaving it in only raises the ratio.
  const restoreMs = async () => {
    await assay.kernels.restart({ sessionKey: "loaded" });
    return elapsedMs(() => assay.kernels.restore({ sessionKey: "loaded" }));
  };
  const rerunMs = async () => {
    const ms = await elapsedMs(() => rerun("scratch"));
    await assay.sessions.delete("scratch");
    return ms;
  };
  const [restoring, rerunning] = await inTurns(5, restoreMs, rerunMs);
  assert.equal(await answer(), expected);

  return [
    {
      name: "Restore a session that read and aggregated a 500 MB CSV",
      unit: "ms",
      value: restoring,
      beside: { name: "rerunning its cells", value: rerunning },
      atMost: 0.1,
    },
    {
      name: "Trivial cell with that data in memory",
      unit: "ms",
      value: loaded,
      beside: { name: "in an empty kernel", value: usual },
      atMost: 2,
    },
  ];
}

/** Numbers, dates and text, some of it repeated and some distinct. */
async function writeSales(path: string): Promise<void> {
  const lines = Array.from({ length: 100_000 }, (_, row) => {
    const day = new Date(Date.UTC(2020, 0, 1 + (row % 1461))).toISOString().slice(0, 10);
    const amount = (((row * 7919) % 100_003) / 100).toFixed(2);
    return `${row},${day},region-${row % 12},product-${(row * 31) % 500},customer-${row},${row % 9},${amount}\n`;
  });
  const block = Buffer.from(lines.join(""));
  await using file = await open(path, "w");
  await file.write("id,day,region,product,customer,quantity,amount\n");
  for (let written = 0; written < CSV_BYTES; written += block.length) await file.writeFile(block);
}
