import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { openProject, sha256 } from "../provenance/project";
import { describeNeeding, WINE } from "../support/needs";

describeNeeding(["Wine"], "A workspace on a share", () => {
  /** Windows resolves a mapped drive to its UNC path, so that is how Assay knows a workspace on one. */
  async function openOn(share: string) {
    const workspace = mkdtempSync(`\\\\lab\\${share}\\study `);
    writeFileSync(join(workspace, "in.txt"), "a");
    return openProject({ workspace });
  }

  for (const share of ["data", "unmapped"]) {
    it(`records, marks stale and reproduces a file on \\\\lab\\${share}`, async () => {
      const { run, record, identical, write } = await openOn(share);
      await run("import os\nopen(os.path.abspath('out.txt'), 'w').write(open('in.txt').read())");
      const { inputs, attribution } = await record("out.txt");
      assert.deepEqual([inputs, attribution], [[{ path: "in.txt", sha256: sha256("a") }], "observed"]);
      await identical("out.txt");
      write("in.txt", "b");
      assert.equal((await record("out.txt")).stale, true);
    });
  }

  it("is entered by its mapped drive, where cmd.exe can work", async () => {
    const { print, run, workspace } = await openOn("data");
    const onDrive = `M:\\${basename(workspace)}`;
    assert.deepEqual((await print("import os\nprint(os.getcwd())\n!cd")).split(/\r?\n/), [onDrive, onDrive]);
    const { artifacts } = await run("!copy in.txt copy.txt");
    assert.deepEqual(
      artifacts.map(({ path }) => path),
      ["copy.txt"],
    );
  });
});

describeNeeding(["Windows"], "Files on Windows", () => {
  it("are seen, and can be undone, when Windows itself copies them", async () => {
    const { run, record, read, provenance } = await openProject({ files: { "in.txt": "a", "mine.txt": "mine" } });
    // Wine lacks CopyFile2, so there the cell raises Python's event for it, and has Windows copy by the older call.
    const underWine = "sys.audit('_winapi.CopyFile2', *names, 8); ctypes.windll.kernel32.CopyFileW(*names, False)";
    const copy = WINE ? underWine : "shutil.copy2(*names)";
    const { cellId } = await run(`import ctypes, shutil, sys\nnames = 'in.txt', 'mine.txt'\n${copy}`);
    const { inputs, attribution } = await record("mine.txt");
    assert.deepEqual([inputs.map(({ path }) => path), attribution], [["in.txt"], "observed"]);
    await provenance.undo(cellId);
    assert.equal(read("mine.txt"), "mine");
  });

  it("are a program's inputs when its arguments name them, with spaces too", async () => {
    const { run, record } = await openProject({ files: { "my data/in 1.txt": "a" } });
    const copy = "import shutil, sys; shutil.copyfile(*sys.argv[1:])";
    await run(
      `import os, subprocess, sys\nsubprocess.run([sys.executable, '-c', '${copy}', *os.scandir('my data'), 'out'])`,
    );
    assert.deepEqual((await record("out")).inputs, [{ path: "my data/in 1.txt", sha256: sha256("a") }]);
  });

  it("are safe from a replay however a cell spells the workspace", async () => {
    const { runAll, workspace, write, provenance } = await openProject();
    const spellings = [workspace.toLowerCase(), workspace.toUpperCase().replaceAll("\\", "/")];
    const hidden = JSON.stringify([...`${workspace.toLowerCase()}\\2`].reverse().join(""));
    await runAll(
      ...spellings.map((folder, name) => `open(r'${folder}/${name}', 'w').write('a')`),
      `import os\nos.system('echo a > ' + ${hidden}[::-1])`,
    );
    const names = ["0", "1", "2"];
    const verdicts = [];
    for (const name of names) write(name, "edited");
    for (const name of names) verdicts.push((await provenance.reproduce(name, { version: 1 })).verdict);
    assert.deepEqual(verdicts, ["identical", "identical", "failed"]);
    for (const name of names) assert.equal(readFileSync(join(workspace, name), "utf8"), "edited");
  });
});
