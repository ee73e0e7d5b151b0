import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openProject } from "../provenance/project";
import { temporaryFolder } from "../support/folders";
import { SCIENCE_PYTHON } from "../support/toolchain";

const TABLES = `import contextlib, pandas as pd, polars as pl
wide = {f'measure_{n}': [1234.5] for n in range(28)}
tables = [pd.DataFrame(wide), pl.DataFrame(wide)]`;

const KEEP = `with open('kept.txt', 'w', encoding='utf-8') as file:
    for table in tables:
        print(table)
        text = str(table); print(len(text), file=file)
        print(table, f'{table}', [table], file=file)
        print(file.write(repr(table)))
        with contextlib.redirect_stdout(file): print(table)`;

describe("a wide table", () => {
  it("is whole where it is printed or displayed, and as in plain Python where its text is kept", async () => {
    const { run, read } = await openProject({ files: { "report.py": "def show(table):\n    print(table)\n" } });
    await run(`${TABLES}\nimport report`);
    const ways = ["print(T)", "print('Head:', T, sep='\\n')", "print(f'Head: {T}')", "print('a' + str(T))"];
    for (const way of [...ways, "report.show(T)", "T", "(T, 1)"]) {
      for (const table of ["tables[0]", "tables[1]"]) {
        const { stdout, value } = await run(way.replace("T", table));
        assert.match(`${stdout}${value}`, /measure_14\b/, `${way} of ${table}`);
      }
    }
    await run(KEEP);
    const cwd = temporaryFolder();
    execFileSync(SCIENCE_PYTHON, ["-c", `${TABLES}\n${KEEP}`], { cwd });
    assert.equal(read("kept.txt"), readFileSync(join(cwd, "kept.txt"), "utf8"));
    assert.doesNotMatch(read("kept.txt"), /measure_14\b/);
  });
});
