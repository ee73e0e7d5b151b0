import assert from "node:assert/strict";
import { statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startKernel } from "../support/kernel";
import { describeOnEachPython, itOnPosix, lines } from "./pythons";

const DEFINITIONS = lines(
  "from dataclasses import dataclass",
  "@dataclass",
  "class Point:",
  "    x: int",
  "def double(point):",
  "    return Point(point.x * 2)",
);

describeOnEachPython("A cell", (interpreter) => {
  it("keeps variables, and gives the value of a trailing expression unless a semicolon ends it", async () => {
    const { value } = await startKernel({ interpreter });
    assert.equal(await value("x = 20"), null);
    assert.equal(await value("x += 1\nx * 2"), "42");
    assert.equal(await value("_"), "42");
    assert.equal(await value("'é;'; x ;  # quiet"), null);
    assert.equal(await value("'a;b'  # ;"), "'a;b'");
    assert.equal(await value(""), null);
    assert.equal(await value("    y = 2\n    y"), "2");
  });

  it("gets the end of input at once, and so does its subprocess", async () => {
    const { run, value } = await startKernel({ interpreter });
    assert.equal((await run("input('name? ')")).error?.name, "EOFError");
    const reader = "[sys.executable, '-c', 'import sys; print(repr(sys.stdin.read()))']";
    assert.equal(await value(`import subprocess, sys\nsubprocess.check_output(${reader}, text=True)`), `"''\\n"`);
  });

  it("fails at sys.exit or exit, while its variables and the kernel survive", async () => {
    const { run, value } = await startKernel({ interpreter });
    const { status, error } = await run("import sys\nx = 1; sys.exit(2)");
    assert.deepEqual([status, error?.name, error?.message], ["error", "SystemExit", "2"]);
    assert.equal((await run("exit()")).status, "error");
    assert.equal((await run("input()")).error?.name, "EOFError");
    assert.equal(await value("x"), "1");
  });

  it("defines in a real __main__, where pickle, dataclasses and inspect find things", async () => {
    const { run, value } = await startKernel({ interpreter });
    await value(DEFINITIONS);
    assert.equal(await value("import pickle\npickle.loads(pickle.dumps(double))(Point(2))"), "Point(x=4)");
    assert.equal(await value("import sys\n__name__, sys.modules['__main__'].Point is Point"), "('__main__', True)");
    const { stdout } = await run("import inspect\nprint(inspect.getsource(Point) + inspect.getsource(double), end='')");
    assert.equal(stdout, `${DEFINITIONS.slice(DEFINITIONS.indexOf("@"))}\n`);
  });

  it("runs its own functions in a pool of processes", async () => {
    const { value } = await startKernel({ interpreter });
    await value(DEFINITIONS);
    const pool =
      "import multiprocessing\nwith multiprocessing.Pool(2) as pool: out = pool.map(double, [Point(1), Point(2)])";
    assert.equal(await value(`${pool}\nout`), "[Point(x=2), Point(x=4)]");
  });

  it("runs them in spawned processes too, with the modules and variables that they name", async () => {
    const { value } = await startKernel({ interpreter });
    await value(DEFINITIONS);
    await value("import math\nORIGIN = Point(10)\ndef shift(n, by=ORIGIN): return double(Point(math.floor(n) + by.x))");
    const pool = "with multiprocessing.get_context('spawn').Pool(1) as pool: out = pool.map(shift, [1.5])";
    assert.equal(await value(`import multiprocessing\n${pool}\nout`), "[Point(x=22)]");
  });

  it("awaits at the top level, on one loop for all cells, and can still call asyncio.run", async () => {
    const { run, value } = await startKernel({ interpreter });
    await value(
      "import asyncio\ntask = asyncio.ensure_future(asyncio.sleep(0.01, 'late'))\nx = await asyncio.sleep(0, 1)",
    );
    assert.equal(await value("x, await task"), "(1, 'late')");
    assert.equal(await value("asyncio.run(asyncio.sleep(0, 2))"), "2");
    const { error } = await run("await asyncio.sleep(0)\nraise ValueError('after')");
    assert.match(
      error?.traceback ?? "",
      /^Traceback.*\n {2}File "<cell \w+>", line 2, in <module>\n.*\nValueError: after\n$/,
    );
  });

  it("imports from the workspace, where random.py and json.py shadow nothing", async () => {
    const trap = "raise SystemExit('shadowed')";
    const files = {
      "random.py": trap,
      "json.py": trap,
      "traceback.py": trap,
      "select.py": trap,
      "helpers.py": "n = 7",
    };
    const { run, value } = await startKernel({ interpreter, files, observers: ["provenance"] });
    assert.equal(await value("import helpers, json, tempfile\njson.dumps(helpers.n)"), "'7'");
    assert.equal((await run("1 / 0")).error?.name, "ZeroDivisionError");
  });

  it("is deaf to what a cell does to json, and shows a cell none of its own threads", async () => {
    const { value } = await startKernel({ interpreter });
    await value("import json, threading\njson.dumps = json.loads = json.JSONEncoder.default = None");
    assert.equal(await value("for n in range(5000): print(n)\nthreading.active_count()"), "1");
  });

  it("uses the new code of a module that was edited, even within the same second and size", async () => {
    const { run, value, workspace } = await startKernel({ interpreter, files: { "helpers.py": "def f(): return 1" } });
    const path = join(workspace, "helpers.py");
    assert.equal(await value("import helpers\nfrom helpers import f\nf()"), "1");
    const second = Math.floor(statSync(path).mtimeMs / 1000);
    writeFileSync(path, "def f(): return 2");
    utimesSync(path, second, second);
    const reloaded = await run("helpers.f(), f()");
    assert.equal(reloaded.value, "(2, 2)");
    assert.match(reloaded.notes.join(), /helpers\.py changed and was reloaded/);
    assert.deepEqual((await run("f()")).notes, []);

    writeFileSync(path, "def f(:");
    const broken = await run("f()");
    assert.equal(broken.value, "2");
    assert.match(broken.notes.join(), /out of date: SyntaxError/);
  });

  it("carries `from __future__ import annotations` forward, and gets none from the worker", async () => {
    const { value } = await startKernel({ interpreter });
    assert.equal(await value("def f(x: int): pass\nf.__annotations__"), "{'x': <class 'int'>}");
    await value("from __future__ import annotations");
    assert.equal(await value("def f(x: int): pass\nf.__annotations__"), "{'x': 'int'}");
  });

  itOnPosix("can fork, and the copy neither answers the host nor outlives the cell", async () => {
    const { run, value } = await startKernel({ interpreter });
    const forked = await run(
      lines(
        "import os, sys",
        "if pid := os.fork(): print('exit', os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))",
        "else:",
        "    try: host.children()",
        "    except RuntimeError as error: print(error); sys.exit(5)",
      ),
    );
    assert.match(forked.stdout, /^host.children is not available in a forked process.*\nexit 5\n$/);
    assert.equal(await value("1 + 1"), "2");
  });

  it("starts with no heavy module loaded, and none of Assay's folders on the path", async () => {
    const { run, value } = await startKernel({ interpreter });
    await value("import sys");
    const { stdout } = await run("print(*sys.modules, *sys.path, sep='\\n')");
    assert.doesNotMatch(stdout, /^(asyncio|inspect|pickle|tempfile|traceback|subprocess|numpy|IPython)$|workers/m);
  });
});

describe("A cell with libraries", () => {
  it("runs its own functions and classes through joblib", async () => {
    const { value } = await startKernel();
    await value(DEFINITIONS);
    const parallel = "joblib.Parallel(n_jobs=2)(joblib.delayed(double)(Point(n)) for n in (1, 2))";
    assert.equal(await value(`import joblib\n${parallel}`), "[Point(x=2), Point(x=4)]");
  });
});
