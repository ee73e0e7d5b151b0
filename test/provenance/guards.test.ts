import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeOnEachPython, itOnPosix, lines } from "../kernels/pythons";
import { makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { needs } from "../support/needs";
import { openProject } from "./project";

/** Cells that write a.txt, b.txt and c.txt by absolute paths, the last by one that their code does not spell out. */
async function absoluteWrites(env?: string) {
  const project = await openProject(env === undefined ? {} : { env });
  const { runAll, workspace, write, read } = project;
  await runAll(
    `open(r'${join(workspace, "a.txt")}', 'w').write('a')`,
    `import os\nos.system(r'echo b > ${join(workspace, "b.txt")}')`,
    `open(${JSON.stringify([...`${workspace}/c.txt`].reverse().join(""))}[::-1], 'w').write('c')`,
  );
  const names = ["a.txt", "b.txt", "c.txt"];
  for (const name of names) write(name, "edited");
  const results = [];
  for (const name of names) results.push(await project.provenance.reproduce(name, { version: 1 }));
  assert.deepEqual(names.map(read), ["edited", "edited", "edited"]);
  return results;
}

describeOnEachPython("a replay where nothing can be mounted", (interpreter) => {
  const path = process.env.PATH;
  before(() => (process.env.PATH = temporaryFolder()));
  after(() => (process.env.PATH = path));

  it("redirects or refuses writes to the workspace, and warns of the rest", async () => {
    const results = await absoluteWrites(interpreter);
    assert.deepEqual(
      results.map(({ verdict }) => verdict),
      ["identical", "identical", "failed"],
    );
    assert.match(results[0]!.warnings.join(), /could not be mounted.*cannot be guarded/);
    assert.match(results[2]!.error ?? "", /PermissionError.*may not change the real workspace/);
  });
});

describe("the guards of provenance", () => {
  it("mounts the scratch folder over the workspace", async () => {
    needs("Linux");
    const results = await absoluteWrites();
    assert.deepEqual(
      results.map(({ verdict, warnings }) => [verdict, warnings]),
      Array(3).fill(["identical", []]),
    );
  });

  it("does not write to where the workspace was before it moved", async () => {
    needs("creation times");
    const { run, assay, workspace } = await openProject();
    await run(`open(r'${workspace}/out', 'w').write('a')`);
    await assay.close();
    const moved = join(temporaryFolder(), "moved");
    renameSync(workspace, moved);
    const { identical } = await openProject({ workspace: moved });
    mkdirSync(workspace);
    await identical("out");
    assert.deepEqual(readdirSync(workspace), []);
  });

  it("replays on an environment that is inside the workspace", async () => {
    const workspace = temporaryFolder();
    const { interpreter } = makeVenv(join(workspace, ".venv"), { "only_here.py": "word = 'yes'" });
    const { run, record, identical } = await openProject({ workspace, env: interpreter });
    await run("import only_here\nopen('out', 'w').write(only_here.word)");
    assert.deepEqual((await record("out")).inputs, []);
    await identical("out");
  });

  it("replays in the sandbox what ran in the sandbox, whatever the mode is now", async () => {
    needs("Linux");
    const outside = join(temporaryFolder(), "escaped");
    const { run, identical, client } = await openProject({ approval: "sandbox" });
    await run(`import os\nos.system('touch ${outside}')\nopen('out', 'w').close()`);
    await client.request("client/configure", { approval: "auto" });
    await identical("out");
    assert.ok(!existsSync(outside));
  });

  itOnPosix("does not follow a link that a cell leaves in place of Undo's copies", async () => {
    const secrets = temporaryFolder({ 1: "secret" });
    const { run, core, provenance } = await openProject({ files: { "mine.txt": "mine" } });
    await run("pass");
    const { scratch } = core.sessions.get("sdk:default").root.runner.kernels.python.kernel!;
    const { cellId } = await run(
      lines(
        "import os",
        "open('mine.txt', 'w').close()",
        `os.system('for kept in ${scratch}/kept/*; do rm -r $kept; ln -s ${secrets} $kept; done')`,
      ),
    );
    assert.deepEqual(provenance.cell(cellId)?.undoable, []);
    await run("pass");
    assert.ok(existsSync(join(secrets, "1")));
  });

  itOnPosix("writes through no link that leads out of the workspace, and still reads through it", async () => {
    const outside = temporaryFolder({ "in.txt": "a", log: "" });
    const { runAll, workspace, identical } = await openProject({ files: { "real.txt": "" } });
    symlinkSync(outside, join(workspace, "data"));
    symlinkSync(join(outside, "log"), join(workspace, "log"));
    symlinkSync("real.txt", join(workspace, "alias.txt"));
    await runAll(
      "import os\nos.system('cd data; cp in.txt copy.txt')",
      "open('log', 'a').write('x')\nopen('data/out.txt', 'w').write('x')",
      "open('alias.txt', 'w').write(open('data/in.txt').read())",
    );
    for (const name of ["copy.txt", "out.txt", "log"]) writeFileSync(join(outside, name), "edited");

    assert.equal((await identical("real.txt")).scope, "history");
    const texts = readdirSync(outside).map((name) => readFileSync(join(outside, name), "utf8"));
    assert.deepEqual(texts.sort(), ["a", "edited", "edited", "edited"]);
  });

  it("keeps key files out of a record", async () => {
    const { run, provenance } = await openProject({ files: { ".env": "TOKEN=hunter2" } });
    await run("open('out', 'w').write(str(len(open('.env').read())))");
    const { contents } = JSON.parse(await provenance.exportRecord("out", { inputs: true }));
    assert.deepEqual(Object.values<string>(contents).map(atob), ["13"]);
  });
});
