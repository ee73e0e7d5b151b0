import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import type { Reproduction } from "../../src/protocol/reproduction";
import { Project } from "../cli/process";
import { temporaryFolder } from "../support/folders";
import { cell } from "../support/model-server";
import { needs } from "../support/needs";
import { openProject } from "./project";

const R = { language: "r" } as const;
const kindsOf = ({ verdict, differences }: Reproduction) => [verdict, ...differences.map(({ kind }) => kind)];

describe("a verdict about today's workspace", () => {
  it("says that the result was edited or deleted, unless a version is named", async () => {
    const { run, provenance, write, workspace } = await openProject();
    await run("open('out', 'w').write('a')");
    write("out", "b");
    assert.deepEqual(kindsOf(await provenance.reproduce("out")), ["different", "edited"]);
    assert.deepEqual(kindsOf(await provenance.reproduce("out", { version: 1 })), ["identical"]);
    rmSync(join(workspace, "out"));
    const gone = await provenance.reproduce("out");
    assert.deepEqual(kindsOf(gone), ["different", "edited"]);
    assert.match(gone.differences[0]!.detail, /not the recorded one: out has been deleted/);
  });

  it("has the files that arrived since, however the code looks for them", async () => {
    // Enough files that the workspace is not copied merely for being small.
    const bulk = Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`bulk/${n}`, ""]));
    const { runAll, provenance, write, identical } = await openProject({ files: { ...bulk, "data/a.csv": "1" } });
    const child = "import glob; print(len(glob.glob('data/*')))";
    await runAll(
      "import glob, os, subprocess, sys",
      "open('listed', 'w').write(str(len(glob.glob('data/*.csv'))))",
      "open('looked', 'w').write(str(os.path.exists('data/b.csv')))",
      `open('unseen', 'wb').write(subprocess.check_output([sys.executable, '-c', "${child}"]))`,
    );
    await identical("listed");
    write("data/b.csv", "2");
    for (const name of ["listed", "looked", "unseen"]) {
      assert.equal((await provenance.reproduce(name)).verdict, "different", name);
    }
  });

  it("has what was added to a folder that a cell made", async () => {
    const { runAll, provenance, write, identical } = await openProject();
    await runAll(
      "import os\nos.mkdir('parts')\nopen('parts/a', 'w').write('1')",
      "open('later', 'w').write(open('parts/a').read() + str(sorted(os.listdir('parts'))))",
      "os.makedirs('inbox', exist_ok=True)\nopen('at-once', 'w').write(str(os.listdir('inbox')))",
    );
    await identical("later");
    for (const name of ["parts/b", "inbox/b"]) write(name, "2");
    for (const name of ["later", "at-once"])
      assert.equal((await provenance.reproduce(name)).verdict, "different", name);
  });

  it("takes an input that a later cell replaced as it is now, and as it was for a named version", async () => {
    const { runAll, provenance } = await openProject({ files: { raw: "old" } });
    await runAll("open('out', 'w').write(open('raw').read())", "open('raw', 'w').write('new')");
    assert.deepEqual(kindsOf(await provenance.reproduce("out")), ["different", "input", "text"]);
    assert.equal((await provenance.reproduce("out", { version: 1 })).verdict, "identical");
  });

  it("does not get an input back through a cell of the history that deleted it", async () => {
    const { runAll, provenance } = await openProject({ files: { raw: "a" } });
    await runAll(
      "print(open('raw').read())",
      "text = open('raw').read()",
      "import os\nos.remove('raw')",
      "open('out', 'w').write(text)",
    );
    assert.deepEqual(kindsOf(await provenance.reproduce("out")), ["failed", "input"]);
  });

  it("does not rebuild over an edited file that the code would use as a cache", async () => {
    const { runAll, provenance, write } = await openProject();
    await runAll(
      "import os\nif not os.path.exists('cache'): open('cache', 'w').write('1')",
      "open('out', 'w').write(open('cache').read())",
    );
    write("cache", "2");
    const result = await provenance.reproduce("out");
    assert.deepEqual(kindsOf(result), ["different", "input", "text"]);
    assert.match(result.differences[0]!.detail, /depends on what has changed in cache/);
  });

  it("does not say identical without a new file that is too large to copy", async () => {
    needs("POSIX");
    const { run, provenance, write, workspace } = await openProject({ files: { "data/a": "" } });
    await run("import os\nos.system('ls data > out')");
    write("data/huge", "");
    truncateSync(join(workspace, "data/huge"), 3 * 1024 ** 3);
    const { verdict, error } = await provenance.reproduce("out");
    assert.equal(verdict, "failed");
    assert.match(error ?? "", /without data\/huge.*unknown/);
  });

  const connections = {
    "o.duckdb": "import duckdb\ncon = duckdb.connect('o.duckdb')",
    "o.sqlite": "import sqlite3\ncon = sqlite3.connect('o.sqlite')\ncon.execute('pragma journal_mode=wal')",
  };
  for (const [name, connect] of Object.entries(connections)) {
    it(`compares ${name} and its log as one thing`, async () => {
      const { runAll, provenance, write, identical } = await openProject({ files: { "n.csv": "1" } });
      await runAll(
        `${connect}\ncon.execute('create table t (n int)')`,
        "con.execute('insert into t values (?)', [int(open('n.csv').read())])\ncon.commit()",
        "open('sum', 'w').write(str(con.execute('select sum(n) from t').fetchall()))",
      );
      await identical(name);
      await identical("sum");
      write("n.csv", "2");
      assert.deepEqual(kindsOf(await provenance.reproduce(name)), ["different", "input", "bytes"]);
      assert.equal((await provenance.reproduce("sum")).verdict, "different");
    });
  }

  it("names the likely cause when nothing else has changed", async () => {
    const { run, provenance } = await openProject();
    await run("import time\nopen('out', 'w').write(str(time.time()))");
    assert.match(
      (await provenance.reproduce("out")).warnings.join(),
      /likely cause is the clock \(cell \w+ uses time\.time\)/,
    );
  });

  it("draws where two images differ", async () => {
    const { run, provenance, write } = await openProject({ files: { x: "1" } });
    await run(
      "from PIL import Image\nimage = Image.new('P', (4, 1))\nimage.putpalette([255] * 3 + [0] * 3)\n" +
        "image.putpixel((int(open('x').read()), 0), 1)\nimage.save('p.png')",
    );
    write("x", "3");
    const { detail, picture } = (await provenance.reproduce("p.png")).differences.at(-1)!;
    assert.match(detail, /50% of the pixels changed/);
    assert.equal(PNG.sync.read(readFileSync(picture!)).data.toString("hex"), "ffffffffd6003cff".repeat(2));
  });
});

