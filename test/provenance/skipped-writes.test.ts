import assert from "node:assert/strict";
import { open, openMarked } from "./marks";

const MODULE = `OUT = 'constant.txt'
def keep(target, n):
    if n > 2: replace(target); replace(OUT)
def replace(path):
    with open(path, 'w') as file: file.write('1')
`;

describe("what the code passed over", () => {
  it("puts a file in doubt once the data behind the choice changes, and a replay makes the choice again", async () => {
    const { run, runAll, put, expect, why, provenance } = await open({ "k.txt": "2", "keeping.py": MODULE });
    const names = ["branch", "call", "loop", "path", "tried", "early", "module", "constant", "shell", "read"].map(
      (name) => `${name}.txt`,
    );
    await runAll(
      `from pathlib import Path\nfor name in ${JSON.stringify(names)}: save(name, 0)`,
      "save('before.txt', open('early.txt').read())",
      "k = int(open('k.txt').read())",
      "if k > 2: save('branch.txt', 1)",
      "def keep(name, n):\n    if n <= 2: return\n    save(name, n)\nkeep('call.txt', k)",
      "for n in range(2, k): save('loop.txt', n)",
      "k > 2 and (Path('.') / 'path.txt').write_text('1')",
      "try: save('tried.txt', 1 / (k - 2))\nexcept ZeroDivisionError: pass",
      "import keeping\nkeeping.keep('module.txt', k)",
      "if k > 2:\n    !sort read.txt > shell.txt",
      "if k > 2: print(open('read.txt').read())",
      "if int(open('early.txt').read()) + k > 2: save('early.txt', 1)",
      "save('after.txt', open('branch.txt').read())",
    );
    await expect("current", ...names, "before.txt", "after.txt");
    assert.equal((await provenance.reproduce("branch.txt")).verdict, "identical");

    put("k.txt", "3");
    await expect("unknown", "branch.txt", "call.txt", "loop.txt", "path.txt", "tried.txt", "early.txt", "after.txt");
    await expect("unknown", "module.txt", "constant.txt", "shell.txt");
    await expect("current", "read.txt", "before.txt");
    assert.match(await why("branch.txt"), /A write that the code passed over may rest on k\.txt, which has changed/);
    for (const path of ["branch.txt", "after.txt"]) {
      assert.equal((await provenance.reproduce(path)).verdict, "different", path);
    }

    put("k.txt", "1");
    await run("k = int(open('k.txt').read())");
    await run("if k > 2: save('branch.txt', 1)");
    await expect("current", "branch.txt");
  });

  it("counts for a figure, a seeded stream, a database, a listing and a probe", async () => {
    const { runAll, put, expect } = await open({ "k.txt": "2", "parts/a.txt": "" });
    await runAll(
      "import os, random, sqlite3, sys, matplotlib.pyplot as plt\nk = int(open('k.txt').read())",
      "plt.plot([1, 2])\nif k > 2: plt.axhline(1.5)\nplt.savefig('line.png')",
      "plt.plot([1, 2])\nlist(map(plt.axhline, range(2, k)))\nplt.savefig('mapped.png')",
      "plt.plot([1, 2])\nif k > 2: print(k)\nplt.savefig('plain.png')",
      "random.seed(1)\nif k > 2: random.random()\nsave('drawn.txt', random.random())",
      "con = sqlite3.connect('rows.db')\ncon.execute('create table t as select 3 as a')\ncon.commit()",
      "con.execute(f'delete from t where a = {k}')\ncon.commit()\ncon.close()",
      "if k > 2: save('parts/b.txt', 1)",
      "save('listed.txt', os.listdir('parts'))\nsave('probed.txt', os.path.exists('parts/b.txt'))",
      "import logging\nlog = logging.getLogger('run')\nlog.addHandler(logging.FileHandler('run.log'))\nlog.warning('a')",
      "if k > 2: log.warning('many')",
      // These two are reached without being named, on any data.
      "from matplotlib.backends.backend_pdf import PdfPages\npages = PdfPages('pages.pdf')",
      "plt.plot([1, k])\npages.savefig()\npages.close()",
      "shown, sys.stdout = sys.stdout, open('printed.txt', 'w')\nprint(k)\nsys.stdout.close()\nsys.stdout = shown",
    );
    const stale = ["line.png", "mapped.png", "drawn.txt", "pages.pdf", "printed.txt"];
    const unknown = ["rows.db", "listed.txt", "probed.txt", "run.log"];
    await expect("current", ...stale, ...unknown);
    put("k.txt", "3");
    await expect("stale", ...stale);
    await expect("unknown", ...unknown);
    await expect("current", "plain.png");
  });

  it("counts in R too", async () => {
    const { r, put, expect } = await openMarked({ "k.txt": "2\n" });
    await r("for (name in c('a.txt', 'b.txt', 'c.txt')) writeLines('0', name)");
    await r("k <- as.integer(readLines('k.txt'))\nfolder <- '.'");
    await r("if (k > 2) write.csv(cars[, 1], file.path(folder, 'a.txt'))");
    await r("keep <- function(name) if (k > 2) writeLines('1', name)\nkeep('b.txt')");
    await r("if (k > 2) print(readLines('c.txt'))");
    await r("png('line.png')\nplot(1:2)\nif (k > 2) abline(h = 1.5)\ndev.off()");
    await r("sink('sunk.txt')\nprint(1)\nif (k > 2) print('many')\nsink()");
    await r("set.seed(1)\nif (k > 2) runif(1)\nwriteLines(format(runif(1)), 'drawn.txt')");
    await expect("current", "a.txt", "b.txt", "c.txt", "line.png", "drawn.txt");
    put("k.txt", "3\n");
    await expect("stale", "line.png", "drawn.txt");
    await expect("unknown", "a.txt", "b.txt", "sunk.txt");
    await expect("current", "c.txt");
  });
});
