import assert from "node:assert/strict";
import { chmodSync, mkdirSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { Disk } from "../../src/core/provenance/archive/disk";
import { Watcher } from "../../src/core/provenance/capture/watcher";
import { temporaryFolder } from "../support/folders";
import { needs } from "../support/needs";

describe("the watcher", () => {
  const disk = new Disk();
  const open: Watcher[] = [];
  afterEach(() => open.splice(0).forEach((watcher) => watcher.close()));
  after(() => disk.close());

  async function watching(way: string) {
    const root = temporaryFolder({ "old/kept.txt": "", "old/changed.txt": "", "env/pyvenv.cfg": "" });
    utimesSync(join(root, "old/kept.txt"), 0, 0);
    const warnings: string[] = [];
    const watcher = new Watcher(
      root,
      disk,
      { debug() {}, warn: (text) => warnings.push(text) },
      way === "as one tree" ? "darwin" : process.platform,
    );
    open.push(watcher);
    if (way === "by scanning") watcher.scanInstead("there are no watches left");
    const write = (path: string) => {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), "new");
    };
    const during = async (work: () => void) => {
      // File times tell apart only what is more than a clock tick apart.
      if (way !== "by folder" || process.platform !== "linux") await delay(30);
      const window = await watcher.open();
      work();
      const changes = await watcher.changes(window);
      watcher.release(window);
      return changes.flatMap(({ type, path }) => (type === "file" ? [path] : [])).sort();
    };
    await during(() => undefined);
    return { root, write, during, warnings };
  }

  for (const way of ["by folder", "as one tree", "by scanning"]) {
    it(`finds what changed, and nothing else, ${way}`, async () => {
      const { write, during, warnings } = await watching(way);
      write("before.txt");
      const paths = ["new/deep/a.txt", "old/changed.txt", "node_modules/x", ".git/index", ".a.txt.swp"];
      assert.deepEqual(await during(() => paths.forEach(write)), ["new/deep/a.txt", "old/changed.txt"]);
      assert.deepEqual(await during(() => undefined), []);
      assert.deepEqual(
        warnings.map((text) => text.includes("Assay scans it")),
        way === "by scanning" ? [true] : [],
      );
    });
  }

  it("follows folders that are moved, or removed and made again", async () => {
    // Only Linux has a watch for each folder, which has to follow it.
    needs("Linux");
    const { root, write, during } = await watching("by folder");
    assert.deepEqual(await during(() => chmodSync(join(root, "old/kept.txt"), 0o600)), []);
    assert.deepEqual(await during(() => renameSync(join(root, "old"), join(root, "moved"))), [
      "moved/changed.txt",
      "moved/kept.txt",
    ]);
    assert.deepEqual(await during(() => write("moved/a.txt")), ["moved/a.txt"]);
    rmSync(join(root, "moved"), { recursive: true });
    write("moved/b.txt");
    assert.deepEqual(await during(() => ["moved/c.txt", "env/lib.txt"].forEach(write)), ["moved/c.txt"]);
  });

  it("loses nothing in a flood of events", async () => {
    needs("large folders");
    const { write, during } = await watching("by folder");
    const paths = Array.from({ length: 9000 }, (_, index) => `old/${index}`);
    assert.equal((await during(() => paths.forEach(write))).length, paths.length);
  });
});
