import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readWindow, summarizeColumn } from "../../src/core/variables/table-reading";
import type { Filter, FilterOperator, WindowQuery } from "../../src/protocol/table";
import { startKernel } from "../support/kernel";
import { python } from "./python";

const ALL: WindowQuery = { rows: { start: 0, count: 100 }, columns: { start: 0, count: 10 }, sort: [], filters: [] };
const filter = (column: number, operator: FilterOperator, value = ""): Filter => ({ column, operator, value });

const ROWS = Array.from({ length: 30 }, (_, row): [number | null, string, number] => [
  row % 7 === 3 ? null : ((row * 5) % 6) - 2.5,
  ["pear", "Apple", "fig.", "apple"][(row * 3) % 4]!,
  row,
]);
const TABLES = python`
  import json, numpy as np, pandas as pd, polars as pl
  rows = json.loads('${JSON.stringify(ROWS)}')
  pandas = pd.DataFrame(rows, columns=["x", "word", "id"])
  objects = pandas.astype(object)
  categories = pandas.astype({"word": "category", "x": "Float64"})
  arrow = pandas.convert_dtypes(dtype_backend="pyarrow")
  polars = pl.DataFrame(rows, schema=["x", "word", "id"], orient="row")
  records = np.array([(np.nan if x is None else x, *rest) for x, *rest in rows], [("x", "f8"), ("word", "U9"), ("id", "i8")])
`;
const NAMES = ["pandas", "objects", "categories", "arrow", "polars", "records"];

function passes(row: (typeof ROWS)[number], { column, operator, value }: Filter) {
  const cell = row[column]!;
  if (cell === null || operator === "missing") return cell === null && operator === "missing";
  const other = column === 1 ? value : Number(value);
  const contains = String(cell).toLowerCase().includes(value.toLowerCase());
  const [less, more] = [cell < other, cell > other];
  return {
    present: true,
    contains,
    "=": !less && !more,
    "!=": less || more,
    "<": less,
    ">": more,
    "<=": !more,
    ">=": !less,
  }[operator];
}

function expectedIds({ sort, filters }: Pick<WindowQuery, "sort" | "filters">) {
  const compare = (a: (typeof ROWS)[number], b: (typeof ROWS)[number]) => {
    for (const { column, descending } of sort) {
      const [x, y] = [a[column]!, b[column]!];
      if (x !== y) return x === null ? 1 : y === null ? -1 : x < y !== descending ? -1 : 1;
    }
    return 0;
  };
  return ROWS.filter((row) => filters.every((condition) => passes(row, condition)))
    .sort(compare)
    .map((row) => String(row[2]));
}

