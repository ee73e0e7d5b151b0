import assert from "node:assert/strict";
import type { HostCall } from "../../src/core/kernels/kernel";
import { startKernel } from "../support/kernel";
import { describeOnEachPython, lines } from "./pythons";

const { signal } = new AbortController();
const echo = { onHostCall: ({ params }: HostCall) => Promise.resolve(params) };
const promptOf = ({ params }: HostCall) => (params as { prompt_or_prompts: string }).prompt_or_prompts;

const DELEGATION = {
  name: null,
  output_schema: null,
  share: null,
  model: null,
  max_turns: null,
  wait: true,
  fresh: false,
};

describeOnEachPython("The host API", (interpreter) => {
  it("sends each call's arguments under their names", async () => {
    const { run } = await startKernel({ interpreter });
    const expected: [string, string, object][] = [
      ["host.submit_output({'a': 1}, ['done'])", "submit_output", { output: { a: 1 }, completion_bullets: ["done"] }],
      ["host.llm('a', fresh=True)", "llm", { prompt_or_prompts: "a", model: null, fresh: true }],
      ["llm_query_batched(iter('ab'), 'm')", "llm", { prompt_or_prompts: ["a", "b"], model: "m", fresh: false }],
      ["host.delegate(('a',), share=['df'])", "delegate", { ...DELEGATION, request_or_requests: ["a"], share: ["df"] }],
      ["host.children()", "children", {}],
      ["host.collect(['c'], 2.5)", "collect", { ids: ["c"], timeout: 2.5 }],
      ["host.send_message('c', 'hi')", "send_message", { id: "c", text: "hi" }],
      ["host.stop_child('c')", "stop_child", { id: "c" }],
      ["host.env.list({'numpy'})", "env.list", { packages: ["numpy"] }],
      ["host.env.use('gpu')", "env.use", { name: "gpu" }],
      ["host.env.install(['x'], 'r')", "env.install", { packages: ["x"], language: "r" }],
      ["host.env.create()", "env.create", {}],
      ["host.exec_background('1')", "exec_background", { code: "1" }],
      ["host.exec_peek('b')", "exec_peek", { id: "b" }],
      ["host.exec_interrupt('b')", "exec_interrupt", { id: "b" }],
      ["host.artifacts()", "artifacts", {}],
      ["import pathlib; host.save_artifact(pathlib.Path('a.csv'))", "save_artifact", { path: "a.csv" }],
      ["host.send_files(['a.csv'])", "send_files", { paths: ["a.csv"] }],
      ["host.mcp.call('docs', 'find')", "mcp.call", { server: "docs", tool: "find", args: {} }],
    ];
    for (const [code, ...call] of expected) {
      const calls: unknown[] = [];
      const { value } = await run(code, {
        onHostCall: ({ method, params }) => Promise.resolve(calls.push([method, params])),
      });
      assert.deepEqual([calls, value], [[call], "1"]);
    }
  });

  it("gives each of many threads its own answer, in whatever order they come", async () => {
    const { run } = await startKernel({ interpreter });
    const waiting: (() => void)[] = [];
    const onHostCall = (call: HostCall) =>
      new Promise((resolve) => {
        if (waiting.unshift(() => resolve(promptOf(call))) === 16) waiting.splice(0).forEach((answer) => answer());
      });
    const code = lines(
      "from concurrent.futures import ThreadPoolExecutor",
      "prompts = [f'{n} é' * 20_000 for n in range(32)]",
      "with ThreadPoolExecutor(16) as pool: answers = list(pool.map(llm_query, prompts))",
      "answers == prompts",
    );
    assert.equal((await run(code, { onHostCall })).value, "True");
  });

  it("raises RuntimeError with the reason of a refusal, or for a value that JSON cannot hold", async () => {
    const { run } = await startKernel({ interpreter });
    const refused = await run("host.env.use('x')", {
      onHostCall: () => Promise.reject(new Error("unknown environment")),
    });
    assert.deepEqual([refused.error?.name, refused.error?.message], ["RuntimeError", "unknown environment"]);
    assert.match((await run("host.submit_output(object())", echo)).error?.message ?? "", /type object cannot be sent/);
    assert.match(
      (await run("a = []; a.append(a); host.submit_output(a)", echo)).error?.message ?? "",
      /contain itself/,
    );
  });

  it("turns children's outputs into text in the short forms, and their errors into exceptions", async () => {
    const { run } = await startKernel({ interpreter });
    const giving = (result: unknown) => ({ onHostCall: () => Promise.resolve(result) });
    const batch = await run("rlm_query_batched(['a', 'b'])", giving([{ output: "é" }, { output: { n: "é" } }]));
    assert.equal(batch.value, `['é', '{"n": "é"}']`);
    const failed = await run("rlm_query('a')", giving({ child_id: "c1", error: "over budget" }));
    assert.equal(failed.error?.message, "The child c1 failed: over budget");
  });

  it("ends the calls of a stopped cell's threads, so that their pool can finish", async () => {
    const { run } = await startKernel({ interpreter });
    const stop = new AbortController();
    const calls: HostCall[] = [];
    const onHostCall = (call: HostCall) => new Promise(() => calls.push(call) === 2 && stop.abort());
    const code =
      "import concurrent.futures as f\nwith f.ThreadPoolExecutor(2) as pool: list(pool.map(llm_query, 'abcdef'))";
    assert.equal((await run(code, { signal: stop.signal, onHostCall })).status, "interrupted");
    assert.deepEqual(
      calls.map((call) => call.signal.aborted),
      [true, true],
    );
  });

  it("serves the host's requests while the cell waits for a call", async () => {
    const { kernel, run } = await startKernel({ interpreter });
    await kernel.setContext({ text: "a", json: false }, signal);
    const onHostCall = ({ request }: HostCall) => request("context.clear", {});
    assert.equal((await run("host.children(); 'context' in globals()", { onHostCall })).value, "False");
  });
});

