import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { installRPackage } from "../environments/packages";
import { openAssay } from "../support/assay";
import { temporaryFolder } from "../support/folders";
import { SCIENCE } from "../support/toolchain";

const R = { language: "r" } as const;

describe("R through the SDK", () => {
  it("runs a model's r fence, and tells it how far a failed cell got", async () => {
    const cell = "```r\nrows <- head(iris)\nstop('no luck')\n```";
    const { assay, server } = await openAssay({ script: [cell, "```r\nnrow(rows)\n```", "Six."] });
    assert.equal((await assay.run("Count the rows.")).content, "Six.");

    const [failed, resumed] = server.requests.slice(1).map(({ last }) => last);
    assert.match(failed!, /Error: no luck.*failed at line 2.*It set: rows \(data\.frame, length 6\)/s);
    assert.match(resumed!, /\[1\] 6/);
    assert.deepEqual(
      assay.provenance.generations().map(({ language }) => language),
      ["r"],
    );
  });

  it("records a file's inputs and packages, and reproduces it from the cells that it needs", async () => {
    const { assay } = await openAssay({ files: { "rain.csv": "year,mm\n2014,1232.8\n2015,1139.2\n" } });
    const cells = [
      'rain <- read.csv("rain.csv")',
      "unrelated <- 1",
      "set.seed(1); noisy <- function(x) x + runif(length(x))",
      "summary(rain); plot(rain)",
      "rain$mm <- noisy(rain$mm)",
      'write.csv(rain, "out.csv")',
    ];
    const ids: string[] = [];
    for (const code of cells) ids.push((await assay.execute(code, R)).cellId);

    const record = await assay.provenance.of("out.csv");
    assert.deepEqual([record?.cellId, record?.attribution, record?.environment.runtime], [ids[5], "observed", "r"]);
    assert.deepEqual(
      record?.inputs.map(({ path }) => path),
      ["rain.csv"],
    );
    assert.ok(record.environment.packages.ggplot2);
    const { verdict, cells: replayed, error } = await assay.provenance.reproduce("out.csv");
    assert.deepEqual([verdict, error, replayed], ["identical", null, [ids[0], ids[2], ids[4], ids[5]]]);
  });

  it("keeps a file that a cell rewrites, for replay and for Undo", async () => {
    const { assay, core, workspace } = await openAssay({ files: { "n.txt": "1\n", "results/.keep": "" } });
    const { cellId } = await assay.execute(
      `n <- scan("n.txt"); cat(n + 1, file = "n.txt"); writeLines("a", "results/a.txt"); readLines("results/a.txt")`,
      R,
    );
    assert.deepEqual(
      (await assay.provenance.of("n.txt"))?.inputs.map(({ path }) => path),
      ["n.txt"],
    );
    assert.equal((await assay.provenance.reproduce("n.txt")).verdict, "identical");
    await core.services.provenance.undo(cellId);
    assert.equal(readFileSync(join(workspace, "n.txt"), "utf8"), "1\n");
  });

  it("lists the packages of a library that a cell adds for later artifacts only", async () => {
    const { assay } = await openAssay();
    const library = JSON.stringify(installRPackage("tiny", "1.0", temporaryFolder()));
    await assay.execute('writeLines("a", "early.txt")', R);
    await assay.execute(`.libPaths(${library}); writeLines("a", "late.txt")`, R);
    const tinyOf = async (path: string) => (await assay.provenance.of(path))!.environment.packages.tiny;
    assert.deepEqual([await tinyOf("early.txt"), await tinyOf("late.txt")], [undefined, "1.0"]);
  });

  it("brings files back from a launcher's own folder, with their inputs and packages", async () => {
    const cwd = temporaryFolder({ "there.txt": "far\n" });
    const far = { type: "command", command: ["env", `PATH=${SCIENCE}/bin:/usr/bin:/bin`], python: "python", cwd };
    const { assay, workspace, print } = await openAssay({ env: "far", config: { launchers: { far } } });
    await print('dir.create("out"); writeLines(toupper(readLines("there.txt")), "out/é.txt")', R);

    assert.equal(readFileSync(join(workspace, "out", "é.txt"), "utf8"), "FAR\n");
    const record = (await assay.provenance.of("out/é.txt"))!;
    assert.deepEqual(
      record.inputs.map(({ path, sha256 }) => [path, sha256]),
      [["there.txt", createHash("sha256").update("far\n").digest("hex")]],
    );
    assert.ok(record.environment.packages.ggplot2);
    assert.deepEqual((await assay.execute("1", R)).artifacts, []);
  });
});
