import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { prebuildName } from "../../src/core/store/database/better-sqlite";
import { connect } from "../../src/core/store/database/driver";
import { migrate } from "../../src/core/store/database/migration";
import { storeError } from "../../src/core/store/database/sql";
import { classifyFilesystem } from "../../src/core/store/location/filesystem";
import { MIGRATIONS } from "../../src/core/store/schema/migrations";
import { temporaryFolder } from "../support/folders";
import { REPOSITORY } from "../support/toolchain";
import { once } from "../support/waiting";
import { addNote, notesOf, open, visit, type Place } from "./notes";

const newPlace = () => ({ home: temporaryFolder(), workspace: temporaryFolder() });
const writer = ({ home, workspace }: Place, count: number) =>
  execa(process.execPath, ["--import=tsx", join(import.meta.dirname, "writer.ts"), home, workspace, String(count)], {
    reject: false,
  });

describe("the database", () => {
  it("starts at the current schema, private, with a write-ahead log and nothing in the workspace", async () => {
    const place = newPlace();
    const { db, notices } = await open(place);
    assert.equal(db.pragma("user_version", { simple: true }), MIGRATIONS.length);
    assert.equal(db.pragma("journal_mode", { simple: true }), "wal");
    if (process.platform !== "win32") assert.equal(statSync(db.name).mode & 0o777, 0o600);
    assert.deepEqual([notices, readdirSync(place.workspace)], [[], []]);
    db.close();
  });

  it("has no write-ahead log on NFS, also when it had one before", async () => {
    const place = newPlace();
    await visit(place, "local");
    const { db } = await open({ ...place, filesystem: classifyFilesystem({ platform: "linux", magic: 0x6969 }) });
    addNote(db, "remote");
    assert.equal(db.pragma("journal_mode", { simple: true }), "delete");
    assert.ok(!existsSync(`${db.name}-wal`));
    assert.deepEqual(notesOf(db), ["local", "remote"]);
    db.close();
  });

  it("is created once and loses no write when four processes start together", async () => {
    const place = newPlace();
    for (const { exitCode, stderr } of await Promise.all([1, 2, 3, 4].map(() => writer(place, 200)))) {
      assert.equal(exitCode, 0, stderr);
    }
    assert.equal(new Set((await visit(place)).notes).size, 800);
  });

  it("keeps every commit of a process that is killed", async () => {
    const place = newPlace();
    const running = writer(place, Infinity);
    await once(running.stdout, "data");
    running.kill("SIGKILL");
    const acknowledged = (await running).stdout.split("\n").length;
    const { notes, notices } = await visit(place);
    assert.ok(notes.length >= acknowledged);
    assert.deepEqual(notices, []);
  });

  const damages: Record<string, (bytes: Buffer) => Buffer> = {
    "other content": () => Buffer.from("not a database\n".repeat(100)),
    "overwritten pages": (bytes) => bytes.fill(0xab, bytes.length - 8192),
    "its end cut off": (bytes) => bytes.subarray(0, bytes.length / 2),
    "nothing left": () => Buffer.alloc(0),
  };
  for (const [name, damage] of Object.entries(damages)) {
    it(`is set aside whole, with a notice, when it has ${name}`, async () => {
      const place = newPlace();
      const { file } = await visit(place, "old");
      const damaged = damage(readFileSync(file));
      writeFileSync(file, damaged);
      const { notes, notices } = await visit(place, "new");
      assert.deepEqual(notes, ["new"]);
      assert.deepEqual(readFileSync(/damaged.*kept as (.*)\.$/.exec(notices[0])![1]), damaged);
      assert.deepEqual((await visit(place)).notices, []);
    });
  }

  it("is checked in full after a query has met damage in a large file", async () => {
    const place = newPlace();
    const { file } = await visit(place, "x".repeat(9_000_000));
    writeFileSync(file, readFileSync(file).fill(0xab, 4_000_000, 4_100_000));
    const { db } = await open(place);
    assert.throws(
      () => notesOf(db),
      (error) => /damaged.*Restart Assay/.test(storeError(error, db).message),
    );
    db.close();
    assert.match((await visit(place)).notices[0], /damaged/);
  });

  it("is refused and left unchanged when a newer version wrote it", async () => {
    const place = newPlace();
    const { db } = await open(place);
    db.pragma(`user_version = ${MIGRATIONS.length + 1}`);
    db.close();
    const before = readFileSync(db.name);
    await assert.rejects(open(place), { code: "store.newer", message: /newer version.*Update Assay/ });
    assert.deepEqual(readFileSync(db.name), before);
  });

  it("says when there is no room, and keeps what it had", async () => {
    const place = newPlace();
    const { db } = await open(place);
    addNote(db, "kept");
    db.pragma(`max_page_count = ${db.pragma("page_count", { simple: true })}`);
    assert.throws(
      () => addNote(db, "x".repeat(100_000)),
      (error) => /is full.*Free some space/.test(storeError(error, db).message),
    );
    db.close();
    assert.deepEqual((await visit(place, "later")).notes, ["kept", "later"]);
  });

  it("names a data folder that cannot be written to", async () => {
    const home = join(temporaryFolder({ file: "" }), "file");
    await assert.rejects(open({ ...newPlace(), home }), { code: "store.read-only", message: /ASSAY_HOME/ });
  });

  it("has a driver for each platform", () => {
    const platforms = [
      ["linux", false],
      ["linux", true],
      ["darwin", false],
      ["win32", false],
    ] as const;
    for (const [platform, musl] of platforms) {
      for (const arch of ["x64", "arm64"]) {
        const name = prebuildName({ platform, arch, musl });
        assert.ok(existsSync(join(REPOSITORY, "node_modules", "better-sqlite3", "prebuilds", name)), name);
      }
    }
  });
});

describe("migrations", () => {
  const first = `CREATE TABLE a (id INTEGER PRIMARY KEY); CREATE TABLE b (a REFERENCES a ON DELETE CASCADE);
    INSERT INTO a VALUES (1); INSERT INTO b VALUES (1);`;

  it("apply only the missing steps, and rebuild a table without cascading", () => {
    const db = connect(":memory:", 0);
    migrate(db, [first]);
    const rebuild = `CREATE TABLE n (id INTEGER PRIMARY KEY, x); INSERT INTO n SELECT id, 2 FROM a;
      DROP TABLE a; ALTER TABLE n RENAME TO a;`;
    migrate(db, [first, rebuild]);
    assert.deepEqual(db.prepare("SELECT x FROM a JOIN b ON b.a = a.id").all(), [{ x: 2 }]);
  });

  it("change nothing when a step fails or breaks a reference", () => {
    const db = connect(":memory:", 0);
    migrate(db, [first]);
    assert.throws(() => migrate(db, [first, "DELETE FROM b", "nonsense"]), /syntax error/);
    assert.throws(() => migrate(db, [first, "DELETE FROM a"]), { code: "store.migration" });
    assert.deepEqual(db.prepare("SELECT count(*) AS n FROM a JOIN b").get(), { n: 1 });
    assert.equal(db.pragma("user_version", { simple: true }), 1);
  });
});
