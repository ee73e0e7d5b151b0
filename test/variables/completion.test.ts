import assert from "node:assert/strict";
import type { Kernel } from "../../src/core/kernels/kernel";
import { completionsAt, hoverAt, signatureAt } from "../../src/core/variables/completion";
import { startKernel } from "../support/kernel";
import { NEWEST_PYTHON, OLDEST_PYTHON } from "../support/toolchain";
import { python } from "./python";

/** `|` marks the cursor; without one, it is at the end. */
function at(code: string) {
  const [before = "", after = ""] = code.split("|");
  return { before, after };
}

async function labels(kernel: Kernel, code: string) {
  return (await completionsAt(kernel, at(code)))!.items.map((item) => item.label);
}

describe("completion from the live namespace", () => {
  it("knows the columns of data frames", async () => {
    const { value, kernel } = await startKernel();
    await value(python`
      import pandas as pd, polars as pl
      df = pd.DataFrame({"price": [1], "price list": ["a"], "it's": [3]})
      frames = {"polar": pl.DataFrame({"height": [1]})}
    `);
    assert.deepEqual(await labels(kernel, 'df["pr'), ["price", "price list"]);
    assert.deepEqual(await labels(kernel, "df.loc[df.price > 1, 'i"), ["it\\'s"]);
    assert.deepEqual(await labels(kernel, 'df.dropna().groupby(["price", "i'), ["it's"]);
    assert.deepEqual(await labels(kernel, 'frames["polar"].select(pl.col("'), ["height"]);
    assert.deepEqual(await labels(kernel, "df.pri"), ["price"]);
    assert.deepEqual(await labels(kernel, 'df["price list"].str.upp'), ["upper"]);
    assert.equal((await hoverAt(kernel, at("d|f.head()")))?.title, "df: DataFrame (1, 3)");
    const signature = (await signatureAt(kernel, at("df.sort_values('price', ascending=")))!;
    assert.match(signature.parameters[signature.active!]!, /^ascending/);
  });

  for (const [name, interpreter] of Object.entries({ oldest: OLDEST_PYTHON, newest: NEWEST_PYTHON })) {
    it(`gives names, hovers and signatures without calling the user's code, on the ${name} Python`, async () => {
      const { value, kernel } = await startKernel({ interpreter });
      await value(python`
        import collections, os
        calls = []
        def fetch(url, retries=3, *, timeout=None):
            """Gets a page."""
            calls.append("fetch")
        class Account:
            def __init__(self, owner): self.owner = owner
            def deposit(self, amount): calls.append("deposit")
            balance = property(lambda self: calls.append("balance"))
            def __getattr__(self, name): calls.append(name)
            def __getitem__(self, key): calls.append(key)
            def __dir__(self): calls.append("dir")
            def __repr__(self): calls.append("repr")
        account, tally = Account("Ada"), collections.defaultdict(lambda: calls.append("default"), apples=1)
      `);
      assert.deepEqual(await labels(kernel, "x = acc"), ["Account", "account"]);
      assert.deepEqual(await labels(kernel, "account."), ["balance", "deposit", "owner"]);
      assert.deepEqual(await labels(kernel, "account.owner.upp"), ["upper"]);
      assert.deepEqual(await labels(kernel, "os.path.splite"), ["splitext"]);
      assert.deepEqual(await labels(kernel, "tally['"), ["apples"]);
      assert.deepEqual(await labels(kernel, "fetch('a', time"), ["timeout=", "TimeoutError"]);
      for (const code of [
        "fetch('a').",
        "account.balance.",
        "account.other.",
        "account[0].",
        "tally['new'].",
        "# acc",
      ]) {
        assert.deepEqual(await labels(kernel, code), [], code);
        await hoverAt(kernel, at(code.slice(0, -1)));
        await signatureAt(kernel, at(`${code.slice(0, -1)}(`));
      }
      assert.deepEqual(await hoverAt(kernel, at("fe|tch")), {
        title: "fetch(url, retries=3, *, timeout=None)",
        text: "Gets a page.",
      });
      assert.deepEqual(await hoverAt(kernel, at("account")), {
        title: "account: Account",
        text: "Account(owner='Ada')",
      });
      assert.equal((await signatureAt(kernel, at("fetch([1, 2], ")))?.active, 1);
      assert.deepEqual((await signatureAt(kernel, at("account.deposit(")))?.parameters, ["amount"]);
      assert.deepEqual((await signatureAt(kernel, at("Account(")))?.parameters, ["owner"]);
      assert.equal(await value("calls"), "[]");
    });
  }

  it("answers at once while a cell runs, and answers questions that overlap", async () => {
    const { run, value, kernel } = await startKernel();
    await value("answer = 42");
    const both = await Promise.all([labels(kernel, "ans"), hoverAt(kernel, at("answer"))]);
    assert.deepEqual(both, [["answer"], { title: "answer: int", text: "42" }]);

    const stop = new AbortController();
    const running = run("__import__('time').sleep(600)", { signal: stop.signal });
    const nextTurn = new Promise((resolve) => setImmediate(resolve, "waited"));
    assert.equal(await Promise.race([completionsAt(kernel, at("ans")), nextTurn]), null);
    stop.abort();
    assert.equal((await running).status, "interrupted");
  });
});
