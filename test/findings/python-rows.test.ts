// The row steps that the Python worker reports.
import assert from "node:assert/strict";
import { KERNEL_LIMITS } from "../../src/core/kernels/settings";
import { startKernel, type TestKernel } from "../support/kernel";
import { FAULTS } from "./corpus";

// Of 100 visits, each tenth has no depth, and the last repeats the first. Site 4 is not among the sites.
const VISITS = Array.from({ length: 100 }, (_, n) => `${n % 99},${(n % 99) % 5},${n % 10 === 5 ? "" : n % 99}`);
const FILES = {
  "data/visits.csv": ["id,site,depth", ...VISITS, ""].join("\n"),
  "data/sites.csv": "site,region\n0,north\n1,north\n2,south\n3,south\n",
  "cleaning.py": "def deep(table):\n    return table[table.depth >= 50]\n",
};

describe("row steps in Python", () => {
  let python: TestKernel;

  before(async () => {
    python = await startKernel({ files: FILES, keep: true });
    await python.value("import pandas as pd, polars as pl\nvisits = pd.read_csv('data/visits.csv')");
  });
  after(() => python.factory.close());

  async function rowsOf(code: string) {
    const { status, error, rows } = await python.run(code);
    assert.equal(status, "ok", error?.traceback);
    assert.equal(await python.value(FAULTS), "[]");
    return rows;
  }

  async function steps(code: string) {
    return (await rowsOf(code)).map(({ line, operation, before, after, path, detail, times, unseen }) =>
      [line, operation, `${before}>${after}`, path, detail, times && `x${times}`, unseen && "unseen"]
        .filter(Boolean)
        .join(" "),
    );
  }

  it("counts each step of pandas, and none of the calls that pandas makes itself", async () => {
    const code = `table = pd.read_csv("data/visits.csv")
table.dropna(subset=["depth"], inplace=True)
limit = 10
table = table.drop_duplicates().query("depth >= @limit")
table = table.loc[table.id < 90, ["site", "depth"]]
joined = table.merge(pd.read_csv("data/sites.csv"), on="site")
joined.groupby("region").depth.mean().to_csv("means.csv")`;
    assert.deepEqual(await steps(code), [
      "1 read null>100 data/visits.csv",
      "2 drop-missing 100>90 by depth",
      "4 drop-duplicates 90>89",
      "4 filter 89>80 depth >= @limit",
      "5 filter 80>72",
      "6 read null>4 data/sites.csv",
      "6 join 72>56 inner join on site",
      "7 group 56>2 by region",
      "7 write 2>2 means.csv",
    ]);
  });

  it("counts the same steps of polars", async () => {
    const code = `table = pl.read_csv("data/visits.csv").drop_nulls().unique()
table = table.filter(pl.col("depth") >= 10, pl.col("id") < 90)
joined = table.join(pl.read_csv("data/sites.csv"), on="site")
joined.group_by("region").agg(pl.col("depth").mean()).write_parquet("means.parquet")`;
    assert.deepEqual(await steps(code), [
      "1 read null>100 data/visits.csv",
      "1 drop-missing 100>90",
      "1 drop-duplicates 90>89",
      "2 filter 89>72",
      "3 read null>4 data/sites.csv",
      "3 join 72>56 inner join on site",
      "4 group 56>2 by region",
      "4 write 2>2 means.parquet",
    ]);
  });

  it("counts the rows of a fit", async () => {
    const code = "from statsmodels.regression.linear_model import OLS\nOLS.from_formula('depth ~ site', visits).fit();";
    assert.deepEqual(await steps(code), ["2 fit 100>90 OLS"]);
  });

  it("calls SQL, lazy frames and chunks unseen", async () => {
    const code = `import duckdb, sqlite3
pd.read_sql("select 1 union select 2", sqlite3.connect(":memory:"))
duckdb.sql("select * from visits where id < 7").df()
pl.scan_csv("data/visits.csv").filter(pl.col("id") < 3).collect()
pd.read_csv("data/visits.csv", chunksize=10).close()`;
    assert.deepEqual(await steps(code), [
      "2 query null>2 SQL unseen",
      "3 query null>8 SQL unseen",
      "4 read null>null data/visits.csv lazy frame unseen",
      "4 query null>4 lazy frame unseen",
      "5 read null>null data/visits.csv in chunks unseen",
    ]);
  });

  it("folds the turns of a loop, and gives a module's step the line that led to it", async () => {
    const code = "import cleaning\nfor turn in range(300):\n    pass\n    cleaning.deep(visits)";
    assert.deepEqual(await steps(code), ["4 filter 30000>13200 x300"]);
    assert.equal((await rowsOf(code))[0]?.statementLine, 2);
  });

  it("tells apart the tables of one statement, through calls that keep their rows", async () => {
    const [deep, shallow, join] = await rowsOf(
      "visits[visits.depth > 90].rename(columns=str)[['id']].merge(visits[visits.depth < 5].copy(), how='cross');",
    );
    assert.deepEqual(join?.from, [deep?.to, shallow?.to]);
    assert.notEqual(deep?.to, shallow?.to);
    assert.deepEqual(deep?.from, shallow?.from);
  });

  it("ends with an unseen step when there are too many", async () => {
    const rows = await rowsOf("visits.head(3);\n".repeat(KERNEL_LIMITS.rowStepsPerCell + 5));
    assert.equal(rows.length, KERNEL_LIMITS.rowStepsPerCell);
    assert.equal(rows.at(-1)?.unseen, true);
  });
});