describe("reading tables", () => {
  it("sorts, filters and summarizes alike in pandas, polars and NumPy", async () => {
    const { value, kernel } = await startKernel();
    await value(TABLES);
    const comparison = fc.constantFrom<FilterOperator>("=", "!=", "<", "<=", ">", ">=", "missing", "present");
    const anyFilter = fc.oneof(
      fc.record({ column: fc.constantFrom(0, 2), operator: comparison, value: fc.constantFrom("-0.5", "1", "12") }),
      fc.record({
        column: fc.constant(1),
        operator: fc.oneof(comparison, fc.constant<FilterOperator>("contains")),
        value: fc.constantFrom("apple", "P", "."),
      }),
    );
    const sort = fc.array(fc.record({ column: fc.nat(1), descending: fc.boolean() }), { maxLength: 2 });
    await fc.assert(
      fc.asyncProperty(fc.record({ sort, filters: fc.array(anyFilter, { maxLength: 2 }) }), async (query) => {
        for (const name of NAMES) {
          const { columns, matchingRows } = await readWindow(kernel, [name], { ...ALL, ...query });
          assert.deepEqual(columns[2]!.cells, expectedIds(query), name);
          assert.equal(matchingRows, expectedIds(query).length);
        }
      }),
      { seed: 8, numRuns: 60 },
    );

    for (const name of NAMES) {
      const numbers = await summarizeColumn(kernel, [name], { column: 0, filters: [filter(2, "<", "5")] });
      const statistics = Object.fromEntries(numbers.statistics.map(({ name, value }) => [name, Number(value)]));
      assert.deepEqual([numbers.count, numbers.missing], [5, 1], name);
      assert.deepEqual([statistics.min, statistics.median, statistics.max, statistics.mean], [-2.5, 0.5, 2.5, 0.25]);
      assert.equal(numbers.histogram?.counts.join(""), "10000000100000001001", name);
      const words = await summarizeColumn(kernel, [name], { column: 1, filters: [filter(2, "<", "5")] });
      assert.deepEqual([words.distinct, words.top[0]], [4, { value: "pear", count: 2 }], name);
    }
  });

  it("sends only the window of ten million rows, and follows a change", async () => {
    const { value, kernel } = await startKernel();
    await value(
      "import numpy as np, pandas as pd\nbig = pd.DataFrame({'n': np.arange(10_000_000, dtype='i4'), 'on': True})",
    );
    const end = { ...ALL, rows: { start: 9_999_998, count: 100 }, columns: { start: 0, count: 1 } };
    assert.deepEqual(await readWindow(kernel, ["big"], end), {
      totalRows: 10_000_000,
      matchingRows: 10_000_000,
      totalColumns: 2,
      labels: ["9999998", "9999999"],
      columns: [{ name: "n", type: "int32", kind: "number", cells: ["9999998", "9999999"] }],
    });
    const negative = { ...ALL, filters: [filter(0, "<", "0")] };
    assert.deepEqual((await readWindow(kernel, ["big"], negative)).labels, []);
    await value("big.loc[5, 'n'] = -1");
    assert.deepEqual((await readWindow(kernel, ["big"], negative)).labels, ["5"]);
  });

  it("copes with awkward tables, and says what is wrong with a query", async () => {
    const { value, kernel } = await startKernel();
    await value(python`
      import datetime, numpy as np, pandas as pd, polars as pl
      days = pd.date_range("2024-01-30", periods=3, tz="Asia/Tokyo")
      odd = pd.DataFrame({"a": [[1], "two", None], "b": days, "c": [np.inf, 1, np.nan], "d": [True, False, True]})
      odd.columns, odd.index = ["same", "same", 3, ("x", "y")], pd.MultiIndex.from_arrays([list("aab"), [1, 2, 1]])
      nested = pl.DataFrame({"list": [[1], None, [0, 2]], "day": [day.date() for day in days], "s": [{"a": 1}] * 3})
      held = {"empty": pd.DataFrame({"a": []}), "bare": pd.DataFrame(), "line": np.arange(3), "cube": np.zeros((2, 2, 2))}
    `);
    const odd = await readWindow(kernel, ["odd"], ALL);
    assert.deepEqual(odd.labels, ["('a', 1)", "('a', 2)", "('b', 1)"]);
    assert.deepEqual(
      odd.columns.map(({ name, kind }) => `${name} ${kind}`),
      ["same other", "same datetime", "3 number", "('x', 'y') boolean"],
    );
    assert.deepEqual(odd.columns[0]!.cells, ["[1]", "two", null]);

    for (const path of [["odd"], ["nested"], ["held", 0], ["held", 1], ["held", 2]] as [string, ...number[]][]) {
      const { totalColumns, totalRows } = await readWindow(kernel, path, ALL);
      for (let column = 0; column < totalColumns; column++) {
        const sorted = await readWindow(kernel, path, { ...ALL, sort: [{ column, descending: true }] });
        assert.equal(sorted.labels.length, totalRows);
        assert.equal((await summarizeColumn(kernel, path, { column, filters: [] })).count, totalRows);
      }
    }
    const matching = async (name: string, condition: Filter) =>
      (await readWindow(kernel, [name], { ...ALL, filters: [condition] })).matchingRows;
    assert.equal(await matching("odd", filter(1, ">=", "2024-01-31")), 2);
    assert.equal(await matching("nested", filter(1, ">=", "2024-01-31")), 2);
    assert.equal(await matching("odd", filter(3, "=", "true")), 2);

    await assert.rejects(matching("odd", filter(2, ">", "__import__('os')")), {
      message: /^The filter on 3 needs a number/,
    });
    await assert.rejects(matching("odd", filter(9, "present")), /has no column 10/);
    await assert.rejects(readWindow(kernel, ["held", 3], ALL), /not a table/);
    await assert.rejects(readWindow(kernel, ["gone"], ALL), /no variable named gone/);
    await assert.rejects(readWindow(kernel, ["odd"], { ...ALL, rows: { start: 0, count: 1001 } }), {
      code: "usage.table",
    });
  });
});
