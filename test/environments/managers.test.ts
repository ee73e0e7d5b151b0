// Each manager makes an environment, Assay finds it and installs into it, and a cell says where it ran.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { EnvironmentCatalog } from "../../src/core/environments/catalog";
import { versionsOf } from "../../src/core/environments/packages";
import type { Environment } from "../../src/protocol/environment";
import { makeVenv, SCIENCE_RSCRIPT } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { needs, WINDOWS } from "../support/needs";
import { SCIENCE, SCIENCE_PYTHON, tool } from "../support/toolchain";
import { printedOn } from "./cells";
import { makeRPackage, makeWheel } from "./packages";
import { CONDA, User } from "./user";

const { signal } = new AbortController();

async function install(catalog: EnvironmentCatalog, environment: Environment, ...packages: string[]) {
  const plan = await catalog.planInstall(environment, packages);
  await plan.run({ signal, onOutput() {} });
  return plan.command;
}

/** A cell imports the module from inside the prefix, which is also its `sys.prefix`, and the catalog lists it. */
async function assertInstalled(catalog: EnvironmentCatalog, environment: Environment, module: string) {
  const code = `import sys, ${module}; print(sys.prefix, ${module}.__file__.startswith(sys.prefix))`;
  assert.equal(await printedOn(catalog, environment, code), `${environment.root} True`);
  assert.equal((await catalog.packages(environment))[module], "1.0");
}

describe("environment managers", () => {
  it("venv: installs with its own pip", async () => {
    const user = new User({ tools: [tool("uv")] });
    await user.run(SCIENCE_PYTHON, "-m", "venv", "venv");
    user.write("pip.py", "raise SystemExit('the workspace stood in for pip')");
    const catalog = user.catalog();
    const environment = (await catalog.default())!;
    assert.match(
      await install(catalog, environment, makeWheel("by_pip")),
      /venv.(bin.python|Scripts.python.exe) -I -m pip install/,
    );
    assert.deepEqual(versionsOf(await catalog.packages(environment), ["By_Pip"]), [["By_Pip", "1.0"]]);
    assert.equal(await printedOn(catalog, environment, "import by_pip, sys; print(sys.prefix)"), environment.root);
  });

  it("uv: runs cells with nothing installed, and installs without pip", async () => {
    needs("package managers");
    const user = new User({ tools: [tool("uv")] });
    const root = await user.makeUvVenv();
    const catalog = user.catalog();
    const environment = await catalog.resolve(".venv");
    assert.equal(await printedOn(catalog, environment, "import sys; print(sys.prefix)"), root);
    assert.deepEqual(await catalog.packages(environment), {});

    assert.match(await install(catalog, environment, makeWheel("sample")), /uv(.exe)? pip install --python/);
    await assertInstalled(catalog, environment, "sample");
  });

  it("uv: adds to a project's manifest, so that the next sync keeps the package", async () => {
    needs("package managers");
    const user = new User({ tools: [tool("uv")] });
    user.write("pyproject.toml", '[project]\nname = "study"\nversion = "1"\nrequires-python = ">=3.9"\n');
    await user.run(tool("uv"), "sync", "--python", SCIENCE_PYTHON);
    const catalog = user.catalog();
    const environment = (await catalog.default())!;
    await install(catalog, environment, makeWheel("sample"));
    await user.run(tool("uv"), "sync");
    await assertInstalled(catalog, environment, "sample");
  });

  it("conda: finds a prefix anywhere, installs into it, and activates it with no conda on PATH", async () => {
    needs("package managers");
    const user = new User({ tools: [CONDA] });
    const root = await user.makeCondaPrefix(join(temporaryFolder(), "lab"), "python");
    const catalog = user.catalog();
    const environment = (await catalog.list()).find(({ name }) => name === "lab")!;
    assert.deepEqual([environment.kind, environment.root], ["conda", root]);
    assert.match(await install(catalog, environment, "greeter"), /install --yes --prefix \S+lab greeter$/);
    await assertInstalled(catalog, environment, "greeter");

    const code = "import os, platform; print(os.environ['GREETING'], platform.python_version())";
    assert.equal(await printedOn(new User().catalog(), environment, code), `hello from ${root} ${environment.version}`);
  });

  it("pixi: passes on the PYTHONPATH of its manifest unchanged, and adds to that manifest", async () => {
    needs("package managers", "a POSIX shell");
    const user = new User({ tools: [tool("pixi")] });
    const root = await user.makePixiProject('[activation.env]\nPYTHONPATH = "$PIXI_PROJECT_ROOT/src:/opt/more"\n');
    user.write("src/own_module.py", "");
    const catalog = user.catalog();
    const environment = (await catalog.default())!;
    assert.deepEqual([environment.name, environment.kind, environment.root], ["project:default", "pixi", root]);
    const code = "import os, own_module; print(os.environ['PYTHONPATH'])";
    assert.equal(await printedOn(catalog, environment, code), `${user.workspace}/src:/opt/more`);

    await install(catalog, environment, "greeter");
    assert.match(readFileSync(join(user.workspace, "pixi.toml"), "utf8"), /^greeter = /m);
    await assertInstalled(catalog, environment, "greeter");

    const withoutPixi = await new User().catalog().activate(environment);
    assert.match(withoutPixi.warnings.join(), /pixi is not on PATH/);
    assert.equal(withoutPixi.variables.GREETING, `hello from ${root}`);
  });

  it("poetry: finds the project's environment in its cache, and adds to the project", async () => {
    needs("package managers");
    const user = new User({ tools: [tool("poetry")] });
    const root = await user.makePoetryProject();
    const catalog = user.catalog();
    const environment = (await catalog.default())!;
    assert.deepEqual([environment.kind, environment.root], ["poetry", root]);

    await install(catalog, environment, makeWheel("sample"));
    assert.match(readFileSync(join(user.workspace, "pyproject.toml"), "utf8"), /sample/);
    await assertInstalled(catalog, environment, "sample");
  });

  it("R: installs into the first library that it may write, and fails when R only warns", async () => {
    needs("a POSIX prefix");
    const library = temporaryFolder();
    const user = new User({ variables: { R_LIBS: library } });
    const rscript = user.write("r/bin/Rscript", `#!/bin/sh\nexec '${SCIENCE_RSCRIPT}' "$@"\n`, 0o755);
    const catalog = user.catalog();
    const environment = await catalog.resolve(rscript);
    await install(catalog, environment, makeRPackage("tiny", "1.0"));
    assert.equal(await printedOn(catalog, environment, "cat(find.package('tiny'))"), join(library, "tiny"));
    assert.equal((await catalog.packages(environment)).tiny, "1.0");

    const broken = temporaryFolder({ DESCRIPTION: "Package: broken\n" });
    await assert.rejects(install(catalog, environment, broken), { code: "environment.install" });
  });

  it("lists the versions that the interpreters themselves report", async () => {
    needs("R");
    const catalog = new User().catalog();
    const [python, r] = [await catalog.resolve(SCIENCE), await catalog.resolve(SCIENCE_RSCRIPT)];
    const code = "from importlib.metadata import version; print(version('scikit-learn'))";
    assert.equal(versionsOf(await catalog.packages(python), ["sklearn"])[0][1], await printedOn(catalog, python, code));
    const reported = await printedOn(catalog, r, "cat(packageDescription('ggplot2')$Version)");
    assert.equal((await catalog.packages(r)).ggplot2, reported);
  });
});

