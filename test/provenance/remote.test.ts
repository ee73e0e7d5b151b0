import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { EOL } from "node:os";
import { join } from "node:path";
import { temporaryFolder } from "../support/folders";
import { command, passThrough, system } from "../support/shell";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { openProject, sha256 } from "./project";

/** A kernel that Assay reaches only through its standard input and output. */
function openRemote(cwd: string | undefined, files: Record<string, string>) {
  const far = { type: "command", command: passThrough(), python: SCIENCE_PYTHON, cwd };
  return openProject({ files, env: "far", config: { launchers: { far } } });
}

describe("a kernel without a shared file system", () => {
  it("replays with the files that have arrived there since", async () => {
    const there = temporaryFolder({ "data/a": "" });
    const { run, provenance, identical } = await openRemote(there, {});
    await run("import glob\nopen('out', 'w').write(str(glob.glob('data/*.csv')))");
    await identical("out");
    writeFileSync(join(there, "data/new.csv"), "");
    assert.equal((await provenance.reproduce("out")).verdict, "different");
  });

  it("sends back its artifacts, with their inputs and packages", async () => {
    const there = temporaryFolder({ "cluster.txt": "data" });
    const { run, record, read, provenance, workspace } = await openRemote(there, { "out.txt": "mine" });
    const cell = await run(
      [
        "import os",
        "open('out.txt', 'w').write(open('cluster.txt').read())",
        system(
          "mkdir sub .vscode; cp out.txt sub/copy.txt; echo {} > .vscode/tasks.json; echo x > .envrc",
          "mkdir sub .vscode & copy out.txt sub\\copy.txt & echo {} > .vscode\\tasks.json & echo x > .envrc",
        ),
      ].join("\n"),
    );
    assert.deepEqual(
      cell.artifacts.map(({ path, attribution }) => [path, attribution]),
      [
        ["out.txt", "observed"],
        ["sub/copy.txt", "inferred"],
      ],
    );
    assert.deepEqual([read("sub/copy.txt"), existsSync(join(workspace, ".vscode"))], ["data", false]);
    assert.ok(!existsSync(join(workspace, ".envrc")));
    const found = await record("out.txt");
    assert.deepEqual([found.inputs, found.stale], [[{ path: "cluster.txt", sha256: sha256("data") }], false]);
    assert.ok(found.environment.packages.pandas);
    assert.deepEqual((await run("os.system('true')")).artifacts, []);
    await provenance.undo(cell.cellId);
    assert.equal(read("out.txt"), "mine");
  });

  it("reproduces there, in a scratch folder", async () => {
    const there = temporaryFolder({ "cluster.txt": "data" });
    const { runAll, identical, provenance } = await openRemote(there, {});
    await runAll(
      "open('a.txt', 'w').write(open('cluster.txt').read())",
      command("!mkdir sub && cp a.txt sub/b.txt", "!mkdir sub && type a.txt > sub\\b.txt"),
    );
    writeFileSync(join(there, "a.txt"), "edited there");
    assert.equal((await identical("sub/b.txt")).scope, "slice");
    writeFileSync(join(there, "cluster.txt"), "other data");
    assert.deepEqual(
      (await provenance.reproduce("sub/b.txt")).differences.map(({ path }) => path),
      ["cluster.txt", "sub/b.txt"],
    );
    assert.equal(readFileSync(join(there, "a.txt"), "utf8"), "edited there");
  });

  it("does not replace a file that turns out to be the same one", async () => {
    const { run, read, provenance } = await openRemote(undefined, { "log.txt": "mine" });
    const { cellId } = await run("log = open('log.txt', 'w')\nprint('one', file=log, flush=True)");
    await run("print('two', file=log, flush=True)");
    assert.equal(read("log.txt"), `one${EOL}two${EOL}`);
    await provenance.undo(cellId);
    assert.equal(read("log.txt"), "mine");
  });
});
