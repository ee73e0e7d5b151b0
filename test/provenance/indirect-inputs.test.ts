import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../support/folders";
import { open, OTHER, TABLE } from "./marks";
import { meet } from "./project";

describe("an input that the code does not read there and then", () => {
  it("counts as it was when a lazy value read it", async () => {
    const lazies = {
      polars: ["pl.scan_csv('a.csv').filter(pl.col('a') > 0)", "$.collect().height"],
      pattern: ["pl.scan_csv('a.c*')", "$.select('a').collect().height"],
      listed: ["[pl.scan_csv('a.csv')]", "pl.concat($).collect().height"],
      relation: ["duckdb.sql(\"from 'a.csv'\")", "$.fetchall()"],
      reader: ["duckdb.read_csv('a.csv')", "$.fetchall()"],
      view: ["duckdb.connect().execute(\"create view v as from 'a.csv'\")", "$.sql('from v').fetchall()"],
      arrow: ["ds.dataset('a.csv', format='csv')", "$.to_table().num_rows"],
      handle: ["open('a.csv')", "$.read()"],
      mapped: ["np.memmap('a.csv', mode='r')", "int($[4])"],
    };
    const { run, put, expect } = await open({ "a.csv": TABLE });
    const each = (write: (name: string, make: string, use: string) => string) =>
      Object.entries(lazies).map(([name, [make = "", use = ""]]) => write(name, make, use.replace("$", `${name}_`)));
    await run("import duckdb, numpy as np, polars as pl, pyarrow.dataset as ds\neager = pl.read_csv('a.csv')");
    await run(each((name, make) => `${name}_ = ${make}`).join("\n"));
    put("a.csv");
    await run([...each((name, _, use) => `save('${name}', ${use})`), "save('eager', eager.height)"].join("\n"));
    put("a.csv", TABLE);
    await expect("stale", ...Object.keys(lazies));
    await run("save('again', polars_.collect().height)");
    await expect("current", "eager", "again");
  });

  it("includes a companion that the cell wrote, or that was replaced while it ran", async () => {
    const { run, put, expect, until } = await open({ "map.shp": "s", "map.dbf": "d", "a.csv": TABLE });
    await run("save('map.dbf', open('a.csv').read())\nsave('own', open('map.shp').read())");
    await expect("current", "own");
    put("a.csv");
    await expect("stale", "own");

    put("map.dbf", "mine");
    // With compiled code in the cell, the other program's write is taken for the cell's.
    for (const [name, more] of Object.entries({ plain: "", native: "import sqlite3; sqlite3.sqlite_version" })) {
      const signals = temporaryFolder();
      const wait = meet(join(signals, "here"), join(signals, "go"));
      const running = run(
        `text = open('map.shp').read()\nimport time; time.sleep(0.03)\nprint('${name}', flush=True)\n${wait}\n${more}\nsave('${name}', text)`,
      );
      await until("cell.output", (event) => JSON.stringify(event).includes(name));
      put("map.dbf", name);
      writeFileSync(join(signals, "go"), "");
      await running;
      await expect("unknown", name);
    }
  });

  it("includes a module that only sets options", async () => {
    const modules = {
      "looks.py": "import numpy as np\nnp.set_printoptions(precision=2)\n",
      "digits.py":
        "import decimal\ndef prepare():\n    context = decimal.getcontext()\n    context.prec = 5\nprepare()\n",
      "seeds.py": "import random\nrandom.seed(1)\n",
      "table.py": "ROWS = {}\nROWS.update(a=1)\n",
    };
    const { run, runAll, put, expect, why } = await open(modules);
    await run("import decimal, random, numpy as np\nimport looks, digits, seeds, table");
    await run(
      "text = str(np.ones(1) / 3)\nthird = decimal.Decimal(1) / 3\ndraw = random.random()\nsize = np.ones(2).size",
    );
    for (const [path, content] of Object.entries(modules)) put(path, content.replace(/\d/, "3"));
    await run("save('text', text); save('third', third); save('draw', draw); save('size', size)");
    await expect("stale", "text", "third", "draw");
    await expect("current", "size");

    put("table.py", "");
    await expect("current", "size");
    put("looks.py", "");
    await runAll("save('lingering', np.ones(1) / 3)");
    await expect("unknown", "lingering");
    assert.match(await why("lingering"), /looks no longer sets/);
  });

  it("includes a plot style, in a module or a matplotlibrc", async () => {
    const files = {
      "style.py": "import matplotlib.pyplot as plt\nplt.style.use('ggplot')\n",
      matplotlibrc: "font.size: 9\n",
    };
    const { runAll, put, expect } = await open(files);
    await runAll("import matplotlib.pyplot as plt", "import style", "plt.plot([1]); plt.savefig('p.png')");
    await expect("current", "p.png");
    put("matplotlibrc", "font.size: 20\n");
    await expect("unknown", "p.png");
    put("style.py", files["style.py"].replace("ggplot", "bmh"));
    await expect("stale", "p.png");
  });

  it("includes a module that the code did without", async () => {
    const { run, put, expect } = await open({});
    await run("try: from overrides import LIMIT\nexcept ImportError: LIMIT = 1\nsave('out', LIMIT)");
    await expect("current", "out");
    put("overrides.py", "LIMIT = 2\n");
    await expect("stale", "out");
  });

  it("is in doubt when a cell puts another kind of file in a folder that was listed whole", async () => {
    const { run, put, expect } = await open({ "data/a.csv": TABLE });
    const picked = {
      ending: "save('ending', [n for n in os.listdir('data') if n.endswith(('.csv', '.tsv'))])",
      lower: "for n in sorted(os.listdir('data')):\n    if n.lower().endswith('.csv'): save('lower', n)",
      suffix: "save('suffix', [p.name for p in pathlib.Path('data').iterdir() if p.suffix == '.csv'])",
    };
    await run(["import os, pathlib", ...Object.values(picked)].join("\n"));
    await run(
      "save('whole', os.listdir('data'))\nsave('others', [n for n in os.listdir('data') if not n.endswith('.csv')])",
    );
    await run("save('data/b.json', 1)");
    await expect("unknown", "whole", "others");
    await expect("current", ...Object.keys(picked));
    put("data/B.CSV");
    await expect("stale", "lower");
    put("data/c.csv");
    await expect("stale", ...Object.keys(picked));
  });

  it("includes data in a hidden folder, and a script, outside the workspace", async () => {
    const files = { ".cache/a.csv": TABLE, ".settings": "1", "prepare.py": "n = 1\n" };
    const outside = temporaryFolder(files);
    const [table, settings, script] = Object.keys(files).map((path) => JSON.stringify(join(outside, path)));
    const { runAll, put, expect } = await open({ "a.csv": TABLE });
    await runAll(
      `import numpy as np\nsave('table', np.loadtxt(${table}, skiprows=1))\nsave('settings', open(${settings}).read())`,
      `%run ${script}`,
      "save('script', n)",
    );
    await expect("current", "table", "settings", "script");
    for (const path of Object.keys(files)) writeFileSync(join(outside, path), OTHER);
    await expect("stale", "table", "settings", "script");

    await runAll(`save(${settings}, open('a.csv').read())`, `save('copy', open(${settings}).read())`);
    await expect("current", "copy");
    put("a.csv");
    await expect("stale", "copy");
  });

  it("is the version of a package that ran, though one cell installs, imports and upgrades it", async () => {
    const { run, record } = await open({});
    await run(
      `import importlib, pathlib, shutil, sys
site = pathlib.Path(${JSON.stringify(temporaryFolder())}, 'site-packages')
def install(version):
    shutil.rmtree(site, ignore_errors=True)
    (site / f'gauge-{version}.dist-info').mkdir(parents=True)
    (site / 'gauge.py').write_text(f'__version__ = "{version}"')
    importlib.invalidate_caches()
sys.path.append(str(site))
install('1.0')
import gauge
install('2.0')
save('out', gauge.__version__)`,
    );
    assert.equal((await record("out")).environment.packages?.gauge, "1.0");
  });
});
