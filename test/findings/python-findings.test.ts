// The findings that the Python worker reports, before Assay chooses which to say.
import assert from "node:assert/strict";
import { startKernel, type TestKernel } from "../support/kernel";
import { FAULTS } from "./corpus";

const COUNTIES = Array.from({ length: 3141 }, (_, n) => {
  const [fips, day] = [String(2013 + n * 10).padStart(5, "0"), String(1 + (n % 12)).padStart(2, "0")];
  return `${fips},s${n % 50},${day}/03/2021,${n % 100 ? 10 + (n % 20) : -999}`;
});

describe("findings in Python", () => {
  let python: TestKernel;

  before(async () => {
    const files = { "counties.csv": ["fips,state,date,rate", ...COUNTIES, ""].join("\n") };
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
      "sentinel: rate is -999 in 32 of 3,141 rows, which looks like a code for a missing value, since the rest run from 10 to 29.";
    assert.deepEqual(findings, [
      `1 ${sentinel}`,
      "1 misread: fips in counties.csv lost its leading zeros in 799 of 3,141 rows: '02013' was read as 2013.",
      "3 join-multiplied: The inner join on state turned 3,141 rows into 150,768, because 50 keys repeat on both sides: 's0' has 63 rows on one and 48 on the other.",
      "4 misread: The 3,141 dates in date could be day first, but were taken as month first: '01/03/2021' was read as 3 January.",
      `5 ${sentinel}`,
    ]);
  });
});
