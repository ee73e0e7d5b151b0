// What a model is sent about a cell, in both languages.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openAssay } from "../support/assay";
import { cell, type RecordedRequest } from "../support/model-server";

const RAIN = "site,year,mm\na,2020,1.5\nb,2020,\na,2021,3.25\n";
const NAMES = Array.from({ length: 28 }, (_, index) => `measure_${index}`);

/** Has the model run these cells, and gives the message that answered each. */
async function told(language: string, cells: Record<string, string>) {
  const script = [...Object.values(cells).map((code) => cell(code, language)), "Done."];
  const { assay, server, workspace } = await openAssay({ script, files: { "rain.csv": RAIN } });
  await assay.run("Go");
  const messageOf = ({ messages }: RecordedRequest) => messages.at(-1)!;
  const results = Object.fromEntries(Object.keys(cells).map((name, at) => [name, messageOf(server.requests[at + 1]!)]));
  for (const [name, { text }] of Object.entries(results))
    assert.match(text, /^\[Cell result: ok\]/, `${name}: ${text}`);
  const pictureOf = (path: string) => `data:image/png;base64,${readFileSync(join(workspace, path), "base64")}`;
  return { results: results as Record<string, ReturnType<typeof messageOf>>, pictureOf, assay };
}

const tablesIn = ({ text }: { text: string }) => text.split("\n").filter((line) => line.startsWith("[Table "));

function assertWhole({ text }: { text: string }, digits: string) {
  const printed = text.replace(/^\[Table .*/gm, "");
  for (const name of NAMES) assert.match(printed, new RegExp(`${name}\\b`));
  assert.ok(printed.split(digits).length > NAMES.length, printed);
}

describe("what the model is shown of a cell", () => {
  it("in Python", async () => {
    const {
      results: r,
      pictureOf,
      assay,
    } = await told("python", {
      load: "import pandas as pd, polars as pl\ndf = pd.read_csv('rain.csv')\nother = pl.read_csv('rain.csv')",
      same: "df = df.sort_values('mm'); x = 1",
      fewer: "df.dropna(inplace=True)",
      retyped: "df['year'] = df['year'].astype(float)",
      many: "for n in range(20): globals()[f't{n}'] = pd.DataFrame(0, index=[0], columns=range(5000))",
      markdown: "from IPython.display import Markdown, HTML, Latex\ndisplay(Markdown(f'mean is **{df.mm.mean()}**'))",
      html: "display(Latex(r'$\\beta = 0.41$'))\nHTML('<style>p {}</style><p>a &lt; b</p><table><tr><td>n<td><p>12</p></table>')",
      styler: "df.style.format(precision=3)",
      pandas: `wide = {name: [1234.56789] for name in ${JSON.stringify(NAMES)}}\nprint(pd.DataFrame(wide))`,
      polars: "pl.DataFrame(wide)",
      rich: "import rich, rich.table\ntable = rich.table.Table(*wide)\ntable.add_row(*['1234.56789'] * 28)\nrich.print(table)",
      richValue: "table",
      closed:
        "import matplotlib.pyplot as plt\nplt.plot([1, 2]); plt.savefig('a.pdf'); plt.savefig('a.png'); plt.close()",
      vector: "plt.plot([2, 1]); plt.savefig('b.svg'); plt.close()",
      open: "plt.plot([3, 1]); plt.savefig('c.png')",
      reused: "for n in (1, 2): plt.plot([n, 0]); plt.savefig(f'd{n}.png'); plt.clf()",
    });
    assert.match(
      tablesIn(r.load!)[0]!,
      /^\[Table df: 3 rows x 3 columns: 'site' \w+, 'year' int64, 'mm' float64 \(1 missing\)\]$/,
    );
    assert.equal(
      tablesIn(r.load!)[1],
      "[Table other: 3 rows x 3 columns: 'site' String, 'year' Int64, 'mm' Float64 (1 missing)]",
    );
    assert.deepEqual(tablesIn(r.same!), []);
    assert.deepEqual(tablesIn(r.fewer!), ["[Table df: 2 rows x 3 columns (was 3 x 3)]"]);
    assert.match(r.retyped!.text, /'year' float64/);
    assert.equal(tablesIn(r.many!).at(-1), "[Table lines are left out for 14 more]");
    assert.ok(r.many!.text.length < 4000);

    assert.equal(r.markdown!.text, "[Cell result: ok]\nmean is **2.375**");
    assert.equal(r.html!.text, "[Cell result: ok]\n$\\beta = 0.41$\na < b\n| n | 12");
    assert.match(r.styler!.text, /\| a \| 2021\.000 \| 3\.250/);
    for (const name of ["pandas", "polars", "rich", "richValue"]) assertWhole(r[name]!, "1234.56789");

    assert.deepEqual(r.closed!.images, [pictureOf("a.png")]);
    assert.match(r.vector!.text, /\[Pictures of b\.svg follow\]/);
    assert.deepEqual([r.vector!.images.length, r.open!.images.length], [1, 1]);
    assert.deepEqual(r.reused!.images, [pictureOf("d1.png"), pictureOf("d2.png")]);
    const record = await assay.provenance.of("a.png");
    assert.deepEqual([record?.state, record?.attribution, record?.inputs], ["current", "observed", []]);
  });

  it("in R", async () => {
    const jitter = "ggplot(d, aes(year, mm)) + geom_jitter()";
    const { results: r, pictureOf } = await told("r", {
      load: "d <- read.csv('rain.csv')",
      same: "d <- d[order(d$mm), ]",
      fewer: "d <- na.omit(d)",
      inPlace: "t <- data.table::data.table(a = 1:2)",
      added: "t[, b := 'x']",
      tibble: "wide <- tibble::as_tibble(setNames(as.list(rep(1234.567, 28)), paste0('measure_', 0:27)))\nwide",
      printed: "print(wide)",
      long: "tibble::tibble(n = 1001:1100)",
      png: `library(ggplot2)\nggsave('a.png', ${jitter}, width = 3, height = 2)`,
      pdf: `set.seed(1); ggsave('b.pdf', ${jitter}, width = 3, height = 2); seed <- .Random.seed`,
      seed: "cat(identical(seed, .Random.seed))",
      device: "png('c.png'); plot(1:3)",
      finished: "invisible(dev.off()); png('d.png'); plot(3:1); invisible(dev.off())",
    });
    assert.deepEqual(tablesIn(r.load!), [
      "[Table d: 3 rows x 3 columns: 'site' character, 'year' integer, 'mm' numeric (1 missing)]",
    ]);
    assert.deepEqual(tablesIn(r.same!), []);
    assert.deepEqual(tablesIn(r.fewer!), ["[Table d: 2 rows x 3 columns (was 3 x 3)]"]);
    assert.deepEqual(tablesIn(r.added!), ["[Table t: 2 rows x 2 columns (was 2 x 1): 'a' integer, 'b' character]"]);
    for (const name of ["tibble", "printed"]) assertWhole(r[name]!, "1234.567");
    assert.match(r.long!.text, /1001[^]*1100/);
    assert.deepEqual(r.png!.images, [pictureOf("a.png")]);
    assert.equal(r.pdf!.images.length, 1);
    assert.equal(r.seed!.text, "[Cell result: ok]\nTRUE");
    assert.deepEqual([r.device!.images, r.finished!.images], [[], [pictureOf("d.png")]]);
  });
});
