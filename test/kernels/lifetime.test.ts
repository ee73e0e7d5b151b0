import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { activated, askPython, makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { startKernel } from "../support/kernel";
import { WINDOWS } from "../support/needs";
import { isRunning, PARENT_PID, pidsIn, START_TREE, untilEnded } from "../support/processes";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { once, within } from "../support/waiting";
import { describeOnEachPython, itOnPosix } from "./pythons";

describeOnEachPython("A kernel", (interpreter) => {
  it("opens a generation from what the worker reports, and closes it once with the reason", async () => {
    const { kernel, value, store, generations } = await startKernel({ interpreter });
    const { environment, placement, requested } = kernel.generation;
    const facts = "import platform, sys; print(sys.executable, sys.prefix, platform.python_version())";
    const { interpreter: executable, environmentRoot, version } = environment;
    assert.equal(`${executable} ${environmentRoot} ${version}`, askPython(interpreter, facts));
    assert.equal(await value("import os\nos.getpid()"), placement.pid);
    assert.ok(!("variables" in requested));

    await Promise.all([kernel.close("restarted"), kernel.close("closed")]);
    assert.deepEqual(
      generations.map(({ endedReason }) => endedReason),
      [null, "restarted"],
    );
    assert.deepEqual(store.generations.list(), [await within(kernel.ended, "the kernel to end")]);
    assert.equal(existsSync(kernel.scratch), false);
  });

  it("ends its whole process tree when closed, after exit handlers and open files", async () => {
    const { kernel, run, workspace } = await startKernel({ interpreter });
    const pids = pidsIn((await run(START_TREE)).stdout);
    await run("import atexit\nfile = open('log', 'w'); file.write('open'); atexit.register(file.write, ' exit')");
    assert.deepEqual(pids.map(isRunning), [true, true, true, true]);
    await kernel.close("closed");
    await untilEnded(...pids);
    assert.equal(readFileSync(join(workspace, "log"), "utf8"), "open exit");
  });
});

describe("A crash", () => {
  for (const [what, code, cause, test] of [
    ["os._exit", "os._exit(1)", /exited with code 1/, it],
    ["a segfault", "import faulthandler; faulthandler._sigsegv()", /segmentation fault|access violation/, itOnPosix],
    ["an out-of-memory kill", "os.kill(os.getpid(), 9)", /SIGKILL.*out of memory/, itOnPosix],
  ] as const) {
    test(`by ${what} is a result with the cause and the output so far, and ends generation and tree`, async () => {
      const { kernel, run, store } = await startKernel();
      const pids = pidsIn((await run(START_TREE)).stdout);
      const { status, error, stdout } = await run(`print('before', end='')\n${code}`);
      assert.deepEqual([status, stdout, kernel.alive], ["crashed", "before", false]);
      assert.match(error?.message ?? "", cause);
      const { endedReason, endedDetail } = store.generations.list()[0] ?? {};
      assert.deepEqual([endedReason, endedDetail], ["crashed", error?.message]);
      assert.equal((await run("1")).status, "crashed");
      await assert.rejects(kernel.request("context.clear", {}), { code: "kernel.ended" });
      await untilEnded(...pids);
    });
  }

  it("leaves the private folder for Undo, until the factory closes", async () => {
    const { kernel, factory, run } = await startKernel();
    await run("import os; os._exit(1)");
    assert.ok(existsSync(kernel.scratch));
    await factory.close();
    assert.ok(!existsSync(kernel.scratch));
  });

  it("while idle closes the generation", async () => {
    const { kernel } = await startKernel();
    process.kill(Number(kernel.generation.placement.pid), "SIGKILL");
    assert.equal((await within(kernel.ended, "the kernel to end")).endedReason, "crashed");
  });

  it("of the supervisor takes the worker and its subprocesses along", async () => {
    const { run } = await startKernel();
    const [supervisor = NaN, worker = NaN] = pidsIn((await run(`import os; print(${PARENT_PID}, os.getpid())`)).stdout);
    const child = Number(
      (
        await run(
          "import subprocess, sys\nsubprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)']).pid",
        )
      ).value,
    );
    const onOutput = () => process.kill(supervisor, "SIGKILL");
    const { error } = await run("print(end='.')\nwhile True: pass", { onOutput });
    assert.match(error?.message ?? "", /connection to the kernel was lost/);
    await untilEnded(worker, child);
  });

  it("of the host, by SIGKILL in the middle of a cell, ends the whole process tree", async () => {
    const args = ["--import=tsx", join(import.meta.dirname, "doomed-host.ts"), temporaryFolder()];
    const host = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
    const [chunk] = (await once(host.stdout, "data")) as [Buffer];
    const { pids, scratch } = JSON.parse(chunk.toString()) as { pids: number[]; scratch: string };
    assert.deepEqual(pids.map(isRunning), [true, true, true, true]);
    host.kill("SIGKILL");
    await untilEnded(...pids);
    // Windows ends the supervisor with its host, before it can clean up.
    if (!WINDOWS) assert.ok(!existsSync(scratch));
  });
});

describe("The factory", () => {
  it("quotes what an interpreter said when its worker does not start", async () => {
    const { interpreter } = makeVenv(undefined, { "stop.pth": "import os; os.write(2, b'bad site'); os._exit(7)" });
    await assert.rejects(startKernel({ interpreter }), { code: "kernel.start", message: /venv.*code 7.*bad site/s });
  });

  it("names an interpreter or a workspace that is gone, and runs no other", async () => {
    const environment = { ...(await activated(SCIENCE_PYTHON)), interpreter: join(temporaryFolder(), "gone") };
    await assert.rejects(startKernel({ environment }), { code: "kernel.start", message: /gone.*ENOENT/ });
    await assert.rejects(startKernel({ workspace: join(temporaryFolder(), "moved") }), { message: /moved/ });
  });

  it("gives up a start that hangs when told to, and leaves no process", async () => {
    const workspace = temporaryFolder();
    const hang = "import os, time; open('pid', 'w').write(str(os.getpid())); os.rename('pid', 'hung'); time.sleep(600)";
    const { interpreter } = makeVenv(undefined, { "hang.pth": hang });
    const stop = new AbortController();
    const watching = setInterval(() => existsSync(join(workspace, "hung")) && stop.abort(), 10);
    await assert.rejects(startKernel({ interpreter, workspace, signal: stop.signal }), { name: "AbortError" });
    clearInterval(watching);
    await untilEnded(Number(readFileSync(join(workspace, "hung"), "utf8")));
  });

  it("closes a kernel in the middle of a cell", async () => {
    const { kernel, factory, run } = await startKernel();
    const { status, error } = await run("print(end='.')\nwhile True: pass", { onOutput: () => void factory.close() });
    assert.deepEqual([status, error?.message], ["crashed", "The kernel was shut down."]);
    assert.equal(kernel.generation.endedReason, "closed");
  });
});
