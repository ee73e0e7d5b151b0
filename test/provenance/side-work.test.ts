import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { needs } from "../support/needs";
import { runExport } from "./exported";
import { openProject } from "./project";

const FILES = { "a.txt": "a\n", "b.txt": "b\n" };
const CODE = {
  python: {
    read: "a = open('a.txt').read()\nb = open('b.txt').read()\nassert a == 'a\\n'",
    write: [
      "import matplotlib.pyplot as plt, random",
      "plt.plot([len(a), random.random()])",
      "for _ in b:\n    open('b.out', 'a').write(b)  # a comment",
      "import os, pathlib\npathlib.Path('b.tmp').write_text(b)\nos.remove('b.tmp')",
      "note = b + '''\nlong'''",
      "plt.title(random.random())\nplt.savefig('a.out', format='png')",
      "b.upper()",
    ].join("\n"),
  },
  r: {
    read: "a <- readLines('a.txt')\nb <- readLines('b.txt')\nstopifnot(a == 'a')",
    write: "for (n in 1:2) {\n  writeLines(b, 'b.out')\n} # a comment\nwriteLines(c(a, runif(1)), 'a.out')\ntoupper(b)",
  },
};

describe("a statement that the result does not rest on", () => {
  for (const language of ["python", "r"] as const) {
    it(`may lose its input, in a replay and an export, in ${language}`, async () => {
      if (language === "r") needs("R");
      const { run, identical, provenance, record, workspace, write } = await openProject({ files: FILES });
      await run(CODE[language].read, { language });
      await run(CODE[language].write, { language });
      rmSync(join(workspace, "b.txt"));

      const { scope, warnings } = await identical("a.out");
      assert.equal(scope, "slice");
      assert.match(warnings.join("\n"), /Line 2 of the cell \w+ failed\. The result does not rest on it/);
      const hashOf = await runExport(await provenance.export({ path: "a.out" }, "script"), { "a.txt": "a\n" });
      assert.equal(hashOf("a.out"), (await record("a.out")).sha256);

      assert.equal((await provenance.reproduce("b.out")).verdict, "failed");
      // A check of the result's own data still stops the replay.
      write("a.txt", "c\n");
      assert.equal((await provenance.reproduce("a.out")).verdict, "failed");
    });
  }
});
