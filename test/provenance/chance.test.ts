import assert from "node:assert/strict";
import { needs } from "../support/needs";
import { NEWEST_PYTHON, OLDEST_PYTHON, TORCH_PYTHON } from "../support/toolchain";
import { runExport } from "./exported";
import { children, openProject } from "./project";

type Project = Awaited<ReturnType<typeof openProject>>;
const UNSEEDED = /The code is unseeded/;
const save = (path: string, value: string) => `open('${path}', 'w').write(repr(${value}))`;
const saveInR = (path: string, value: string) => `writeLines(format(unlist(${value}), digits = 15), '${path}')`;

/** In a replay of the slice alone, and in a script that runs without Assay. */
async function assertRepeats({ identical, provenance, record }: Project, path: string) {
  const result = await identical(path);
  assert.equal(result.scope, "slice");
  const hashOf = await runExport(await provenance.export({ path }, "script"));
  assert.equal(hashOf(path), (await record(path)).sha256);
  return { cells: result.cells, notes: result.warnings.join("\n") };
}

function assertDistinct(text: string, count: number) {
  assert.equal(new Set(text.match(/0\.\d{6,}|\d\.\d+e-\d+/g)).size, count, text);
}

describe("chance in Python", () => {
  it("is new each time a cell runs, and the same in a replay and an export that leave out other draws", async () => {
    const project = await openProject();
    const draws = [
      "random.random()",
      "random.Random().random()",
      "np.random.rand()",
      "np.random.default_rng().random()",
      "np.random.RandomState().rand()",
      "np.random.SeedSequence().entropy",
      "pd.Series(range(99)).sample(9).tolist()",
      "pl.Series(range(99)).sample(9).to_list()",
      "pl.select(pl.int_range(99).shuffle()).to_series().to_list()",
      "train_test_split(range(99))[1]",
    ];
    const code = `a = [${draws.join(", ")}]; b = random.random()\n\nc = random.random()\n`;
    const imports =
      "import random, numpy as np, pandas as pd, polars as pl\nfrom sklearn.model_selection import train_test_split";
    const [first, left] = await project.runAll(imports, `${code}old = a`.replaceAll(/\b([abc])\b/g, "$1$1"));
    const last = await project.run(code + save("out.txt", "[a, b, c, list(set('abcdefghijklmnop'))]"));
    const same = await project.run("[x == y for x, y in zip(a, old)].count(True), len({a[0], b, c})");
    assert.equal(same.value, "(0, 3)");
    const { cells, notes } = await assertRepeats(project, "out.txt");
    assert.deepEqual(cells, [first, last.cellId], `without ${left}`);
    assert.match(notes, UNSEEDED);
  });

  it("leaves the code's own seeds and saved states as plain Python has them", async () => {
    const project = await openProject();
    const { run, runAll, read } = project;
    await runAll(
      "import random, numpy as np\nstate = random.getstate()",
      "a = random.random()",
      "random.setstate(state)",
      "assert random.random() == a",
      "random.seed(1)\nnp.random.mtrand._rand.seed(1)",
      "random.random(), np.random.rand()",
      save("own.txt", "[random.random(), np.random.rand(), np.random.RandomState(2).rand()]"),
    );
    assert.equal(read("own.txt"), "[0.8474337369372327, 0.7203244934421581, 0.43599490214200376]");
    await assertRepeats(project, "own.txt");

    await runAll("random.seed()\nnp.random.seed(None)", save("anew.txt", "[random.random(), np.random.rand()]"));
    assert.match((await assertRepeats(project, "anew.txt")).notes, UNSEEDED);
    await project.assay.kernels.restart();
    await run(
      `import numpy as np\nnp.random.seed(1)\n${save("seeded.txt", "[np.random.RandomState(2).rand(), np.random.rand()]")}`,
    );
    assert.doesNotMatch((await project.identical("seeded.txt")).warnings.join(), UNSEEDED);
  });

  it("imports no library to seed it, gives each generation its own seed, and lets PYTHONHASHSEED win", async () => {
    const { run, assay, write } = await openProject();
    assert.equal((await run("import sys\n{'random', 'numpy', 'polars'} & set(sys.modules)")).value, "set()");
    const before = (await run("hash('a')")).value;
    await assay.kernels.restart();
    assert.notEqual((await run("hash('a')")).value, before);
    write(".env", "PYTHONHASHSEED=0\n");
    await assay.kernels.restart();
    assert.equal((await run("import sys\nsys.flags.hash_randomization")).value, "0");
  });

  const POOLS = {
    "forked pools": [
      "with mp.Pool(2) as pool: got = pool.map(draw, range(4), 1) + [pool.apply(draw, [0])]",
      "with ProcessPoolExecutor(2) as pool: got += pool.map(draw, range(3))",
    ],
    joblib: ["from joblib import Parallel, delayed", "got = Parallel(2)(delayed(draw)(n) for n in range(8))"],
  };
  for (const [name, lines] of Object.entries(POOLS)) {
    it(`gives each task of ${name} numbers of its own, whichever process takes it`, async () => {
      needs("POSIX");
      const project = await openProject();
      await project.runAll(
        "import multiprocessing as mp, os, random, time, numpy as np\n" +
          "from concurrent.futures import ProcessPoolExecutor\n" +
          "def draw(n):\n    time.sleep(os.urandom(1)[0] / 1e4)\n" +
          "    return random.random(), np.random.rand(), np.random.default_rng().random()",
        [...lines, save("out.txt", "got")].join("\n"),
      );
      assertDistinct(project.read("out.txt"), 24);
      assert.match((await assertRepeats(project, "out.txt")).notes, UNSEEDED);
    });
  }

  it("repeats the numbers of spawned processes", async () => {
    const { run, identical, read } = await openProject();
    await run(
      "import multiprocessing as mp, random\ndef draw(n): return random.random()\n" +
        `with mp.get_context('spawn').Pool(2) as pool: got = pool.map(draw, range(4))\n${save("out.txt", "got")}`,
    );
    assertDistinct(read("out.txt"), 4);
    await identical("out.txt");
  });

  it("repeats a child's numbers, and those of a statement that failed", async () => {
    const child = `import random\n${save("child.txt", "[x, random.random(), list(set('abcdefghijkl'))]")}`;
    const project = await openProject({ script: children({ "task-draw": child }) });
    await project.assay.execute("import random\nx = []\nfor n in (1, 0): x.append(random.random() / n)");
    await project.run(
      `random.seed(1)\nhost.delegate('task-draw', share=['x'])\n${save("out.txt", "[open('child.txt').read(), random.random()]")}`,
    );
    assert.doesNotMatch(project.read("child.txt"), /0\.134364/);
    await assertRepeats(project, "out.txt");
  });

  it("starts afresh after a restore, and carries a generator on", async () => {
    const project = await openProject();
    const { kernels } = project.assay;
    await project.run("import random\nrandom.seed(1)\nown = random.Random()\nfirst = own.random()");
    await kernels.checkpoint();
    await kernels.restart();
    await kernels.restore();
    await project.run(save("out.txt", "[first, own.random(), random.random(), list(set('abcdefghijkl'))]"));
    assert.doesNotMatch(project.read("out.txt"), /0\.134364/);
    await assertRepeats(project, "out.txt");
  });

  it("repeats in a notebook", async () => {
    needs("Jupyter");
    const { runAll, provenance, record } = await openProject();
    await runAll("%%time\nimport random\n%time a = random.random()", save("out.txt", "[a, random.random()]"));
    const hashOf = await runExport(await provenance.export({ path: "out.txt" }, "notebook"));
    assert.equal(hashOf("out.txt"), (await record("out.txt")).sha256);
  });

  it("repeats on the oldest and the newest Python", async () => {
    for (const env of [OLDEST_PYTHON, NEWEST_PYTHON]) {
      const { run, identical } = await openProject({ env });
      await run(
        "import multiprocessing as mp, random\ndef draw(n): return random.Random().random()\n" +
          `with mp.Pool(2) as pool: got = pool.map(draw, range(4))\n${save("out.txt", "[got, list(set('abcdefghijkl'))]")}`,
      );
      assert.match((await identical("out.txt")).warnings.join(), UNSEEDED);
    }
  });

  it("repeats PyTorch's numbers, and leaves its seeds alone", async () => {
    needs("POSIX");
    const { runAll, identical, read } = await openProject({ env: TORCH_PYTHON });
    await runAll(
      "import torch\ndrawn = torch.rand(2).tolist()\ntorch.manual_seed(0)",
      save("out.txt", "[torch.rand(1).item(), drawn]"),
    );
    assert.match(read("out.txt"), /^\[0\.496256/);
    assert.match((await identical("out.txt")).warnings.join(), UNSEEDED);
  });

  it("says of a record from before seeds that it has none", async () => {
    const { run, provenance, write } = await openProject();
    await run(`import random\n${save("out.txt", "random.random()")}`);
    const record = await provenance.exportRecord("out.txt");
    write("new.json", record);
    write(
      "old.json",
      JSON.stringify(
        JSON.parse(record, (key, value) => (key === "seed" ? undefined : value)),
        (key, value) => (key === "chance" ? undefined : value),
      ),
    );
    assert.equal((await provenance.reproduce("new.json")).verdict, "identical");
    const { verdict, warnings } = await provenance.reproduce("old.json");
    assert.equal(verdict, "different");
    assert.match(warnings.join(), /likely cause is unseeded chance.*from before Assay kept seeds/);
  });

  it("never repeats the system's own chance, and names it", async () => {
    const { run, provenance } = await openProject();
    const sources = ["os.urandom(9)", "secrets.token_hex()", "uuid.uuid4()", "random.SystemRandom().random()"];
    for (const [index, source] of sources.entries()) {
      await run(`import os, random, secrets, uuid\n${save(`${index}.txt`, source)}`);
      const { verdict, warnings } = await provenance.reproduce(`${index}.txt`);
      assert.equal(verdict, "different");
      assert.match(warnings.join(), /likely cause is chance that no seed controls/);
    }
  });
});

describe("chance in R", () => {
  beforeEach(() => needs("R"));

  it("is new each time, and the same in a replay and an export that leave out other draws", async () => {
    const project = await openProject();
    const r = (code: string) => project.run(code, { language: "r" });
    await r("left_out <- runif(1)");
    const last = await r(
      "a <- runif(1); b <- runif(1)\nforks <- parallel::mclapply(1:4, function(n) runif(1), mc.cores = 2)\n" +
        `jittered <- withr::with_seed(1, runif(1))\n${saveInR("out.txt", "list(a, b, forks, runif(1))")}`,
    );
    assertDistinct(project.read("out.txt"), 7);
    await r("stopifnot(a != left_out)");
    const { cells, notes } = await assertRepeats(project, "out.txt");
    assert.deepEqual(cells, [last.cellId]);
    assert.match(notes, UNSEEDED);
  });

  it("gives each node of a cluster its own numbers, and forgets a seed at a restore", async () => {
    const project = await openProject();
    const { kernels } = project.assay;
    const r = (code: string) => project.run(code, { language: "r" });
    await r("set.seed(1)\nfirst <- runif(1)");
    await kernels.checkpoint({ language: "r" });
    await kernels.restart({ language: "r" });
    await kernels.restore({ language: "r" });
    await r(
      "draw <- function(nodes) {\n  on.exit(parallel::stopCluster(nodes))\n  parallel::clusterEvalQ(nodes, runif(1))\n}\n" +
        "got <- c(draw(parallel::makeCluster(2)), draw(parallel::makeForkCluster(2)))\n" +
        saveInR("out.txt", "list(first, got, runif(1))"),
    );
    assertDistinct(project.read("out.txt"), 6);
    await assertRepeats(project, "out.txt");
  });

  it("leaves the code's own seeds and saved states as plain R has them", async () => {
    const project = await openProject();
    const r = (code: string) => project.run(code, { language: "r" });
    await r("old <- .Random.seed\na <- runif(1)\n.Random.seed <- old\nstopifnot(runif(1) == a)");
    await r("set.seed(1)");
    await r("runif(1)");
    await r(saveInR("own.txt", "runif(1)"));
    assert.match(project.read("own.txt"), /^0\.3721238/);
    const { cells, notes } = await assertRepeats(project, "own.txt");
    assert.equal(cells.length, 3);
    assert.doesNotMatch(notes, UNSEEDED);
  });
});
