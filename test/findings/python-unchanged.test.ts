// The watching must change nothing. The same cells are run with it on and off, on the built SDK.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openAssay } from "../support/assay";
import { startKernel } from "../support/kernel";
import { FAULTS } from "./corpus";

const FILES = {
  "sites.csv": "zip,day,kind,level\n02013,01/03/2021,a,-999\n10001,02/03/2021,a,4\n94110,03/03/2021,,5\n",
  "other.csv": "zip,size\n02013,1\n02013,big\n",
};
const RESULTS = ["joined.csv", "joined.pickle", "functions.pickle", "polars.csv"];

const CELLS = [
  `import pickle, sys, traceback, warnings, weakref
import pandas as pd
sorted({"polars", "statsmodels", "duckdb"} & set(sys.modules))`,
  `sites = pd.read_csv("sites.csv", parse_dates=["day"])
joined = sites.merge(sites[["kind", "level"]], on="kind")
groups = joined.groupby("kind")
joined.to_csv("joined.csv"); joined.to_pickle("joined.pickle")
groups.level_x.mean()`,
  `import polars as pl
calls = []
table = pl.read_csv("other.csv", ignore_errors=True, infer_schema_length=1)
noted = pl.col("zip").map_batches(lambda zips: calls.append(1) or zips, pl.Int64).cast(pl.Int8, strict=False)
pl.set_random_seed(1)
table.with_columns(noted, drawn=pl.int_range(2).shuffle().cast(pl.Int8, strict=False)).write_csv("polars.csv")
calls, pl.int_range(9, eager=True).shuffle().to_list()`,
  // Warnings: from a hooked call, from within one, by a count of references, and one that is shown only once.
  `pd.to_datetime(pd.Series(["13/01/2021"]))
sites.merge(pd.DataFrame({"level": [0.5]}))
sites[1:][sites.level > 0]
sites[sites.level > 0]["level"] = 1
sites["level"].fillna(0, inplace=True)
for turn in range(3):
    warnings.warn("once")
    sites.level.mean()
table.melt().height`,
  `try:
    sites.merge(sites, on="absent")
except KeyError:
    print(traceback.format_exc())
sites.pivot_table(index="absent")`,
  "pd.read_csv()",
  `def above(limit):
    return sites.query("level > @limit")
def outer(limit):
    return (lambda: sites.query("level > @limit", level=1))()
gone = weakref.ref(sites.dropna().merge(sites))
len(above(4)), len(outer(0)), gone()`,
  `from pandas.core.reshape.concat import concat
functions = [pd.read_csv, concat, pd.DataFrame.head, pd.Series.agg, pl.read_csv, pl.DataFrame.join]
with open("functions.pickle", "wb") as file:
    pickle.dump(functions, file)
[(each.__qualname__, each.__doc__[:40], len(__import__("inspect").signature(each).parameters)) for each in functions]`,
];

async function play(enabled: boolean) {
  const { assay, workspace } = await openAssay({ files: FILES, config: { findings: { enabled } } });
  const results = [];
  for (const code of CELLS) results.push(await assay.execute(code));
  const outputs = results.map(({ status, stdout, stderr, value, error }) => ({ status, stdout, stderr, value, error }));
  const records = [];
  for (const path of RESULTS) {
    const { state, code, inputs, inputsMayBeMissing, notes } = (await assay.provenance.of(path))!;
    const read = inputs.map((input) => [input.path, input.sha256]);
    records.push({ bytes: readFileSync(join(workspace, path), "hex"), state, code, read, inputsMayBeMissing, notes });
  }
  const faults = (await assay.execute(FAULTS)).value;
  const { bytes, saved, skipped } = (await assay.kernels.checkpoint())!;
  const checkpoint = { bytes, saved, skipped };
  await assay.kernels.restore();
  const restored = (await assay.execute("joined.to_csv(), groups.size().to_dict(), table.rows(), len(above(4))")).value;
  const seen = JSON.stringify({ outputs, records, checkpoint, restored }).replace(/<cell [\w-]+>/g, "<cell>");
  return { seen: JSON.parse(seen) as unknown, results, faults };
}

describe("the watching in Python", () => {
  it("changes no output, warning, traceback, file, record or checkpoint", async () => {
    const [on, off] = [await play(true), await play(false)];
    assert.deepEqual(on.seen, off.seen);
    assert.equal(on.faults, "[]");
    assert.deepEqual(
      on.results.map(({ status }) => status),
      ["ok", "ok", "ok", "ok", "error", "error", "ok", "ok"],
    );
    assert.equal(on.results[0]?.value, "[]");
    assert.equal(on.results[3]?.stderr.match(/^<cell [\w-]+>:\d+: /gm)?.length, 7);
    assert.ok(on.results[1]!.findings.length > 0 && on.results[2]!.findings.length > 0);
    assert.deepEqual(
      off.results.flatMap(({ findings }) => findings),
      [],
    );
  });

  it("loads nothing before a library is imported, and keeps its own faults from the cell", async () => {
    const { value } = await startKernel({ files: FILES });
    assert.equal(await value("import sys\n[name for name in sys.modules if 'watching.' in name]"), "[]");
    const loaded = "import polars as pl\npl.read_csv('sites.csv').join(pl.read_csv('sites.csv'), on='kind')\n";
    assert.equal(await value(`${loaded}sorted({'numpy', 'pandas', 'pyarrow'} & set(sys.modules))`), "[]");
    await value("sys.modules['assay_worker.watching.sentinels'].check = None");
    assert.equal(await value("pl.read_csv('sites.csv').height"), "3");
    assert.match((await value(FAULTS)) ?? "", /read_csv: TypeError/);
  });
});
