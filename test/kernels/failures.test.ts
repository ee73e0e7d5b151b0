import assert from "node:assert/strict";
import { startKernel } from "../support/kernel";
import { describeOnEachPython, itOnPosix, lines } from "./pythons";

describeOnEachPython("After an exception", (interpreter) => {
  it("the traceback shows the cells' own lines, and no frame of the worker", async () => {
    const { run } = await startKernel({ interpreter });
    await run("def ask():\n    return host.llm('why?')");
    const { error } = await run("try:\n    ask()\nexcept RuntimeError as cause:\n    raise KeyError('k') from cause");
    const traceback = error?.traceback ?? "";
    assert.match(traceback, /line 2, in ask\n {4}return host\.llm\('why\?'\)/);
    assert.match(traceback, /line 4, in <module>\n {4}raise KeyError/);
    assert.deepEqual(traceback.match(/File "(?!<cell )/g), null);
  });

  it("a syntax error names its line, and nothing of the cell has run", async () => {
    const { run } = await startKernel({ interpreter });
    const { error, progress, stdout } = await run("print('no')\nx = = 1");
    assert.deepEqual([error?.name, progress, stdout], ["SyntaxError", { line: 2, assigned: [] }, ""]);
    assert.match(error?.traceback ?? "", /^ {2}File "<cell \w+>", line 2\n {4}x = = 1/);
    assert.equal((await run("x = 1\0")).status, "error");
  });

  it("the result says which line failed and which names were set or grew, with lengths", async () => {
    const { run, value } = await startKernel({ interpreter });
    await run("answers = []\nuntouched = [1]\nsame = 1");
    const { progress } = await run(
      lines(
        "same = 1",
        "text = 'abc' * len(untouched)",
        "for n in range(10):",
        "    answers.append(1 / (7 - n))",
        "never = 1",
      ),
    );
    assert.deepEqual(progress, {
      line: 4,
      assigned: [
        { name: "answers", type: "list", length: 7 },
        { name: "same", type: "int", length: null },
        { name: "text", type: "str", length: 3 },
        { name: "n", type: "int", length: null },
      ],
    });
    assert.equal(await value("len(answers)"), "7");
  });

  it("describing the failure calls no __len__ of the user's, and survives a broken __str__ or __repr__", async () => {
    const { run } = await startKernel({ interpreter });
    const { stdout, error } = await run(
      lines(
        "class Lazy:",
        "    def __len__(self): print('measured'); return 1",
        "class Odd(Exception):",
        "    def __str__(self): raise ValueError",
        "    __repr__ = __str__",
        "lazy, odd = Lazy(), Odd()",
        "raise odd",
      ),
    );
    assert.deepEqual([error?.name, error?.message], ["Odd", "<the exception's __str__ failed>"]);
    assert.equal((await run("odd")).error?.name, "ValueError");
    assert.equal(stdout, "");
  });

  it("endless recursion and an enormous message give a bounded error", async () => {
    const { run } = await startKernel({ interpreter });
    assert.equal((await run("def f(): f()\nf()")).error?.name, "RecursionError");
    const { error } = await run("raise ValueError('x' * 5_000_000)");
    assert.ok(error && error.message.length < 11_000 && error.traceback.length < 31_000);
  });

  it("the failed cell's frames keep nothing alive", async () => {
    const { run, value } = await startKernel({ interpreter });
    await run("import gc, weakref\ngc.disable()\nclass Big: pass");
    await run("def f():\n    global seen\n    big = Big(); seen = weakref.ref(big)\n    1 / 0\nf()");
    assert.equal(await value("seen() is None"), "True");
  });

  it("a cell that breaks what the worker itself uses fails, and the variables remain", async () => {
    const { run, value } = await startKernel({ interpreter });
    const { error } = await run("import sys\nx = 1\nsys.modules['traceback'] = None\n1 / 0");
    assert.equal(error?.name, "KernelError");
    assert.equal(await value("x"), "1");
    await value("globals().clear()");
    assert.equal(await value("__name__, callable(llm_query)"), "('__main__', True)");
  });

  itOnPosix("an alarm that rings between cells does not end the kernel", async () => {
    const { kernel, run, value } = await startKernel({ interpreter });
    await value("import signal\nsignal.signal(signal.SIGALRM, lambda *_: 1 / 0)");
    process.kill(Number(kernel.generation.placement.pid), "SIGALRM");
    assert.equal(await value("1"), "1");
    assert.equal((await run("signal.raise_signal(signal.SIGALRM)")).error?.name, "ZeroDivisionError");
  });

  for (const [outcome, ending] of [
    ["success", ""],
    ["failure", "\n1 / 0"],
  ]) {
    it(`Assay's names are back after ${outcome}, and the model is told`, async () => {
      const { kernel, run, value } = await startKernel({ interpreter });
      await kernel.setContext({ text: "the text", json: false }, new AbortController().signal);
      const code = `host = "db.example.org"\ncontext = None\ndel rlm_query\nprint(host, llm_query("hi"))${ending}`;
      const { stdout, notes } = await run(code, { onHostCall: () => Promise.resolve("hello") });
      assert.equal(stdout, "db.example.org hello\n");
      assert.match(notes.join(), /`host`, `rlm_query`, `context`.*restored/);
      assert.equal(await value("callable(host.llm), callable(rlm_query), context"), "(True, True, 'the text')");
      assert.deepEqual((await run("1")).notes, []);
    });
  }
});
