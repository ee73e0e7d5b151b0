import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Output } from "../../src/protocol/cell";
import { startKernel } from "../support/kernel";
import { eventually } from "../support/waiting";
import { describeOnEachPython, itOnPosix, lines } from "./pythons";

const textOf = (outputs: Output[]) => outputs.map((output) => (output.type === "stream" ? output.text : "")).join("");
const spillOf = (notes: string[]) => /are in (.+)$/.exec(notes.join())?.[1] ?? "";

describeOnEachPython("Output", (interpreter) => {
  it("is the cell's by every route, in order", async () => {
    const { run } = await startKernel({ interpreter });
    const code = lines(
      "import logging, os, sys, warnings",
      "print('print', end=' ')",
      "os.write(1, b'write ')",
      "sys.stdout.buffer.write(b'buffer ')",
      "os.system('echo hi')",
      "logging.warning('logged')",
      "warnings.warn('warned')",
    );
    for (const { stdout, stderr } of [await run(code), await run(code)]) {
      assert.equal(stdout, "print write buffer hi\n");
      assert.match(stderr, /^WARNING:root:logged\n<cell \w+>:7: UserWarning: warned\n {2}warnings.warn/);
    }
  });

  it("between cells is the next cell's note, once, and only its end", async () => {
    const { kernel, run, workspace } = await startKernel({ interpreter, files: { "here.txt": "here" } });
    const printLater = async (text: string) => {
      const code = lines(
        "import os, threading, time",
        "def later():",
        "    while not os.path.exists('go'): time.sleep(0.01)",
        `    print(${text})`,
        "    os.remove('go')",
        "threading.Thread(target=later).start()",
      );
      await run(code);
      const go = join(workspace, "go");
      writeFileSync(go, "");
      await eventually(() => !existsSync(go));
      // Two round trips to the supervisor, which relays what is waiting between them.
      for (const copy of ["a", "b"]) await kernel.fetchFile("here.txt", join(workspace, copy));
      return run("print('own')");
    };
    const { stdout, notes } = await printLater("'1%\\r\\033[31mlate'");
    assert.deepEqual([stdout, notes], ["own\n", ["Before this cell, a thread or a subprocess printed:\n> late"]]);
    assert.deepEqual((await run("1")).notes, []);
    assert.match((await printLater("'x' * 5000 + 'end'")).notes.join(), /much, ending with:\n> x{1996}end$/);
  });

  it("is live, also without a newline and at the end of a flood", async () => {
    const { run, stopAtOutput } = await startKernel({ interpreter });
    assert.equal((await stopAtOutput("import time\nprint('.', end='')\ntime.sleep(600)")).stdout, ".");
    const stop = new AbortController();
    const onOutput = (output: Output) => textOf([output]).endsWith("\n19999\n") && stop.abort();
    const flood = await run("for n in range(20000): print(n)\ntime.sleep(600)", { signal: stop.signal, onOutput });
    assert.equal(flood.stdout, Array.from({ length: 20_000 }, (_, n) => `${n}\n`).join(""));
  });

  itOnPosix("of C code that holds the GIL arrives whole, and so does C's buffered output", async () => {
    const { run } = await startKernel({ interpreter });
    const { stdout } = await run("import ctypes\nc = ctypes.PyDLL(None)\nc.write(1, b'x' * 204800, 204800)");
    assert.equal(stdout, "x".repeat(204_800));
    assert.equal((await run("c.printf(b'no newline')")).stdout, "no newline");
  });

  it("can hold a lone surrogate, invalid UTF-8, NUL, U+2028 and a line that looks like a frame", async () => {
    const { run, value } = await startKernel({ interpreter });
    const frame = '{"jsonrpc":"2.0","id":2,"result":{"status":"ok"}}';
    const { stdout, error } = await run(
      lines(
        "import os",
        `print('${frame}')`,
        "print('\\ud800 \\0 \\u2028 😀')",
        "os.write(1, b'\\xff \\xc3'); os.write(1, b'\\xa9')",
        "raise ValueError('\\udc80 \\0 \\u2028')",
      ),
    );
    assert.equal(stdout, `${frame}\n\\ud800 \0 \u2028 😀\n\ufffd é`);
    assert.equal(error?.message, "\ufffd \0 \u2028");
    assert.equal(await value("'\u2028'.isspace()"), "True");
    assert.equal((await run("os.write(1, b'\\xc3')")).stdout, "\ufffd");
  });

  it("comes back after a cell closes, detaches or wraps its streams", async () => {
    const { run } = await startKernel({ interpreter });
    await run("import io, os, sys");
    for (const damage of [
      "sys.stdout.close()",
      "os.close(1)",
      "sys.stdout = None",
      "sys.stdout.detach()",
      "sys.stdout = io.TextIOWrapper(sys.stdout.buffer)",
      "with open(os.devnull, 'w') as sys.stdout: pass",
    ]) {
      assert.equal((await run(damage)).status, "ok", damage);
      assert.equal((await run("print('heard')")).stdout, "heard\n", damage);
    }
  });

  it("of many threads loses no line", async () => {
    const { run } = await startKernel({ interpreter });
    const { stdout } = await run(
      lines(
        "import sys",
        "from concurrent.futures import ThreadPoolExecutor",
        "def write(name):",
        "    for n in range(5000): sys.stdout.write(f'{name} {n}\\n')",
        "with ThreadPoolExecutor(4) as pool: list(pool.map(write, 'abcd'))",
      ),
    );
    assert.equal(new Set(stdout.trimEnd().split("\n")).size, 20_000);
  });
});