describe("The host API", () => {
  it("documents every method", async () => {
    const { value } = await startKernel();
    const methods = "[getattr(api, n) for api in (host, host.env, host.mcp) for n in dir(api) if n[0] != '_']";
    assert.equal(await value(`[m for m in ${methods} + [llm_query, rlm_query] if not m.__doc__]`), "[]");
  });

  it("sends what analysts compute as plain JSON", async () => {
    const { run } = await startKernel();
    let output: unknown;
    const code = lines(
      "import numpy as np, pandas as pd, polars as pl",
      "df = pd.DataFrame({'year': [2014, 2015], 'rain': [1.5, None]})",
      "host.submit_output({np.int64(1): np.float32(0.5), 'array': np.array([[1, np.inf]]), 'flag': np.bool_(True),",
      "  'rows': df, 'grouped': df.groupby('year').rain.sum(), 'polars': pl.DataFrame({'a': [1]}),",
      "  'dates': [pd.Timestamp('2014-01-02'), np.datetime64('2014-01-02'), pd.NaT, pd.NA]})",
    );
    const { error } = await run(code, {
      onHostCall: ({ params }) => Promise.resolve(({ output } = params as { output: unknown })),
    });
    assert.equal(error, null);
    assert.deepEqual(output, {
      1: 0.5,
      array: [[1, null]],
      flag: true,
      rows: [
        { year: 2014, rain: 1.5 },
        { year: 2015, rain: null },
      ],
      grouped: { 2014: 1.5, 2015: 0 },
      polars: [{ a: 1 }],
      dates: ["2014-01-02T00:00:00", "2014-01-02", null, null],
    });
  });
});

describe("context", () => {
  it("holds 100 MB of text exactly, wherever the pieces are cut", async () => {
    const { kernel, value } = await startKernel();
    const start = `\r\n${"😀".repeat(600_000)}`;
    await kernel.setContext({ text: `a${start}${"x".repeat(100_000_000)}`, json: false }, signal);
    assert.equal(await value("len(context), context[:4], context.count('😀')"), "(100600003, 'a\\r\\n😀', 600000)");
  });

  it("holds JSON as Python's values, and is an ordinary name without one", async () => {
    const { kernel, value } = await startKernel();
    await kernel.setContext({ text: '{"a": [1, null]}', json: true }, signal);
    assert.equal(await value("context"), "{'a': [1, None]}");
    await kernel.setContext(null, signal);
    await value("context = 'mine'");
    await kernel.setContext(null, signal);
    assert.equal(await value("context"), "'mine'");
  });
});

describe("A service request", () => {
  const SLOW = lines(
    "import sys, time, types",
    "def wait(session, params):",
    "    time.sleep(600)",
    "sys.modules['assay_worker.services.slow'] = types.SimpleNamespace(wait=wait)",
  );

  it("that is idle gives way to a cell, and one that is aborted leaves the kernel alive", async () => {
    const { kernel, value } = await startKernel({ graceMs: 1 });
    await value(SLOW);
    const idle = assert.rejects(kernel.request("slow.wait", {}, undefined, { idle: true }), {
      code: "kernel.preempted",
    });
    await new Promise(setImmediate);
    assert.equal(kernel.busy, false);
    assert.equal(await value("1"), "1");
    await idle;
    await assert.rejects(kernel.request("slow.wait", {}, AbortSignal.timeout(20)), { name: "TimeoutError" });
    assert.equal(await value("2"), "2");
  });

  it("that fails rejects with the worker's message", async () => {
    const { kernel } = await startKernel();
    await assert.rejects(kernel.request("nosuch.call", {}), { code: "kernel.request", message: /No module named/ });
  });
});