describe("installing", () => {
  it("refuses a system's Python, and makes a .venv from it instead", async () => {
    needs("a POSIX prefix");
    const user = new User({ tools: [tool("uv")] });
    const system = user.write(join(user.home, "usr/bin/python3"), `#!/bin/sh\nexec '${SCIENCE_PYTHON}' "$@"\n`, 0o755);
    const catalog = user.catalog();
    const base = await catalog.resolve(system);
    await assert.rejects(catalog.planInstall(base, ["pandas"]), {
      code: "environment.system-managed",
      message: /Create a \.venv/,
    });

    const made = await catalog.createVenv(signal, base);
    assert.equal(await printedOn(catalog, made, "import sys; print(sys.prefix)"), join(user.workspace, ".venv"));
  });

  it("leaves no half-made .venv, and does not replace a folder of that name", async () => {
    needs("a POSIX prefix");
    const user = new User();
    const failing = user.write(join(user.home, "usr/bin/python3"), '#!/bin/sh\nmkdir "$4"; exit 1\n', 0o755);
    const catalog = user.catalog();
    await assert.rejects(catalog.createVenv(signal, await catalog.resolve(failing)), { code: "environment.create" });
    assert.equal(existsSync(join(user.workspace, ".venv")), false);

    const notes = user.write(".venv/notes.txt", "mine");
    await assert.rejects(catalog.createVenv(signal), /not a working environment/);
    assert.equal(readFileSync(notes, "utf8"), "mine");
  });

  it("refuses what is not a package, and quotes the rest as a shell would need", async () => {
    needs("package managers");
    const catalog = new User({ tools: [tool("uv")] }).catalog();
    const environment = await catalog.resolve(makeVenv().root);
    for (const packages of [[], [""], ["--target=/elsewhere"], ["a\rb"], Array<string>(101).fill("a")]) {
      await assert.rejects(catalog.planInstall(environment, packages), { code: "usage.packages" });
    }
    assert.match(
      (await catalog.planInstall(environment, ["pandas>=2"])).command,
      WINDOWS ? / "pandas>=2"$/ : / 'pandas>=2'$/,
    );
  });

  it("says what the installer said, or which one is missing", async () => {
    needs("package managers");
    const catalog = new User({ tools: [tool("uv")] }).catalog();
    const environment = await catalog.resolve(makeVenv().root);
    await assert.rejects(install(catalog, environment, "./absent-1.0-py3-none-any.whl"), /exit status \d: .*absent/s);
    await assert.rejects(new User().catalog().planInstall(environment, ["pandas"]), /needs uv, or pip inside it/);
  });
});
