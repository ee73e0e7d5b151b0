import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MAX_STORED_BYTES } from "../../src/core/provenance/archive/limits";
import { askPython, makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { needs, WINE } from "../support/needs";
import { command, system } from "../support/shell";
import { children, meet, openProject, sha256 } from "./project";

const labels = (artifacts: { path: string; attribution: string }[]) =>
  Object.fromEntries(artifacts.map(({ path, attribution }) => [path, attribution]));

describe("capture", () => {
  it("records a file with its cell, generation, inputs and environment, and no variable's value", async () => {
    const { run, record, provenance, read, until } = await openProject({
      files: { "my études/数据 (1).csv": "1\n2\n", ".env": "DATABASE_URL=postgres://very-secret" },
    });
    await run("rows = open('my études/数据 (1).csv').read().split()");
    const cell = await run("open('sum.txt', 'w').write(str(sum(map(int, rows))))");

    const [generation] = provenance.generations();
    const found = await record("sum.txt");
    assert.deepEqual(cell.artifacts, [
      { path: "sum.txt", version: 1, sha256: sha256(read("sum.txt")), kind: "file", attribution: "observed" },
    ]);
    assert.deepEqual(
      [found.cellId, found.generationId, found.agentId],
      [cell.cellId, cell.generationId, generation?.agentId],
    );
    assert.deepEqual(found.inputs, [{ path: "my études/数据 (1).csv", sha256: sha256("1\n2\n") }]);
    assert.deepEqual([found.inputsMayBeMissing, found.stale, found.environment.provenance], [false, false, "recorded"]);
    assert.equal(found.environment.interpreter, generation?.environment.interpreter);
    const pandas = askPython(
      found.environment.interpreter,
      "import importlib.metadata as m; print(m.version('pandas'))",
    );
    assert.equal(found.environment.packages.pandas, pandas);
    assert.ok(found.environment.condaPackages[WINE ? "python" : "r-base"] && found.environment.platform);
    assert.doesNotMatch(JSON.stringify(found), /very-secret/);
    assert.deepEqual((await until("artifacts.changed")).paths, ["sum.txt"]);
    assert.equal(await provenance.of("my études/数据 (1).csv"), null);
  });

  it("keeps each version, and each content once", async () => {
    const { runAll, provenance, core } = await openProject();
    await runAll(...["a", "b", "a"].map((text) => `open('out.txt', 'w').write('${text}')`));
    const versions = await provenance.versions("out.txt");
    assert.deepEqual(
      versions.map(({ version, sha256 }) => [version, sha256]),
      [
        [3, sha256("a")],
        [2, sha256("b")],
        [1, sha256("a")],
      ],
    );
    assert.equal(readFileSync(await provenance.contentFile("out.txt", { version: 2 }), "utf8"), "b");
    const blobs = readdirSync(core.services.provenance.archive.blobs, { recursive: true, withFileTypes: true });
    assert.equal(blobs.filter((entry) => entry.isFile()).length, 2);
  });

  it("captures a git-ignored folder, and names the commit", async () => {
    needs("git");
    const workspace = temporaryFolder({ ".gitignore": "out/\n" });
    const git = (...args: string[]) =>
      execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.org", ...args], {
        cwd: workspace,
        encoding: "utf8",
      });
    git("init", "-q");
    git("add", ".");
    git("commit", "-qm", "Start");
    const { run, record } = await openProject({ workspace });
    const cell = await run(
      `import os\nos.mkdir('out')\nopen('out/a.txt', 'w').write('a')\n${system("cp out/a.txt out/b.txt; git gc -q", "copy out\\a.txt out\\b.txt & git gc -q")}`,
    );
    assert.deepEqual(labels(cell.artifacts), { "out/a.txt": "observed", "out/b.txt": "inferred" });
    assert.equal((await record("out/b.txt")).environment.gitCommit, git("rev-parse", "HEAD").trim());
  });

  it("labels what C libraries and subprocesses write as inferred, and finds what they read", async () => {
    const { run, record } = await openProject({ files: { "in.csv": "a\n1\n" } });
    const steps: [code: string, output: string, input: string | null][] = [
      [
        "import pyarrow.csv, pyarrow.parquet as pq\npq.write_table(pyarrow.csv.read_csv('in.csv'), 'a.parquet')",
        "a.parquet",
        "in.csv",
      ],
      [`import duckdb\nduckdb.sql("copy (from 'a.parquet') to 'b.csv'")`, "b.csv", "a.parquet"],
      [command("!mkdir -p x/y && cp b.csv x/y/c.csv", "!mkdir x\\y && copy b.csv x\\y\\c.csv"), "x/y/c.csv", "b.csv"],
      ["import sqlite3\ndb = sqlite3.connect('d.db')\ndb.execute('create table t (a)')\ndb.close()", "d.db", null],
    ];
    for (const [code, output, input] of steps) {
      assert.deepEqual(labels((await run(code)).artifacts), { [output]: "inferred" });
      const found = await record(output);
      assert.deepEqual(
        found.inputs.map(({ path }) => path),
        input === null ? [] : [input],
      );
      // Every read of the libraries is seen, and Linux tells those of a subprocess.
      const unseen = code.startsWith("!") && process.platform !== "linux";
      assert.equal(found.notes.join().includes("Inputs may be missing"), unseen, code);
    }
  });

  it("records a file under its final path", async () => {
    const { run } = await openProject({ files: { "sub/keep": "" } });
    const renamed = await run("import os\nopen('part.tmp', 'w').write('a')\nos.replace('part.tmp', 'final.txt')");
    assert.deepEqual(labels(renamed.artifacts), { "final.txt": "observed" });
    const moved = await run(
      "f = open('here.txt', 'w')\nos.chdir('sub')\nf.write('b')\nf.close()\nopen('there.txt', 'w').close()",
    );
    assert.deepEqual(labels(moved.artifacts), { "here.txt": "observed", "sub/there.txt": "observed" });
  });

  it("follows a file that stays open from one cell to the next", async () => {
    const { run, record, identical } = await openProject();
    await run("log = open('log.txt', 'w')");
    assert.deepEqual((await run("x = 1")).artifacts, []);
    const closing = await run("log.write('line')\nlog.close()");
    assert.deepEqual(
      [(await record("log.txt")).cellId, closing.artifacts[0]?.sha256],
      [closing.cellId, sha256("line")],
    );
    await identical("log.txt");
  });

  it("calls a write ambiguous that comes from a thread of an earlier cell", async () => {
    const { run } = await openProject();
    await run(
      [
        "from threading import Event, Thread",
        "go = Event()",
        "def write(name): go.wait(); open(name, 'w').close()",
        "earlier = Thread(target=write, args=['theirs']); earlier.start()",
      ].join("\n"),
    );
    const { artifacts } = await run(
      "own = Thread(target=write, args=['ours']); own.start(); go.set(); own.join(); earlier.join()",
    );
    assert.deepEqual(labels(artifacts), { ours: "observed", theirs: "ambiguous" });
  });

  it("does not give a cell what the user saves before or while it runs", async () => {
    const { run, write, core, workspace, until } = await openProject();
    const signals = temporaryFolder();
    const during = async (code: string, go: string, save: () => void) => {
      const running = run(`print('${go}', flush=True)\n${meet(join(signals, "here"), join(signals, go))}\n${code}`);
      await until("cell.output", ({ output }) => output.type === "stream" && output.text.includes(go));
      save();
      writeFileSync(join(signals, go), "");
      return labels((await running).artifacts);
    };
    assert.deepEqual(await during("", "first", () => write("notes.md", "1")), {});
    assert.deepEqual(await during("os.system('true')", "second", () => write("notes.md", "2")), {
      "notes.md": "inferred",
    });
    const saveInEditor = () => {
      write("notes.md", "3");
      core.services.provenance.noteOutsideWrite(join(workspace, "notes.md"));
    };
    assert.deepEqual(await during("os.system('true')", "third", saveInEditor), {});
    for (const folder of ["a", "b", "c"]) {
      mkdirSync(join(workspace, folder));
      write(`${folder}/data.csv`, "just before");
      assert.deepEqual((await run("os.system('true')")).artifacts, []);
    }
  });

  it("gives each of two children the files that it wrote at the same time", async () => {
    const signals = temporaryFolder();
    const writer = (own: string, other: string) =>
      [
        meet(join(signals, own), join(signals, other)),
        `open('${own}' + '.txt', 'w').write('${own}')`,
        `os.system('echo ${own} > ${own}.log')`,
        meet(join(signals, `${own}2`), join(signals, `${other}2`)),
      ].join("\n");
    const { run, record, provenance } = await openProject({
      script: children({ "task-left": writer("left", "right"), "task-right": writer("right", "left") }),
    });
    const parent = await run("import json\nprint(json.dumps(host.delegate(['task-left', 'task-right'])))");
    const results = JSON.parse(parent.stdout) as { child_id: string; artifacts: never[] }[];

    assert.deepEqual(parent.artifacts, []);
    for (const [index, name] of ["left", "right"].entries()) {
      assert.deepEqual(labels(results[index]!.artifacts), {
        [`${name}.txt`]: "observed",
        [`${name}.log`]: "ambiguous",
      });
      const found = await record(`${name}.txt`);
      const generation = provenance.generations().find(({ agentId }) => agentId === results[index]!.child_id);
      assert.deepEqual([found.generationId, found.environment.provenance], [generation?.generationId, "recorded"]);
    }
  });

  it("tells apart what two cells write unseen at once, under names that their code works out", async () => {
    const signals = temporaryFolder();
    const { run } = await openProject();
    const write = async (own: string, other: string) => {
      const code = [
        `import polars, sqlite3\nname = '${own}'`,
        meet(join(signals, own), join(signals, other)),
        "os.system(f'echo 1 > {name}.log')",
        "sqlite3.connect(name + '.db').execute('create table t(a)')",
        "for part in range(1): polars.DataFrame({'a': [1]}).write_csv(f'{name}-{part}.csv')",
        meet(join(signals, `${own}2`), join(signals, `${other}2`)),
      ];
      const { artifacts } = await run(code.join("\n"), { sessionKey: own });
      assert.deepEqual(artifacts.map(({ path }) => path).sort(), [`${own}-0.csv`, `${own}.db`, `${own}.log`]);
    };
    await Promise.all([write("left", "right"), write("right", "left")]);
  });

  it("finds what compiled code reads by way of a loop, a function or a dict", async () => {
    const names = ["2012", "2013", "loop", "parameter", "setting", "unread"];
    const files = Object.fromEntries(names.map((name) => [`data/${name}.csv`, "a\n1\n"]));
    const { runAll, record } = await openProject({ files });
    await runAll(
      "import polars as pl\nfrom pathlib import Path\nconfig = {'source': 'data/setting.csv'}",
      "def load(name):\n    path = f'data/{name}.csv'\n    return pl.read_csv(path)",
      "tables = [pl.read_csv(f'data/{year}.csv') for year in (2012, 2013)]",
      "tables += [pl.read_csv(file) for file in Path('data').glob('l*.csv')]",
      "pl.concat([*tables, load('parameter'), pl.read_csv(config['source'])]).write_csv('all.csv')",
    );
    const { inputs } = await record("all.csv");
    assert.deepEqual(inputs.map(({ path }) => path).sort(), Object.keys(files).slice(0, -1));
  });

  it("knows the workspace by a link to it", async () => {
    needs("links");
    const { run, record, workspace } = await openProject({ files: { "in.txt": "a" } });
    const link = join(temporaryFolder(), "link");
    symlinkSync(workspace, link, "junction");
    await run(`open(r'${link}/out.txt', 'w').write(open(r'${link}/in.txt').read())`);
    assert.deepEqual((await record("out.txt")).inputs, [{ path: "in.txt", sha256: sha256("a") }]);
  });

  it("gives a file to the cell whose program wrote it, though another cell's code names it", async () => {
    const { run, record, until } = await openProject({
      files: { [command("job.sh", "job.bat")]: "echo a > result.txt" },
    });
    const signals = temporaryFolder();
    const wait = `print('waiting', flush=True)\n${meet(join(signals, "here"), join(signals, "go"))}`;
    const reading = run(`${wait}\nopen('result.txt').read()`, { sessionKey: "reader" });
    await until("cell.output");
    const writer = await run(`import os\n${system("sh job.sh", ".\\job.bat")}`);
    writeFileSync(join(signals, "go"), "");
    assert.deepEqual((await reading).artifacts, []);
    assert.equal((await record("result.txt")).cellId, writer.cellId);
  });

  it("lists a package from the moment that it is installed", async () => {
    const { interpreter } = makeVenv();
    const { run, record } = await openProject({ env: interpreter });
    await run("open('before.txt', 'w').close()");
    const site = askPython(interpreter, "import sysconfig; print(sysconfig.get_path('purelib'))");
    mkdirSync(join(site, "Late_Comer-1.2.dist-info"));
    await run("open('after.txt', 'w').close()");
    assert.deepEqual((await record("before.txt")).environment.packages, {});
    assert.deepEqual((await record("after.txt")).environment.packages, { "late-comer": "1.2" });
  });

  it("hashes a large output without copying it, and says so", async () => {
    const { run, record, provenance, core } = await openProject();
    const bytes = MAX_STORED_BYTES + 1;
    await run(`open('large.bin', 'wb').truncate(${bytes})`);
    const found = await record("large.bin");
    assert.deepEqual([found.sha256, found.content, found.stale], [sha256(Buffer.alloc(bytes)), "too-large", false]);
    assert.match(found.notes.join(), /hashed but not copied/);
    assert.ok(!existsSync(core.services.provenance.archive.blobPath(found.sha256)));
    await assert.rejects(provenance.contentFile("large.bin"), /too large/);
  });

  it("records what a cell wrote before it failed or crashed", async () => {
    const { assay, read } = await openProject({ files: { "mine.txt": "mine" } });
    const failed = await assay.execute("open('a.txt', 'w').write('a')\n1 / 0");
    assert.deepEqual(labels(failed.artifacts), { "a.txt": "observed" });
    const crashed = await assay.execute("import os\nopen('mine.txt', 'w').write('b')\nos._exit(1)");
    assert.deepEqual([crashed.status, labels(crashed.artifacts)], ["crashed", { "mine.txt": "observed" }]);
    await assay.provenance.undo(crashed.cellId);
    assert.equal(read("mine.txt"), "mine");
  });

  it("takes a file that is registered by hand as assumed, unless the cell wrote it", async () => {
    const { run, record, assay, provenance } = await openProject({ files: { "given.csv": "a" } });
    await run("open('made.csv', 'w').write('b')\nhost.save_artifact('made.csv')\nhost.save_artifact('given.csv')");
    const [given, made] = [await record("given.csv"), await record("made.csv")];
    assert.deepEqual([given.environment.provenance, given.generationId], ["assumed", null]);
    assert.deepEqual([made.environment.provenance, made.version], ["recorded", 1]);
    assert.equal((await run("sorted(a['path'] for a in host.artifacts())")).value, "['given.csv', 'made.csv']");
    assert.match((await provenance.reproduce("given.csv")).error ?? "", /No cell is known/);
    for (const path of ["../outside.csv", "absent.csv"]) {
      assert.equal((await assay.execute(`host.save_artifact('${path}')`)).error?.name, "RuntimeError");
    }
  });

  it("knows all the inputs of a cell that reads many", async () => {
    const files = Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`data/${index}.txt`, String(index)]));
    const { runAll, record } = await openProject({ files });
    await runAll(
      "import glob\ntotal = sum(int(open(p).read()) for p in glob.glob('data/*'))",
      "open('total', 'w').write(str(total))",
    );
    const { inputs } = await record("total");
    assert.deepEqual(
      Object.fromEntries(inputs.map(({ path, sha256 }) => [path, sha256])),
      Object.fromEntries(Object.entries(files).map(([path, text]) => [path, sha256(text)])),
    );
  });
});
