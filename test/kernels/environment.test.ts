import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { activated, makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { startKernel } from "../support/kernel";
import { pidsIn, START_TREE, untilEnded } from "../support/processes";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { itOnPosix } from "./pythons";

async function withVariables(interpreter: string, variables: Record<string, string>) {
  const environment = await activated(interpreter);
  return { ...environment, variables: { ...environment.variables, ...variables } };
}

describe("The worker in its environment", () => {
  it("runs in a bare venv under any path, as does `python` in a subprocess", async () => {
    const workspace = join(temporaryFolder(), "my études", "数据 (1)");
    mkdirSync(workspace, { recursive: true });
    const { interpreter } = makeVenv(join(workspace, ".venv"), { "only_here.py": "" });
    const { kernel, run } = await startKernel({ interpreter, workspace });
    const { stdout } = await run(
      "import only_here, os\nprint(os.getcwd())\n!python -c \"import only_here; print('also')\"",
    );
    assert.equal(stdout, `${workspace}\nalso\n`);
    assert.equal(kernel.generation.environment.interpreter, interpreter);
  });

  it("adds only its hash seed to the variables, and leaves PYTHONPATH in force", async () => {
    const folder = temporaryFolder({ "on_path.py": "" });
    const environment = await withVariables(SCIENCE_PYTHON, {
      PYTHONPATH: `${folder}${delimiter}lib`,
      LANG: "C.UTF-8",
    });
    const { run, kernel } = await startKernel({ environment });
    const { stdout } = await run("import json, on_path, os\nprint(json.dumps(dict(os.environ)))");
    const seen = JSON.parse(stdout) as Record<string, string>;
    assert.equal(seen.PYTHONPATH, environment.variables.PYTHONPATH);
    const PYTHONHASHSEED = String(kernel.generation.seed);
    if (process.platform === "linux") assert.deepEqual(seen, { ...environment.variables, PYTHONHASHSEED });
  });

  itOnPosix("finds the selected Python from a shell command, whatever the rc files put first", async () => {
    const { root, interpreter } = makeVenv();
    const rc = `export PATH="${makeVenv().bin}:$PATH"\n`;
    const home = temporaryFolder({ ".bashrc": rc, ".bash_profile": rc, ".profile": rc, ".zshenv": rc });
    const { run } = await startKernel({
      environment: await withVariables(interpreter, { HOME: home, SHELL: "/bin/bash" }),
    });
    const ask = "python -c 'import sys; print(sys.prefix)'";
    for (const code of [`!${ask}`, `%%bash\n${ask}`, `import os; os.system("${ask}");`]) {
      assert.equal((await run(code)).stdout, `${root}\n`);
    }
  });

  it("starts and writes UTF-8 under settings that change Python's own behaviour", async () => {
    const settings = {
      LC_ALL: "C",
      PYTHONUTF8: "0",
      PYTHONIOENCODING: "ascii",
      PYTHONSAFEPATH: "1",
      PYTHONOPTIMIZE: "2",
    };
    const environment = await withVariables(SCIENCE_PYTHON, {
      ...settings,
      PYTHONWARNINGS: "error",
      PYTHONDONTWRITEBYTECODE: "1",
    });
    const { stdout, stderr } = await (await startKernel({ environment })).run("print('é 数')");
    assert.deepEqual([stdout, stderr], ["é 数\n", ""]);
  });

  it("starts although PYTHONPATH leads to a signal.py, and leaves the path as it was", async () => {
    const names = ["ast", "ctypes", "json", "queue", "select", "signal", "threading", "typing"];
    const folder = temporaryFolder(Object.fromEntries(names.map((name) => [`${name}.py`, "raise SystemExit"])));
    const environment = await withVariables(SCIENCE_PYTHON, { PYTHONPATH: folder });
    const { run } = await startKernel({ environment, observers: ["provenance"] });
    assert.equal((await run("import sys\nprint(sys.path[0])")).stdout.trim(), folder);
  });

  it("is not confused by a site hook that prints", async () => {
    const { interpreter } = makeVenv(undefined, {
      "chatty.pth": "import os; os.write(1, b'Welcome, with no newline')",
    });
    assert.equal(await (await startKernel({ interpreter })).value("1"), "1");
  });

  it("works in the scratch workspace of a replay", async () => {
    const scratchWorkspace = temporaryFolder({ "data.txt": "copy" });
    const { kernel, value, workspace } = await startKernel({ files: { "data.txt": "original" }, scratchWorkspace });
    const cwd = process.platform === "linux" ? workspace : scratchWorkspace;
    assert.deepEqual([kernel.cwd, await value("open('data.txt').read()")], [cwd, "'copy'"]);
  });
});

describe("A worker that takes the system for macOS", () => {
  itOnPosix("is a program of its own rather than a fork, and is stopped and ended like any other", async () => {
    const { interpreter } = makeVenv(undefined, { "darwin.pth": "import sys; sys.platform = 'darwin'" });
    const { kernel, run, value, stopAtOutput } = await startKernel({ interpreter });
    assert.equal(await value("import sys\nsys.orig_argv[2]"), "'worker'");
    const pids = pidsIn((await run(START_TREE)).stdout);
    assert.equal((await stopAtOutput("print(end='.')\nwhile True: pass")).status, "interrupted");
    await kernel.close("closed");
    await untilEnded(...pids);
  });
});
