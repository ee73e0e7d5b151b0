import assert from "node:assert/strict";
import * as fc from "fast-check";
import { openProject } from "./project";

const save = (expression: string) => `open('out.txt', 'w').write(repr(${expression}))`;

/** A cell that starts with `-` is one that the last cell does not need. */
const SESSIONS: Record<string, string[]> = {
  "a method": ["a = [1]", "-b = [2]", "a.append(2)", "-b.append(3)", "-print(len(a))", save("a")],
  "an alias": ["a = [1]", "b = a", "b.append(2)", save("a")],
  "an alias in a container": ["a = []", "box = {'k': a}", "box['k'].append(1)", save("a")],
  "a loop variable": ["rows = [[1], [2]]", "for row in rows:\n    row.append(0)", save("rows")],
  "a function's global": ["def f(): return k", "-k = 1", "k = 2", save("f()")],
  "a function that rebinds": ["n = 0\ndef bump():\n    global n\n    n += 1", "bump()", save("n")],
  "a function's argument": ["def fill(x): x.append(1)", "a = []", "fill(a)", save("a")],
  "a closure": [
    "def counter():\n    seen = []\n    return lambda: seen.append(1) or len(seen)\nc = counter()",
    "c()",
    save("c()"),
  ],
  "an object": ["class P:\n    n = 0\n    def up(self): self.n += 1", "p = P()", "p.up()", "-q = 1", save("p.n")],
  "an object's list": [
    "class P:\n    def __init__(self): self.rows = []\n    def note(self): self.rows.append(1)",
    "p = P()",
    "p.note()",
    "p.rows.reverse()",
    save("p.rows"),
  ],
  "a class attribute": ["class P: n = 0", "p = P()", "P.n = 5", save("p.n")],
  "an iterator": ["it = iter(range(9))", "next(it)", "for _ in zip(range(2), it): pass", save("next(it)")],
  "a seed": ["import random", "random.seed(1)", "random.random()", "-a = 1", save("random.random()")],
  "no draw where there is none": [
    "-a = sum([1])",
    "-import random\nb = random.random()",
    "import numpy.random as r\nc = r.default_rng(1)",
    save("c.random()"),
  ],
  "a global option": ["import decimal", "decimal.getcontext().prec = 3", save("decimal.Decimal(1) / 3")],
  "an environment variable": ["import os", "os.environ['K'] = 'v'", "-a = 1", save("os.getenv('K')")],
  "a module's state": ["import counter", "counter.bump()", save("counter.count")],
  "a conditional assignment": ["a = 1", "if a > 5:\n    a = 2", save("a")],
  "globals()": ["a = 1", "globals()['a'] += 1", save("a")],
  "a magic": ["a = 'x'", "-b = 1", "lines = !echo {a}", "%time c = lines * 2", save("c")],
  "the last value": ["a = 2", "a * 3", save("_")],
  "an array's view": ["import numpy as np", "a = np.zeros(4)", "b = a[:2]", "-print(a.sum())", "b += 1", save("a")],
  "a generator of numpy": [
    "import numpy as np",
    "rng = np.random.default_rng(0)",
    "rng.random()",
    save("rng.random()"),
  ],
  "a DataFrame": [
    "import pandas as pd",
    "df = pd.DataFrame({'a': [2, None, 1]})",
    "-df.describe()",
    "df.dropna(inplace=True)",
    "-other = df.sort_values('a')",
    "df.loc[0, 'b'] = 7.123",
    "pd.set_option('display.precision', 1)",
    "limit = 1",
    save("df.query('a > @limit')"),
  ],
  "a table of DuckDB": [
    "import duckdb",
    "duckdb.sql('create table t as select 1')",
    "-a = 1",
    save("duckdb.sql('from t').fetchall()"),
  ],
};

