import assert from "node:assert/strict";
import type { Kernel } from "../../src/core/kernels/kernel";
import { readWindow, summarizeColumn } from "../../src/core/variables/table-reading";
import type { WindowQuery } from "../../src/protocol/table";
import { startR } from "./kernel";

const FRAME = `d <- data.frame(
  n = c(2.5, NA, 10, 2.5),
  text = c("b.c", "Abc", NA, "é"),
  size = factor(c("low", "high", "low", NA), c("low", "high")),
  day = as.Date("2024-01-31") + c(0, 1, 2, NA),
  time = as.POSIXct("2024-01-31 09:00", "Asia/Tokyo") + 3600 * 0:3,
  ok = c(TRUE, FALSE, NA, TRUE),
  row.names = c("p", "q", "r", "s"))`;

function read(kernel: Kernel, query: Partial<WindowQuery> = {}, name = "d") {
  const all = { start: 0, count: 100 };
  return readWindow(kernel, [name], { rows: all, columns: all, sort: [], filters: [], ...query });
}

describe("R tables", () => {
  it("give each column's kind, and its cells as text", async () => {
    const { kernel } = await startR(FRAME);
    const { labels, columns, totalRows, totalColumns } = await read(kernel, { rows: { start: 1, count: 2 } });
    assert.deepEqual([labels, totalRows, totalColumns], [["q", "r"], 4, 6]);
    assert.deepEqual(
      columns.map(({ name, type, kind, cells }) => [name, type, kind, ...cells]),
      [
        ["n", "numeric", "number", null, "10"],
        ["text", "character", "text", "Abc", null],
        ["size", "factor", "text", "high", "low"],
        ["day", "Date", "datetime", "2024-02-01", "2024-02-02"],
        ["time", "POSIXct", "datetime", "2024-01-31 10:00:00", "2024-01-31 11:00:00"],
        ["ok", "logical", "boolean", "FALSE", null],
      ],
    );
    assert.deepEqual(
      (await read(kernel, { rows: { start: 9, count: 2 } })).columns.flatMap(({ cells }) => cells),
      [],
    );
  });

  it("sort stably with missing values last, and anew after a cell", async () => {
    const { kernel, value } = await startR(FRAME);
    const order = async (...keys: [number, boolean][]) =>
      (await read(kernel, { sort: keys.map(([column, descending]) => ({ column, descending })) })).labels.join("");
    assert.equal(await order([0, false]), "psrq");
    assert.equal(await order([0, true]), "rpsq");
    assert.equal(await order([2, false], [0, true]), "rpqs");
    assert.equal(await order([1, false]), "qpsr");
    await value("d$text <- 4:1");
    assert.equal(await order([1, false]), "srqp");
  });

  it("filter by the column's kind, and never evaluate the value", async () => {
    const { kernel } = await startR(FRAME);
    const passing = async (column: number, operator: WindowQuery["filters"][0]["operator"], value = "") =>
      (await read(kernel, { filters: [{ column, operator, value }] })).labels.join("");
    assert.equal(await passing(0, ">", "3"), "r");
    assert.equal(await passing(0, "!=", "10"), "ps");
    assert.equal(await passing(0, "missing"), "q");
    assert.equal(await passing(1, "contains", "B."), "p");
    assert.equal(await passing(1, "contains", "É"), "s");
    assert.equal(await passing(2, "=", "low"), "pr");
    assert.equal(await passing(3, ">=", "2024-02-01"), "qr");
    assert.equal(await passing(4, "<", "2024-01-31T10:30"), "pq");
    assert.equal(await passing(5, "=", "True"), "ps");
    await assert.rejects(passing(0, "=", "1+1"), /The filter on n needs a number, not "1\+1"/);
    await assert.rejects(passing(4, "=", "soon"), /needs a date/);
    await assert.rejects(passing(6, "present"), /d has no column 7/);
  });

  it("summarize the rows that pass the filters", async () => {
    const { kernel } = await startR(FRAME);
    const numbers = await summarizeColumn(kernel, ["d"], { column: 0, filters: [] });
    const statistics = numbers.statistics.slice(0, 4).map(({ name, value }) => `${name} ${value}`);
    assert.deepEqual(
      [numbers.count, numbers.missing, statistics],
      [4, 1, ["min 2.5", "median 2.5", "max 10", "mean 5"]],
    );
    assert.deepEqual(numbers.histogram, { low: 2.5, high: 10, counts: [2, ...Array<number>(18).fill(0), 1] });

    const sizes = await summarizeColumn(kernel, ["d"], {
      column: 2,
      filters: [{ column: 0, operator: "present", value: "" }],
    });
    assert.deepEqual([sizes.count, sizes.distinct, sizes.top], [3, 1, [{ value: "low", count: 2 }]]);
    const days = await summarizeColumn(kernel, ["d"], { column: 3, filters: [] });
    assert.deepEqual(
      days.statistics.map(({ value }) => value),
      ["2024-01-31", "2024-02-02"],
    );
  });

  it("show matrices, vectors and the end of ten million rows, and refuse the rest", async () => {
    const { kernel } = await startR(
      "m <- matrix(1:4, 2, dimnames = list(NULL, c('a', 'b'))); v <- c(x = 1, y = 2); d <- data.frame(n = 1:1e7); f <- sum",
    );
    const cells = async (name: string, query = {}) => {
      const { labels, columns } = await read(kernel, query, name);
      return [labels, ...columns.map((column) => [column.name, ...column.cells])];
    };
    assert.deepEqual(await cells("m"), [
      ["1", "2"],
      ["a", "1", "2"],
      ["b", "3", "4"],
    ]);
    assert.deepEqual(await cells("v"), [
      ["x", "y"],
      ["value", "1", "2"],
    ]);
    assert.deepEqual(await cells("d", { rows: { start: 9_999_999, count: 5 } }), [["10000000"], ["n", "10000000"]]);
    await assert.rejects(cells("f"), /f holds a function, which is not a table/);
  });
});
