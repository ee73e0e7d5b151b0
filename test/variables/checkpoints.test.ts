import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { closeSync, existsSync, openSync, readFileSync, rmSync, statSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { assayHome } from "../../src/base/home";
import { temporaryFolder } from "../support/folders";
import { cell } from "../support/model-server";
import { NEWEST_PYTHON, OLDEST_PYTHON } from "../support/toolchain";
import { eventually } from "../support/waiting";
import { python } from "./python";
import { openSession, SESSION } from "./session";

/** A value that writes to a file of the workspace each time that it is saved. */
const SPY = python`
  class Spy:
      def __init__(self, name): self.name = name
      def __reduce__(self):
          open(self.name, "w").write(__import__("threading").current_thread().name)
          return list, ()
`;

describe("writing a checkpoint", () => {
  it("happens unasked when the kernel is idle, on its main thread", async () => {
    const { core, workspace, run, value, crash, restore } = await openSession();
    const last = await run(`${SPY}\nspy, answer = Spy("saved"), 42`);
    const { agentId } = core.sessions.get(SESSION.sessionKey).root.key;
    await eventually(() => core.services.checkpoints.has(SESSION.sessionKey, agentId, "python"));
    assert.equal(readFileSync(join(workspace, "saved"), "utf8"), "MainThread");
    await crash();
    assert.equal((await restore()).asOfCellId, last.cellId);
    assert.equal(await value("answer"), "42");
  });

  it("happens at a clean close", async () => {
    const before = await openSession();
    await before.run("answer = 42");
    await before.assay.close();
    const { value, restore } = await openSession({ workspace: before.workspace });
    assert.deepEqual((await restore()).restored, ["answer"]);
    assert.equal(await value("answer"), "42");
  });

  it("is aborted by a new cell, and the previous checkpoint stands", async () => {
    const { assay, workspace, run, value, restore, files } = await openSession();
    const first = await run("answer = 1");
    await assay.kernels.checkpoint();
    const second = await run(python`
      class Endless:
          def __reduce__(self):
              open("writing", "w").close()
              __import__("time").sleep(600)
      answer, endless = 2, Endless()
    `);
    await eventually(() => existsSync(join(workspace, "writing")));
    const third = await run("answer");
    assert.equal(third.value, "2");

    const restored = await restore();
    assert.equal(restored.asOfCellId, first.cellId);
    assert.deepEqual(restored.laterCellIds, [second.cellId, third.cellId]);
    assert.equal(await value("answer"), "1");
    assert.equal(files().length, 1);
  });

  it("writes only what may have changed, also after a restore", async () => {
    const { assay, run, value, crash, restore, files } = await openSession();
    const largeFileAfter = async (code: string) => {
      await run(code);
      await assay.kernels.checkpoint();
      const large = files().filter((path) => statSync(path).size > 2 ** 21);
      assert.ok(large.length <= 1, "A replaced file is removed.");
      return large[0];
    };
    const first = await largeFileAfter("data = bytearray(4 << 20)\ndef poke(): data[0] += 1");
    assert.equal(await largeFileAfter("other = [1]"), first);
    const second = await largeFileAfter("poke()");
    assert.notEqual(second, first);

    await crash();
    await restore();
    assert.equal(await largeFileAfter("other.append(2)"), second);
    await largeFileAfter("poke()");
    await largeFileAfter("globals()['da' + 'ta'][0] += 1");
    await assay.execute("data[1] = 7; 1 / 0");
    await assay.kernels.checkpoint();
    await crash();
    await restore();
    assert.equal(await value("data[0], data[1], other"), "(3, 7, [1, 2])");
    assert.equal(await largeFileAfter("del data"), undefined);
  });

  it("keeps the checkpoint of a crashed kernel while the next one only looks around", async () => {
    const { assay, run, crash, restore } = await openSession();
    await run("answer = 42");
    await assay.kernels.checkpoint();
    await crash();
    await run("import os\nfrom pathlib import Path\nprint(dir())");
    await assay.kernels.checkpoint();
    assert.deepEqual((await restore()).restored, ["answer"]);
  });

  it("lets an idle kernel be shut down and come back with the next cell", async () => {
    const { client, run, kernel } = await openSession();
    const first = await run("answer = 42");
    const pid = Number(kernel().generation.placement.pid);
    await client.request("kernel/shutDown", { kernel: { ...SESSION, language: "python" } });
    assert.throws(() => process.kill(pid, 0), { code: "ESRCH" });
    const second = await run("answer");
    assert.equal(second.value, "42");
    assert.notEqual(second.generationId, first.generationId);
  });

  it("is undone by deleting the session", async () => {
    const { assay, core, run, files } = await openSession();
    await run("answer = 42");
    await assay.kernels.checkpoint();
    assert.equal(files().length, 1);
    await assay.sessions.delete(SESSION.sessionKey);
    assert.deepEqual(files(), []);
    assert.deepEqual(core.services.store.sql.all("SELECT * FROM checkpoints"), []);
  });
});

describe("restoring a checkpoint", () => {
  it("opens a generation that names its origin, reruns nothing, and tells the model what exists", async () => {
    const { assay, server, workspace, run, crash, restore } = await openSession({ script: ["Noted."] });
    const made = await run("open('runs', 'a').write('x')\ntotal = 5\nstream = (n for n in [1])");
    await assay.kernels.checkpoint();
    await crash();
    const { generationId } = await restore();

    const generation = (await assay.provenance.generations()).find((row) => row.generationId === generationId);
    const origin = { kind: "checkpoint", generationId: made.generationId, asOfCellId: made.cellId, names: ["total"] };
    assert.deepEqual(generation?.origin, origin);
    assert.equal(readFileSync(join(workspace, "runs"), "utf8"), "x");
    await assay.run("Go on.");
    assert.match(server.requests[0]!.text, /variables exist: total\b/);
    assert.match(server.requests[0]!.text, /Not restored: stream.*generator/);
  });

  it("goes back to the earlier one after work in a new kernel, and forth again", async () => {
    const before = await openSession();
    await before.run("loaded = bytearray(4 << 20)");
    await before.assay.close();
    const { assay, run, value } = await openSession({ workspace: before.workspace });
    assert.match((await run("later = [1]")).note ?? "", /the user can restore a checkpoint/);
    await assay.kernels.checkpoint();
    await run("later.append(2)");

    assert.deepEqual((await assay.kernels.restore({ earlier: true })).restored, ["loaded"]);
    await run("loaded[0] = 7");
    assert.deepEqual((await assay.kernels.restore({ earlier: true })).restored, ["later"]);
    assert.equal(await value("later"), "[1, 2]");
    await assay.kernels.restore({ earlier: true });
    assert.equal(await value("loaded[0], len(loaded)"), `(7, ${4 << 20})`);
  });

  it("takes a checkpoint that the new kernel has not displaced as the earlier one", async () => {
    const { assay, run, value, crash } = await openSession();
    await run("answer = 42");
    await assay.kernels.checkpoint();
    await assert.rejects(assay.kernels.restore({ earlier: true }), /no earlier checkpoint/);
    await crash();
    await run("import os");
    await assay.kernels.restore({ earlier: true });
    assert.equal(await value("answer"), "42");
  });

  it("keeps the files of two kernels and no more", async () => {
    const { assay, run, files } = await openSession();
    for (const name of ["first", "second", "third"]) {
      await run(`${name} = [1]`);
      await assay.kernels.restart();
    }
    assert.equal(files().length, 2);
    assert.deepEqual((await assay.kernels.restore({ earlier: true })).restored, ["second"]);
  });

  it("still lets a file made from restored variables be reproduced", async () => {
    const { assay, run, crash, restore } = await openSession({
      script: [cell("open('out.txt', 'w').write(str(total))"), "Done."],
    });
    const made = await run("total = sum(range(10))");
    await assay.kernels.checkpoint();
    await crash();
    await restore();
    await assay.run("Write it down.");
    const { verdict, cells } = await assay.provenance.reproduce("out.txt");
    assert.equal(verdict, "identical");
    assert.ok(cells.includes(made.cellId));
  });

  it("refuses a different Python, and works again on the right one", async () => {
    const { assay, run, value, restore } = await openSession();
    await run("answer = 42");
    await assay.kernels.checkpoint();
    const twin = temporaryFolder();
    execFileSync(OLDEST_PYTHON, ["-m", "venv", "--without-pip", twin]);
    for (const other of [NEWEST_PYTHON, twin]) {
      await assay.environments.use(other, SESSION);
      await assert.rejects(restore(), { code: "checkpoint.environment", message: /different Python.*left in place/ });
    }
    await assay.environments.use(OLDEST_PYTHON, SESSION);
    await restore();
    assert.equal(await value("answer"), "42");
  });

  it("refuses a damaged or missing file, small or large, and leaves everything in place", async () => {
    const { assay, run, value, restore, files } = await openSession();
    await run("small, large = [1], bytes(9 << 20)");
    await assay.kernels.checkpoint();
    const overwrite = (path: string, bytes: Buffer) => {
      const file = openSync(path, "r+");
      writeSync(file, bytes, 0, bytes.length, 0);
      closeSync(file);
    };
    assert.equal(files().length, 2);
    for (const path of files()) {
      const original = readFileSync(path);
      overwrite(path, Buffer.from("damage"));
      await assert.rejects(restore(), { code: "checkpoint.damaged", message: /has changed.*left in place/ });
      assert.equal(files().length, 2);
      rmSync(path);
      await assert.rejects(restore(), { code: "checkpoint.damaged", message: /is missing/ });
      writeFileSync(path, original);
    }
    await restore();
    assert.equal(await value("small, len(large)"), `([1], ${9 << 20})`);
  });

  it("refuses what another installation wrote", async () => {
    const before = await openSession();
    await before.run("answer = 42");
    await before.assay.close();
    rmSync(join(assayHome(), "checkpoint.key"));
    const { restore, files } = await openSession({ workspace: before.workspace });
    await assert.rejects(restore(), { code: "checkpoint.foreign" });
    assert.equal(files().length, 1);
  });

  it("finds none in an imported session", async () => {
    const { assay, run } = await openSession();
    await run("answer = 42");
    await assay.kernels.checkpoint();
    await assay.sessions.restore((await assay.sessions.export(SESSION.sessionKey))!, { sessionKey: "copy" });
    await assert.rejects(assay.kernels.restore({ sessionKey: "copy" }), /no checkpoint/);
  });
});
