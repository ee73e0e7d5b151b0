import assert from "node:assert/strict";
import { listContents, listVariables } from "../../src/core/variables/inspection";
import type { ValuePath } from "../../src/protocol/variables";
import { startKernel } from "../support/kernel";
import { NEWEST_PYTHON, OLDEST_PYTHON } from "../support/toolchain";
import { python } from "./python";
import { openSession, withPackages } from "./session";

describe("inspecting variables", () => {
  it("gives names, types, shapes, sizes and previews, and the kernel's memory", async () => {
    const { assay, run, kernel } = await openSession(withPackages());
    await run(python`
      import numpy as np, pandas as pd, polars as pl
      frame = pd.DataFrame({"a": np.arange(1000), "b": 0.5})
      grid, polar = np.zeros((100, 50)), pl.DataFrame({"p": [1, 2, 3]})
      count, text, nested = 42, "x" * 10_000, {"k": [1, (2,)], "e": set()}
      def area(width, height): pass
    `);
    const rows = await assay.kernels.variables();
    assert.deepEqual(
      rows.map(({ name, type, shape, preview }) => [name, type, shape, preview.slice(0, 30)]),
      [
        ["area", "function", null, "area(width, height)"],
        ["count", "int", null, "42"],
        ["frame", "DataFrame", [1000, 2], "a, b"],
        ["grid", "ndarray", [100, 50], "[[0.0, 0.0, 0.0, 0.0, 0.0, 0.0"],
        ["nested", "dict", [2], "{'k': [1, (2,)], 'e': set()}"],
        ["polar", "DataFrame", [3, 1], "p"],
        ["text", "str", [10_000], `'${"x".repeat(29)}`],
      ],
    );
    const bytes = (name: string) => rows.find((row) => row.name === name)!.bytes!;
    assert.equal(bytes("grid"), 40_000);
    assert.ok(bytes("frame") >= 16_000 && bytes("frame") < 17_000);
    assert.ok(rows.every(({ preview }) => preview.length <= 120));

    const before = (await listVariables(kernel())).memoryBytes!;
    await run("ballast = b'x' * 100_000_000");
    assert.ok((await listVariables(kernel())).memoryBytes! > before + 90_000_000);
  });

  it("expands nested values a page at a time", async () => {
    const { run, kernel } = await openSession();
    await run(python`
      class Model:
          def __init__(self): self.weights, self._cache = list(range(250)), None
      runs = {"best": Model(), 7: None}
    `);
    const contents = async (path: ValuePath, start = 0) => {
      const { variables, total } = await listContents(kernel(), path, start);
      return { total, rows: variables.map(({ name, type, children }) => `${name} ${type} ${children}`) };
    };
    assert.deepEqual(await contents(["runs"]), { total: 2, rows: ["'best' Model 1", "7 NoneType 0"] });
    assert.deepEqual(await contents(["runs", 0]), { total: 1, rows: ["weights list 250"] });
    assert.equal((await contents(["runs", 0, 0])).rows.length, 100);
    assert.deepEqual(await contents(["runs", 0, 0], 249), { total: 250, rows: ["249 int 0"] });
    await assert.rejects(contents(["runs", 5]), /no longer holds that item/);
  });

  for (const [name, interpreter] of Object.entries({ oldest: OLDEST_PYTHON, newest: NEWEST_PYTHON })) {
    it(`consumes no iterator and runs none of the user's code, on the ${name} Python`, async () => {
      const { value, kernel } = await startKernel({ interpreter });
      await value(python`
        import itertools, time
        def hang(*_): time.sleep(600)
        HOOKS = "repr str len iter getitem getattr sizeof dir bool eq format".split()
        hooks = {f"__{name}__": hang for name in HOOKS}
        hooks.update(shape=property(hang), nbytes=property(hang), __class__=property(hang), __hash__=object.__hash__)
        Meta = type("Meta", (type,), {"__repr__": hang, "__name__": property(hang)})
        slow = [Meta("Slow", (base,), hooks)() for base in (object, list, dict, tuple, set, str, int, float)]
        plain, keyed, cycle = slow[0], {slow[0]: slow[0]}, []
        cycle.append(cycle)
        generator, endless, mapped = (n for n in range(3)), itertools.count(), map(hang, [1])
        huge, wide = 10 ** 10_000, range(10 ** 30)
      `);
      const { variables } = await listVariables(kernel);
      for (const { name } of variables) await listContents(kernel, [name]);
      const preview = (wanted: string) => variables.find((variable) => variable.name === wanted)?.preview;
      assert.deepEqual(["plain", "keyed", "generator"].map(preview), ["<Slow>", "{<Slow>: <Slow>}", "<generator>"]);
      assert.equal(await value("next(generator), next(endless)"), "(0, 0)");
    });
  }

  it("computes no lazy frame, and passes by a frame's overrides and slow cells", async () => {
    const { run, value, kernel } = await openSession(withPackages());
    await run(python`
      import duckdb, pandas as pd, polars as pl
      calls = []
      def note(batch): calls.append(1); return batch
      lazy = pl.LazyFrame({"a": [1]}).map_batches(note)
      relation = duckdb.sql("select count(*) from range(10000000000000) a, range(1000) b")
      class Loud:
          __repr__ = __str__ = lambda self: note("loud")
      class Frame(pd.DataFrame):
          __repr__ = lambda self: note("frame")
      frame = Frame({"cells": [Loud()]})
    `);
    const { variables } = await listVariables(kernel());
    for (const { name } of variables) await listContents(kernel(), [name]);
    assert.equal((await listContents(kernel(), ["frame", 0])).variables[0]?.preview, "<Loud>");
    const lazy = variables.find(({ name }) => name === "lazy");
    assert.deepEqual([lazy?.type, lazy?.shape, lazy?.tabular], ["LazyFrame", null, false]);
    assert.equal(await value("calls"), "[]");
  });
});
