import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { NEWEST_PYTHON, OLDEST_PYTHON } from "../support/toolchain";
import { python } from "./python";
import { openSession, withPackages } from "./session";

const DEFINITIONS = readFileSync(join(import.meta.dirname, "definitions.py"), "utf8");

describe("what a checkpoint holds", () => {
  for (const [name, env] of Object.entries({ oldest: OLDEST_PYTHON, newest: NEWEST_PYTHON })) {
    it(`imports, functions and classes, through two restores, on the ${name} Python`, async () => {
      const { assay, run, value, crash, restore } = await openSession({ env });
      await run(DEFINITIONS);
      for (let round = 0; round < 2; round++) {
        // Mentioning globals() has everything written again, which the second time is what was restored.
        await run("globals(); None");
        await assay.kernels.checkpoint();
        await crash();
        assert.deepEqual((await restore()).missing, []);
      }
      assert.equal(await value("check()"), "'all works'");
    });
  }

  it("still has every function that the pickles of release 0.1.0 name", async () => {
    const { value } = await openSession();
    const missing = python`
      import importlib
      named = {
          "arrays": "_fill_fields _fill_objects _make_array _make_polars _make_view",
          "definitions": """_fill_class _fill_enum _fill_function _fill_overloads _make_cached_function _make_cell
                            _make_class _make_enum _make_function _set_attributes""",
          "imports": "_import",
          "pickler": "_make_code",
      }
      [name for module, names in named.items() for name in names.split()
       if not hasattr(importlib.import_module(f"assay_worker.snapshots.{module}"), name)]
    `;
    assert.equal(await value(missing), "[]");
  });

  it("data frames, arrays and fitted models, which can still be changed", async () => {
    const { assay, run, value, crash, restore } = await openSession(withPackages());
    const make = python`
      import numpy as np, pandas as pd, polars as pl, pyarrow as pa
      def make(n=400_000):
          numbers = np.random.default_rng(1).normal(size=n)
          frame = pd.DataFrame({"x": numbers, "word": [f"w{i % 7}" for i in range(n)],
                                "when": pd.date_range("2020", periods=n, freq="s", tz="Europe/Oslo")})
          frame["kind"] = frame.word.astype("category")
          frame["object"] = frame.word.astype(object)
          frame["optional"] = pd.array([1, None] * (n // 2), "Int64")
          grid = numbers.reshape(400, -1)
          arrays = [grid.copy(), np.asfortranarray(grid), grid[::2, ::3], np.ma.masked_less(numbers, 0),
                    np.zeros(5000, [("a", "i2"), ("b", "U3")]), np.arange(9000).astype("M8[D]"), np.empty((0, 3))]
          return frame, arrays, pl.DataFrame({"x": numbers, "y": numbers * 2, "word": frame.word}), pa.table({"x": numbers})
    `;
    await run(make);
    await run(python`
      from sklearn.tree import DecisionTreeRegressor
      frame, arrays, polar, table = make()
      twin, lazy = frame.copy(deep=False), polar.lazy().select(pl.len())
      model = DecisionTreeRegressor().fit([[0], [1]], [10, 20])
    `);
    await assay.kernels.checkpoint();
    await crash();
    assert.deepEqual((await restore()).missing, []);
    await run(python`
      fresh = make()
      pd.testing.assert_frame_equal(frame, fresh[0])
      for restored, original in zip(arrays, fresh[1]):
          np.testing.assert_array_equal(restored, original, strict=True)
      assert polar.equals(fresh[2]) and table.equals(fresh[3]) and lazy.collect().item() == 400_000
      frame.loc[0, "x"] = arrays[0][0, 0] = 99
      assert twin.x[0] != 99
    `);
    assert.equal(await value("model.predict([[1]]).tolist()"), "[20.0]");
  });

  it("objects that variables share, also when they were saved at different times", async () => {
    const { assay, run, value, crash, restore } = await openSession(withPackages());
    await run("import numpy as np\nitems = [1]\nwhole = np.zeros(100_000)\nloop = []\nloop.append(loop)");
    await assay.kernels.checkpoint();
    await run("alias = items\nholder = {'inside': [items]}\nview = whole[10:20]");
    await assay.kernels.checkpoint();
    await run("holder['inside'][0].append(2)");
    await assay.kernels.checkpoint();
    await crash();
    await restore();
    await run("view[0] = 5");
    const facts = "items, alias is items is holder['inside'][0], float(whole[10]), loop[0] is loop";
    assert.equal(await value(facts), "([1, 2], True, 5.0, True)");
  });

  it("lists what did not come back, with the reason and the cells that would rebuild it", async () => {
    const { assay, run, value, crash, restore } = await openSession({ config: { limits: { checkpointMegabytes: 1 } } });
    const imports = await run("import sqlite3");
    const unrelated = await run("kept = [1, 2]");
    const connect = await run("connection = sqlite3.connect(':memory:')");
    const rest = await run(python`
      numbers = (n for n in range(3))
      large = bytes(2 << 20)
      class Fragile:
          def __setstate__(self, state): raise OSError("the server is gone")
      fragile = Fragile(); fragile.x = 1
    `);
    await assay.kernels.checkpoint();
    assert.equal(await value("next(numbers)"), "0");
    await crash();

    const { restored, missing } = await restore();
    assert.deepEqual(restored, ["Fragile", "kept", "sqlite3"]);
    const lost = Object.fromEntries(missing.map(({ name, ...details }) => [name, details]));
    assert.deepEqual(Object.keys(lost).sort(), ["connection", "fragile", "large", "numbers"]);
    assert.match(lost.connection!.reason, /Connection cannot be saved/);
    assert.match(lost.numbers!.reason, /generator cannot be saved/);
    assert.match(lost.large!.reason, /too large: the limit is 1 MiB/);
    assert.match(lost.fragile!.reason, /the server is gone/);
    assert.deepEqual(lost.connection!.cellIds, [imports.cellId, connect.cellId]);
    assert.ok(lost.numbers!.cellIds.includes(rest.cellId) && !lost.numbers!.cellIds.includes(unrelated.cellId));
    assert.equal(await value("[name for name in ('connection', 'fragile', 'kept') if name in globals()]"), "['kept']");
  });

  it("saves the others when saving one value hangs", async function () {
    // Windows has no alarm signal.
    if (process.platform === "win32") this.skip();
    const { assay, run } = await openSession();
    await run(python`
      import time, assay_worker.snapshots.watchdog
      assay_worker.snapshots.watchdog.STALL_SECONDS = 1
      class Endless:
          def __reduce__(self): time.sleep(600)
      endless, answer = Endless(), 42
    `);
    const { saved, skipped } = (await assay.kernels.checkpoint())!;
    assert.ok(saved.includes("answer"));
    assert.deepEqual(
      skipped.map(({ name }) => name),
      ["endless"],
    );
    assert.match(skipped[0]!.reason, /made no progress/);
  });

  it("refuses a memory map past the limit without reading it", async () => {
    const { assay, run } = await openSession(withPackages());
    await run("import numpy, tempfile\nmapped = numpy.memmap(tempfile.TemporaryFile(), 'u1', 'w+', shape=64 << 30)");
    const { skipped } = (await assay.kernels.checkpoint())!;
    assert.deepEqual(skipped, [
      { name: "mapped", reason: "It is too large: the limit is 2,048 MiB for all variables together." },
    ]);
  });
});
