import assert from "node:assert/strict";
import { join } from "node:path";
import { execa } from "execa";
import * as fc from "fast-check";
import { loadBetterSqlite } from "../../src/core/store/database/better-sqlite";
import { loadNodeSqlite } from "../../src/core/store/database/node-sqlite";
import { temporaryFolder } from "../support/folders";
import { seeded } from "../support/seeded";
import { visit } from "./notes";

for (const [name, load] of Object.entries({ "better-sqlite3": loadBetterSqlite, "node:sqlite": loadNodeSqlite })) {
  describe(`the driver ${name}`, () => {
    const withTable = (file = ":memory:", timeout = 0) => {
      const db = load()(file, timeout);
      db.exec("CREATE TABLE IF NOT EXISTS t (k INTEGER UNIQUE, v ANY) STRICT");
      return db;
    };

    it("gives back every value whole, in the order asked for", async () => {
      const text = fc.string({ unit: fc.constantFrom("\0", "a", "é", "😀", "\ufeff", "'", "\n") });
      const value = fc.oneof(text, fc.maxSafeInteger(), fc.constantFrom(null, 0.1));
      const property = fc.property(fc.array(value), (values) => {
        const db = withTable();
        const rows = values.map((v, k) => ({ k, v }));
        for (const row of rows) db.prepare("INSERT INTO t VALUES (@k, @v)").run(row);
        assert.deepEqual(db.prepare("SELECT * FROM t ORDER BY -k -- newest first").all(), rows.toReversed());
        assert.deepEqual(db.prepare("WITH u AS (SELECT * FROM t) SELECT k, v FROM u WHERE k = ?").get(0), rows[0]);
        db.close();
      });
      await fc.assert(property, seeded(100));
    });

    it("binds undefined as null, passes over other names, and counts changes", () => {
      const db = withTable();
      assert.equal(db.prepare("INSERT INTO t VALUES (?, ?)").run(1, undefined).changes, 1);
      const inserted = db.prepare("INSERT INTO t VALUES (@k, @v) RETURNING *").get({ k: 2, v: undefined, other: {} });
      assert.deepEqual(inserted, { k: 2, v: null });
      assert.equal(db.prepare("WITH u AS (SELECT 1) DELETE FROM t WHERE v IS NULL").run().changes, 2);
    });

    it("undoes a transaction that fails, and names the fault", () => {
      const db = withTable();
      const twice = db.transaction((k: number) =>
        db.exec(`INSERT INTO t VALUES (${k}, 1); INSERT INTO t VALUES (1, 1)`),
      );
      assert.throws(() => twice.immediate(1), { code: /^SQLITE_CONSTRAINT/ });
      assert.deepEqual([db.inTransaction, db.prepare("SELECT * FROM t").all()], [false, []]);
    });

    it("waits for another writer as long as it was told to, and can be closed twice", () => {
      const file = join(temporaryFolder(), "t.db");
      const [holder, waiter] = [withTable(file), withTable(file, 50)];
      holder.exec("BEGIN IMMEDIATE");
      assert.equal(waiter.pragma("busy_timeout", { simple: true }), 50);
      assert.throws(() => waiter.exec("BEGIN IMMEDIATE"), { code: "SQLITE_BUSY" });
      for (const db of [holder, waiter, waiter]) db.close();
      assert.deepEqual([waiter.open, waiter.inTransaction], [false, false]);
    });
  });
}

describe("the two drivers", () => {
  it("lose no write to one database from two processes at once", async () => {
    const place = { home: temporaryFolder(), workspace: temporaryFolder() };
    const args = ["--import=tsx", join(import.meta.dirname, "writer.ts"), place.home, place.workspace, "300"];
    const writers = ["better-sqlite3", "node:sqlite"].map((name) =>
      execa(process.execPath, args, { env: { ASSAY_SQLITE: name } }),
    );
    assert.deepEqual(
      (await Promise.all(writers)).map(({ stderr }) => stderr),
      ["", ""],
    );
    assert.equal(new Set((await visit(place)).notes).size, 600);
  });
});
