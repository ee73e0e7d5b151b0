import assert from "node:assert/strict";
import { MAX_DISPLAYS } from "../../src/core/kernels/output/collector";
import { startKernel, type TestKernel } from "../support/kernel";
import { lines } from "./pythons";

const widthOf = (png = "") => Buffer.from(png, "base64").readUInt32BE(16);

describe("Displays", () => {
  let test: TestKernel;
  before(async () => {
    test = await startKernel({ keep: true });
    await test.value("import matplotlib.pyplot as plt");
  });
  after(() => test.factory.close());

  async function shown(code: string) {
    const { status, error, displays, stderr } = await test.run(code);
    assert.equal(status, "ok", error?.traceback);
    assert.equal(stderr, "");
    return displays;
  }

  for (const [what, code, count] of [
    ["plt.show() twice", "plt.plot([1, 2]); plt.show(); plt.show()", 1],
    ["two figures, each shown", "plt.plot([1]); plt.show(); plt.plot([2]); plt.show()", 2],
    ["a figure never shown", "plt.plot([1, 2]);", 1],
    ["a figure as the trailing expression", "fig, ax = plt.subplots()\nfig", 1],
    ["fig.show(), then plt.show()", "fig, ax = plt.subplots(); fig.show(); plt.show()", 1],
    ["a figure shown and then saved", "fig, ax = plt.subplots(); display(fig); fig.savefig('a.png')", 1],
    ["a figure shown and then changed", "fig, ax = plt.subplots(); display(fig); ax.plot([1, 2]);", 2],
    ["two figures under Agg", "plt.matplotlib.use('Agg'); plt.plot([1]); plt.show(); plt.plot([2]); plt.show()", 2],
    ["a figure meant for a window", "plt.matplotlib.use('TkAgg'); plt.plot([1]); plt.show()", 1],
    ["a closed figure", "plt.plot([1]); plt.close()", 0],
    ["an empty figure", "plt.figure();", 0],
  ] as const) {
    it(`captures ${what} ${count} time(s), and not again in the next cell`, async () => {
      assert.deepEqual(
        (await shown(code)).map(({ data }) => widthOf(data["image/png"])),
        Array(count).fill(640),
      );
      assert.deepEqual(await shown("pass"), []);
    });
  }

  it("keeps the original of a figure 9,000 pixels wide, beside a reduced copy", async () => {
    const [wide] = await shown("plt.figure(figsize=(90, 3)); plt.plot([1, 2]);");
    assert.deepEqual([widthOf(wide?.data["image/png"]), widthOf(wide?.reduced)], [9000, 1568]);
  });

  it("widens a figure rather than cut off its legend", async () => {
    const [figure] = await shown("plt.plot([1], label='w' * 40); plt.legend(loc=(1.05, 0));");
    assert.ok(widthOf(figure?.data["image/png"]) > 640);
  });

  it("shows the figure of a cell that failed, and reports one that cannot be drawn", async () => {
    assert.equal((await test.run("plt.plot([1]); 1 / 0")).displays.length, 1);
    assert.equal((await test.run("plt.title(r'$\\nosuch$');")).error?.name, "ValueError");
    assert.deepEqual(await shown("pass"), []);
  });

  it("keeps text and displays in order, and shows a rich value once", async () => {
    await test.value(
      "class Rich:\n    def _repr_html_(self): return '<b>rich</b>'\n    def __repr__(self): return 'rich'",
    );
    const { outputs, value } = await test.run("print('a', end=''); display(Rich(), 5); print('b')\nRich()");
    const rich = { type: "display", display: { data: { "text/plain": "rich", "text/html": "<b>rich</b>" } } };
    assert.equal(value, "rich");
    assert.deepEqual(outputs, [
      { type: "stream", name: "stdout", text: "a" },
      rich,
      { type: "display", display: { data: { "text/plain": "5" } } },
      { type: "stream", name: "stdout", text: "b\n" },
      rich,
    ]);
    assert.deepEqual(await shown("Rich"), []);
    assert.deepEqual(await shown("from unittest.mock import Mock\nMock()"), []);
  });

  it("takes every _repr_*_ form, and outlives one that fails", async () => {
    const { displays, stderr } = await test.run(
      lines(
        "class Many:",
        "    def _repr_png_(self): return b'png', {'width': 1}",
        "    def _repr_json_(self): return {'a': float('nan')}",
        "    def _repr_latex_(self): return None",
        "    def _repr_html_(self): raise KeyError('k')",
        "    def _repr_mimebundle_(self, include, exclude): return {'text/plain': 'many'}",
        "Many()",
      ),
    );
    assert.deepEqual(displays, [
      { data: { "text/plain": "many", "image/png": "cG5n", "application/json": '{"a": null}' } },
    ]);
    assert.equal(stderr, "Many._repr_html_ failed: KeyError('k')\n");
  });

  it("shows pandas and polars tables, PIL images and IPython's objects", async () => {
    const displays = await shown(
      lines(
        "import pandas, polars, PIL.Image",
        "from IPython.display import Markdown, display as show",
        "display(pandas.DataFrame({'a': [1]}), polars.DataFrame({'a': [1]}))",
        "PIL.Image.new('RGB', (2, 2)).show()",
        "show(Markdown('*a*'))",
      ),
    );
    const forms = displays.map(({ data }) => Object.keys(data).slice(1).join());
    assert.deepEqual(forms, ["text/html", "text/html", "image/png", "text/markdown"]);
  });

  it("prints as many of a DataFrame's columns as a notebook does", async () => {
    const { stdout } = await test.run(
      "import pandas\nprint(pandas.DataFrame({f'column_{n}': [n] for n in range(20)}))",
    );
    assert.equal(stdout.match(/column_/g)?.length, 20);
  });

  it("gives a Plotly figure as its JSON, as a value and from show()", async () => {
    const figure = "import plotly.graph_objects as go\nfig = go.Figure(go.Bar(y=[3, 4]), {'title': 'Rain'})";
    const [first, ...others] = await shown(
      `${figure}\nfig.show()\nimport plotly.io; plotly.io.show(fig.to_dict())\nfig`,
    );
    const { "application/vnd.plotly.v1+json": json = "", ...rest } = first?.data ?? {};
    assert.deepEqual(JSON.parse(json).data, [{ type: "bar", y: [3, 4] }]);
    assert.deepEqual(rest, { "text/plain": "<Plotly figure: Rain; bar>" });
    assert.equal(others.length, 2);
  });

  it("gives an Altair chart as Vega-Lite, as a value and from show()", async () => {
    const chart = "import altair\nchart = altair.Chart(altair.Data(values=[{'a': 1}])).mark_bar().encode(x='a:Q')";
    const [first, ...others] = await shown(`${chart}\nchart.show()\nchart`);
    const [[, text] = [], [type = "", json = ""] = []] = Object.entries(first?.data ?? {});
    assert.match(type, /^application\/vnd\.vegalite\.v\d\+json$/);
    assert.deepEqual([text, JSON.parse(json).mark, others], ["<Vega-Lite chart: bar>", { type: "bar" }, [first]]);
  });

  it("bounds the number and the size of displays, and says so", async () => {
    const { displays, notes } = await test.run(`for n in range(${MAX_DISPLAYS + 5}): display(n)`);
    assert.equal(displays.length, MAX_DISPLAYS);
    assert.match(notes.join(), /^5 displays were left out/);
    const [large] = await shown("display({'text/html': 'x' * 26_000_000}, raw=True)");
    assert.match(JSON.stringify(large), /^\{"data":\{"text\/plain":"\\n\[Its text\/html form is over 24 MB[^"]*"\}\}$/);
  });
});
