import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { itOnPosix } from "../kernels/pythons";
import { temporaryFolder } from "../support/folders";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { open, OTHER, TABLE } from "./marks";
import { meet, sha256 } from "./project";

describe("the inputs of a Python cell", () => {
  it("include a listing, whoever makes it", async () => {
    const listers = {
      glob: "sorted(glob.glob('data/*.csv'))",
      deep: "sorted(glob.glob('**/*.csv', recursive=True))",
      pathlib: "sorted(Path('data').glob('*.csv'))",
      rglob: "sorted(Path('.').rglob('*.csv'))",
      polars: "pl.read_csv('data/*.csv').height",
      duckdb: "duckdb.sql(\"select count(*) from 'data/*.csv'\").fetchall()",
    };
    const whole = {
      listdir: "sorted(os.listdir('data'))",
      walk: "[names for _, _, names in os.walk('data')]",
      scandir: "sorted(entry.name for entry in os.scandir('data'))",
      iterdir: "sorted(Path('data').iterdir())",
      arrow: "ds.dataset('data', format='csv').count_rows()",
    };
    const { run, put, remove, expect, why } = await open({ "data/2023.csv": TABLE });
    const saves = Object.entries({ ...listers, ...whole }).map(([name, code]) => `save('${name}', ${code})`);
    await run(
      ["import duckdb, glob, os, polars as pl, pyarrow.dataset as ds\nfrom pathlib import Path", ...saves].join("\n"),
    );
    const all = Object.keys({ ...listers, ...whole });
    put("data/.DS_Store");
    put("data/__pycache__/a.pyc");
    await expect("current", ...all);
    put("data/notes.txt");
    await expect("current", ...Object.keys(listers));
    await expect("stale", ...Object.keys(whole));
    remove("data/notes.txt");
    put("data/2024.csv");
    await expect("stale", ...all);
    assert.equal(await why("glob"), "data/ has a new file, 2024.csv.");
    remove("data/2024.csv");
    remove("data/2023.csv");
    await expect("stale", ...all);
  });

  it("take a cell's new table for new data, and not the results of the listing itself", async () => {
    const { run, expect } = await open({ "a.csv": TABLE });
    await run("import glob, os\nnames = glob.glob('*.csv')\nevery = os.listdir()\nsave('total.csv', names)");
    await run("save('count.csv', len(names))\nsave('every.txt', every)\nsave('unrelated.png', 1)");
    await expect("current", "total.csv", "count.csv");
    await run("save('b.csv', 2)");
    await expect("stale", "total.csv", "count.csv", "every.txt");
  });

  it("include a path that was only looked for", async () => {
    const { run, put, remove, expect } = await open({ flag: "" });
    await run(
      [
        "import os, pathlib",
        "save('exists', os.path.exists('fixes.csv'))",
        "save('is_file', pathlib.Path('fixes.csv').is_file())",
        "try: text = open('fixes.csv').read()\nexcept OSError: text = ''",
        "save('opened', text)",
        "save('flagged', os.path.isfile('flag'))",
        "if not os.path.exists('cache'): save('cache', 1)",
      ].join("\n"),
    );
    await expect("current", "exists", "is_file", "opened", "flagged", "cache");
    put("fixes.csv");
    remove("flag");
    await expect("stale", "exists", "is_file", "opened", "flagged");
    await expect("current", "cache");
  });

  it("carry no doubt on plain work, and follow paths that are computed", async () => {
    const { run, runAll, put, expect } = await open({ "a.csv": TABLE, "b.csv": TABLE, "one.py": "K = 2\n" });
    await runAll(
      "import numpy as np, one, pandas as pd, polars as pl, pyarrow.csv, pyarrow.parquet as pq, scipy.stats",
      "from sklearn.linear_model import LinearRegression\nname = ''.join(reversed('vsc.a'))",
      "pd.read_csv(name).plot().figure.savefig('p.png')",
      "x = np.loadtxt(name, skiprows=1)\nsave('fit', (LinearRegression().fit(x[:, None], x).coef_, scipy.stats.sem(x)))",
      "pl.scan_csv(name).collect().write_csv('polars.csv')\npl.read_csv('b.csv').write_parquet('b.parquet')",
      "pq.write_table(pyarrow.csv.read_csv(name), 'a.parquet')\nsave('again', pd.read_parquet('a.parquet').sum() * one.K)",
    );
    const results = ["p.png", "fit", "polars.csv", "a.parquet", "again"];
    await expect("current", ...results, "b.parquet");
    put("a.csv");
    await expect("stale", ...results);
    await expect("current", "b.parquet");

    const checks = await run(
      [
        "import duckdb, inspect, os, pickle, warnings",
        "def total(rows): return duckdb.sql('select sum(a) from rows').fetchone()[0]",
        "with warnings.catch_warnings(record=True) as caught:",
        "    warnings.simplefilter('always')",
        "    pl.read_csv(name, dtypes={'a': pl.Int8})",
        "same = [pickle.loads(pickle.dumps(f)) is f for f in (pl.read_csv, pyarrow.csv.read_csv, os.path.exists)]",
        "total(pd.DataFrame({'a': [1, 2]})), caught[0].lineno, same, 'source' in inspect.signature(pl.read_csv).parameters",
      ].join("\n"),
    );
    assert.equal(checks.value, "(3, 5, [True, True, True], True)");
  });

  it("are those of the statement, for variables, files and figures", async () => {
    const { run, runAll, put, expect } = await open({ "a.csv": TABLE, "b.csv": TABLE });
    await runAll(
      "import matplotlib.pyplot as plt, pandas as pd\nPATH = 'a.csv'\nold = pd.read_csv(PATH)\nnew = pd.read_csv('b.csv')",
      "with open('a.csv') as file:\n    text = file.read()",
      "with open('b.csv') as file:\n    text = file.read()",
      "part = new[new.a > 0]\npart['old'] = old.a.sum()\nprint(new, old)\nnew.describe()",
    );
    const { artifacts } = await run(
      [
        "plt.plot(old.a); plt.title('old'); plt.savefig('old.png')",
        "fig, axes = plt.subplots(2); axes[0].plot(new.a); plt.savefig('new.png')",
        "mixed, axes = plt.subplots(2); axes[0].plot(new.a); axes[1].plot(old.a); mixed.savefig('mixed.png')",
        "new.to_csv('new.csv'); old.to_csv('old.csv'); save('text', text); save('path', PATH)",
        "save('second', pd.read_csv('old.csv'))",
      ].join("\n"),
    );
    const [first, second, third] = artifacts.filter(({ kind }) => kind === "figure").map(({ path }) => path);
    put("a.csv");
    await expect("stale", "old.png", "mixed.png", "old.csv", "second", first!, third!);
    await expect("current", "new.png", "new.csv", "text", "path", second!);
    await run("pd.read_csv(PATH).to_csv('fixed.csv')");
    await expect("current", "fixed.csv");
  });

  it("follow changes that reach a result by a side door", async () => {
    const { runAll, put, expect } = await open({ "a.csv": TABLE, "b.csv": TABLE, "star.py": "LIMIT = 1\n" });
    await runAll(
      "import io, os, pandas as pd\nfrom star import *\ndf = pd.read_csv('b.csv')\ngroups = df.groupby('a')",
      "k = len(open('a.csv').read())\ndf['k'] = k\nlog = io.StringIO()\nprint(k, file=log)\nos.environ['K'] = str(k)",
      "save('groups', groups.sum()); save('log', log.getvalue()); save('environ', os.getenv('K')); save('limit', LIMIT)",
    );
    await expect("current", "groups", "log", "environ", "limit");
    put("a.csv");
    put("star.py", "LIMIT = 22\n");
    await expect("stale", "groups", "log", "environ", "limit");
  });

  it("name the user's modules as they were when they ran", async () => {
    const helper = (n: number) => `import g\nK = ${n}\ndef f(rows): return len(rows) + ${n} + g.f()\n`;
    const { run, runAll, put, expect, record } = await open({
      "h.py": helper(1),
      "g.py": "def f(): return 0\n",
      "table.py": "ROWS = open('a.csv').read()\ndef count(): return len(ROWS)\n",
      "script.py": "import g\nanswer = g.f()\n",
      "a.csv": TABLE,
    });
    await runAll("import h, table\nfrom h import f, K\nrows = [1]", "save('before', h.f(rows))");
    put("h.py", helper(22));
    await run("save('after', h.f(rows)); save('bare', f(rows)); save('copied', K); save('count', table.count())");
    await expect("current", "after", "bare", "count");
    await expect("stale", "before", "copied");
    const own = (await record("after")).inputs.filter(({ path }) => path === "h.py");
    assert.deepEqual(
      own.map(({ sha256 }) => sha256),
      [sha256(helper(22))],
    );
    put("g.py", "def f(): return 100\n");
    put("a.csv");
    await expect("stale", "after", "bare", "count");
    await run("save('renewed', h.f(rows))");
    await expect("current", "renewed");

    put("h.py", "def f(:");
    await run("save('broken', h.f(rows))");
    await expect("stale", "broken");
  });

  it("include what a module read when a restore loaded it", async () => {
    const { assay, run, put, expect } = await open({ "table.py": "ROWS = open('a.csv').read()\n", "a.csv": TABLE });
    await run("import table");
    await assay.kernels.checkpoint();
    await assay.kernels.restart();
    await assay.kernels.restore();
    await run("save('out', table.ROWS)");
    await expect("current", "out");
    put("a.csv");
    await expect("stale", "out");
  });

  it("of a file that a thread writes are those of the statement that started it", async () => {
    const { run, put, expect } = await open({ "a.csv": TABLE });
    await run(
      [
        "import os, threading, time\ntext = open('a.csv').read()",
        "threading.Timer(0.05, lambda: (save('out', text), save('done', 1))).start()",
        "while not os.path.exists('done'): time.sleep(0.01)",
      ].join("\n"),
    );
    await expect("current", "out");
    put("a.csv");
    await expect("stale", "out");
  });

  it("include a script that is run, and what it imports", async () => {
    const files = { "g.py": "N = 1\n", "script.py": "import g\nanswer = g.N\n" };
    const { runAll, put, expect } = await open(files);
    await runAll("import g", "%run script.py", "save('out', answer)");
    for (const [path, content] of Object.entries(files)) {
      await expect("current", "out");
      put(path, `${content}# edited\n`);
      await expect("stale", "out");
      put(path, content);
    }
  });

  it("include the values of .env that were used, and reveal none", async () => {
    const { run, put, expect, provenance, core } = await open({ ".env": "LIMIT=hunter2\nOTHER=1\n" });
    const { cellId } = await run(
      "import os\nsave('used', len(os.environ['LIMIT']))\nsave('default', os.getenv('SCALE', 1))\nsave('none', 1)",
    );
    put(".env", "# A comment\nLIMIT=hunter2\nOTHER=2\n");
    await expect("current", "used", "default", "none");
    const stored = JSON.stringify([core.services.provenance.archive.traces.inputs(cellId), provenance.generations()]);
    for (const secret of ["hunter2", sha256("hunter2"), sha256("=hunter2")]) assert.ok(!stored.includes(secret));
    put(".env", "LIMIT=hunter3\nSCALE=2\n");
    await run("save('late', os.environ['LIMIT'])");
    await expect("stale", "used", "default", "late");
    await expect("current", "none");
  });

  it("take a database and its log for one thing", async () => {
    const { run, put, expect, workspace, provenance } = await open({ "a.csv": TABLE, "b.csv": TABLE });
    const elsewhere = (sql: string) =>
      // It ends without closing, so that the row stays in the log.
      execFileSync(
        SCIENCE_PYTHON,
        ["-c", `import os, sqlite3; c = sqlite3.connect('s.db'); c.executescript("${sql}"); os._exit(0)`],
        {
          cwd: workspace,
        },
      );
    elsewhere("pragma journal_mode = wal; create table t (a); insert into t values (1)");
    await run("import duckdb, sqlite3\nlite = sqlite3.connect('s.db')\nduck = duckdb.connect('o.duckdb')");
    await run("save('first', lite.execute('select * from t').fetchall())");
    await expect("current", "first");
    elsewhere("insert into t values (2)");
    await run("save('second', lite.execute('select * from t').fetchall())");
    await expect("stale", "first");
    await expect("current", "second");

    const built = await run("duck.execute(\"create table t as from 'a.csv'\")");
    assert.deepEqual(
      built.artifacts.map(({ path }) => path),
      ["o.duckdb"],
    );
    await run("duck.sql(\"from 'b.csv'\").fetchall()\nsave('rows', duck.sql('from t').fetchall())");
    put("b.csv");
    await run("duck.close()");
    await expect("current", "o.duckdb", "rows");
    put("a.csv");
    await expect("stale", "o.duckdb", "rows");
    const { verdict, error } = await provenance.reproduce("o.duckdb");
    assert.equal(verdict, "different", error ?? "");
  });

  it("include a file's companions", async () => {
    const { run, put, remove, expect } = await open({ "map.shp": "s", "map.dbf": "d", "map.shx": "x" });
    await run("save('out', open('map.shp').read())");
    put("map.prj");
    await expect("stale", "out");
    remove("map.prj");
    await expect("current", "out");
    put("map.dbf");
    await expect("stale", "out");
  });

  it("are stale when another program replaces one while the cell runs", async () => {
    const { run, put, expect, until, workspace } = await open({ "a.csv": TABLE, "data/1.csv": TABLE });
    const signals = temporaryFolder();
    const running = run(
      [
        "import glob, pandas as pd\ndf = pd.read_csv('a.csv')\nnames = glob.glob('data/*')\nprint('read', flush=True)",
        meet(join(signals, "here"), join(signals, "go")),
        "df.to_csv('out.csv'); save('names', names)",
      ].join("\n"),
    );
    await until("cell.output");
    // File times are a few milliseconds coarse.
    await new Promise((resolve) => setTimeout(resolve, 30));
    put("new.tmp");
    renameSync(join(workspace, "new.tmp"), join(workspace, "a.csv"));
    put("data/2.csv");
    writeFileSync(join(signals, "go"), "");
    assert.deepEqual((await running).artifacts.map(({ path }) => path).sort(), ["names", "out.csv"]);
    await expect("stale", "out.csv", "names");
  });

  itOnPosix("are followed through links, out of the workspace and into threads", async () => {
    const outside = temporaryFolder({ "far.csv": TABLE, "library.py": "def f(): return 1\n" });
    const { run, runAll, put, remove, expect, workspace } = await open({
      "raw.csv": TABLE,
      "b.csv": OTHER,
      "t.csv": TABLE,
    });
    symlinkSync("raw.csv", join(workspace, "moved.csv"));
    symlinkSync("clean.csv", join(workspace, "latest.csv"));
    await runAll(
      "save('clean.csv', open('raw.csv').read())",
      `import sys, threading\nsys.path.append('${outside}')\nimport library`,
      "go, got = threading.Event(), []\nthread = threading.Thread(target=lambda: go.wait() and got.append(open('t.csv').read()))\nthread.start()",
      "go.set()",
      "thread.join()",
    );
    await run(
      `save('moved', open('moved.csv').read()); save('latest', open('latest.csv').read()); save('thread', got)
save('far', open('${outside}/far.csv').read()); save('library', library.f())`,
    );
    await expect("current", "moved", "latest", "thread", "far", "library");
    remove("moved.csv");
    symlinkSync("b.csv", join(workspace, "moved.csv"));
    put("t.csv");
    writeFileSync(join(outside, "far.csv"), OTHER);
    writeFileSync(join(outside, "library.py"), "def f(): return 22\n");
    await expect("stale", "moved", "thread", "far", "library");
    put("raw.csv");
    await expect("stale", "latest");
  });

  it("are in doubt, with the cause, only for the statements that may have read unseen", async () => {
    const { run, expect, why, server } = await open({ "a.csv": TABLE });
    await run(
      [
        "import http.client, os",
        `web = http.client.HTTPConnection('${new URL(server.url).host}')`,
        "web.request('GET', '/v1/models')",
        "save('web', web.getresponse().status)",
        "save('size', os.stat('a.csv').st_size)",
        "for name in ['plain']:\n    save(name, 1)\n    print(os.path.getsize(name))",
      ].join("\n"),
    );
    await expect("unknown", "web", "size");
    assert.match(await why("web"), /network/);
    await expect("current", "plain");
  });
});
