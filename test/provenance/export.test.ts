import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { makeVenv } from "../support/environments";
import { needs, WINE } from "../support/needs";
import { runExport } from "./exported";
import { children, openProject } from "./project";

describe("export", () => {
  for (const format of ["notebook", "script"] as const) {
    it(`gives a ${format} that writes the same bytes without Assay`, async () => {
      if (format === "notebook") needs("Jupyter");
      const files = { "rain.csv": "year,mm\n2012,3\n2013,5\n" };
      const { assay, runAll, record, provenance } = await openProject({
        files: { ...files, "out/keep": "" },
        script: children({}),
      });
      await runAll(
        "%matplotlib inline\nimport asyncio, pandas as pd\nimport matplotlib.pyplot as plt",
        "df = pd.read_csv('rain.csv')",
        "unrelated = 1",
      );
      await assay.execute("df['twice'] = df.mm * 2\nraise ValueError('''a\n!b''')\ndf['never'] = 0");
      await runAll(
        "await asyncio.sleep(0)\ndf['label'] = llm_query_batched(['\"é\"', 'b'])",
        "!echo title > title.txt",
        "plt.bar(df.year, df.twice)\nplt.title(open('title.txt').read() + df.label[1] + str(df.shape))\nplt.savefig('out/figure.png')",
      );
      const { sha256: recorded, environment } = await record("out/figure.png");

      const exported = await provenance.export({ path: "out/figure.png" }, format);
      assert.doesNotMatch(exported.text, /unrelated|never/);
      assert.equal((await runExport(exported, files))("out/figure.png"), recorded, format);
      assert.equal(exported.pins.name, "environment.yml");
      const { dependencies } = parse(exported.pins.text);
      // Under Wine, pandas is pip's.
      if (WINE) assert.ok(dependencies.at(-1).pip.includes(`pandas==${environment.packages.pandas}`));
      else assert.ok(dependencies.includes(`pandas=${environment.packages.pandas}`));
      assert.doesNotMatch(JSON.stringify(dependencies), /linux-64|"(libgcc|xorg-|_openmp|ncurses|keyutils)/);
    });
  }

  it("exports a session, with each child's variables its own", async () => {
    const { interpreter } = makeVenv(undefined, { "Some_Lib-1.0.dist-info/METADATA": "" });
    const script = children({ "task-add": "values.append(2)\nk = 9\nopen('child.txt', 'w').write(str(values))" });
    const { runAll, record, provenance } = await openProject({ env: interpreter, script });
    await runAll(
      "values, k = [1], 0",
      "result = host.delegate('task-add', share=['values'])",
      "open('parent.txt', 'w').write(str((values, k, result['output'])))",
    );
    const exported = await provenance.export({ sessionKey: "sdk:default" }, "script");
    const hashOf = await runExport(exported);
    for (const path of ["child.txt", "parent.txt"]) assert.equal(hashOf(path), (await record(path)).sha256, path);
    assert.deepEqual(
      [exported.pins.name, exported.pins.text.split("\n").slice(1)],
      ["requirements.txt", ["some-lib==1.0", ""]],
    );
    await assert.rejects(provenance.export({ sessionKey: "none" }), /nothing to export/);
  });

  it("captures, reproduces and exports R, alone and after Python", async () => {
    needs("R");
    const files = { "in.csv": "a\n1\n2\n" };
    const { run, record, identical, provenance } = await openProject({ files });
    const r = async (code: string) => (await run(code, { language: "r" })).cellId;
    const read = await r("d <- read.csv('in.csv')");
    await r("unrelated <- 1");
    const written = await r("set.seed(1)\nd$b <- runif(2)\nwrite.csv(d, 'r.csv')");
    await run("open('both.txt', 'w').write(open('r.csv').read().upper())");

    const found = await record("r.csv");
    assert.deepEqual(
      [found.attribution, found.environment.runtime, found.inputs.map(({ path }) => path)],
      ["observed", "r", ["in.csv"]],
    );
    assert.ok(found.environment.packages.ggplot2);
    assert.deepEqual((await identical("both.txt")).cells.slice(0, -1), [read, written]);
    assert.ok(parse((await provenance.export({ path: "r.csv" })).pins.text).dependencies.includes("r-irkernel"));
    for (const path of ["r.csv", "both.txt"]) {
      const hashOf = await runExport(await provenance.export({ path }, "script"), files);
      assert.equal(hashOf(path), (await record(path)).sha256);
    }
  });

  it("gives a record that reproduces in another workspace, with or without the inputs", async () => {
    const author = await openProject({ files: { "in.txt": "a" }, script: children({}) });
    await author.runAll(
      `text = open(r'${author.workspace}/in.txt').read() + llm_query('q')`,
      "open('out.txt', 'w').write(text)",
    );
    const bare = await author.provenance.exportRecord("out.txt");
    const full = await author.provenance.exportRecord("out.txt", { inputs: true });
    author.write("in.txt", "the author has moved on");

    const colleague = await openProject({ files: { "bare.json": bare, "full.json": full } });
    await colleague.identical("full.json");
    assert.equal(
      (await colleague.provenance.reproduce("bare.json")).differences[0]?.detail,
      "The input in.txt no longer exists.",
    );
    colleague.write("in.txt", "a");
    await colleague.identical("bare.json");
    colleague.write("in.txt", "b");
    assert.deepEqual(
      (await colleague.provenance.reproduce("bare.json")).differences.map(({ kind }) => kind),
      ["input", "text"],
    );

    writeFileSync(join(colleague.workspace, "bad.json"), bare.replaceAll('"out.txt"', '"../out.txt"'));
    assert.match((await colleague.provenance.reproduce("bad.json")).error ?? "", /not a record.*inside the workspace/);
  });
});
