import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { describeState } from "../../src/protocol/artifact-state";
import { temporaryFolder } from "../support/folders";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { openProject } from "./project";
import { CASES, MODULES, PRELUDE } from "./trail-cases";

const [BEFORE, AFTER] = ["a\n2\n", "a\n3\n"];

/** Runs each case on both tables, with no Assay, and says whether the results differ. */
const ORACLE = `
def results(cells):
    import re, runpy
    for table in ${JSON.stringify([BEFORE, AFTER])}:
        with open(re.match("IN = '(.*)'", cells[0])[1], 'w') as file: file.write(table)
        for name in ('loaders', 'config'): sys.modules.pop(name, None)
        for cell in cells:
            if cell.startswith('%run'):
                sys.argv = cell.format(**globals()).split()[1:]
                globals().update({n: v for n, v in runpy.run_path(sys.argv[0]).items() if n[:2] != '__'})
                continue
            try: exec(cell, globals())
            except (ZeroDivisionError, KeyError, NameError):
                if cell is cells[-1]: raise
        yield open(re.match("save.'(.*?)'", cells[-1])[1]).read()
import json
print(json.dumps([len(set(results(cells))) > 1 for cells in json.load(sys.stdin)]))
`;

describe("the trail from a file to a result", () => {
  it("is there just when plain Python gives another result for another file", async () => {
    const cases = Object.entries(CASES).map(([name, cells], at) => ({
      name,
      input: `${at}.csv`,
      output: `${at}.txt`,
      cells: [
        `IN = '${at}.csv'\nOTHER = 'other.csv'\nk = number(IN)`,
        ...cells.slice(0, -1),
        `save('${at}.txt', (${cells.at(-1)}))`,
      ],
    }));
    const files = {
      ...MODULES,
      "other.csv": "a\n7\n",
      ...Object.fromEntries(cases.map(({ input }) => [input, BEFORE])),
    };
    const depends: boolean[] = JSON.parse(
      execFileSync(SCIENCE_PYTHON, ["-W", "ignore", "-c", PRELUDE + ORACLE], {
        cwd: temporaryFolder(files),
        input: JSON.stringify(cases.map(({ cells }) => cells)),
        encoding: "utf8",
      }),
    );
    const { assay, run, record, write } = await openProject({ files });
    await run(PRELUDE);
    const wrong: string[] = [];
    for (const [at, { name, input, output, cells }] of cases.entries()) {
      for (const code of cells) await assay.execute(code);
      const fresh = await record(output);
      if (fresh.state !== "current") wrong.push(`${name}: at first ${describeState(fresh)}`);
      write(input, AFTER);
      const later = await record(output);
      if ((later.state !== "current") !== depends[at]) wrong.push(`${name}: ${describeState(later)}`);
      write(input, BEFORE);
    }
    assert.deepEqual(wrong, []);
  }).timeout(240_000);
});
