// Faults that users meet with environments, through the SDK. Each claim about an interpreter is put to a cell.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { openAssay } from "../support/assay";
import { makeVenv, SCIENCE_RSCRIPT } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { needs } from "../support/needs";
import { SCIENCE } from "../support/toolchain";
import { installRPackage } from "./packages";

const R = { language: "r" } as const;
const PREFIX = "import sys; print(sys.prefix)";

describe("the selected environment", () => {
  const inherited = { ...process.env };
  afterEach(() => {
    for (const name of Object.keys(process.env)) if (!(name in inherited)) delete process.env[name];
    Object.assign(process.env, inherited);
  });

  it("is the one of two venvs on one Python that cells and their subprocesses use", async () => {
    const [chosen, other] = [makeVenv(undefined, { "only_here.py": "" }), makeVenv()];
    const { assay, print } = await openAssay({ env: chosen.root });
    const code = `import only_here, subprocess\n_ = subprocess.run(["python", "-c", "import only_here; ${PREFIX}"])`;
    assert.equal(await print(code), chosen.root);

    await assay.environments.use(other.interpreter);
    assert.equal((await assay.execute(code)).error?.name, "ModuleNotFoundError");
    const recorded = assay.provenance.generations().map(({ environment }) => environment.interpreter);
    assert.deepEqual(recorded.sort(), [chosen.interpreter, other.interpreter].sort());
  });

  it("may lie, with the workspace, under a path with spaces, accents and brackets", async () => {
    const workspace = join(temporaryFolder(), "my études", "数据 (1)");
    const { root } = makeVenv(join(workspace, "env (a)"));
    const { assay, print } = await openAssay({ workspace, env: "env (a)" });
    assert.equal(await print(PREFIX), root);

    const written = await assay.execute('open("résumé 1.txt", "w").write("é")');
    assert.deepEqual(
      written.artifacts.map(({ path }) => path),
      ["résumé 1.txt"],
    );
    assert.equal((await assay.provenance.of("résumé 1.txt"))?.environment.environmentRoot, root);
  });

  it("may have its workspace under such a path in R too", async () => {
    needs("R");
    const workspace = join(temporaryFolder({ "my études/数据 (1)/résumé 1.txt": "é" }), "my études", "数据 (1)");
    const { assay, print } = await openAssay({ workspace });
    await assay.environments.use(SCIENCE_RSCRIPT);
    const printed = await print('cat(getwd(), readLines("résumé 1.txt", warn = FALSE))', R);
    assert.equal(printed, `${workspace.replaceAll(sep, "/")} é`);
  });

  it("wins in a shell whose rc files put another Python first", async () => {
    needs("a POSIX shell");
    const [chosen, other] = [makeVenv(), makeVenv()];
    const rc = `export PATH='${other.bin}':$PATH\n`;
    const home = temporaryFolder({ ".bashrc": rc, ".profile": rc, ".zshenv": rc });
    Object.assign(process.env, {
      HOME: home,
      SHELL: "/bin/bash",
      BASH_ENV: join(home, ".bashrc"),
      ENV: join(home, ".bashrc"),
    });
    const { print } = await openAssay({ env: chosen.root });
    const command = `python -c '${PREFIX}'`;
    const code = `import os, subprocess\n!${command}\nos.system("${command}")\n_ = subprocess.run(["bash", "-c", "${command}"])`;
    assert.deepEqual((await print(code)).split("\n"), Array(3).fill(chosen.root));
  });

  it("has its activation scripts run, although it has none of conda's records", async () => {
    needs("a POSIX prefix");
    const { root } = makeVenv();
    const scripts = join(root, "etc", "conda", "activate.d");
    mkdirSync(scripts, { recursive: true });
    writeFileSync(join(scripts, "grids.sh"), 'export GRIDS="$CONDA_PREFIX/share"\n');
    const { print } = await openAssay({ env: root });
    assert.equal(await print('import os; print(os.environ["GRIDS"])'), join(root, "share"));
  });

  it("lends the tools in its bin to a subprocess and to that one's subprocess", async () => {
    needs("a POSIX shell");
    const { root, bin } = makeVenv();
    writeFileSync(join(bin, "only-here"), "#!/bin/sh\necho found\n", { mode: 0o755 });
    const { print } = await openAssay({ env: root });
    assert.equal(await print(`import os\n_ = os.system("only-here; sh -c 'sh -c only-here'")`), "found\nfound");
  });

  const damages: Record<string, (venv: ReturnType<typeof makeVenv>) => void> = {
    "was deleted": ({ root }) => rmSync(root, { recursive: true }),
    "has lost its pyvenv.cfg": ({ root }) => rmSync(join(root, "pyvenv.cfg")),
    "has a dangling link for python": ({ interpreter }) => {
      rmSync(interpreter);
      symlinkSync("/nowhere/python", interpreter);
    },
  };
  for (const [damage, inflict] of Object.entries(damages)) {
    it(`is named in an error when it ${damage}, and nothing else runs`, async () => {
      if (damage.includes("link")) needs("links");
      const venv = makeVenv(join(temporaryFolder(), "thesis"));
      const { assay, print, workspace } = await openAssay({ env: venv.root });
      await print("1");
      await assay.kernels.restart();
      inflict(venv);

      await assert.rejects(assay.execute('open("ran", "w")'), /thesis.*Select Environment/);
      assert.equal(existsSync(join(workspace, "ran")), false);
      assert.equal(assay.provenance.generations().length, 1);
    });
  }

  it("keeps its kernel and variables when the next one's worker fails to start", async () => {
    const [good, bad] = [makeVenv(), makeVenv(undefined, { "broken.pth": "import os; os._exit(3)" })];
    const { assay, print } = await openAssay({ env: good.root });
    await print("kept = 42");
    await assay.environments.use(bad.root);
    await assert.rejects(assay.execute("kept"), /did not start/);

    await assay.environments.use(good.root);
    assert.equal(await print("print(kept)"), "42");
    assert.equal(assay.provenance.generations().length, 1);
  });

  it("tells the user of an activation script that failed", async () => {
    needs("a POSIX prefix");
    const root = temporaryFolder({
      "conda-meta/history": "",
      "etc/conda/activate.d/licence.sh": "echo expired >&2; false",
    });
    mkdirSync(join(root, "bin"));
    symlinkSync(makeVenv().interpreter, join(root, "bin", "python"));
    const { assay, events } = await openAssay({ env: root });
    assert.match((await assay.execute("1")).note ?? "", /was not fully activated/);
    assert.match(JSON.stringify(events), /was not fully activated: \S+licence\.sh ended with status 1\. expired/);
  });

  it("has the R library that wins over the user's own", async () => {
    needs("a POSIX prefix");
    process.env.R_LIBS_USER = installRPackage("R6", "99.0", temporaryFolder());
    const { assay, print } = await openAssay({ env: SCIENCE });
    const own = /^Version: (.*)/m.exec(readFileSync(join(SCIENCE, "lib/R/library/R6/DESCRIPTION"), "utf8"))?.[1];
    const code = 'cat(getNamespaceVersion("R6"))';
    assert.equal(await print(code, R), own);

    const prefix = temporaryFolder();
    mkdirSync(join(prefix, "bin"));
    symlinkSync(SCIENCE_RSCRIPT, join(prefix, "bin", "Rscript"));
    installRPackage("R6", "77.0", join(prefix, "lib", "R", "library"));
    await assay.environments.use(prefix);
    assert.equal(await print(code, R), "77.0");
  });

  it("for R is chosen apart from Python, which keeps its variables and serves R's subprocesses", async () => {
    needs("a POSIX prefix");
    const roots = temporaryFolder();
    process.env.ASSAY_ENV_ROOTS = roots;
    const { root } = makeVenv(join(roots, "py"));
    mkdirSync(join(roots, "r-only", "bin"), { recursive: true });
    const wrapper = `#!/bin/sh\nWRAPPED=yes exec '${SCIENCE_RSCRIPT}' "$@"\n`;
    writeFileSync(join(roots, "r-only", "bin", "Rscript"), wrapper, { mode: 0o755 });
    const { assay, print } = await openAssay({ env: "py" });
    await print("kept = 42");

    assert.equal((await assay.environments.use("r-only")).language, "r");
    assert.equal(await print('cat(Sys.getenv("WRAPPED"))', R), "yes");
    assert.equal(await print("print(kept)"), "42");
    const names = assay.provenance.generations().map(({ environment }) => environment.environmentName);
    assert.deepEqual(names.sort(), ["py", "r-only"]);
    assert.equal(await print(`system("python -c '${PREFIX}'")`, R), root);
  });
});