describe("slicing", () => {
  for (const [route, cells] of Object.entries(SESSIONS)) {
    it(`follows ${route}`, async () => {
      const counter = "count = 0\ndef bump():\n    global count\n    count += 1\n";
      const { runAll, identical } = await openProject({ files: { "counter.py": counter } });
      const ids = await runAll(...cells.map((code) => code.replace(/^-/, "")));
      const result = await identical("out.txt");
      assert.deepEqual(
        [result.scope, result.cells.map((id) => cells[ids.indexOf(id)])],
        ["slice", cells.filter((code) => !code.startsWith("-"))],
      );
    });
  }

  it("says which cells would rebuild a variable", async () => {
    const { runAll, core, provenance } = await openProject();
    const [made, , changed, last] = await runAll("a = [1]", "b = 2", "a.append(2)", "c = b");
    const { generationId } = provenance.generations()[0]!;
    assert.deepEqual(await core.services.provenance.cellsThatBuild({ generationId, asOfCellId: last!, name: "a" }), [
      made,
      changed,
    ]);
  });

  it("gives the same bytes from the slice as from the whole history, in generated sessions", async function () {
    this.timeout(600_000);
    const { assay, provenance } = await openProject();
    let sessions = 0;
    let leftOut = 0;
    const property = fc.asyncProperty(
      fc.array(cellOfSession, { minLength: 8, maxLength: 16 }),
      list,
      async (cells, name) => {
        const sessionKey = `session-${(sessions += 1)}`;
        // The session itself is the whole history.
        const all = [...PRELUDE, ...cells, save(name)];
        for (const code of all) await assay.execute(code, { sessionKey });
        await assay.kernels.restart({ sessionKey });
        const { verdict, scope, cells: replayed } = await provenance.reproduce("out.txt");
        assert.deepEqual([verdict, scope], ["identical", "slice"], all.join("\n# %%\n"));
        leftOut += all.length - replayed.length;
      },
    );
    await fc.assert(property, {
      seed: Number(process.env.SEED ?? 20_260_101),
      numRuns: Number(process.env.RUNS ?? 20),
      endOnFailure: true,
    });
    assert.ok(leftOut > sessions, "the slices left out almost nothing");
  });
});

const PRELUDE = [
  "import json, random",
  "random.seed(0)",
  "a = [1]",
  "b = [2]",
  "c = [3]",
  "n = 1",
  "m = 2",
  "box = {'k': [4]}",
  "class Bag:\n    def __init__(self): self.items = [5]\n    def put(self, x): self.items.append(x)\n    def peek(self): return self.items",
  "obj = Bag()",
  "def f(): return 0",
  "it = iter(range(1000))",
  "open('x.json', 'w').write('[6]')",
];

const list = fc.constantFrom("a", "b", "c", "box['k']", "obj.items");
const number = fc.constantFrom("n", "m");
const value = fc.oneof(
  number,
  list.map((name) => `sum(${name})`),
  fc.constantFrom("f()", "next(it)", "random.randrange(99)", "7"),
);

const statement = fc
  .tuple(list, list, number, value)
  .chain(([x, y, k, v]) =>
    fc.constantFrom(
      `${x} = [${v}]`,
      `${x} = ${y}`,
      `${x} = ${y}[:]`,
      `${x}, ${y} = ${y}, ${x}`,
      `${x} = ${y} if ${k} % 2 else ${x}`,
      `${x} = max([${x}, ${y}], key=sum)`,
      `${x} = obj.peek()`,
      `obj.put(${v})`,
      `${x}.append(${v})`,
      `${x} += [${v}]`,
      `${x}[0] = ${v}`,
      `random.shuffle(${x})`,
      `random.seed(${v})`,
      `${k} = ${v}`,
      `${k} += ${v}`,
      `if ${v} % 2:\n    ${k} = 0`,
      `for item in (${x}, ${y}):\n    item.append(${k})`,
      `def f(): return sum(${x}) + ${k}`,
      `def f():\n    ${x}.append(1)\n    return 1`,
      `def f(kept=${x}):\n    kept.append(2)\n    return len(kept)`,
      `def f():\n    global ${k}\n    ${k} += 1\n    return ${k}`,
      `f = lambda: ${k}`,
      `f = ${x}.__len__`,
      `with open('x.json', 'w') as file:\n    json.dump(${x}, file)`,
      `with open('x.json') as file:\n    ${x} = json.load(file)`,
      `print(${x}, ${k})`,
      "1 / 0",
    ),
  );

const cellOfSession = fc.array(statement, { minLength: 1, maxLength: 2 }).map((statements) => statements.join("\n"));
