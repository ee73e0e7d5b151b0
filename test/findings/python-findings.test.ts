// The findings that the Python worker reports, before Assay chooses which to say.
import assert from "node:assert/strict";
import { KERNEL_LIMITS } from "../../src/core/kernels/settings";
import { startKernel, type TestKernel } from "../support/kernel";
import { FAULTS } from "./corpus";

const COUNTIES = Array.from({ length: 3141 }, (_, n) => {
  const [fips, day] = [String(2013 + n * 10).padStart(5, "0"), String(1 + (n % 12)).padStart(2, "0")];
  return `${fips},s${n % 50},${day}/03/2021,${n % 100 ? 10 + (n % 20) : -999}`;
});

describe("findings in Python", () => {
  let python: TestKernel;

  before(async () => {
    const files = {
      "counties.csv": ["fips,state,date,rate", ...COUNTIES, ""].join("\n"),
      "lib/clean.py": "import pandas as pd\ndef numbers(texts):\n    return pd.to_numeric(texts, errors='coerce')\n",
    };
    python = await startKernel({ files, keep: true });
    await python.value("import io, numpy as np, pandas as pd, polars as pl");
  });
  after(() => python.factory.close());

  async function found(code: string) {
    const { status, error, findings } = await python.run(code);
    assert.equal(status, "ok", error?.traceback);
    assert.equal(await python.value(FAULTS), "[]");
    return findings.map(({ line, kind, message }) => `${line} ${kind}: ${message}`);
  }

  it("finds lost zeros, a code for missing, dates in either order and a join that multiplies, in one cell", async () => {
    const findings = await found(`counties = pd.read_csv("counties.csv")
months = pd.DataFrame({"state": [f"s{n % 50}" for n in range(2400)], "month": range(2400)})
joined = counties.merge(months, on="state")
dates = pd.to_datetime(counties.date)
counties.rate.mean()`);
    const sentinel =
      "sentinel: `rate` is -999 in 32 of 3,141 rows, which looks like a code for a missing value, since the rest run from 10 to 29.";
    assert.deepEqual(findings, [
      `1 ${sentinel}`,
      '1 misread: `fips` in counties.csv lost its leading zeros in 799 of 3,141 rows: "02013" was read as 2013.',
      '3 join-multiplied: The inner join on `state` turned 3,141 rows into 150,768, because 50 keys repeat on both sides: "s0" has 63 rows on one and 48 on the other.',
      '4 misread: The 3,141 dates in `date` could be day first, but were taken as month first: "01/03/2021" was read as 3 January.',
      `5 ${sentinel}`,
    ]);
  });

  for (const [library, join] of [
    ["pd", "merge"],
    ["pl", "join"],
  ]) {
    it(`counts the joins of ${library} as a loop over the rows does`, async () => {
      await python.value(`import random, re, sys
running = sys.modules["assay_worker.watching"].running
def trial(seed):
    chance = random.Random(seed)
    left, right = ([chance.randrange(12) for _ in range(chance.randint(5, 30))] for _ in "lr")
    joined = ${library}.DataFrame({"k": left}).${join}(${library}.DataFrame({"k": right, "v": 1}), on="k", how="left")
    said, running.report = " ".join(each["message"] for each in running.report.to_json().get("findings", [])), None
    lost = sum(key not in right for key in left)
    assert (f"no match for {lost} of {len(left)} rows" in said) if lost else "no match" not in said, (seed, said)
    if any(left.count(key) > 1 < right.count(key) for key in left):
        assert f"turned {len(left)} rows into {len(joined)}" in said, (seed, said)
    if len(joined) == len(left):
        assert "turned" not in said, (seed, said)`);
      await found("for seed in range(60):\n    trial(seed)");
    });
  }

  it("takes a lag for what it is, and a lookup that ends too soon for a loss", async () => {
    const findings = await found(`sales = pd.DataFrame({"year": range(2000, 2010), "sold": 1})
lagged = sales.merge(sales.assign(year=sales.year + 1), on="year", how="left")
priced = sales.merge(pd.DataFrame({"year": range(1990, 2009), "cpi": 1}), how="left")`);
    assert.deepEqual(findings, [
      "3 join-unmatched: The left join on `year` found no match for 1 of 10 rows, with keys such as 2009.",
    ]);
  });

  it("says how keys differ", async () => {
    const findings = await found(`left = pd.DataFrame({"k": ["007", "b", "c"], "v": 1})
for_zeros = left.merge(pd.DataFrame({"k": ["7", "b", "c"], "w": 1}), how="left")
for_case = left.merge(pd.DataFrame({"k": ["007", "B ", "c"], "w": 1}))`);
    assert.deepEqual(findings, [
      '2 join-unmatched: The left join on `k` found no match for 1 of 3 rows, with keys such as "007"; "007" and "7" differ only by leading zeros.',
      '3 join-unmatched: The inner join on `k` dropped 1 of 3 rows for want of a match, with keys such as "b"; "b" and "B " differ only by case and spaces.',
    ]);
  });

  it("names a module's line, once for a loop, and also from another thread", async () => {
    const findings = await found(`from concurrent.futures import ThreadPoolExecutor
from lib.clean import numbers
texts = pd.Series(["1", "<5", None], name="lead")
for turn in range(3):
    numbers(texts)
with ThreadPoolExecutor() as pool:
    pool.submit(numbers, texts).result()`);
    const message = 'Converting `lead` to numbers made 1 of 3 values missing, such as "<5" (lib/clean.py, line 3).';
    assert.deepEqual(findings, [`5 values-coerced: ${message}`, `6 values-coerced: ${message}`]);
  });

  it("says nothing of the calls of another library", async () => {
    const library = "compile('def join(table): return table.merge(table.copy())', 'site-packages/other.py', 'exec')";
    assert.deepEqual(await found(`exec(${library})\njoin(pd.DataFrame({"k": [1, 1, 2, 2]}));`), []);
  });

  it("sends no more than the limit", async () => {
    const findings = await found("pd.DataFrame({f'c{n}': [1, 2, -999] for n in range(50)}).mean();");
    assert.equal(findings.length, KERNEL_LIMITS.findingsPerCell);
  });
});
