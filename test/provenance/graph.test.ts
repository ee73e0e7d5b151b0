import assert from "node:assert/strict";
import { rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describeReason, describeState } from "../../src/protocol/artifact-state";
import type { Setup } from "../support/assay";
import { temporaryFolder } from "../support/folders";
import { children, openProject } from "./project";

const load = (path: string) => `open(${JSON.stringify(path)}).read()`;
const save = (path: string, value: string) => `open(${JSON.stringify(path)}, 'w').write(str(${value}))`;
const copy = (from: string, to: string) => `text = ${load(from)}\n${save(to, "text")}`;

async function open(setup: Setup) {
  const project = await openProject(setup);
  const { provenance, client, workspace } = project;

  /** The state in words. Every way of asking for it must agree. */
  async function said(path: string) {
    const { state, reasons, version, stale } = await project.record(path);
    const others = [
      (await provenance.artifacts()).find((artifact) => artifact.path === path),
      (await client.request("artifact/status", { paths: [path] }))[0],
      (await client.request("artifact/list", {})).find((artifact) => artifact.path === path),
    ];
    for (const other of others)
      assert.deepEqual([other?.state, other?.reasons, other?.version], [state, reasons, version]);
    assert.equal(stale, ["stale", "edited", "missing"].includes(state));
    return describeState({ state, reasons: reasons.slice(0, 1) });
  }

  const states = async () =>
    Object.fromEntries((await provenance.artifacts({ kind: "file" })).map(({ path, state }) => [path, state]));
  const dependents = async (path: string) => (await provenance.dependents(path)).map((artifact) => artifact.path);
  return { ...project, said, states, dependents, remove: (path: string) => rmSync(join(workspace, path)) };
}