describe("what a replay may write", () => {
  function outsideFile() {
    const path = join(temporaryFolder(), "report.txt");
    return { path, quoted: JSON.stringify(path), read: () => readFileSync(path, "utf8") };
  }

  it("makes the command refuse without the flag, and exit 1 for an edited result", async () => {
    const { path, quoted, read } = outsideFile();
    const project = await Project.create({
      script: [cell(`open(${quoted}, 'w').write('cell')\nopen('out', 'w').write('a')`), "done"],
    });
    try {
      await project.json("run", "--env", "plain", "--approval", "auto", "Write it.");
      writeFileSync(path, "mine");
      const refused = await project.assay("reproduce", "out");
      assert.deepEqual([refused.exitCode, read()], [1, "mine"]);
      assert.match(refused.stdout, /report\.txt.*--allow-outside-writes/s);
      writeFileSync(join(project.workspace, "out"), "b");
      const allowed = await project.assay("reproduce", "out", "--allow-outside-writes");
      assert.deepEqual([allowed.exitCode, read()], [1, "cell"]);
      assert.match(allowed.stdout, /not the recorded one/);
    } finally {
      await project.server.close();
    }
  });

  it("leaves out a history that wrote outside", async () => {
    const { path, quoted, read } = outsideFile();
    const { runAll, provenance, write } = await openProject({ files: { in: "a" } });
    await runAll(`open(${quoted}, 'w').write('cell')`, "open('out', 'w').write(open('in').read())");
    writeFileSync(path, "mine");
    write("in", "b");
    const { verdict, scope, warnings } = await provenance.reproduce("out");
    assert.deepEqual([verdict, scope, read()], ["different", "slice", "mine"]);
    assert.match(warnings.join(), /history was not replayed.*report\.txt/);
  });

  it("contains a write that was never seen, and still offers temporary files", async () => {
    needs("Linux");
    const { path, read } = outsideFile();
    const { run, identical, write } = await openProject();
    // A path that the script spells out would be known, and the replay refused.
    write("make.sh", `echo cell > "$(echo ${btoa(path)} | base64 -d)"\necho a > out\n`);
    await run(
      "import os, tempfile\nwith tempfile.NamedTemporaryFile('w') as file: file.write('x')\nos.system('sh make.sh')",
    );
    writeFileSync(path, "mine");
    await identical("out");
    assert.equal(read(), "mine");
  });

  it("does not let a compiled writer replace a file outside", async () => {
    needs("Linux");
    const { path, quoted, read } = outsideFile();
    const { run, provenance } = await openProject();
    await run(`import polars as pl\npl.DataFrame({'a': [1]}).write_csv(${quoted})\nopen('out', 'w').write('a')`);
    writeFileSync(path, "mine");
    const { verdict, error, warnings } = await provenance.reproduce("out");
    assert.deepEqual([verdict, read()], ["failed", "mine"]);
    assert.match([error, ...warnings].join(), /--allow-outside-writes/);
  });

  it("holds for R, as does a new file in a listed folder", async () => {
    needs("R");
    const { path, quoted, read } = outsideFile();
    const { run, provenance, write, identical } = await openProject({ files: { "data/a": "" } });
    await run('writeLines(list.files("data"), "names")', R);
    await run(`writeLines("cell", ${quoted}); writeLines("a", "out")`, R);
    writeFileSync(path, "mine");
    assert.match((await provenance.reproduce("out")).error ?? "", /outside the workspace/);
    assert.equal(read(), "mine");
    rmSync(path);
    await identical("names");
    write("data/b", "");
    assert.equal((await provenance.reproduce("names")).verdict, "different");
    assert.ok(!existsSync(path));
  });
});
