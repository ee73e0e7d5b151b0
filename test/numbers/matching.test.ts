import assert from "node:assert/strict";
import { Checker } from "../../src/core/numbers/check";
import { numeralsIn } from "../../src/core/numbers/text/numerals";
import { claimsIn } from "../../src/core/numbers/prose/claims";
import { inFormatOf } from "../../src/core/numbers/prose/format";
import { sourceOf } from "../../src/core/numbers/source";
import type { Cell } from "../../src/protocol/cell";

const SIGNS = { computed: "", uncertain: "~", outdated: "!", unsourced: "?" };

/** Each cell is its output, or its code and its output. */
async function check(answer: string, cells: readonly (string | readonly [string, string])[]) {
  const sources = cells.map((one, index) => {
    const [code, text] = typeof one === "string" ? ["run()", one] : one;
    const fields = {
      cellId: `c${index}`,
      sessionKey: "s",
      agentId: "root",
      language: "python",
      note: null,
      findings: [],
    };
    return sourceOf({ ...fields, code, outputs: [{ type: "stream", name: "stdout", text }] } as Cell);
  });
  const checker = new Checker({ sources, changedBehind: async () => [], answersTo: () => [] });
  return (await checker.check(answer)).map(({ text, status }) => text + SIGNS[status]).join(" ");
}

const MONTHS = "         temp  wind\nJuly    26.00  2.91\nAugust  26.11  2.75\nMay     19.30  3.12";
const COEFFICIENTS = `              coef   P>|t|
Intercept   1.2145   0.000
density    -0.4100   0.064
depth       1.3867   0.000`;

describe("matching a number", () => {
  for (const [title, answer, cells, expected] of [
    [
      "rounding",
      "About 1232.8 mm, or 1233, or roughly 1,200; not 1232.7",
      ["1232.7999999"],
      "1232.8 1233 1,200 1232.7?",
    ],
    ["separators", "1,461 rows", ["(1461, 6)"], "1,461"],
    ["a CSV row", "234 cases", ["1,234,7"], "234"],
    ["percent", "42.5% and 7%", ["0.4251 7.0"], "42.5% 7%"],
    ["a word for the scale", "1.2 million rows", ["1203311"], "1.2"],
    [
      "powers",
      "p = 0.00012, or 1.2 × 10⁻⁴, or $1.2 \\times 10^{-4}$",
      ["1.2e-04"],
      "0.00012 1.2 × 10⁻⁴ 1.2 \\times 10^{-4}",
    ],
    ["a decimal comma", "Es sind 12,5 mm (p = 0,064)", ["12.53 0.0641"], "12,5 0,064"],
    ["a range", "It is 3.1-4.5", ["3.1 4.5"], "3.1 4.5"],
    ["digits that only look alike", "12 stations", ["3120"], "12?"],
    ["a sign", "Density: +0.41. Density: −0.41. Depth: -1.39.", [COEFFICIENTS], "+0.41? −0.41 -1.39?"],
    [
      "words for a sign",
      "It fell by 0.41. It rose by 0.41. Depth lowers it by 1.39.",
      [COEFFICIENTS],
      "0.41 0.41~ 1.39~",
    ],
    ["another row's value", "July was 26.1 degrees. August was 26.1 degrees.", [MONTHS], "26.1~ 26.1"],
    [
      "rows whose labels share a word",
      "Eight-cylinder cars average 26.7. Four-cylinder cars average 26.7. Bill depth is 43.9. Bill length is 43.9.",
      [
        "      mean   std\ncyl            \n4    26.66  4.51\n8    15.10  2.56",
        "bill_length    43.92\nbill_depth     17.15",
      ],
      "26.7~ 26.7 43.9~ 43.9",
    ],
    [
      "a line for each group",
      "Adelie have a mean of 217.2. Gentoo have a mean of 217.2. Adelie have an sd of 6.59.",
      ["Adelie: mean 190.1, sd 6.52\nGentoo: mean 217.2, sd 6.59"],
      "217.2~ 217.2 6.59~",
    ],
    ["a table", "| Month | Wind |\n|--|--|\n| July | 2.91 |\n| May | 2.75 |", [MONTHS], "2.91 2.75~"],
    ["limits on p", "Depth matters (p < 0.001). So does density (p < 0.001).", [COEFFICIENTS], "0.001 0.001?"],
    ["a limit that is finer than the output", "Depth matters (p < 0.0001).", [COEFFICIENTS], "0.0001?"],
    ["a limit that names no test", "It matters (p < 0.001).", [COEFFICIENTS], "0.001~"],
    ["a threshold", "It passed 25 mm, or was above 25 mm, on 34 days.", [["print((x > 25).sum())", "34"]], "25? 34"],
  ] as const) {
    it(`allows for ${title}`, async () => assert.equal(await check(answer, cells), expected));
  }

  for (const code of [
    `print("mean 3.72")`,
    `print("mean", 3.72, x.std())`,
    `print(f"mean {3.7213:.2f}")`,
    `print("mean %.2f" % 3.72)`,
    `print("mean {}".format(3.72))`,
    `m = 3.7213\nprint("mean", round(m, 2))`,
    `out = {"sd": x.std(), "mean": 3.72}\nfor k, v in out.items():\n    print(k, v)`,
    `out = {}\nout["mean"] = 3.72\nout["sd"] = x.std()\nout`,
    `def report(name, v):\n    print(name, v)\nreport("mean", 3.72)\ndone = True`,
    `def mean():\n    return 3.72\nprint("mean", mean())`,
  ]) {
    it(`does not count ${JSON.stringify(code)}`, async () =>
      assert.equal(await check("The mean is 3.72", [[code, "mean 3.72"]]), "3.72?"));
  }

  for (const code of [
    `print("mean", round(x.mean(), 3))`,
    `x = [1, 3, 5]\nprint("mean", statistics.mean(x))`,
    `print("mean", 9 / 3)`,
    `def report(name, v):\n    print(name, v)\nreport("mean", x.mean())`,
    `m = 0\nfor x in xs:\n    m += 3\nprint("mean", m)`,
    `print("mean", x[3].mean())`,
    `m = 3\nm = x.mean()\nprint("mean", m)`,
  ]) {
    it(`counts ${JSON.stringify(code)}`, async () =>
      assert.equal(await check("The mean is 3", [[code, "mean 3"]]), "3"));
  }

  it("does not count a typed share that is shown as a percentage", async () => {
    assert.equal(await check("It is 37.2%", [[`s = 0.372\nprint(f"{100 * s:.1f}%")`, "37.2%"]]), "37.2%?");
  });

  it("does not count a number that an earlier cell typed", async () => {
    assert.equal(
      await check("It is 3.72", [
        ["m = 3.72", ""],
        ["print(m)", "3.72"],
      ]),
      "3.72?",
    );
  });

  it("calls a result outdated when it was computed again on corrected data", async () => {
    const cells = [
      [`print("Mean:", df.x.mean())`, "Mean: -41.27"],
      [`df = df[df.x != -999]\nprint("Mean after cleaning:", df.x.mean())`, "Mean after cleaning: 12.53"],
    ] as const;
    assert.equal(await check("The mean is -41.3. The mean is 12.5.", cells), "-41.3! 12.5");
  });

  it("keeps the count from before a cleaning", async () => {
    const cells = [
      ["print(len(df))", "153"],
      ["df = df.dropna()\nprint(len(df))", "111"],
    ] as const;
    assert.equal(await check("It went from 153 to 111 rows.", cells), "153 111");
  });

  it("does not take a subgroup's table for a correction", async () => {
    const cells = [
      ["df.describe()", "          x\nmean  12.53"],
      ["df[df.wet].describe()", "          x\nmean  15.11"],
    ] as const;
    assert.equal(await check("The mean is 12.5, and 15.1 on wet days.", cells), "12.5 15.1");
  });

  it("does not take a reused variable for a correction", async () => {
    const cells = [
      ["m = df.height.mean()\nprint(m)", "172.4"],
      ["m = df.mass.mean()\nprint(m)", "68.2"],
    ] as const;
    assert.equal(await check("People are 172.4 cm tall and weigh 68.2 kg.", cells), "172.4 68.2");
    const fit = (y: string, slope: string) =>
      [`m = ols("${y} ~ age", df).fit()\nprint(m.params)`, `age    ${slope}\ndtype: float64`] as const;
    assert.equal(await check("Height rises by 2.31 with age.", [fit("height", "2.31"), fit("mass", "1.17")]), "2.31");
  });
});

