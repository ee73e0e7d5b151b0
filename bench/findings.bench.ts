import { temporaryFolder } from "../test/support/folders";
import { elapsedMs, inTurns, type Benchmark, type Row } from "./measure";
import { openProduct, runCell } from "./product";

const DATA = `
import numpy as np, pandas as pd, polars as pl

def write(rows=1_000_000, sites=5000):
    random = np.random.default_rng(1)
    pl.DataFrame({
        "visit": np.arange(rows),
        "site": random.integers(0, sites, rows),
        "day": (np.datetime64("2020-01-01") + random.integers(0, 1000, rows)).astype(str),
        "depth": random.normal(50, 10, rows).round(2),
        "count": random.poisson(20, rows),
    }).write_csv("visits.csv")
    pl.DataFrame({"site": range(sites), "region": [f"r{n % 40}" for n in range(sites)]}).write_csv("sites.csv")

write()`;

// They keep no variable, so that no checkpoint is written beside the next sample.
const WORK = {
  pandas: `len(pd.read_csv("visits.csv").merge(pd.read_csv("sites.csv"), on="site", how="left")
    .groupby("region")["depth"].mean())`,
  polars: `len(pl.read_csv("visits.csv").join(pl.read_csv("sites.csv"), on="site", how="left")
    .group_by("region").agg(pl.col("depth").mean()))`,
};

export const benchmarks: Benchmark[] = [{ name: "watching", run: watching }];

async function watching(): Promise<Row[]> {
  await using on = await openProduct({ workspace: temporaryFolder() });
  await using off = await openProduct({ workspace: temporaryFolder(), config: { findings: { enabled: false } } });
  for (const assay of [on, off]) await runCell(assay, DATA);

  async function compare(name: string, code: string, rounds: number): Promise<Row> {
    const sample = (assay: typeof on) => () => elapsedMs(() => runCell(assay, code));
    const [value, unwatched] = await inTurns(rounds, sample(on), sample(off));
    return { name, unit: "ms", value, beside: { name: "the watching off", value: unwatched }, atMost: 1.05 };
  }

  return [
    await compare("Read, join and group a million rows in pandas, watched", WORK.pandas, 21),
    await compare("The same in polars", WORK.polars, 41),
    await compare("Trivial cell, with both libraries watched", "1 + 1", 501),
  ];
}