describe("A flood of output", () => {
  it("of five million lines keeps its head and tail, a count, and a capped file", async () => {
    const { run } = await startKernel();
    const live: Output[] = [];
    const code = "for n in range(0, 5_000_000, 1000): print('\\n'.join(map(str, range(n, n + 1000))))";
    const { stdout, notes, outputs } = await run(code, { onOutput: (output) => live.push(output) });
    const [marker = "", count = ""] = /\n\[\.\.\. ([\d,]+) characters omitted \.\.\.\]\n/.exec(stdout) ?? [];
    assert.equal(stdout.length - marker.length + Number(count.replaceAll(",", "")), 38_888_890);
    assert.ok(stdout.startsWith("0\n1\n") && stdout.endsWith("\n4999999\n") && stdout.length < 263_000);
    assert.deepEqual(outputs, [{ type: "stream", name: "stdout", text: stdout }]);
    assert.ok(live.every((output) => textOf([output]).length < 17_000));
    assert.equal(statSync(spillOf(notes)).size, 32 * 1024 * 1024);
    assert.ok(readFileSync(spillOf(notes), "latin1").startsWith(stdout.slice(0, 100_000)));
  });

  it("in one line of 50 MB is bounded, and does not push out the other stream", async () => {
    const { run } = await startKernel();
    const code =
      "import sys\nprint('a' + 'x' * 25_000_000, end='')\nprint('!', file=sys.stderr)\nprint('x' * 25_000_000 + 'z')";
    const { stdout, stderr } = await run(code);
    assert.match(stdout, /^ax{131071}\n\[\.\.\. 49,737,859 characters omitted \.\.\.\]\nx{131070}z\n$/);
    assert.equal(stderr, "!\n");
    assert.ok(((await run("'x' * 50_000_000")).value ?? "").length < 101_000);
  });

  it("still has its file after a service has answered in the middle of the cell", async () => {
    const { run } = await startKernel();
    const { notes } = await run("host.children()\nprint('x' * 300_000)", {
      onHostCall: ({ request }) => request("context.clear", {}),
    });
    assert.equal(statSync(spillOf(notes)).size, 300_001);
  });

  it("without end can be stopped, and the next cell gets none of it", async () => {
    const { run, stopAtOutput } = await startKernel();
    assert.equal((await stopAtOutput("while True: print('y' * 100)")).status, "interrupted");
    assert.equal((await run("print('next')")).stdout, "next\n");
  });

  it("of 10,000 progress updates is one line, live and at the end", async () => {
    const { run } = await startKernel();
    const live: Output[] = [];
    const code = "print('start')\nfor n in range(10000): print(f'\\r\\x1b[32m{n + 1}\\x1b[0m', end='', flush=True)";
    const { stdout, notes } = await run(code, { onOutput: (output) => live.push(output) });
    assert.deepEqual([stdout, notes], ["start\n\x1b[32m10000\x1b[0m", []]);
    assert.equal(textOf(live).replace(/[^\n]*\r/g, ""), stdout);
  });
});
