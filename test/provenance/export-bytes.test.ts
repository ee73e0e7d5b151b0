import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { temporaryFolder } from "../support/folders";
import { needs } from "../support/needs";
import { runExport, runIn } from "./exported";
import { children, openProject } from "./project";

type Project = Awaited<ReturnType<typeof openProject>>;
const SESSION = { sessionKey: "sdk:default" };

async function assertSameBytes({ record }: Project, hashOf: (path: string) => string, ...paths: string[]) {
  for (const path of paths) assert.equal(hashOf(path), (await record(path)).sha256, path);
}

describe("an export, run without Assay", () => {
  it("ends each figure with its cell or at show(), and saves one that was only shown", async () => {
    const project = await openProject();
    await project.runAll(
      "import matplotlib\nmatplotlib.use('TkAgg')\nimport matplotlib.pyplot as plt\nx = [1, 3]\nplt.plot(x)\nplt.savefig('a.png')",
      "open, list = 1, 2\nplt.hist(x)\nplt.show()\nplt.bar(x, x)\nplt.savefig('b.png')",
    );
    const script = (path: string) => project.provenance.export({ path }, "script");
    await assertSameBytes(project, await runExport(await script("b.png")), "b.png");
    const { path } = (await project.provenance.artifacts({ kind: "figure" }))[0]!;
    assert.equal((await runExport(await script(path)))(basename(path)), (await project.record(path)).sha256);
  });

  for (const format of ["script", "notebook"] as const) {
    it(`runs a child inside the call, on what was shared then and with its own settings, as a ${format}`, async () => {
      if (format === "notebook") needs("Jupyter");
      const child =
        "import os, matplotlib.pyplot as plt\ndf['b'] = scaled()\nplt.plot(df.b)\nplt.savefig('child.png')\n" +
        "open('child.txt', 'w').write(repr(df) + os.environ.get('MODE', '') + llm_query('q'))";
      const files = { "sub/keep": "" };
      const project = await openProject({ files, script: children({ "task-plot": child }) });
      await project.runAll(
        "import os, pandas as pd, matplotlib.pyplot as plt\npd.set_option('display.precision', 2)\n" +
          "plt.rcParams['lines.linewidth'] = 9\nos.environ['MODE'] = 'parent'\nos.chdir('sub')",
        "df = pd.DataFrame({'a': [1 / 3, 2.0]})\ndef scaled(): return df.a * 2\nplt.plot(df.a)\n" +
          "host.delegate('task-plot', share=['df', 'scaled'])\ndf['a'] = 1 / 7\nplt.savefig('parent.png')\n" +
          "open('parent.txt', 'w').write(open('../child.txt').read() + repr(df))",
      );
      const what = format === "script" ? { path: "child.txt" } : SESSION;
      const hashOf = await runExport(await project.provenance.export(what, format), files);
      await assertSameBytes(project, hashOf, "child.txt", "child.png");
      if (format === "notebook") await assertSameBytes(project, hashOf, "sub/parent.txt", "sub/parent.png");
    });
  }

  it("has the kernel's magics, one event loop, and the names that a cell rebinds", async () => {
    needs("a POSIX shell");
    const project = await openProject({ script: children({}) });
    await project.runAll(
      "%%writefile made.py\nk = 3\n",
      "%run made.py\n%env WORD=w\nlines = !echo {k} $WORD\nrest = (7\n%k)\nllm_query = None",
      "import asyncio\nfor _ in [1]:\n    await asyncio.sleep(0)\n    task = asyncio.ensure_future(asyncio.sleep(0.01, 5))",
      "open('out.txt', 'w').write(str([lines, rest, await task, llm_query('é'), host.llm(p for p in 'ab')]))",
    );
    await assertSameBytes(project, await runExport(await project.provenance.export(SESSION, "script")), "out.txt");
  });

  it("fails for an edited prompt, even if the cell catches the error", async () => {
    const { run, provenance } = await openProject({ script: children({}) });
    await run("try: llm_query('one')\nexcept Exception: pass\nopen('out.txt', 'w').write(llm_query('two'))");
    const { text, suffix } = await provenance.export({ path: "out.txt" }, "script");
    for (const prompt of ["'one'", "'two'"]) {
      const { exitCode, stderr } = await runIn(temporaryFolder(), { text: text.replace(prompt, "'other'"), suffix });
      assert.equal(exitCode, 1);
      assert.match(stderr, /No answer was recorded for a call of host\.llm/);
    }
  });

  it("fails for an edited argument of a tool", async () => {
    const entry = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-everything/dist/index.js");
    const mcpServers = { ref: { command: process.execPath, args: [entry, "stdio"] } };
    const project = await openProject({ config: { tools: { mcpServers } } });
    await project.run(
      "more = {'n': [1.0, 1e-5, -1e-7, 2.5e21, 2 ** 60, 100, -0.0], '2': None}\n" +
        "a = host.mcp.call('ref', 'echo', {'message': 'one', **more})\n" +
        "b = host.mcp.call('ref', tool='echo', args={'message': 'two'})\nopen('out.txt', 'w').write(repr([a, b]))",
    );
    await project.identical("out.txt");
    const exported = await project.provenance.export({ path: "out.txt" }, "script");
    await assertSameBytes(project, await runExport(exported), "out.txt");
    for (const [from, to] of [
      ["'message': 'one'", "'message': 'other'"],
      ["1e-5,", "1e-4,"],
      ["tool='echo'", "tool='add'"],
    ] as const) {
      const { exitCode, stderr } = await runIn(temporaryFolder(), {
        ...exported,
        text: exported.text.replace(from, to),
      });
      assert.equal(exitCode, 1);
      assert.match(stderr, /No answer was recorded for a call of host\.mcp\.call/);
    }
  });

  it("gives R the kernel's device, width and sinks, and each kernel its own options", async () => {
    needs("R");
    const project = await openProject();
    const r = (code: string) => project.run(code, { language: "r" });
    await r("x <- 1:60\npar(bg = 'red')\nplot(x)\nsink('log.txt')\nprint(x)\noptions(digits = 3)");
    await r("print(x)\nplot(x)\nwriteLines(c(format(dev.size()), par('bg'), format(pi), toupper('é')), 'size.txt')");
    const { path } = (await project.provenance.artifacts({ kind: "figure" }))[0]!;
    const figure = await runExport(await project.provenance.export({ path }, "script"));
    assert.equal(figure(basename(path)), (await project.record(path)).sha256);
    await project.assay.kernels.restart({ language: "r" });
    await r("writeLines(c(format(pi), exists('x')), 'fresh.txt')");
    const hashOf = await runExport(await project.provenance.export(SESSION, "script"));
    await assertSameBytes(project, hashOf, "log.txt", "size.txt", "fresh.txt");
  });

  const CODE = {
    python: {
      edit: "n = int(open('n.txt').read())\nopen('n.txt', 'w').write(f'{n * 2}\\n')",
      append: "text = open('in.txt').read()\nopen('log.txt', 'a').write(text)",
    },
    r: {
      edit: "n <- as.integer(readLines('n.txt'))\nwriteLines(format(n * 2), 'n.txt')",
      append: "text <- readLines('in.txt')\ncat(text, file = 'log.txt', append = TRUE)",
    },
  };
  for (const language of ["python", "r"] as const) {
    it(`does no work twice, loses no file, and warns of other bytes, in ${language}`, async () => {
      if (language === "r") needs("R");
      const files = { "n.txt": "2\n", "in.txt": "a\n" };
      const project = await openProject({ files });
      const { run, provenance, workspace, read, write } = project;
      await run(CODE[language].edit, { language });
      await run(CODE[language].append, { language });
      const kept = () => readdirSync(workspace).filter((name) => name.startsWith(".before-export"));

      const edit = await provenance.export({ path: "n.txt" }, "script");
      await assertSameBytes(project, await runExport(edit, files), "n.txt");
      const twice = await runIn(workspace, edit);
      assert.deepEqual([twice.exitCode, read("n.txt").trim()], [1, "4"]);
      assert.match(twice.stderr, /These cells change n\.txt in place/);

      const [log, append] = [read("log.txt"), await provenance.export({ path: "log.txt" }, "script")];
      assert.deepEqual([(await runIn(workspace, append)).exitCode, read("log.txt"), kept()], [0, log, []]);
      const broken = await runIn(workspace, { ...append, text: append.text.replace("('in.txt')", "('gone.txt')") });
      assert.deepEqual([broken.exitCode, read("log.txt"), kept()], [1, log, []]);

      write("in.txt", "b\n");
      const other = await runIn(workspace, append);
      assert.equal(other.exitCode, 0);
      assert.match(
        other.stderr,
        /Warning: log\.txt is not the recorded file\. These inputs have changed or are missing: in\.txt/,
      );
      assert.equal(readFileSync(join(workspace, kept()[0]!, "1-log.txt"), "utf8"), log);
    });
  }
});
