import assert from "node:assert/strict";
import { startKernel } from "../support/kernel";
import { needs } from "../support/needs";
import { untilEnded } from "../support/processes";
import { describeOnEachPython, itOnPosix, lines } from "./pythons";

describeOnEachPython("Stop", (interpreter) => {
  for (const [what, code, needed] of [
    ["a sleep", "time.sleep(600)", []],
    ["a tight loop", "while True: pass", []],
    ["an await", "await asyncio.sleep(600)", []],
    ["a host call", "host.llm('slow')", []],
    ["C code that holds the GIL and checks for signals", "re.match('(a+)+$', 'a' * 64 + 'b')", ["Ctrl-Break"]],
    ["a loop of os.system", "for _ in range(600): os.system('sleep 60')", ["a POSIX shell"]],
  ] as const) {
    it(`interrupts ${what}, and the variables are kept`, async () => {
      needs(...needed);
      const { stopAtOutput, value } = await startKernel({ interpreter, graceMs: 50_000 });
      const cell = `import os, re, time${code.startsWith("await") ? ", asyncio" : ""}\nx = 1\nprint(end='.')\n${code}`;
      const { status, error, progress } = await stopAtOutput(cell, { onHostCall: () => new Promise(() => undefined) });
      assert.deepEqual([status, error?.name], ["interrupted", "KeyboardInterrupt"]);
      assert.deepEqual(progress?.assigned[0], { name: "x", type: "int", length: null });
      assert.equal(await value("x"), "1");
    });
  }

  it("is never lost when it comes at once, and never reaches the next cell", async () => {
    const { run, value } = await startKernel({ interpreter, graceMs: 50_000 });
    for (let round = 0; round < 60; round++) {
      const stop = new AbortController();
      const running = run(round % 2 ? "while True: pass" : "1", { signal: stop.signal });
      setImmediate(() => stop.abort());
      assert.match((await running).status, round % 2 ? /interrupted/ : /ok|interrupted/);
      assert.equal(await value("sum(range(1000))"), "499500");
    }
  });

  it("lets a finally block run, and works after a cell has replaced the signal handler", async () => {
    const { run, stopAtOutput } = await startKernel({ interpreter });
    await run("import signal, time\nsignal.signal(signal.SIGINT, signal.SIG_IGN)");
    const code = "try:\n    print(end='.'); time.sleep(600)\nfinally:\n    time.sleep(0.1); print('cleaned')";
    assert.equal((await stopAtOutput(code)).stdout, ".cleaned\n");
  });

  it("does not let a stopped await go on in a later cell", async () => {
    const { stopAtOutput, value } = await startKernel({ interpreter });
    await stopAtOutput("import asyncio\ngo = asyncio.Event()\nx = 0\nprint(end='.')\nawait go.wait()\nx = 1");
    assert.equal(await value("go.set()\nawait asyncio.sleep(0.01)\nx"), "0");
  });
});

describe("Stop", () => {
  itOnPosix("kills the kernel after the grace period when C code does not return, and says so", async () => {
    const { kernel, stopAtOutput } = await startKernel({ graceMs: 200 });
    const code = lines("import ctypes, signal", "signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])");
    const { status, error } = await stopAtOutput(`${code}\nctypes.PyDLL(None).system(b'trap "" INT; echo; sleep 600')`);
    assert.equal(status, "crashed");
    assert.match(error?.message ?? "", /did not stop within 0.2 seconds.*killed and its variables are gone/);
    assert.deepEqual([kernel.alive, kernel.generation.endedReason], [false, "crashed"]);
  });

  itOnPosix("reaches the subprocess that the cell waits for", async () => {
    const { stopAtOutput } = await startKernel();
    const { stdout } = await stopAtOutput("import os\nos.system('echo $$; exec sleep 600')");
    await untilEnded(Number(stdout));
  });

  it("takes a waiting cell out of the queue, and leaves the running one alone", async () => {
    const { kernel, run, value } = await startKernel();
    const stop = new AbortController();
    const answer = Promise.withResolvers<string>();
    const first = run("host.llm('')", { onHostCall: () => answer.promise });
    const second = run("ran = True", { signal: stop.signal });
    stop.abort();
    assert.deepEqual([(await second).status, kernel.busy], ["interrupted", true]);
    answer.resolve("done");
    assert.equal((await first).value, "'done'");
    assert.deepEqual([await value("'ran' in globals()"), kernel.busy], ["False", false]);
  });
});
