import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../cli/process";
import { openAgent } from "../support/agents";
import { openAssay } from "../support/assay";
import { cell } from "../support/model-server";
import { ANALYSIS, PAPER, rain } from "./paper";

const brief = (rows) =>
  rows.map(({ path, line, text, status, now }) => [`${path}:${line}`, text, status, now].filter(Boolean).join(" "));

describe("the numbers in a manuscript", () => {
  it("become outdated with the data, and get their new values from a cell that ran again in any session", async () => {
    const files = { "rain.csv": rain(855.5), "text/paper.md": PAPER, "notes.md": "The south had 828.0 mm." };
    const { assay, workspace } = await openAgent({ files });
    const first = await assay.execute(ANALYSIS);
    const rows = await assay.provenance.check();
    assert.deepEqual(
      rows.map(({ cellId }) => cellId),
      [first.cellId, first.cellId, first.cellId, null],
    );
    assert.deepEqual(brief(rows), [
      "text/paper.md:3 1,232.8 computed",
      "text/paper.md:3 828.0 computed",
      "text/paper.md:4 40.2% computed",
      "text/paper.md:4 77.7 unsourced",
    ]);

    writeFileSync(join(workspace, "rain.csv"), rain(1555.5));
    assert.deepEqual(brief(await assay.provenance.check(["notes.md"])), ["notes.md:1 828.0 outdated"]);
    await assay.execute(ANALYSIS.replace(`float(row["mm"])`, `abs(float(row["mm"]) - 1)`).replace(/\nwith.*/, ""));
    assert.deepEqual(brief(await assay.provenance.check(["notes.md"])), ["notes.md:1 828.0 outdated"]);

    const second = await assay.execute(ANALYSIS, { sessionKey: "sdk:other" });
    const later = await assay.provenance.check();
    assert.deepEqual(
      later.map(({ cellId }) => cellId),
      [second.cellId, first.cellId, first.cellId, null],
    );
    assert.deepEqual(brief(later).slice(1, 3), [
      "text/paper.md:3 828.0 outdated 1178.0",
      "text/paper.md:4 40.2% outdated 48.9%",
    ]);
    assert.equal(readFileSync(join(workspace, "text/paper.md"), "utf8"), PAPER);

    writeFileSync(join(workspace, "rain.csv"), rain(855.5));
    assert.deepEqual(brief(await assay.provenance.check()), brief(rows));
  });

  it("follow one refresh after another, and a limit on p that stops holding gets no fix", async () => {
    const plots = (last: number) => `density,growth\n1,9.1\n2,7.9\n3,8.2\n4,6.8\n5,7.0\n6,${last}\n`;
    const paper = (slope: string, p: string) =>
      `Growth fell by ${slope} per unit of density (p = ${p}).\n\nDensity matters (p < 0.05).`;
    const { assay, print, workspace } = await openAssay({
      files: { "plots.csv": plots(5.5), "p.md": paper("0.63", "0.005") },
    });
    await print(`import pandas as pd, statsmodels.formula.api as smf\ndf = pd.read_csv("plots.csv")`);
    await print(`fit = smf.ols("growth ~ density", df).fit()\nprint(fit.summary())`);
    const seen = [brief(await assay.provenance.check(["p.md"]))];
    for (const last of [6.3, 8.9]) {
      writeFileSync(join(workspace, "plots.csv"), plots(last));
      await assay.provenance.refresh();
      seen.push(brief(await assay.provenance.check(["p.md"])));
      writeFileSync(join(workspace, "p.md"), paper("0.52", "0.007"));
    }
    assert.deepEqual(seen, [
      ["p.md:1 0.63 computed", "p.md:1 0.005 computed", "p.md:3 0.05 computed"],
      ["p.md:1 0.63 outdated 0.52", "p.md:1 0.005 outdated 0.007", "p.md:3 0.05 computed"],
      ["p.md:1 0.52 outdated 0.15", "p.md:1 0.007 outdated 0.581", "p.md:3 0.05 outdated"],
    ]);
  });

  it("are read in each kind of document, as editors save it", async () => {
    const files = {
      "rain.csv": rain(855.5),
      "main.tex":
        "\\documentclass[11pt]{article}\n\\begin{document}\n\\input{parts/results}\n\\includegraphics[width=8cm]{rain plot}\n\\end{document}",
      "parts/results.tex": Buffer.from("% 5\nDer S\xfcden: share $40.2\\%$.", "latin1"),
      "paper.qmd":
        "\ufeff---\r\ntitle: 2 sites\r\n---\r\n```{python}\r\n9\r\n```\r\nNorth: 1233 mm.\r\n![](rain%20plot.png){#fig-1}",
      "paper.Rmd": Buffer.from(
        '\ufeff```{r}\nknitr::include_graphics("rain plot.png")\n```\nSouth: 828 mm, `r 3`.',
        "utf16le",
      ),
      "README.md": "Version 2 has 828 stars. ![](logo.png)",
    };
    const { assay, client } = await openAgent({ files });
    await assay.execute(ANALYSIS);
    assert.deepEqual(brief(await assay.provenance.check()), [
      "paper.Rmd:4 828 computed",
      "paper.qmd:7 1233 computed",
      "parts/results.tex:2 40.2\\% computed",
    ]);
    await client.request("document/choose", { path: "README.md", checked: true });
    await client.request("document/choose", { path: "main.tex", checked: false });
    assert.deepEqual(await assay.provenance.documents(), ["README.md", "paper.Rmd", "paper.qmd"]);
  });

  it("decide the exit code of assay check", async () => {
    const script = [cell(ANALYSIS), "The south had 828.0 mm, not 5.5.", cell(ANALYSIS), "Done."];
    const project = await Project.create({ script, files: { "rain.csv": rain(855.5), "text/paper.md": PAPER } });
    const check = async (...args: string[]) => {
      const { exitCode, stdout, stderr } = await project.assay("check", ...args);
      return `${exitCode} ${stdout}${stderr}`.trim();
    };
    const run = () => project.assay("run", "--approval", "auto", "--env", "plain", "Go");
    assert.match(await check(), /^0 No document shows an artifact/);
    assert.match((await run()).stderr, /\[1 of 2 numbers computed; 5\.5 is unsourced\]/);
    assert.equal(await check(), "0 4 numbers in 1 document: 3 computed, 1 unsourced");
    assert.match(await check("--strict"), /^1 text\/paper\.md:4: 77\.7 is unsourced/);
    writeFileSync(join(project.workspace, "rain.csv"), rain(1555.5));
    await run();
    assert.match(
      await check("text/paper.md"),
      /^1 text\/paper\.md:3: 828\.0 is now 1178\.0\. It was computed before rain\.csv changed/,
    );
    assert.match(await check("absent.md"), /^2 .*absent\.md cannot be read/);
    assert.match(await check("paper.docx"), /^2 .*not a Markdown/);
  });
});