describe("the numbers in prose", () => {
  const texts = (text: string, markup?: "latex") => claimsIn(text, markup).map((claim) => claim.text);

  it("leave out what is no result", () => {
    const text = `---\ntitle: 3 things\nfontsize: 11\nabstract: |\n  We saw 14 sites.\n---
## 2.1 Methods
1. In 2014, on 2014-03-05 at 10:30 and 5 May 2013, \`x[99]\` with PM2.5, COVID-19, v1.2.3 and Q4 [@lee2019, p. 33; 12].
See Figures 2 and 3, Table 1, Section 4.2 [12, 14-16] (Lee et al., 2019a, p. 7), Python 3.12 and doi:10.1000/182.^4^
![A 7-day mean](f1.png){width=50%} <!-- 8 --> R^2 and the 95% CI, per 100,000, at α = 0.05: t(28) = 2.5, n = 2013.
\`\`\`{r}\n77\n\`\`\`
## References
Lee, K. Nature 12, 33-45.`;
    assert.deepEqual(texts(text), ["14", "2.5", "2013"]);
  });

  it("leave out LaTeX's own", () => {
    const text = String.raw`\documentclass[11pt]{article}\geometry{margin=2}
\begin{document} % 55
See Fig.~\ref{fig:2} \cite[p.~4]{a2}\vspace{3mm}\includegraphics[width=0.5\textwidth]{f.pdf}
It rose by 42.6\% in 1{,}461 plots ($R^2 = 0.14$, $\beta_1 = -0.41$, \num{3.5}).
\begin{tabular}{lp{3cm}} \multicolumn{2}{c}{All} \\ \cline{1-2} Wind & 1.39 \\ \end{tabular}
\end{document} 9`;
    assert.deepEqual(texts(text, "latex"), [String.raw`42.6\%`, "1{,}461", "0.14", "-0.41", "3.5", "1.39"]);
  });
});

describe("a corrected number", () => {
  for (const [old, value, expected] of [
    ["0.064", 0.02613, "0.026"],
    [".064", 0.02613, ".026"],
    ["0.064", 0.00003, "0.00003"],
    ["1,232.8", 12345.67, "12,345.7"],
    ["1{,}461", 1502, "1{,}502"],
    ["1461", 1502, "1502"],
    ["42.6\\%", 40, "40.0\\%"],
    ["42 %", 40.2, "40 %"],
    ["−0.41", -0.5, "−0.50"],
    ["−0.41", 0.5, "0.50"],
    ["+0.41", 0.5, "+0.50"],
    ["1.2e-04", 3.46e-6, "3.5e-06"],
    ["1.2 × 10⁻⁴", 3.46e-12, "3.5 × 10⁻¹²"],
    ["1.2 \\times 10^{-4}", 0.00346, "3.5 \\times 10^{-3}"],
  ] as const) {
    it(`keeps the format of ${old} for ${value}`, () => assert.equal(inFormatOf(numeralsIn(old)[0], value), expected));
  }
});