describe("the graph", () => {
  it("follows a change through files, sessions and languages, and names the path", async () => {
    const { run, said, write, read, remove, dependents, record } = await open({ files: { "raw.csv": "1\n" } });
    const clean = `text = ${load("raw.csv")}\n${save("clean.csv", "text.strip() + '\\n'")}`;
    await run(clean);
    await run(`writeLines(readLines("clean.csv"), "fit.txt")`, { language: "r", sessionKey: "other" });
    await run(copy("fit.txt", "a-figure.txt"));
    await run(save("unrelated.txt", "1"));
    const fresh = await said("a-figure.txt");
    assert.match(fresh, /^(Up to date|Unknown: .*\(fit.txt → a-figure.txt\))$/);
    assert.deepEqual(await dependents("raw.csv"), ["clean.csv", "fit.txt", "a-figure.txt"]);
    assert.deepEqual([await dependents("a-figure.txt"), await dependents("nothing.csv")], [[], []]);

    write("raw.csv", " 1\n");
    assert.equal(await said("a-figure.txt"), "Stale: raw.csv changed → clean.csv → fit.txt → a-figure.txt");
    assert.deepEqual((await record("a-figure.txt")).changes, [{ path: "raw.csv", change: "modified" }]);
    await run(clean);
    assert.equal(await said("a-figure.txt"), fresh, "the same bytes from the new data end the staleness");
    write("raw.csv", "1\n");
    assert.match(await said("a-figure.txt"), /^Stale: raw.csv changed/, "and the file now rests on the new data");

    write("raw.csv", "2\n");
    await run(clean);
    assert.deepEqual(
      [await said("clean.csv"), await said("a-figure.txt")],
      ["Up to date", "Stale: clean.csv changed → fit.txt → a-figure.txt"],
    );
    await run(copy("clean.csv", "a-figure.txt"));
    const made = read("clean.csv");
    write("clean.csv", "by hand");
    assert.deepEqual(
      [await said("clean.csv"), await said("a-figure.txt")],
      ["Edited: clean.csv changed after it was recorded", "Stale: clean.csv changed → a-figure.txt"],
    );
    remove("clean.csv");
    assert.deepEqual(
      [await said("clean.csv"), await said("a-figure.txt")],
      ["Missing: clean.csv was deleted", "Stale: clean.csv was deleted → a-figure.txt"],
    );
    write("clean.csv", made);
    assert.equal(await said("a-figure.txt"), "Up to date");
  });

  it("is precise to the statement, and replays whole cells", async () => {
    const { run, runAll, states, write, identical, record, dependents } = await open({
      files: { "old.csv": "a\n1\n", "new.csv": "a\n2\n", "fixed.csv": "wrong" },
    });
    const [loading] = await runAll(
      "import pandas as pd, matplotlib.pyplot as plt\nold = pd.read_csv('old.csv')",
      `PATH = 'fixed.csv'\nfirst = open(PATH).read()`,
    );
    write("fixed.csv", "right");
    await run(save("second.txt", "open(PATH).read()"));
    const both = await run(
      "plt.plot(old.a)\nplt.savefig('figure.png')\nnew = pd.read_csv('new.csv')\nnew.to_csv('table.csv')",
    );
    await run("plt.plot(new.a)\nplt.savefig('later.png')");
    const all = { "figure.png": "current", "later.png": "current", "second.txt": "current", "table.csv": "current" };
    assert.deepEqual(await states(), all);
    assert.equal((await record("second.txt")).inputs.length, 1);
    assert.deepEqual((await identical("table.csv")).cells, [loading, both.cellId]);

    write("old.csv", "a\n3\n");
    assert.deepEqual(await states(), { ...all, "figure.png": "stale" });
    write("old.csv", "a\n1\n");
    write("new.csv", "a\n4\n");
    assert.deepEqual(await states(), { ...all, "table.csv": "stale", "later.png": "stale" });
    assert.deepEqual(
      (await dependents("old.csv")).filter((path) => !path.startsWith(".assay")),
      ["figure.png"],
    );
  });

  /** In each, `out.txt` is made from `in.txt`, and `other.txt` is not. */
  const ROUTES: Record<string, string[]> = {
    "a function's global": ["def f(): return k", `k = ${load("in.txt")}`, save("out.txt", "f()")],
    "a mutation": ["rows = []", `rows.append(${load("in.txt")})`, save("out.txt", "rows")],
    "a file that stays open": [`x = ${load("in.txt")}\nf = open('out.txt', 'w')\nf.write(x)\nf.close()`],
    "a file of the same cell": [`${save("mid.txt", load("in.txt"))}\n${save("out.txt", load("mid.txt"))}`],
    "a temporary file": [copy("in.txt", "tmp.txt"), copy("tmp.txt", "out.txt"), "import os\nos.remove('tmp.txt')"],
    "the random stream": [
      "import random\nrandom.seed(1)",
      `draws = [random.random() for _ in ${load("in.txt")}]`,
      save("out.txt", "random.random()"),
      `random.seed(2)\n${save("reseeded.txt", "random.random()")}`,
    ],
    "a connection": [
      "import sqlite3\ndb = sqlite3.connect(':memory:')",
      `db.execute('create table t as select ?', [${load("in.txt")}])`,
      save("out.txt", "db.execute('select * from t').fetchall()"),
    ],
  };
  it("follows data by every route, and only where it went", async () => {
    const { run, write, provenance, dependents } = await open({});
    for (const [index, [route, cells]] of Object.entries(ROUTES).entries()) {
      const own = (text: string) => text.replace(/(\w+)\.txt/g, `$1-${index}.txt`);
      const now = async (...paths: string[]) =>
        Promise.all(paths.map(async (path) => (await provenance.of(own(path)))?.state ?? "current"));
      write(own("in.txt"), "a");
      for (const code of [...cells, save("other.txt", "1")]) await run(own(code));
      assert.deepEqual(await now("out.txt", "other.txt", "reseeded.txt"), ["current", "current", "current"], route);
      assert.ok((await dependents(own("in.txt"))).includes(own("out.txt")), route);
      write(own("in.txt"), "bb");
      assert.deepEqual(await now("out.txt", "other.txt", "reseeded.txt"), ["stale", "current", "current"], route);
    }
  });

  it("follows a restored checkpoint and a file outside the workspace, and doubts a setting", async () => {
    const outside = join(temporaryFolder(), "scratch.txt");
    const { assay, runAll, said, write } = await open({ files: { "in.txt": "a", "unit.txt": "mm" } });
    await runAll(`x = ${load("in.txt")}\ny = 1`, save(outside, "x"));
    await assay.kernels.checkpoint();
    await assay.kernels.restore();
    await runAll(
      `${save("x.txt", "x")}\n${save("y.txt", "y")}`,
      copy(outside, "far.txt"),
      `import os`,
      `os.environ['UNIT'] = ${load("unit.txt")}`,
      save("label.txt", "os.environ['UNIT']"),
    );
    write("in.txt", "b");
    assert.deepEqual(await Promise.all(["x.txt", "y.txt", "far.txt", "label.txt"].map(said)), [
      "Stale: in.txt changed → x.txt",
      "Up to date",
      "Stale: in.txt changed → far.txt",
      "Up to date",
    ]);
    write("unit.txt", "cm");
    assert.equal(await said("label.txt"), "Stale: unit.txt changed → label.txt");

    await runAll(
      "import decimal",
      `decimal.getcontext().prec = len(${load("unit.txt")})`,
      save("third.txt", "decimal.Decimal(1) / 3"),
    );
    write("unit.txt", "inch");
    assert.match(await said("third.txt"), /^Unknown: A setting that was in force may rest on unit.txt/);
  });

  it("takes an edit in place or an append for neither new data nor its own input", async () => {
    const { run, runAll, states, said, write, provenance } = await open({
      files: { "data.txt": "a", "note.txt": "n" },
    });
    const append = (value: string) => `with open('log.txt', 'a') as log:\n    log.write(${value})`;
    await runAll(
      `data = ${load("data.txt")}`,
      save("before.txt", "data"),
      "doubled = data * 2",
      save("data.txt", "doubled"),
      save("after.txt", "doubled"),
      save("unsaved.txt", "data"),
      copy("data.txt", "reread.txt"),
      append(load("note.txt")),
      append("'2'"),
      append("'3'"),
      copy("log.txt", "copy.txt"),
      copy("copy.txt", "log.txt"),
    );
    const all = Object.fromEntries(
      ["after", "copy", "data", "log", "reread"].map((name) => [`${name}.txt`, "current"]),
    );
    assert.deepEqual(await states(), { ...all, "before.txt": "stale", "unsaved.txt": "stale" });
    await run(`data = ${load("data.txt")}\n${save("data.txt", "data + '!'")}`);
    assert.deepEqual(
      [await said("data.txt"), await said("reread.txt")],
      ["Up to date", "Stale: data.txt changed → reread.txt"],
    );
    const { nodes, edges } = await provenance.lineage("data.txt");
    const order = nodes.map(({ id }) => id);
    assert.ok(edges.length > 0 && edges.every(({ from, to }) => order.indexOf(from) < order.indexOf(to)));

    write("note.txt", "changed");
    assert.equal(await said("copy.txt"), "Stale: note.txt changed → log.txt → copy.txt");
    assert.match(await said("log.txt"), /^Stale: note.txt changed/);
  });

  it("is current again once the cell has run on the new data, whatever it left behind", async () => {
    const { run, said, write, identical } = await open({ files: { "in.txt": "a" } });
    const logged = `def main():\n    open('log.txt', 'a').write('ran')\n    ${save("out.txt", load("in.txt"))}\nmain()`;
    const work = `import os\nos.environ['K'] = ${load("in.txt")}\n${logged}`;
    await run(work);
    write("in.txt", "b");
    await run(work);
    assert.equal(await said("out.txt"), "Up to date");
    assert.equal(await said("log.txt"), "Stale: in.txt changed → log.txt", "it still holds a line of the first run");
    await identical("log.txt");
  });

  it("draws raw → parent → child → file, and follows what a child hands back", async () => {
    const { assay, run, write, states, said, provenance, record, dependents } = await open({
      files: { "raw.txt": "a", "late.txt": "l", "own.txt": "o" },
      script: children({
        "task-write": save("child.txt", "df"),
        "task-submit": `host.submit_output(${load("own.txt")})`,
      }),
    });
    await run(
      [
        `df = ${load("raw.txt")}`,
        "host.delegate('task-write', share=['df'])",
        `df = ${load("child.txt")} + ${load("late.txt")}`,
        save("parent.txt", "df"),
      ].join("\n"),
    );
    await run(`answer = host.delegate('task-submit')['output']\n${save("answer.txt", "answer")}`);
    const drawn = async (path: string) => {
      const { nodes, edges } = await provenance.lineage(path);
      const order = nodes.map(({ id }) => id);
      assert.ok(edges.every(({ from, to }) => order.indexOf(from) < order.indexOf(to)));
      return nodes.map((node) =>
        node.type === "file" ? node.path : node.code.includes("delegate") ? "parent" : "child",
      );
    };
    assert.deepEqual(await drawn("child.txt"), ["raw.txt", "parent", "child", "child.txt"]);
    assert.deepEqual(await drawn("parent.txt"), [
      "raw.txt",
      "parent",
      "child",
      "child.txt",
      "late.txt",
      "parent",
      "parent.txt",
    ]);
    assert.deepEqual(
      (await record("child.txt")).inputs.map(({ path }) => path),
      ["raw.txt"],
    );
    assert.deepEqual(
      [await dependents("raw.txt"), await dependents("own.txt")],
      [["child.txt", "parent.txt"], ["answer.txt"]],
    );
    await assay.sessions.delete("sdk:default");
    write("late.txt", "changed");
    write("own.txt", "changed");
    assert.deepEqual(await states(), { "answer.txt": "stale", "child.txt": "current", "parent.txt": "stale" });
    write("late.txt", "l");
    write("raw.txt", "b");
    assert.equal(await said("parent.txt"), "Stale: raw.txt changed → child.txt → parent.txt");
  });

  it("has one state after a restore or an undo", async () => {
    const { run, runAll, said, record, provenance, write } = await open({
      files: { "mine.txt": "mine", "in.txt": "1" },
    });
    await runAll(copy("in.txt", "out.txt"), save("out.txt", "2"), save("out.txt", "3"));
    await provenance.restore("out.txt", 1);
    assert.deepEqual([await said("out.txt"), (await record("out.txt")).version], ["Up to date", 1]);
    assert.equal((await record("out.txt", 3)).state, "stale");
    write("in.txt", "4");
    assert.equal(await said("out.txt"), "Stale: in.txt changed → out.txt");

    await run(copy("mine.txt", "made.txt"));
    const { cellId } = await run(save("mine.txt", "'lost'"));
    assert.equal(await said("made.txt"), "Stale: mine.txt changed → made.txt");
    await provenance.undo(cellId);
    assert.match(await said("mine.txt"), /^Unknown: This is your own file/);
    assert.equal(await said("made.txt"), "Up to date");
  });

  it("makes versions of what the file tools write", async () => {
    const call = (name: string, args: object) => ({ toolCalls: [{ name, arguments: args }] });
    const { assay, run, said, provenance, dependents, record } = await open({
      files: { "limits.txt": "mine" },
      script: [
        call("write_file", { path: "limits.txt", content: "one" }),
        call("write_file", { path: "limits.txt", content: "one" }),
        "Written.",
        call("edit_file", { path: "limits.txt", old_text: "one", new_text: "two" }),
        "Edited.",
      ],
    });
    await assay.run("Write it");
    await run(copy("limits.txt", "out.txt"));
    assert.deepEqual([await said("limits.txt"), await said("out.txt")], ["Up to date", "Up to date"]);
    await assay.run("Edit it");
    assert.deepEqual(
      [await said("out.txt"), await dependents("limits.txt")],
      ["Stale: limits.txt changed → out.txt", ["out.txt"]],
    );
    const { agentId } = await record("out.txt");
    assert.deepEqual(
      (await provenance.versions("limits.txt")).map((row) => [row.version, row.agentId, row.cellId]),
      [
        [3, agentId, null],
        [2, agentId, null],
        [1, null, null],
      ],
    );
    await provenance.restore("limits.txt", 2);
    assert.equal(await said("out.txt"), "Up to date");
  });

  it("sees an edit that keeps a large file's size and time, in a later process too", async () => {
    const first = await open({ files: { "big.txt": "a".repeat(300_000) } });
    const path = join(first.workspace, "big.txt");
    const longAgo = new Date("2020-01-01");
    utimesSync(path, longAgo, longAgo);
    // The hash of a file that has only just changed is not remembered.
    await sleep(100);
    await first.run(save("out.txt", `len(${load("big.txt")})`));
    assert.equal(await first.said("out.txt"), "Up to date");
    await first.assay.close();

    const { size, ino } = statSync(path);
    first.write("big.txt", "b".repeat(size));
    utimesSync(path, longAgo, longAgo);
    assert.equal(statSync(path).ino, ino);
    assert.equal(
      await (await open({ workspace: first.workspace })).said("out.txt"),
      "Stale: big.txt changed → out.txt",
    );
  });

  it("refuses to list more artifacts than its limit, and still gives pages", async () => {
    const { core, provenance } = await open({});
    core.services.store.sql.run(
      `WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < 200000)
       INSERT INTO versions (path, version, kind, sha256, bytes, content, attribution, created_at)
       SELECT 1000000 + n || '.txt', 1, 'file', '', 0, 'freed', 'inferred', '' FROM numbers`,
    );
    await assert.rejects(provenance.artifacts(), { code: "provenance.too-large", message: /more than 200,000/ });
    assert.equal((await provenance.artifacts({ limit: 1500 })).length, 1500);
  });

  it("walks a chain of any length, and shortens its reason", async () => {
    const { run, write, record, provenance } = await open({ files: { "0.txt": "a" } });
    const steps = Array.from({ length: 30 }, (_, n) => save(`${n + 1}.txt`, load(`${n}.txt`)));
    await run(steps.join("\n"));
    await run(`x = ${load("30.txt")}\n${"x = x + ''\n".repeat(3000)}${save("end.txt", "x")}`);
    write("0.txt", "b");
    const [reason] = (await record("end.txt")).reasons;
    assert.match(describeReason(reason!), /^0.txt changed → 20 more files → 21.txt → .* → 30.txt → end.txt$/);
    assert.equal((await provenance.plan("end.txt")).cells.length, 2);
  });
});
