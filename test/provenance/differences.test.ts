import assert from "node:assert/strict";
import { join } from "node:path";
import { compareContents } from "../../src/core/provenance/differences/contents";
import { compareEnvironments } from "../../src/core/provenance/differences/environments";
import type { EnvironmentSnapshot } from "../../src/protocol/artifact";
import { temporaryFolder } from "../support/folders";
import { openProject } from "./project";

const SAVE_ALL = `
import gzip, os, zipfile
import matplotlib.pyplot as plt

def save(year, height):
    os.environ['SOURCE_DATE_EPOCH'] = str((year - 1970) * 366 * 86400)
    figure, axes = plt.subplots(figsize=(2, height))
    axes.plot([0, 1], 'o-')
    for suffix in ('pdf', 'svg'): figure.savefig(f'out.{suffix}')
    figure.savefig('out.png', metadata={'Creation Time': str(year)})
    plt.close(figure)
    with gzip.GzipFile('out.gz', 'wb', mtime=year) as packed: packed.write(bytes([height]))
    with zipfile.ZipFile('out.xlsx', 'w') as book:
        parts = {'xl/sheet1.xml': f'<v>{height}</v>', 'docProps/core.xml': f'<created>{year}-01-01T10:00:00Z</created>'}
        for name, text in parts.items(): book.writestr(zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0)), text, zipfile.ZIP_DEFLATED)
`;

describe("differences", () => {
  it("tells a changed timestamp from changed content", async () => {
    const { runAll, provenance } = await openProject();
    await runAll(SAVE_ALL, "save(2020, 2)", "save(2021, 2)", "save(2021, 3)");
    const compare = (path: string, version: number) =>
      provenance.compare({ path, version }, { path, version: version + 1 });
    const changed = { pdf: "bytes", svg: "image", png: "image", gz: "bytes", xlsx: "bytes" };
    for (const [suffix, kind] of Object.entries(changed)) {
      const kinds = [await compare(`out.${suffix}`, 1), await compare(`out.${suffix}`, 2)].map((found) => found?.kind);
      assert.deepEqual(kinds, ["timestamp", kind], suffix);
    }
    assert.match((await compare("out.png", 2))?.detail ?? "", /200×200 pixels became 200×300/);
  });

  it("describes a table by its columns, rows and values", async () => {
    const before = 'name,n\n"a, ""b""\nc",1\nd,2\n';
    assert.equal(await tableChange(before, before.replace("2", "")), "1 value differs:\n  name d, n: 2 became (empty)");
    assert.equal(
      await tableChange("a,b\n1,2\n", "a,c\n1,2\n3,4\n"),
      "Columns removed: b.\nColumns added: c.\n1 row became 2.\n1 row added: row 2.",
    );
    assert.equal(await tableChange("a\n1\n2\n", "a\n2\n1\n"), "The rows are the same, in another order.");
    assert.equal(await tableChange("a,b\n1,2\n", '"a","b"\r\n1,2'), null);
  });

  it("describes Parquet files and workbooks by their rows too", async () => {
    const { run, provenance } = await openProject();
    for (const mm of [1.5, 2.5]) {
      await run(`import pandas as pd, polars as pl
rows = {'site': ['Oslo', 'Bergen'], 'mm': [${mm}, 9.5]}
pd.DataFrame(rows).to_parquet('pandas.parquet'); pl.DataFrame(rows).write_parquet('polars.parquet')
pd.DataFrame(rows).to_excel('book.xlsx', index=False)`);
    }
    for (const path of ["pandas.parquet", "polars.parquet", "book.xlsx"]) {
      const difference = await provenance.compare({ path, version: 1 }, { path, version: 2 });
      assert.deepEqual(difference, {
        kind: "table",
        path,
        detail: "1 value differs:\n  site Oslo, mm: 1.5 became 2.5",
      });
    }
  });

  it("matches rows by their key, and puts the largest change first", async () => {
    assert.equal(
      await tableChange(
        ",site,year,mm\n0,Oslo,2020,100.0\n1,Oslo,2021,5.0\n2,Rome,2020,7.0\n3,Rome,2021,8.0\n",
        ",site,year,mm\n0,Oslo,2020,101.0\n1,Oslo,2021,10.0\n2,Rome,2020,7.0\n3,Bern,2021,8.0\n",
      ),
      [
        "1 row removed: site Rome / year 2021.",
        "1 row added: site Bern / year 2021.",
        "2 values differ, the largest change first:",
        "  site Oslo / year 2021, mm: 5.0 became 10.0",
        "  site Oslo / year 2020, mm: 100.0 became 101.0",
      ].join("\n"),
    );
    assert.equal(
      await tableChange("id,n\na,1\nb,2\n", "id,n\nb,3\na,1\n"),
      "The rows are in another order.\n1 value differs:\n  id b, n: 2 became 3",
    );
  });

  it("does not call every later row changed when one is inserted", async () => {
    assert.equal(await tableChange("x\n.1\n.2\n", "x\n.3\n.1\n.2\n"), "2 rows became 3.\n1 row added: row 1.");
    assert.equal(
      await tableChange(",id,n\n0,b,1\n1,c,2\n", ",id,n\n0,a,5\n1,b,1\n2,c,2\n"),
      "2 rows became 3.\n1 row added: id a.",
    );
  });

  it("names the packages that the code imported before the rest", () => {
    const order = (runtime: string, names: string[], code: string) => {
      const at = (version: string) =>
        ({
          runtime,
          version: "1",
          packages: Object.fromEntries(names.map((name) => [name, version])),
        }) as EnvironmentSnapshot;
      return compareEnvironments(at("1"), at("2"), [code]).map(({ path }) => path);
    };
    const python = ["attrs", "pandas", "scikit-learn"];
    assert.deepEqual(order("python", python, "import os, pandas as pd\nfrom sklearn.svm import SVC"), [
      "pandas",
      "scikit-learn",
      "attrs",
    ]);
    assert.deepEqual(order("r", ["cli", "data.table", "dplyr"], "library(dplyr); data.table::fread(f)"), [
      "data.table",
      "dplyr",
      "cli",
    ]);
  });

  it("reads a table as Excel saves it, and makes no claim of one that it cannot read", async () => {
    const excel = (rain: string) => `\ufeffsite;"rain, mm"\r\nOslo;${rain}\r\n\r\n`;
    assert.equal(await tableChange(excel("1,5"), excel("1,7")), "1 value differs:\n  row 1, rain, mm: 1,5 became 1,7");
    const legacy = (row: string) => Buffer.from(`site,n\n${row}\n`, "latin1");
    assert.match((await tableChange(legacy("é,1"), legacy("è,2"))) ?? "", /1 became 2\n.*not UTF-8.*not compared/);
    assert.equal(await tableChange("Rainfall\na,b\n1,2\n", "Rainfall\na,b\n3,4\n"), null);
    assert.equal(await tableChange('a,b\n1,"2\n', 'a,b\n3,"2\n'), null);
  });
});

/** Null when the two are compared as text. */
async function tableChange(before: string | Buffer, after: string | Buffer) {
  const folder = temporaryFolder({ before, after });
  const content = (name: string) => ({ sha256: name, file: join(folder, name) });
  const { kind, detail } = await compareContents("rain.csv", content("before"), content("after"));
  return kind === "table" ? detail : null;
}
