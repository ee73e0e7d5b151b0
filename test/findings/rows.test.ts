import assert from "node:assert/strict";
import { openProject } from "../provenance/project";

const files = { "visits.csv": "site,count\na,1\na,2\nb,3\nb,\nc,5\nc,6\nc,6\n" };

async function open() {
  const project = await openProject({ files });
  const rows = async (path: string) =>
    (await project.provenance.rows(path)).map(({ operation, line, before, after, unseen }) =>
      [line, operation, unseen ? "unseen" : `${before}>${after}`].join(" "),
    );
  return { ...project, rows };
}

describe("where did my rows go?", () => {
  it("follows a result back through cells, files and sessions, and leaves out other work", async () => {
    const { run, rows, provenance } = await open();
    const first = await run(`import pandas as pd
visits = pd.read_csv("visits.csv")
aside = visits[visits.site == "a"]
whole = visits.dropna().drop_duplicates()`);
    const second = await run('whole[whole["count"] > 1].to_csv("clean.csv")\naside.to_csv("aside.csv")');
    const third = await run('import pandas as pd\npd.read_csv("clean.csv").groupby("site").sum().to_csv("sums.csv")', {
      sessionKey: "later",
    });
    assert.deepEqual(await rows("sums.csv"), [
      ...["2 read null>7", "4 drop-missing 7>6", "4 drop-duplicates 6>5", "1 filter 5>4", "1 write 4>4"],
      ...["2 read null>4", "2 group 4>3", "2 write 3>3"],
    ]);
    const cells = (await provenance.rows("sums.csv")).map(({ cellId }) => cellId);
    assert.deepEqual([...new Set(cells)], [first.cellId, second.cellId, third.cellId]);
    assert.deepEqual(await rows("aside.csv"), ["2 read null>7", "3 filter 7>2", "2 write 2>2"]);
    await assert.rejects(provenance.rows("absent.csv"), /absent\.csv/);
  });

  it("shows as unseen what SQL, a lazy frame or plain Python did", async () => {
    const { run, rows } = await open();
    await run(`import csv, sqlite3, pandas as pd, polars as pl
pl.scan_csv("visits.csv").filter(pl.col("count") > 2).collect().write_csv("lazy.csv")
pd.DataFrame(list(csv.DictReader(open("visits.csv")))).to_csv("plain.csv")
visits = pd.read_csv("visits.csv")
pd.DataFrame([row for row in visits.values if row[0] == "c"]).to_csv("loop.csv")
database = sqlite3.connect(":memory:")
visits.to_sql("visits", database)
pd.read_sql("select * from visits where count > 2", database).to_csv("sql.csv")`);
    assert.deepEqual(await rows("lazy.csv"), ["2 read unseen", "2 query unseen", "2 write 4>4"]);
    assert.deepEqual(await rows("plain.csv"), ["3 read unseen", "3 write 7>7"]);
    assert.deepEqual(await rows("loop.csv"), ["4 read null>7", "5 unknown unseen", "5 write 3>3"]);
    assert.deepEqual((await rows("sql.csv")).slice(-2), ["8 query unseen", "8 write 4>4"]);
  });

  it("counts through R, and keeps its finding with the file", async () => {
    const { run, rows, record } = await open();
    const code = `visits <- read.csv("visits.csv")
fit <- lm(count ~ site, visits[visits$site != "a", ])
writeLines(format(coef(fit)), "fit.txt")`;
    await run(code, { language: "r" });
    assert.deepEqual(await rows("fit.txt"), ["1 read null>7", "2 filter 7>5", "2 fit 5>4"]);
    assert.match((await record("fit.txt")).findings[0].message, /left out 1 of 5 rows/);
  });
});
