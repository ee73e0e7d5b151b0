import assert from "node:assert/strict";
import { globSync, readFileSync, rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../cli/process";
import { askPython } from "../support/environments";
import { cell } from "../support/model-server";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { openProject } from "./project";

const save = (path: string, text: string) => `with open('${path}', 'w') as file: file.write(${text})`;

describe("the user's own files", () => {
  it("are versions that outlive the session, and that the command compares and restores", async () => {
    const project = await Project.create({
      files: { "rain.csv": "site,mm\nOslo,1\n", "notes.txt": "mine" },
      script: [cell(`${save("rain.csv", "'site,mm\\nOslo,2\\n'")}\nimport os; os.remove('notes.txt')`), "done"],
    });
    await project
      .json("run", "--env", "plain", "--approval", "auto", "Change it.")
      .finally(() => project.server.close());
    await project.json("sessions", "delete", "cli:default");
    const printed = async (...args: string[]) => (await project.assay(...args)).stdout;
    assert.match(await printed("artifacts", "--free"), /Freed 0 versions[^]*rain\.csv, version 1: it is your own file/);
    assert.match(await printed("versions", "rain.csv"), /2 .* cell \w{8} +stored, on disk\n1 .* you +stored/);
    assert.match(await printed("versions", "rain.csv", "--compare", "1", "2"), /mm: 1 became 2/);
    assert.match(await printed("versions", "rain.csv", "--restore", "1"), /kept as version 2/);
    await project.json("versions", "notes.txt", "--restore", "1");
    const read = (name: string) => readFileSync(join(project.workspace, name), "utf8");
    assert.deepEqual(["rain.csv", "notes.txt"].map(read), ["site,mm\nOslo,1\n", "mine"]);
    assert.match((await project.assay("versions", "rain.csv", "--compare", "1")).stderr, /takes two versions/);
    assert.match((await project.assay("versions", "other.csv")).stderr, /no versions of other\.csv/);
  });

  it("keep an edit that Undo replaces, and the result says where", async () => {
    const { run, provenance, read, write } = await openProject({ files: { a: "mine", b: "mine" } });
    const { cellId } = await run(`${save("a", "'cell'")}\n${save("b", "'cell'")}`);
    assert.deepEqual((await provenance.planUndo(cellId)).changedSince, []);
    write("a", "by hand");
    assert.deepEqual(await provenance.planUndo(cellId), { paths: ["a", "b"], changedSince: ["a"] });
    const undone = await provenance.undo(cellId);
    assert.deepEqual([undone, undone.kept, read("a")], [["a", "b"], [{ path: "a", version: 3 }], "mine"]);
    await provenance.restore("a", 3);
    assert.equal(read("a"), "by hand");
  });

  it("are named where there is no Undo", async () => {
    const { run, workspace } = await openProject({ files: { "big.bin": "", "unseen.txt": "1", "gone.txt": "2" } });
    truncateSync(join(workspace, "big.bin"), 101 * 2 ** 20);
    assert.match((await run(save("big.bin", "'small'"))).note ?? "", /changed or removed big\.bin\..*no Undo/);
    assert.equal((await run(save("big.bin", "'again'"))).note, null);
    if (process.platform !== "linux") return;
    const script = "echo 3 > unseen.txt; rm gone.txt; echo 4 > new.txt; touch passing; rm passing";
    const { note } = await run(`import subprocess\nsubprocess.run('sh', input=b'${script}')`);
    assert.match(note ?? "", /changed or removed unseen\.txt, gone\.txt\. /);
  });

  it("come back after a polars loop", async () => {
    const files = { "raw/a.csv": "n\n1\n", "raw/b.csv": "n\n2\n" };
    const { run, provenance, read } = await openProject({ files });
    const loop = "for path in pathlib.Path('raw').iterdir(): (pl.read_csv(path) * 9).write_csv(path)";
    const { cellId } = await run(`import pathlib, polars as pl\n${loop}`);
    assert.equal(read("raw/a.csv"), "n\n9\n");
    await provenance.undo(cellId);
    assert.deepEqual(Object.keys(files).map(read), Object.values(files));
  });

  it("come back after R's devices and file functions", async () => {
    const names = "gg.png out/gg.pdf base.png page-1.png base.pdf removed x.log tree/a/b from to copied out/source";
    const files = Object.fromEntries(names.split(" ").map((name) => [name, `my ${name}`]));
    const { run, provenance, read } = await openProject({ files: { ...files, source: "other" } });
    const { cellId, note } = await run(
      `library(ggplot2); p <- ggplot()
       ggsave("gg.png", p, width = 1, height = 1); ggsave("gg.pdf", p, path = "out", width = 1, height = 1)
       png("base.png"); plot(1); dev.off(); png("page-%d.png"); plot(1); dev.off(); pdf("base.pdf"); dev.off()
       file.remove("removed"); unlink(c("*.log", "tree"), recursive = TRUE); file.rename("from", "to")
       file.copy("source", "copied", overwrite = TRUE); file.copy("source", "out", overwrite = TRUE)`,
      { language: "r" },
    );
    assert.equal(note, null);
    assert.deepEqual(await provenance.undo(cellId), Object.keys(files).sort());
    assert.deepEqual(Object.keys(files).map(read), Object.values(files));
  });

  for (const [name, module, file, setup, mustClose] of [
    ["DuckDB", "duckdb", "mine.duckdb", "select 1", true],
    ["SQLite with a write-ahead log", "sqlite3", "mine.db", "pragma journal_mode=wal", true],
    ["SQLite with a journal", "sqlite3", "mine.db", "select 1", false],
  ] as const) {
    it(`get their rows back in ${name}, and lose no later commit`, async () => {
      const { run, print, provenance, workspace } = await openProject();
      const statements = JSON.stringify([setup, "create table t(a int)", "insert into t values (1)"]);
      const connection = `__import__('${module}').connect(${JSON.stringify(join(workspace, file))})`;
      askPython(
        SCIENCE_PYTHON,
        `[([c.execute(s).fetchall() for s in ${statements}], c.commit(), c.close()) for c in [${connection}]] and 0`,
      );
      const connect = `import ${module}\ncon = ${module}.connect('${file}')`;
      const rows = () => print("print(con.execute('select a from t order by a').fetchall())");
      await run(connect);
      await run("con.execute('insert into t values (2)'); con.commit()");
      const { cellId } = await run("con.execute('delete from t'); con.commit()");
      if (mustClose) {
        await assert.rejects(provenance.undo(cellId), { code: "provenance.database-open" });
        assert.equal(await rows(), "[]");
        await run("con.close()");
      }
      assert.deepEqual(await provenance.undo(cellId), [file]);
      if (mustClose) await run(connect);
      await run("con.execute('insert into t values (3)'); con.commit(); con.close()");
      await run(connect);
      assert.equal(await rows(), "[(1,), (2,), (3,)]");
    });
  }

  it("come back from a database of 30 MB, whose lock the copy leaves alone", async () => {
    const { run, provenance, workspace } = await openProject();
    const connection = `__import__('duckdb').connect(${JSON.stringify(join(workspace, "mine.duckdb"))})`;
    askPython(
      SCIENCE_PYTHON,
      `${connection}.execute('create table t as select random() a from range(4000000)').close()`,
    );
    assert.ok(statSync(join(workspace, "mine.duckdb")).size > 20e6);
    await run("import duckdb\ncon = duckdb.connect('mine.duckdb')");
    const { cellId, note } = await run("con.execute('delete from t')");
    assert.equal(note, null);
    assert.throws(() => askPython(SCIENCE_PYTHON, `${connection}.close()`), /lock|used by another process/);
    await run("con.close()");
    await provenance.undo(cellId);
    assert.equal(
      askPython(SCIENCE_PYTHON, `print(${connection}.sql('select count(*) from t').fetchone()[0])`),
      "4000000",
    );
  });

  it("come back after h5py changes one in place, or makes it anew", async () => {
    const { run, provenance, workspace } = await openProject();
    const path = join(workspace, "mine.h5");
    askPython(
      SCIENCE_PYTHON,
      `__import__('h5py').File(${JSON.stringify(path)}, 'w').create_dataset('a', data=[1]).file.close()`,
    );
    const mine = readFileSync(path);
    for (const mode of ["r+", "a", "w"]) {
      const { cellId } = await run(`import h5py\nwith h5py.File('mine.h5', '${mode}') as file: file['b'] = [2]`);
      assert.notDeepEqual(readFileSync(path), mine);
      assert.deepEqual(await provenance.undo(cellId), ["mine.h5"]);
      assert.deepEqual(readFileSync(path), mine);
    }
  });
});

describe("freeing space", () => {
  it("keeps what cannot be rebuilt, and says why, unless it is forced", async () => {
    const { run, provenance, write, workspace } = await openProject({ files: { own: "0", a: "1", b: "2", c: "3" } });
    const sources = {
      changed: "open('a').read()",
      clock: "str(time.time())",
      edited: "'cell'",
      fine: "open('c').read()",
      gone: "open('b').read()",
      own: "open('c').read() * 2",
      unseen: "str(os.path.getsize('a') > 0)",
    };
    await run("import os, time");
    for (const [path, source] of Object.entries(sources)) await run(save(path, source));
    await run(`open('b').close()\n${save("beside", "'x'")}`);
    write("edited", "by hand");
    await run(`for name in ${JSON.stringify([...Object.keys(sources), "beside"])}: open(name, 'w').close()`);
    write("a", "other");
    rmSync(join(workspace, "b"));

    const { rebuildable, irreplaceable } = await provenance.planFree();
    assert.deepEqual(irreplaceable.map(({ path, version, reason }) => `${path} ${version}: ${reason}`).sort(), [
      "beside 1: the b that its code read is gone",
      "changed 1: its input a has changed",
      "clock 1: it may depend on the clock",
      "edited 2: it is your own file or edit",
      "gone 1: the b that its code read is gone",
      "own 1: it is your own file or edit",
      "unseen 1: not all of its inputs are known",
    ]);
    assert.equal((await provenance.free()).versions, 3);
    for (const { path, version } of irreplaceable) await provenance.contentFile(path, { version });
    for (const { path, version } of rebuildable)
      assert.equal((await provenance.reproduce(path, { version })).verdict, "identical", path);
    assert.equal((await provenance.free({ force: true })).versions, irreplaceable.length);
    await assert.rejects(provenance.restore("edited", 2), {
      remedy: "Look for it in a backup: it is your own file or edit.",
    });
  });

  it("keeps a growing log and database within the budget, and the user's first contents", async () => {
    const { run, provenance, core, client, workspace } = await openProject({
      files: { "run.log": "x".repeat(200_000) },
      config: { limits: { storeMegabytes: 2 } },
    });
    const connection = `__import__('sqlite3').connect(${JSON.stringify(join(workspace, "mine.db"))})`;
    askPython(SCIENCE_PYTHON, `${connection}.execute('create table t as select zeroblob(200000) a')`);
    await run("import sqlite3\ncon = sqlite3.connect('mine.db')");
    for (let n = 0; n < 15; n++) {
      await run(`with open('run.log', 'a') as log: log.write('${n}')`);
      await run(`con.execute('insert into t values (${n})'); con.commit()`);
    }
    await provenance.artifacts();
    const blobs = globSync(join(core.services.provenance.archive.blobs, "*/*").replaceAll("\\", "/"));
    const bytes = blobs.reduce((sum, path) => sum + statSync(path).size, 0);
    assert.ok(bytes <= 2_000_000, `${bytes} bytes are stored`);
    for (const path of ["run.log", "mine.db"]) {
      const contents = (await provenance.versions(path)).map(({ content }) => content);
      assert.deepEqual([contents[0], ...contents.slice(-2)], ["stored", "freed", "stored"]);
      assert.equal((await provenance.reproduce(path, { version: 4 })).verdict, "identical", path);
    }
    const { detail } = await client.request("workspace/check", { name: "store" });
    assert.match(detail, /MB in all; versions take 1\.\d MB of a budget of 2\.0 MB/);
  });
});
