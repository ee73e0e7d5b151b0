import assert from "node:assert/strict";
import type { HostCall } from "../../src/core/kernels/kernel";
import { makeVenv } from "../support/environments";
import { startKernel } from "../support/kernel";
import { describeOnEachPython, itOnPosix, lines } from "./pythons";

describeOnEachPython("Magics", (interpreter) => {
  it("accept a notebook's preamble, and keep line numbers", async () => {
    const { run } = await startKernel({ interpreter });
    const preamble = ["%matplotlib inline", "%load_ext autoreload", "%autoreload 2", "%config InlineBackend.a = 1"];
    const { error, progress } = await run(lines(...preamble, "1 / 0"));
    assert.deepEqual([error?.name, progress?.line], ["ZeroDivisionError", 5]);
  });

  it("time an expression, a statement and a cell, which keep their effects and values", async () => {
    const { run } = await startKernel({ interpreter });
    for (const code of [
      "%time x = 6\nx",
      "%time x",
      "y = %time x\ny",
      "%%time\nz = x\nz",
      "# How long?\n%%time\nx",
      "%time for n in [6]: pass\nn",
    ]) {
      const { stdout, value } = await run(code);
      assert.match(stdout, /^CPU times: total: .*s\nWall time: .*s\n$/, code);
      assert.equal(value, "6", code);
    }
    assert.match((await run("%timeit -n 3 -r 2 x + 1")).stdout, /per loop .* 2 runs, 3 loops each/);
  });

  itOnPosix("run shell commands, with Python's values filled in", async () => {
    const { run, value } = await startKernel({ interpreter, files: { "a.csv": "" } });
    assert.equal((await run("!ls")).stdout, "a.csv\n");
    const loop = lines(
      "def f(word):",
      "    for n in (1, 2):",
      "        !echo $word {n + 1} \\",
      " ${NO_SUCH:-x}",
      "f('w')",
    );
    assert.equal((await run(loop)).stdout, "w 2 x\nw 3 x\n");
    assert.equal(await value("found = !echo a b | awk '{print $2}'\nfound"), "['b']");
    assert.match((await run("!exit 3")).stderr, /status 3/);
    assert.equal((await run("%%bash\necho $((1 + 2))")).stdout, "3\n");
  });

  it("write and run a file, change folder and set a variable", async () => {
    const { run, value } = await startKernel({ interpreter, files: { "sub dir/keep": "" } });
    await value("%cd sub dir\n%env COLOUR=red");
    await value("%%writefile script.py\nimport os, sys\nseen = sys.argv[1], os.environ['COLOUR']");
    assert.equal(await value("%run script.py 'a b'\nseen"), "('a b', 'red')");
    assert.match((await value("%pwd")) ?? "", /sub dir'$/);
    assert.equal((await run("%who")).stdout, "os\tseen\tsys\n");
  });

  it("leave % and ! alone in strings, brackets and continued lines", async () => {
    const { value } = await startKernel({ interpreter });
    const code = [
      "%matplotlib inline",
      's = """',
      "%time it's",
      '!ls"""',
      "n = (7  # (",
      "%4)",
      "m = n \\",
      "%2",
      "s, n, m",
    ];
    assert.equal(await value(lines(...code)), `("\\n%time it's\\n!ls", 3, 1)`);
  });

  it("give a clear error for an unknown one, before anything runs", async () => {
    const { run } = await startKernel({ interpreter });
    const { error, stdout } = await run("print('no')\n%nosuch a");
    assert.deepEqual([error?.name, stdout], ["UsageError", ""]);
    assert.match(error?.message ?? "", /^Unknown magic %nosuch\..*%time/);
    assert.match((await run("%%sql\nselect 1")).error?.message ?? "", /^Unknown magic %%sql\./);
    assert.doesNotMatch(error?.traceback ?? "", /assay_worker|invalid syntax/);
  });
});

describe("%pip", () => {
  it("runs the pip of the kernel's own environment", async () => {
    const pip = { "pip/__init__.py": "", "pip/__main__.py": "import sys; print(sys.prefix, sys.argv[1:])" };
    const { root, interpreter } = makeVenv(undefined, pip);
    const { run } = await startKernel({ interpreter });
    assert.equal((await run('%pip install "a>=1"')).stdout, `${root} ['install', 'a>=1']\n`);
  });

  it("asks Assay to install where there is no pip", async () => {
    const { run } = await startKernel({ interpreter: makeVenv().interpreter });
    const calls: unknown[] = [];
    const onHostCall = ({ method, params }: HostCall) => Promise.resolve(calls.push([method, params]));
    assert.equal((await run("%pip install -q a b", { onHostCall })).status, "ok");
    assert.deepEqual(calls, [["env.install", { packages: ["a", "b"], language: null }]]);
  });
});
