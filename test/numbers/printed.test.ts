import assert from "node:assert/strict";
import { pairNumbers, printedNumbers } from "../../src/core/numbers/printed";
import { outputsOf } from "../../src/base/cell-report";
import { openAssay } from "../support/assay";

const FRAME = `import pandas as pd, polars as pl, statsmodels.formula.api as smf
df = pd.DataFrame({"site": list("aabbcc"), "year": [2020, 2021] * 3, "density": [1.5, 2.25, 3.0, 4.75, 5.0, 7.5], "y": [2.0, 1, 5, 4, 9, 7]})`;

// Each expected number is "label = text", with a star for a p-value.
const PYTHON = {
  "a sentence": [
    `print(f"Wet days: {623} ({0.426:.1%}); {1461:,} rows")`,
    "Wet days = 623",
    "Wet days = 42.6%",
    "rows = 1,461",
  ],
  "a line with a subject": [
    `print("density: coef=-0.41, p=0.064")`,
    "density coef = -0.41",
    "density p-value = 0.064*",
  ],
  "bare values": [`slope, p = 2.5, 0.03\nprint(slope, p)`, "slope = 2.5", "p-value = 0.03*"],
  "values after a caption": [`t, p = 2.5, 0.03\nprint("Welch:", t, p)`, "Welch = 2.5", "Welch p-value = 0.03*"],
  "a formatted value": [`p = 0.03\nprint(f"{p:.1e}")`, "p-value = 3.0e-02*"],
  "nested dicts": [
    `{"a": {"mean": df.y.min(), "n": 2}, "b": {"mean": 4.5}}`,
    "a mean = 1.0",
    "a n = 2",
    "b mean = 4.5",
  ],
  "a dict by year": [`df.groupby("year").y.sum().to_dict()`, "2021 sum = 12.0"],
  "a series": [`print(df.groupby("year").y.sum())`, "year 2020 y = 16.0"],
  "a series with two levels": [`print(df.groupby(["site", "year"]).y.sum())`, "b year 2021 y = 4.0"],
  "a printed frame": [`print(df.groupby(["site", "year"]).sum())`, "b year 2021 density = 4.75", "c year 2020 y = 9.0"],
  "a frame without its index": [
    `print(df.groupby("site", as_index=False).y.sum().to_string(index=False))`,
    "c y = 16.0",
  ],
  "two levels of columns": [
    `print(df.groupby("site").agg({"y": ["min", "max"], "density": ["sum"]}))`,
    "b y max = 5.0",
    "a density sum = 3.75",
  ],
  "a displayed frame": [`df.groupby(["site", "year"]).agg({"y": ["min", "max"]})`, "b year 2021 y max = 4.0"],
  "a printed polars frame": [`print(pl.DataFrame({"site": ["a", "b"], "y": [1.5, -2.0]}))`, "b y = -2.0"],
  "a displayed polars frame": [`pl.DataFrame({"site": ["a", "b"], "y": [1.5, -2.0]})`, "b y = -2.0"],
  "a summary of statsmodels": [
    `smf.ols("y ~ density", df).fit().summary()`,
    "density p-value = 0.087*",
    "No. Observations = 6",
  ],
  "a model's p-values": [`print(smf.ols("y ~ density", df).fit().pvalues.round(3))`, "density p-value = 0.087*"],
  Markdown: [
    `from IPython.display import Markdown\nMarkdown("**Mean:** 4.2\\n\\n| site | n |\\n|---|---|\\n| a | 12 |")`,
    "Mean = 4.2",
    "a n = 12",
  ],
  HTML: [
    `from IPython.display import HTML\nHTML("<style>p {width: 3px}</style><p>Slope: <b>&minus;0.5</b></p>")`,
    "Slope = −0.5",
  ],
};
const R = {
  "a summary of a model": [
    `summary(lm(mpg ~ wt + hp, mtcars))`,
    "hp p-value = 0.00145*",
    "wt Std. Error = 0.63273",
    "Adjusted R-squared = 0.8148",
  ],
  "a summary of a frame": [`summary(mtcars[c("mpg", "hp")])`, "Median hp = 123.0"],
  "a test": [`t.test(mpg ~ am, mtcars)`, "p-value = 0.001374*", "mean in group 1 = 24.39231"],
  "a named vector": [`round(colMeans(mtcars[1:3]), 1)`, "cyl = 6.2"],
  "a grouped frame": [`print(aggregate(mpg ~ cyl, mtcars, max))`, "cyl 6 mpg = 21.4"],
  "a tibble": [`print(dplyr::count(dplyr::as_tibble(iris), Species))`, "setosa n = 50"],
  "a bare value": [`share <- mean(mtcars$am)\nshare`, "share = 0.40625"],
};

describe("the numbers that a cell printed", () => {
  let opened;
  const numbersOf = async (code: string, language: "python" | "r" = "python") => {
    const result = await opened.assay.execute(code, { language });
    assert.equal(result.status, "ok", result.error?.traceback);
    return printedNumbers({ code, language, outputs: outputsOf(result) });
  };

  for (const [language, cases] of [
    ["python", PYTHON],
    ["r", R],
  ] as const) {
    it(`are labelled in ${language}`, async () => {
      opened = await openAssay();
      if (language === "python") await opened.print(FRAME);
      const missing = [];
      for (const [title, [code, ...expected]] of Object.entries(cases)) {
        const found = (await numbersOf(code, language)).map((n) => `${n.label} = ${n.text}${n.isPValue ? "*" : ""}`);
        if (!expected.every((one) => found.includes(one))) missing.push(`${title}: ${found.join("; ")}`);
      }
      assert.deepEqual(missing, []);
    });
  }

  const printed = (text: string) =>
    printedNumbers({ code: "", language: "python", outputs: [{ type: "value", text }] });

  it("leave out dates, times, names and the legend of stars", () => {
    assert.deepEqual(printed("2014-03-05 10:30:01 PM2.5 v1.2.3 COVID-19\nSignif. codes:  0 ‘***’ 0.001"), []);
  });

  it("are paired by label when rows move", () => {
    const pairs = pairNumbers(
      printed("  site    n\n0    a  1.5\n1    b  2.5"),
      printed("  site    n\n0    b  9.5\n1    a  1.5"),
    );
    assert.deepEqual(
      pairs.map(([before, after]) => `${before.label} ${before.text} ${after.text}`),
      ["a n 1.5 1.5", "b n 2.5 9.5"],
    );
  });
});
