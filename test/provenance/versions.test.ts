import assert from "node:assert/strict";
import { chmodSync, existsSync, rmSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { askPython } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { needs } from "../support/needs";
import { system } from "../support/shell";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { openProject, sha256 } from "./project";

describe("versions", () => {
  it("marks an artifact stale when an input or the file itself changes, and not when it changes back", async () => {
    const { runAll, record, write, provenance, workspace } = await openProject({
      files: { "in.txt": "a", "helpers.py": "loud = str.upper", "other.txt": "" },
    });
    await runAll(
      "import helpers\nunused = open('other.txt').read()",
      "text = open('in.txt').read()",
      "open('out.txt', 'w').write(helpers.loud(text))",
    );
    const changes = async () => (await record("out.txt")).changes.map(({ path, change }) => `${path} ${change}`);
    write("in.txt", "b");
    write("helpers.py", "loud = str.lower");
    assert.deepEqual(await changes(), ["helpers.py modified", "in.txt modified"]);
    assert.deepEqual(
      (await provenance.artifacts()).map(({ stale }) => stale),
      [true],
    );
    write("in.txt", "a");
    write("helpers.py", "loud = str.upper");
    write("other.txt", "no input of it");
    assert.equal((await provenance.status("out.txt"))?.stale, false);
    write("out.txt", "edited");
    assert.deepEqual(await changes(), ["out.txt modified"]);
    rmSync(join(workspace, "out.txt"));
    assert.deepEqual(await changes(), ["out.txt deleted"]);
  });

  it("undoes each way in which a cell overwrites or deletes a user's file", async () => {
    const files = { written: "1", removed: "2", replaced: "3", "tree/deep/leaf": "4", shelled: "5", moved: "6" };
    const { run, read, provenance, workspace, until } = await openProject({ files: { ...files, same: "7" } });
    chmodSync(join(workspace, "removed"), 0o755);
    const { cellId } = await run(
      [
        "import os, shutil",
        "for name, text in [('written', 'a'), ('written', 'b'), ('new', 'c'), ('same', '7')]:",
        "    with open(name, 'w') as file: file.write(text)",
        `os.remove('removed'); os.replace('moved', 'replaced'); shutil.rmtree('tree'); ${system("rm shelled", "del shelled")}`,
      ].join("\n"),
    );
    assert.deepEqual(provenance.cell(cellId)?.undoable.toSorted(), Object.keys(files).sort());

    assert.deepEqual(await provenance.undo(cellId), Object.keys(files).sort());
    assert.deepEqual(Object.keys(files).map(read), Object.values(files));
    if (process.platform !== "win32") assert.equal(statSync(join(workspace, "removed")).mode & 0o777, 0o755);
    await until(
      "entry",
      ({ entry }) => entry.type === "cell" && entry.cell.endedAt && entry.cell.undoable.length === 0,
    );
    assert.deepEqual(await provenance.undo(cellId), []);
    const again = await run("open('new', 'w').write('d')");
    assert.deepEqual(provenance.cell(again.cellId)?.undoable, []);
  });

  it("undoes what compiled code overwrites, and what a command removes by a pattern or a folder", async () => {
    const files = { "a.csv": "n\n1\n", "b.parquet": "2", "c.csv": "3", "x.log": "4", "tree/leaf": "5" };
    const { run, read, record, provenance } = await openProject({ files });
    await run("import duckdb, os, polars as pl\ndef export(table, name): table.write_parquet(f'{name}.parquet')");
    const { cellId } = await run(
      [
        "path = 'a.csv'",
        "table = pl.read_csv(open(path, 'rb')) * 2",
        "table.write_csv(path); export(table, 'b')",
        `duckdb.sql("COPY (SELECT 1) TO 'c.csv'")`,
        system("rm -r *.log tree", "del *.log & rmdir /s /q tree"),
      ].join("\n"),
    );
    assert.deepEqual(
      (await record("a.csv")).inputs.map(({ path }) => path),
      ["a.csv"],
    );
    await provenance.undo(cellId);
    assert.deepEqual(Object.keys(files).map(read), Object.values(files));
  });

  it("keeps a user's database that a later cell changes through an open connection", async () => {
    const { run, identical, provenance, workspace } = await openProject();
    const database = join(workspace, "mine.db");
    askPython(
      SCIENCE_PYTHON,
      `__import__('sqlite3').connect(${JSON.stringify(database)}).execute('create table t(a)')`,
    );
    const before = readFileSync(database);
    await run("import sqlite3\ndb = sqlite3.connect('mine.db')");
    const { cellId } = await run("db.execute('insert into t values (1)'); db.commit()");
    await run("open('rows', 'w').write(str(db.execute('select * from t').fetchall()))");
    await identical("rows");
    await provenance.undo(cellId);
    assert.deepEqual(readFileSync(database), before);
  });

  it("restores a version, and keeps the edit that it replaces", async () => {
    const { runAll, read, write, record, provenance } = await openProject();
    const [first] = await runAll("open('out.txt', 'wb').write(b'one\\n')", "open('out.txt', 'wb').write(b'two\\n')");
    assert.equal(
      (await provenance.compare({ path: "out.txt", version: 1 }, { path: "out.txt" }))?.detail,
      "@@ line 1 @@\n-one\n+two",
    );
    write("out.txt", "by hand");
    await provenance.restore("out.txt", 1);
    assert.deepEqual([read("out.txt"), (await record("out.txt")).cellId], ["one\n", first]);
    const kept = await record("out.txt", 3);
    assert.deepEqual([kept.sha256, kept.environment.provenance], [sha256("by hand"), "assumed"]);
  });

  it("does not restore through a link that leads out of the workspace", async () => {
    needs("links");
    const { run, provenance, workspace } = await openProject({ files: { "out/keep": "" } });
    await run("open('out/a.txt', 'w').write('a')");
    const elsewhere = temporaryFolder();
    rmSync(join(workspace, "out"), { recursive: true });
    symlinkSync(elsewhere, join(workspace, "out"), "junction");
    await assert.rejects(provenance.restore("out/a.txt", 1), /leads outside the workspace/);
    assert.ok(!existsSync(join(elsewhere, "a.txt")));
  });

  it("frees old contents, and can still reproduce them", async () => {
    const { runAll, record, provenance } = await openProject({ files: { "out.txt": "mine" } });
    const [first] = await runAll(
      ...["old", "shared", "new"].map((text) => `open('out.txt', 'w').write('${text}')`),
      "open('b.txt', 'w').write('shared')",
    );
    assert.deepEqual(await provenance.free({ olderThanDays: 1 }), { versions: 0, bytes: 0 });
    assert.deepEqual(await provenance.free(), { versions: 2, bytes: "old".length });
    assert.equal((await record("out.txt", 2)).content, "freed");
    await assert.rejects(provenance.restore("out.txt", 2), /it was freed/);
    await provenance.contentFile("b.txt");
    assert.deepEqual(provenance.cell(first!)?.undoable, ["out.txt"]);
    assert.deepEqual(await provenance.free({ undo: true }), { versions: 1, bytes: "mine".length });
    assert.deepEqual(provenance.cell(first!)?.undoable, []);
    assert.equal((await provenance.reproduce("out.txt", { version: 2 })).verdict, "identical");
  });

  it("keeps of a deleted session only what its files need", async () => {
    const { assay, run, runAll, identical, provenance } = await openProject();
    const ids = await runAll("a = 'x'\nprint('private')", "open('out.txt', 'w').write(a)", "later = 1");
    await run("b = 1", { sessionKey: "idle" });
    await assay.sessions.delete("sdk:default");
    await assay.sessions.delete("idle");
    assert.deepEqual(
      ids.map((id) => provenance.cell(id)?.outputs.length),
      [0, 0, undefined],
    );
    assert.deepEqual(provenance.generations({ sessionKey: "idle" }), []);
    await identical("out.txt");
  });

  it("pages through sessions, agents, generations, cells and artifacts", async () => {
    const { assay, client, run, runAll, provenance } = await openProject();
    await run("open('z', 'w').close()", { sessionKey: "other" });
    await run("first = 1");
    await assay.kernels.restart();
    const ids = await runAll(...["c", "a", "b", "a"].map((name) => `open('${name}', 'w').close()`));

    const sessions = await client.request("history/sessions", { limit: 1 });
    const later = await client.request("history/sessions", { cursor: sessions.next! });
    assert.deepEqual(
      [sessions, later].map(({ rows }) => rows.map((row) => row.sessionKey)),
      [["sdk:default"], ["other"]],
    );
    const [agent] = (await client.request("history/agents", { sessionKey: "sdk:default" })).rows;
    assert.deepEqual([agent?.generations, agent?.live], [2, true]);
    const key = { sessionKey: "sdk:default", agentId: agent!.agentId };
    const newest = await client.request("history/generations", { ...key, limit: 1 });
    const older = await client.request("history/generations", { ...key, cursor: newest.next! });
    assert.equal(older.rows[0]?.endedReason, "restarted");
    const { generationId } = newest.rows[0]!;
    const cells = await client.request("history/cells", { generationId, limit: 3 });
    const rest = await client.request("history/cells", { generationId, cursor: cells.next! });
    assert.deepEqual(
      [[...cells.rows, ...rest.rows].map(({ cellId, artifacts }) => [cellId, artifacts]), rest.next],
      [ids.map((id) => [id, 1]), null],
    );
    const paths = async (filter: object) =>
      (await provenance.artifacts(filter)).map(({ path, version }) => path + version);
    assert.deepEqual(
      [await paths({ limit: 2 }), await paths({ after: "b" }), await paths({ sessionKey: "other" })],
      [["a2", "b1"], ["c1", "z1"], ["z1"]],
    );
  });
});
