import assert from "node:assert/strict";
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../support/folders";
import { cell } from "../support/model-server";
import { children } from "../provenance/project";
import { copy, load, openRefresh, save } from "./project";

describe("refresh", () => {
  it("rebuilds what is stale in order, runs nothing else, and leaves true records and one Undo", async () => {
    const p = await openRefresh({ files: { raw: "1", other: "x" } });
    const [clean, , figure] = await p.runAll(
      copy("raw", "clean", "+ 'c'"),
      copy("other", "side"),
      copy("clean", "fig", "+ 'f'"),
    );
    assert.deepEqual((await p.refresh()).cells, []);
    p.write("raw", "2");

    const dry = await p.refresh({ dryRun: true });
    assert.deepEqual(
      [dry.cells, dry.statuses, p.read("fig")],
      [[clean, figure], { clean: "skipped", fig: "skipped" }, "1cf"],
    );
    const progress: number[] = [];
    const result = await p.refresh({ onProgress: ({ done }) => progress.push(done) });
    assert.deepEqual(
      [result.cells, result.statuses, progress],
      [[clean, figure], { clean: "changed", fig: "changed" }, [0, 1]],
    );
    assert.deepEqual(
      [p.read("fig"), await p.notCurrent(), result.files[1].versions],
      ["2cf", [], { before: 1, after: 2 }],
    );
    assert.match(result.files[1].differences[0].detail, /-1cf[^]*\+2cf/);
    assert.deepEqual(readdirSync(p.workspace).sort(), ["clean", "fig", "other", "raw", "side"]);
    await p.identical("fig");
    assert.deepEqual((await p.refresh()).cells, []);

    p.write("raw", "3");
    assert.deepEqual((await p.refresh()).cells, [clean, figure]);
    p.write("fig", "by hand");
    assert.deepEqual((await p.provenance.undoRefresh()).kept, [{ path: "fig", version: 4 }]);
    assert.deepEqual([p.read("clean"), p.read("fig"), await p.notCurrent()], ["2c", "2cf", ["clean", "fig"]]);
  });

  it("stops at a file that comes out the same, and does not even load for its readers", async () => {
    const p = await openRefresh({ files: { raw: "1 a", big: "b" } });
    const [, clean] = await p.runAll(
      `big = ${load("big")}`,
      copy("raw", "clean", "[0]"),
      save("fig", `big + ${load("clean")}`),
    );
    const times = () => ["clean", "fig"].map((path) => statSync(join(p.workspace, path)).mtimeMs);
    const before = times();
    p.write("raw", "1 b");
    const { cells, statuses, refreshId } = await p.refresh();
    assert.deepEqual([cells, statuses, refreshId], [[clean], { clean: "unchanged", fig: "unchanged" }, null]);
    assert.deepEqual([await p.notCurrent(), times()], [[], before]);
    p.write("raw", "2 b");
    assert.deepEqual([(await p.refresh()).cells.length, p.read("fig"), await p.notCurrent()], [3, "b2", []]);
  });

  it("runs each cell once, also after a refresh of one file, and whatever the names that cells share", async () => {
    const p = await openRefresh({ files: { raw: "1" } });
    const ids = await p.runAll(
      `x = ${load("raw")}`,
      "y = x + 'y'",
      `x = x + 'x'\n${save("a", "x")}`,
      save("b", `y + ${load("a")}`),
    );
    p.write("raw", "2");
    assert.deepEqual([(await p.refresh({ paths: ["a"] })).cells, await p.notCurrent()], [[ids[0], ids[2]], ["b"]]);
    p.write("raw", "3");
    assert.deepEqual([(await p.refresh()).cells, p.read("b"), await p.notCurrent()], [ids, "3y3x", []]);
    await assert.rejects(p.refresh({ paths: ["nope"] }), { code: "provenance.unknown" });
  });

  it("takes a raw file for all that is made from it, with the numbers that were only printed", async () => {
    const p = await openRefresh({ files: { raw: "1", other: "1" } });
    const print = (path: string) => `print('${path} half:', int(${load(path)}) / 2)`;
    await p.runAll(copy("raw", "a"), copy("other", "b"), print("raw"), print("other"));
    for (const path of ["raw", "other"]) p.write(path, "3");
    const { statuses, numbers } = await p.refresh({ paths: ["raw"] });
    assert.deepEqual([statuses, numbers.map(({ label }) => label)], [{ a: "changed" }, ["raw half"]]);
    assert.deepEqual(await p.notCurrent(), ["b"]);
  });

  it("takes a file from the cell that wrote it last, in any session or language", async () => {
    const p = await openRefresh({ files: { raw: "1\n" } });
    await p.run(`text = ${load("raw")}\n${save("clean", "'old' + text")}`);
    await p.run(save("both", `text + ${load("clean")}`));
    await p.run("writeLines(paste0('new', readLines('raw')), 'clean')", { language: "r", sessionKey: "later" });
    p.write("raw", "2\n");
    const { cells, statuses } = await p.refresh();
    assert.deepEqual([new Set(cells).size, cells.length, statuses], [3, 3, { both: "changed", clean: "changed" }]);
    assert.deepEqual(
      [p.read("clean"), p.read("both")].map((text) => text.replaceAll("\r", "")),
      ["new2\n", "2\nnew2\n"],
    );
    assert.deepEqual(await p.notCurrent(), []);
  });

  it("goes round again for a cell that read a file which a later cell rewrites from its variables", async () => {
    const p = await openRefresh({ files: { raw: "1", shared: "s" } });
    await p.runAll(`text = ${load("raw")}\n${save("early", `text + ${load("shared")}`)}`, save("shared", "text + '!'"));
    p.write("raw", "2");
    const { statuses, files } = await p.refresh();
    assert.deepEqual(
      [statuses, p.read("early"), await p.notCurrent()],
      [{ early: "changed", shared: "changed" }, "22!", []],
    );
    assert.match(files[0].differences[0].detail, /-1s[^]*\+22!/);
    await p.provenance.undoRefresh();
    assert.deepEqual(["early", "shared"].map(p.read), ["1s", "1!"]);
  });

  it("leaves a branch that fails as it was, and updates the others", async () => {
    const p = await openRefresh({ files: { raw: "1" } });
    const [, , , failing] = await p.runAll(
      copy("raw", "shared"),
      copy("shared", "good"),
      copy("shared", "half"),
      `${save("early", load("half"))}\n${save("bad", `str(int(${load("half")}))`)}`,
      copy("bad", "after"),
    );
    p.write("raw", "two");
    const { statuses, files } = await p.refresh();
    assert.deepEqual(statuses, {
      shared: "changed",
      good: "changed",
      half: "skipped",
      early: "failed",
      bad: "failed",
      after: "skipped",
    });
    assert.deepEqual(["good", "half", "early", "bad", "after"].map(p.read), ["two", "1", "1", "1", "1"]);
    const bad = files.find(({ path }) => path === "bad");
    assert.deepEqual([bad?.cellId, /line 2\. ValueError/.test(bad?.error ?? "")], [failing, true]);
    assert.deepEqual((await p.refresh({ paths: ["half"] })).statuses, { half: "changed" });
  });

  it("changes nothing when it is cancelled, or where the user edits meanwhile", async () => {
    const p = await openRefresh({ files: { raw: "1" } });
    await p.runAll(copy("raw", "a"), copy("a", "b"));
    p.write("raw", "2");
    const stop = new AbortController();
    await assert.rejects(p.refresh({ signal: stop.signal, onProgress: ({ done }) => done === 1 && stop.abort() }), {
      name: "AbortError",
    });
    assert.deepEqual([p.read("a"), (await p.provenance.versions("a")).length], ["1", 1]);
    const { statuses } = await p.refresh({ onProgress: ({ done }) => done === 1 && p.write("a", "mine") });
    assert.deepEqual([statuses, p.read("a"), p.read("b")], [{ a: "skipped", b: "skipped" }, "mine", "1"]);
  });

  it("skips and names a file that was edited by hand, and makes a deleted one again", async () => {
    const p = await openRefresh({ files: { raw: "1" } });
    await p.runAll(
      `${copy("raw", "a")}\n${copy("raw", "b")}`,
      copy("a", "c"),
      `import os\nos.mkdir('out')\n${copy("raw", "out/d")}`,
    );
    p.write("raw", "2");
    p.write("a", "mine");
    p.write("out/mine", "mine");
    rmSync(join(p.workspace, "b"));
    const { statuses, files } = await p.refresh();
    assert.deepEqual(statuses, { a: "skipped", b: "changed", c: "changed", "out/d": "changed" });
    assert.match(files.find(({ path }) => path === "a")?.error ?? "", /edited by hand/);
    assert.deepEqual(["a", "b", "c", "out/d", "out/mine"].map(p.read), ["mine", "2", "mine", "2", "mine"]);
    await p.provenance.undoRefresh();
    assert.equal(existsSync(join(p.workspace, "b")), false);
  });

  it("never applies an edit in place twice", async () => {
    const p = await openRefresh({ files: { data: "d", suffix: "1", title: "t" } });
    await p.runAll(
      `text = ${load("data")}`,
      `text += ${load("suffix")}`,
      save("data", "text"),
      save("fig", `text + ${load("title")}`),
    );
    await p.run(`with open('data', 'a') as file: file.write('!')`);
    for (const [path, content, data, fig] of [
      ["suffix", "2", "d2!", "d2t"],
      ["title", "u", "d2!", "d2u"],
      ["suffix", "3", "d3!", "d3u"],
    ]) {
      p.write(path, content);
      await p.refresh();
      assert.deepEqual([p.read("data"), p.read("fig")], [data, fig]);
    }
    p.write("data", "d3! and mine");
    const { statuses, files } = await p.refresh();
    assert.deepEqual([statuses, p.read("fig")], [{ data: "skipped", fig: "skipped" }, "d3u"]);
    assert.match(files[0].error ?? "", /twice/);
  });

  it("builds a database anew, and an intermediate file that the cells removed", async () => {
    const p = await openRefresh({ files: { raw: "1", title: "t" } });
    await p.runAll(
      "import os, sqlite3\ncon = sqlite3.connect('my.db')\ncon.execute('create table t(a)'); con.commit()",
      `con.execute('insert into t values (?)', [${load("raw")}]); con.commit()`,
      save("tmp", "str(con.execute('select * from t').fetchall())"),
      save("report", `${load("tmp")} + ${load("title")}`),
      "os.remove('tmp')",
    );
    for (const [path, content, report] of [
      ["raw", "2", "[('2',)]t"],
      ["title", "u", "[('2',)]u"],
    ]) {
      p.write(path, content);
      await p.refresh();
      assert.deepEqual(
        [p.read("report"), existsSync(join(p.workspace, "tmp")), await p.notCurrent()],
        [report, false, ["tmp"]],
      );
    }
  });

  it("adds the files that new data brings, and passes them on", async () => {
    const p = await openRefresh({ files: { raw: "a b", "parts/.keep": "" } });
    await p.runAll(
      `for name in ${load("raw")}.split(): open(f'parts/{name}.txt', 'w').write(name)`,
      `import glob\n${save("all", "''.join(open(path).read() for path in sorted(glob.glob('parts/*.txt')))")}`,
    );
    p.write("raw", "a b c");
    const { statuses } = await p.refresh();
    assert.deepEqual(statuses, {
      "parts/a.txt": "unchanged",
      "parts/b.txt": "unchanged",
      "parts/c.txt": "changed",
      all: "changed",
    });
    assert.deepEqual([p.read("all"), await p.notCurrent()], ["abc", []]);
  });

  it("hides from a cell the results that landed in the folder that it lists", async () => {
    const p = await openRefresh({ files: { "data/a.txt": "1 a" } });
    await p.runAll(
      "import glob\ntext = ''.join(open(path).read() for path in sorted(glob.glob('data/*.txt')))",
      save("first", "text[0]"),
      copy("first", "data/later.txt"),
      save("data/all.txt", "text"),
    );
    for (const text of ["1 b", "2 c"]) {
      p.write("data/a.txt", text);
      await p.refresh();
      assert.deepEqual([p.read("data/all.txt"), p.read("data/later.txt"), await p.notCurrent()], [text, text[0], []]);
    }
  });

  it("runs only the imports of a cell that gives nothing else", async () => {
    const p = await openRefresh({ files: { raw: "1", other: "x" } });
    const [, second] = await p.runAll(
      `import json, sqlite3\n${copy("other", "side")}`,
      save("a", `json.dumps(${load("raw")})`),
    );
    rmSync(join(p.workspace, "other"));
    for (const text of ["2", "3"]) {
      p.write("raw", text);
      assert.deepEqual([(await p.refresh({ paths: ["a"] })).cells, p.read("a")], [[second], `"${text}"`]);
    }
    await p.identical("a");
  });

  it("asks before a cell writes outside the workspace", async () => {
    const outside = join(temporaryFolder(), "sent").replaceAll("\\", "/");
    const p = await openRefresh({ files: { raw: "1" } });
    await p.run(`${copy("raw", "a")}\n${copy("raw", outside)}`);
    p.write("raw", "2");
    const refused = await p.refresh();
    assert.deepEqual([refused.cells, refused.statuses, refused.needs.outsideEffects.length], [[], { a: "skipped" }, 1]);
    assert.deepEqual((await p.refresh({ allowOutsideWrites: true })).statuses, { a: "changed" });
  });

  it("counts the prompts that have changed, and sends only those once it may", async () => {
    const p = await openRefresh({ files: { raw: "a b c" }, script: children({}) });
    const words = `${load("raw")}.split()`;
    await p.run(save("labels", `','.join(llm_query_batched(${words}) + [llm_query(word + '?') for word in ${words}])`));
    const asked = p.server.requests.length;
    p.write("raw", "a x c");
    const refused = await p.refresh();
    assert.deepEqual(
      [refused.statuses, refused.needs.modelCalls, p.server.requests.length],
      [{ labels: "skipped" }, 2, asked],
    );
    await p.refresh({ allowModelCalls: true });
    assert.equal(p.read("labels").replaceAll("answer to ", ""), "a,x,c,a?,x?,c?");
    await p.identical("labels");
    assert.equal(p.server.requests.length, asked + 2);
  });

  it("runs a child's cells, and gives its parent the new output", async () => {
    const script = children({ task: `${save("child", "text + 'c'")}\nhost.submit_output(text + 'o', [])` });
    const p = await openRefresh({ files: { raw: "1" }, script });
    await p.runAll(
      `text = ${load("raw")}`,
      `got = host.delegate('task', share=['text'])\n${save("parent", `got['output'] + ${load("child")}`)}`,
    );
    const asked = p.server.requests.length;
    for (const text of ["2", "3"]) {
      p.write("raw", text);
      const { cells } = await p.refresh();
      assert.deepEqual([cells.length, p.read("parent"), await p.notCurrent()], [3, `${text}o${text}c`, []]);
    }
    await p.identical("parent");
    assert.equal(p.server.requests.length, asked);
  });

  it("says which numbers changed, those that turn a conclusion first, and redraws shown figures", async () => {
    const p = await openRefresh({ files: { "raw.csv": "name,value\nslope,0.4\nmean,10\nlast,0.064\n" } });
    const [, , printing] = await p.runAll(
      "import pandas as pd, matplotlib.pyplot as plt\ndf = pd.read_csv('raw.csv', index_col=0)",
      "df.head()",
      "v = df.value\nprint(f'mean: {v[\"mean\"]}')\nprint(f'slope: {v.slope}')\nprint(f'density p-value: {v[\"last\"]}')",
      "df.plot(); plt.show()",
    );
    p.write("raw.csv", "name,value\nslope,-0.2\nmean,11\nlast,0.026\n");
    const { numbers, files, cells } = await p.refresh();
    assert.deepEqual(
      numbers.map(({ label, before, after, cellId }) => [label, before, after, cellId]),
      [
        ["density p-value", 0.064, 0.026, printing],
        ["slope", 0.4, -0.2, printing],
        ["mean", 10, 11, printing],
      ],
    );
    assert.deepEqual(
      [cells.length, files.map(({ status, differences }) => [status, differences[0].kind])],
      [3, [["changed", "image"]]],
    );
    assert.deepEqual([(await p.refresh()).cells, await p.notCurrent()], [[], []]);
    await p.identical(files[0].path);
  });

  it("takes a new timestamp for no change, and draws the same random numbers", async () => {
    const p = await openRefresh({ files: { raw: "1 a" } });
    const zip = `with zipfile.ZipFile('out.zip', 'w') as z: z.writestr(zipfile.ZipInfo('a', (2020, 1, 1, 0, len(text), 0)), text[0])`;
    await p.run(
      `import random, zipfile\ntext = ${load("raw")}\n${zip}\n${save("drawn", "text[0] + str(random.random())")}`,
    );
    const before = p.read("out.zip");
    p.write("raw", "1 bb");
    assert.deepEqual((await p.refresh()).statuses, { "out.zip": "unchanged", drawn: "unchanged" });
    assert.deepEqual([p.read("out.zip"), await p.notCurrent()], [before, []]);
  });

  it("is the model's to call, under the approval mode", async () => {
    const asked: string[] = [];
    const p = await openRefresh({
      files: { raw: "1" },
      approval: "ask",
      approver: ({ name }) => (asked.push(name), Promise.resolve({ decision: "once" })),
      script: [cell("print([(file['path'], file['status']) for file in host.refresh()['files']])"), ({ last }) => last],
    });
    await p.run(copy("raw", "a"));
    p.write("raw", "2");
    assert.match((await p.assay.run("Update it.")).content, /\[\('a', 'changed'\)\]/);
    assert.deepEqual([asked, p.read("a"), await p.notCurrent()], [["run_cell", "refresh"], "2", []]);
  });
});
