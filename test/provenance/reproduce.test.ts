import assert from "node:assert/strict";
import { existsSync, mkdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { askPython, makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { cell } from "../support/model-server";
import { children, openProject } from "./project";

describe("reproduce", () => {
  it("rebuilds a chain of three files without the ones on disk", async () => {
    const { runAll, identical, record, workspace, provenance } = await openProject({
      files: { "raw.txt": "a", "out/keep": "" },
    });
    const step = (from: string, to: string) =>
      `with open('${from}') as f, open('${to}', 'w') as g:\n    g.write(f.read() * 2)`;
    const [one, , two, three] = await runAll(
      step("raw.txt", "1.txt"),
      "other = 1",
      step("1.txt", "2.txt"),
      step("2.txt", "out/3.txt"),
    );
    assert.deepEqual(
      (await record("out/3.txt")).inputs.map(({ path }) => path),
      ["2.txt"],
    );
    rmSync(join(workspace, "1.txt"));
    const before = statSync(join(workspace, "out/3.txt")).mtimeMs;

    const result = await identical("out/3.txt");
    assert.deepEqual([result.cells, result.differences, result.error], [[one, two, three], [], null]);
    assert.deepEqual(
      [existsSync(join(workspace, "1.txt")), statSync(join(workspace, "out/3.txt")).mtimeMs],
      [false, before],
    );
    assert.equal((await provenance.versions("out/3.txt")).length, 1);
    assert.deepEqual(
      provenance.generations().map(({ role, endedReason }) => [role, endedReason]),
      [
        ["foreground", null],
        ["replay", "closed"],
      ],
    );
    const { nodes, edges } = await provenance.lineage("out/3.txt");
    assert.deepEqual(
      nodes.map((node) => (node.type === "file" ? node.path : node.cellId)),
      ["raw.txt", one, "1.txt", two, "2.txt", three, "out/3.txt"],
    );
    assert.deepEqual(
      edges.map(({ from, to }) => [from, to]),
      nodes.slice(1).map(({ id }, index) => [nodes[index]?.id, id]),
    );
  });

  it("replays only the 4 cells of 30 that a figure needs", async () => {
    const { run, identical } = await openProject({ files: { "rain.csv": "year,mm\n2012,3\n2012,4\n2013,5\n" } });
    const needed = new Map([
      [0, "import pandas as pd\nimport matplotlib.pyplot as plt"],
      [3, "df = pd.read_csv('rain.csv')"],
      [14, "totals = df.groupby('year').mm.sum()"],
      [29, "fig, ax = plt.subplots()\nax.bar(totals.index, totals.values)\nfig.savefig('figure.png')\nplt.show()"],
    ]);
    const asides = [
      "df.head()",
      "print(df.describe())",
      "wet = df[df.mm > 3]",
      "df.to_csv('copy.csv')",
      "n = len(df)",
      "df.plot()",
    ];
    const ids: string[] = [];
    let shown = "";
    for (let index = 0; index < 30; index += 1) {
      const result = await run(
        needed.get(index) ?? (index < 3 ? `x${index} = ${index}` : asides[index % asides.length]!),
      );
      if (needed.has(index)) ids.push(result.cellId);
      shown = result.artifacts.find(({ kind }) => kind === "figure")?.path ?? shown;
    }
    assert.deepEqual((await identical("figure.png")).cells, ids);
    assert.deepEqual((await identical(shown)).cells, ids);
  });

  it("calls a result of the system's own chance different, after trying the whole history", async () => {
    const { runAll, provenance } = await openProject();
    const ids = await runAll(
      "unrelated = 1",
      "import random\nopen('r.csv', 'w').write(f'id,value\\n1,{random.SystemRandom().random()}\\n')",
    );
    const plan = await provenance.plan("r.csv");
    assert.deepEqual(
      [...plan.otherCells, ...plan.cells].map(({ cellId }) => cellId),
      ids,
    );
    const result = await provenance.reproduce("r.csv");
    assert.deepEqual([result.verdict, result.scope, result.cells], ["different", "history", ids]);
    assert.deepEqual(
      result.differences.map(({ kind, path }) => [kind, path]),
      [["table", "r.csv"]],
    );
    assert.match(result.differences[0]!.detail, /row 1, value: 0\.\d+ became 0\.\d+/);
  });

  it("names an edited input, and one that is gone", async () => {
    const { runAll, provenance, write, workspace } = await openProject({ files: { "in.txt": "old\n" } });
    await runAll("text = open('in.txt').read()", "open('out.txt', 'w').write(text.upper())");
    write("in.txt", "new\n");
    const edited = await provenance.reproduce("out.txt");
    assert.equal(edited.verdict, "different");
    assert.deepEqual(
      edited.differences.map(({ kind, path }) => [kind, path]),
      [
        ["input", "in.txt"],
        ["text", "out.txt"],
      ],
    );
    assert.match(edited.differences[1]!.detail, /-OLD\n\+NEW/);
    rmSync(join(workspace, "in.txt"));
    const gone = await provenance.reproduce("out.txt");
    assert.deepEqual([gone.verdict, gone.differences[0]?.detail], ["failed", "The input in.txt no longer exists."]);
  });

  it("does not take for granted a file that an earlier cell left outside the workspace", async () => {
    const { runAll, provenance } = await openProject();
    const passing = JSON.stringify(join(temporaryFolder(), "passing"));
    await runAll(
      `import uuid\nopen(${passing}, 'w').write(uuid.uuid4().hex)`,
      `open('out', 'w').write(open(${passing}).read())`,
    );
    assert.equal((await provenance.reproduce("out", { allowOutsideWrites: true })).verdict, "different");
  });

  it("does not rebuild a copy of a deleted input from the copy itself", async () => {
    const { run, provenance, workspace } = await openProject({ files: { "in.txt": "a" } });
    await run("import shutil\nshutil.copy('in.txt', 'out.txt')");
    rmSync(join(workspace, "in.txt"));
    const { verdict, differences } = await provenance.reproduce("out.txt");
    assert.deepEqual([verdict, differences[0]?.path], ["failed", "in.txt"]);
  });

  it("warns of an edit to a file that the replay rebuilds", async () => {
    const { runAll, write, identical } = await openProject();
    await runAll("open('a', 'w').write('1')", "open('b', 'w').write(open('a').read())");
    write("a", "2");
    assert.match((await identical("b")).warnings.join(), /a has been edited since/);
  });

  it("names a package that changed, and fails with a remedy when the environment is gone", async () => {
    const { root, interpreter } = makeVenv(undefined, { "lib-1.0.dist-info/METADATA": "" });
    const { run, provenance } = await openProject({ env: interpreter });
    await run("import os, sysconfig\nopen('out.txt', 'w').write(str(os.listdir(sysconfig.get_path('purelib'))))");
    const site = askPython(interpreter, "import sysconfig; print(sysconfig.get_path('purelib'))");
    rmSync(join(site, "lib-1.0.dist-info"), { recursive: true });
    mkdirSync(join(site, "lib-2.0.dist-info"));
    assert.deepEqual((await provenance.reproduce("out.txt")).differences[0], {
      kind: "package",
      path: "lib",
      detail: "lib 1.0 became 2.0.",
    });
    rmSync(root, { recursive: true });
    const result = await provenance.reproduce("out.txt");
    assert.deepEqual([result.verdict, result.cells], ["failed", []]);
    assert.match(result.error ?? "", /environment venv .* is missing.*Recreate it/);
  });

  it("never calls a file identical that the replay did not write", async () => {
    const flag = JSON.stringify(join(temporaryFolder(), "done"));
    const { runAll, provenance } = await openProject();
    const write = "open('out.txt', 'a').write('')";
    await runAll(
      "open('out.txt', 'w').write('a')",
      `import os\nif not os.path.exists(${flag}):\n    ${write}\n    os.utime('out.txt')\n    os.mkdir(${flag})`,
    );
    const result = await provenance.reproduce("out.txt");
    assert.deepEqual([result.verdict, result.differences.at(-1)?.kind], ["failed", "missing"]);
  });

  it("replays a file that a cell changed in place from Assay's copy", async () => {
    const { runAll, identical, read } = await openProject({ files: { "data.txt": "a", "junk.txt": "" } });
    const double = "text = open('data.txt').read()\nopen('data.txt', 'w').write(text * 2)";
    const ids = await runAll(`import os\nos.remove('junk.txt')\n${double}`, double, "open('data.txt', 'a').write('!')");
    assert.deepEqual([(await identical("data.txt")).cells, read("data.txt")], [ids, "aaaa!"]);
  });

  it("falls back on the whole history for what a slice cannot see", async () => {
    const { runAll, identical } = await openProject({ files: { "sized.txt": "12345" } });
    const ids = await runAll(
      "import logging\nlogging.getLogger('marker').setLevel(5)",
      "import logging, os\nopen('out', 'w').write(str((logging.getLogger('marker').level, os.path.getsize('sized.txt'))))",
    );
    const { scope, cells } = await identical("out");
    assert.deepEqual([scope, cells], ["history", ids]);
  });

  it("replays the part of a failed or stopped cell that ran", async () => {
    const { assay, run, identical, write, until } = await openProject();
    await assay.execute("x = [1]\nx.append(2)\nopen('later.txt')\nx.append(3)");
    write("later.txt", "");
    const stop = new AbortController();
    const sleeping = assay.execute(
      "import time\nx.append(4)\nprint('asleep', flush=True); time.sleep(600)\nx.append(5)",
      { signal: stop.signal },
    );
    await until("cell.output");
    stop.abort();
    assert.equal((await sleeping).status, "interrupted");
    await run("open('out', 'w').write(str(x))");
    assert.equal((await identical("out")).scope, "slice");
  });

  it("uses the recorded answers and the recorded context, and asks no model", async () => {
    const code =
      "open('labels.txt', 'w').write(str([context, llm_query('one'), llm_query('one'), llm_query_batched(['a', 'b'])]))";
    const { assay, server, identical } = await openProject({
      script: ({ index, tools }) => (index === 0 ? cell(code) : tools.length > 0 ? "done" : `answer ${index}`),
    });
    await assay.run("Label it.", { context: { rows: [1, 2] } });
    const asked = server.requests.length;
    await identical("labels.txt");
    assert.equal(server.requests.length, asked);
  });

  it("follows variables from a parent to a child, and files back again", async () => {
    const { runAll, identical, record, server } = await openProject({
      script: children({ "task-sum": "open('child.txt', 'a').write(str(scaled(values)))" }),
    });
    const [made, , delegating] = await runAll(
      "factor = 2\nvalues = [1]\ndef scaled(v): return [factor * x for x in v]",
      "unrelated = 3",
      [
        "for step in (2, 3):",
        "    values.append(step)",
        "    host.delegate('task-sum', share=['values', 'scaled'])",
        "values.clear()",
        "open('parent.txt', 'w').write(open('child.txt').read())",
      ].join("\n"),
    );
    const asked = server.requests.length;
    const byChildren = [(await record("child.txt", 1)).cellId, (await record("child.txt", 2)).cellId];
    assert.deepEqual((await identical("child.txt")).cells, [made, delegating, ...byChildren]);
    assert.equal((await identical("parent.txt")).scope, "slice");
    assert.equal(server.requests.length, asked);
  });

  it("follows files across a restart, and variables through a restored checkpoint", async () => {
    const { assay, runAll, identical, record } = await openProject({ files: { "in.txt": "3" } });
    const [read, defined] = await runAll(
      "n = int(open('in.txt').read())",
      "def power(): return n ** 2",
      "unrelated = 1",
    );
    await assay.kernels.checkpoint();
    await assay.kernels.restart();
    await assay.kernels.restore();
    const [written] = await runAll(
      "open('a.txt', 'w').write(str(n + 1))",
      "open('power.txt', 'w').write(str(power()))",
    );
    await assay.kernels.restart();
    const [last] = await runAll("open('b.txt', 'w').write(open('a.txt').read())");

    assert.deepEqual(
      (await record("a.txt")).inputs.map(({ path }) => path),
      ["in.txt"],
    );
    assert.deepEqual((await identical("b.txt")).cells, [read, written, last]);
    const { scope, cells } = await identical("power.txt");
    assert.ok(scope === "slice" && cells.includes(defined!));
  });

  it("gives a restored generation its variables, and not the options of the one before", async () => {
    const { assay, runAll, identical } = await openProject();
    await runAll("import decimal\ndecimal.getcontext().prec = 3", "third = decimal.Decimal(1) / 3");
    for (const code of ["sixth = third / 2", "open('out', 'w').write(str(sixth / 7))"]) {
      await assay.kernels.checkpoint();
      await assay.kernels.restart();
      await assay.kernels.restore();
      await runAll(code);
    }
    assert.equal((await identical("out")).scope, "slice");
  });

  it("follows variables through a generation that only restored them and passed them on", async () => {
    const { assay, runAll, identical } = await openProject();
    const [made] = await runAll("a = [1]");
    for (const code of ["b = 2", "open('out', 'w').write(str(a))"]) {
      await assay.kernels.checkpoint();
      await assay.kernels.restart();
      await assay.kernels.restore();
      await runAll(code);
    }
    const { scope, cells } = await identical("out");
    assert.deepEqual([scope, cells.length, cells[0]], ["slice", 2, made]);
  });

  it("tells its progress, and can be cancelled", async () => {
    const flag = JSON.stringify(join(temporaryFolder(), "ran"));
    const { run, provenance } = await openProject();
    await run(
      `import os, time\nif os.path.exists(${flag}): time.sleep(600)\nopen(${flag}, 'w').close()\nopen('out', 'w').close()`,
    );
    assert.match((await provenance.plan("out")).warnings.join(), /changed files outside the workspace/);
    const cancel = new AbortController();
    const seen: number[] = [];
    const onProgress = ({ total }: { total: number }) => {
      seen.push(total);
      setTimeout(() => cancel.abort(), 500);
    };
    await assert.rejects(provenance.reproduce("out", { signal: cancel.signal, onProgress, allowOutsideWrites: true }), {
      name: "AbortError",
    });
    assert.deepEqual(seen, [1]);
    assert.ok(provenance.generations().every(({ role, endedAt }) => role !== "replay" || endedAt !== null));
  });

  it("runs nothing in an untrusted workspace, or for a file without a record", async () => {
    let trusted = true;
    const { run, provenance, client } = await openProject({ trusted: () => trusted });
    await run("open('out', 'w').close()");
    assert.match((await provenance.reproduce("other")).error ?? "", /no record of other/);
    trusted = false;
    await client.request("client/trustChanged", {});
    assert.match((await provenance.reproduce("out")).error ?? "", /trust/i);
    assert.equal(provenance.generations().length, 1);
  });
});
