import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { linkSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MAX_FILES_PER_CELL } from "../../src/core/provenance/archive/limits";
import { describeCommit } from "../../src/protocol/artifact";
import { askPython, makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { needs } from "../support/needs";
import { openProject } from "./project";

const R = { language: "r" } as const;
const WRITE = "with open('out.txt', 'w') as out: out.write('a')";

describe("the recorded environment", () => {
  it("has the version of a Python package that ran, not the one that was installed over it", async () => {
    const modules = ["early", "late", "idle", "during"];
    const files = modules.flatMap((name) => [
      [`${name}.py`, ""],
      [`py_${name}-1.0.dist-info/RECORD`, `${name}.py,,\n`],
    ]);
    const { interpreter } = makeVenv(undefined, Object.fromEntries(files));
    const site = askPython(interpreter, "import sysconfig; print(sysconfig.get_path('purelib'))");
    const records = (name: string) =>
      ["1.0", "2.0"].map((version) => join(site, `py_${name}-${version}.dist-info`)) as [string, string];
    const { run, record } = await openProject({ env: interpreter });
    await run("import early");
    for (const name of ["early", "late", "idle"]) renameSync(...records(name));
    await run(
      `import late, during, os, time\ntime.sleep(0.05)\nos.rename(*${JSON.stringify(records("during"))})\n${WRITE}`,
    );
    const ran = { "py-early": "1.0", "py-late": "2.0", "py-idle": "2.0", "py-during": "1.0" };
    assert.deepEqual((await record("out.txt")).environment.packages, ran);
    await run(`import importlib\nimportlib.reload(early)\n${WRITE}`);
    assert.deepEqual((await record("out.txt")).environment.packages, { ...ran, "py-early": "2.0" });
  });

  it("has the version of an R package that ran", async () => {
    needs("R");
    const { run, record } = await openProject();
    const library = temporaryFolder();
    const install = (version: string) => {
      const source = temporaryFolder({ DESCRIPTION: `Package: tiny\nVersion: ${version}\n`, NAMESPACE: "" });
      const options = 'repos = NULL, type = "source", quiet = TRUE, INSTALL_opts = c("--no-test-load", "--no-help")';
      return run(`install.packages(${JSON.stringify(source)}, ${JSON.stringify(library)}, ${options})`, R);
    };
    const recorded = async (code: string) => {
      await run(`${code}\nwriteLines("a", "out.txt")`, R);
      return (await record("out.txt")).environment.packages.tiny;
    };
    await install("1.0");
    assert.equal(await recorded(`.libPaths(${JSON.stringify(library)}); library(tiny)`), "1.0");
    await install("2.0");
    assert.equal(await recorded(""), "1.0");
    assert.equal(await recorded('unloadNamespace("tiny"); library(tiny)'), "2.0");
  });

  it("says whether tracked files differed from the git commit", async () => {
    needs("git");
    const { run, record, write, workspace } = await openProject({ files: { "helper.py": "1" } });
    const git = (...args: string[]) =>
      execFileSync("git", ["-C", workspace, "-c", "user.name=a", "-c", "user.email=a@example.org", ...args]);
    const dirty = async () => {
      await run(WRITE);
      return (await record("out.txt")).environment.gitDirty;
    };
    git("init", "-q");
    git("add", ".");
    git("commit", "-qm", "Start");
    assert.equal(await dirty(), false);
    write("helper.py", "22");
    assert.equal(await dirty(), true);
    git("add", "helper.py");
    assert.equal(await dirty(), true);
    assert.match(describeCommit((await record("out.txt")).environment)!, /^\w{40}, with uncommitted changes$/);
    git("commit", "-qm", "Change");
    assert.equal(await dirty(), false);
  });
});

describe("what cannot be recorded", () => {
  it("is told to each cell while the workspace has another name", async () => {
    needs("POSIX", "R");
    const { run, record, workspace } = await openProject();
    await run("x = 1");
    await run("x <- 1", R);
    renameSync(workspace, `${workspace}-renamed`);
    const told = /were not recorded, because the workspace folder has been renamed/;
    assert.match((await run("x = 2")).note ?? "", told);
    assert.match((await run('writeLines("a", "r.txt")', R)).note ?? "", told);
    mkdirSync(workspace);
    assert.match((await run(WRITE)).note ?? "", told);

    renameSync(`${workspace}-renamed`, workspace);
    assert.equal((await run(`${WRITE}\nwith open('x.txt', 'w') as out: out.write(str(x))`)).note, null);
    assert.equal((await record("x.txt")).state, "unknown");
    assert.equal((await run('writeLines("b", "r.txt")', R)).artifacts[0]?.path, "r.txt");
  });

  it("is told to a cell that reads more files than are followed, whose result is then unknown", async () => {
    needs("large folders");
    const { run, record, workspace } = await openProject({ files: { "many/0": "" } });
    const path = (index: number) => join(workspace, "many", String(index));
    for (let index = 1; index <= MAX_FILES_PER_CELL; index++) {
      if (index % 1000 === 0) writeFileSync(path(index), "");
      else linkSync(path(index - (index % 1000)), path(index));
    }
    const cell = await run(
      `text = ''.join(open(f'many/{n}').read() for n in range(${MAX_FILES_PER_CELL + 1}))\n` +
        "with open('out.txt', 'w') as out: out.write(text)",
    );
    assert.match(cell.note ?? "", /Not all the files that this cell read or wrote were recorded/);
    assert.equal((await record("out.txt")).state, "unknown");
  });
});
