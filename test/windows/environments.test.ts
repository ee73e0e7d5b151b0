import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { printedOn } from "../environments/cells";
import { SYSTEM_PATH, User } from "../environments/user";
import { asAppAliases } from "../environments/app-aliases";
import { makeVenv } from "../support/environments";
import { describeNeeding } from "../support/needs";
import { SCIENCE } from "../support/toolchain";
import { copyPython } from "./pythons";

const EXECUTABLE = "import sys; print(sys.executable)";

describeNeeding(["Windows"], "Python on Windows", () => {
  it("is offered from the install manager's folder, the newest by default, and runs", async () => {
    const user = new User();
    const folder = join(user.variables.LOCALAPPDATA, "Python");
    const python = copyPython(join(folder, "pythoncore-3.12-64", "python.exe"));
    for (const file of ["pythoncore-3.9-64/python.exe", "pythoncore-3.9-64/python39.dll", "bin/python.exe"]) {
      user.write(join(folder, file), "");
    }
    const catalog = user.catalog();
    const listed = (await catalog.list()).filter(({ root }) => root.startsWith(folder));
    assert.deepEqual(
      listed.map(({ name, version }) => `${name} ${version}`),
      ["pythoncore-3.12-64 3.12", "pythoncore-3.9-64 3.9"],
    );
    assert.equal(await printedOn(catalog, (await catalog.default())!, EXECUTABLE), python);
  });

  it("is offered from the Microsoft Store, and runs, though its alias cannot be opened", async () => {
    const user = new User();
    const aliases = join(user.variables.LOCALAPPDATA, "Microsoft", "WindowsApps");
    const python = copyPython(join(aliases, "PythonSoftwareFoundation.Python.3.12_qbz5n2kfra8p0", "python.exe"));
    await asAppAliases({ [python]: "" }, async () => {
      const catalog = user.catalog();
      assert.equal(await printedOn(catalog, await catalog.resolve("store-python3.12"), EXECUTABLE), python);
    });
  });
});

describeNeeding(["Windows"], "Activation by batch files", () => {
  async function activate(user: User, scripts: Record<string, string[]>, catalog = user.catalog()) {
    const { root } = makeVenv(join(user.home, "R&D (études)", "env"));
    for (const [name, lines] of Object.entries(scripts)) {
      user.write(join(root, "etc", "conda", "activate.d", name), lines.join("\r\n"));
    }
    return catalog.activate(await catalog.resolve(root));
  }

  it("runs those of a real conda prefix", async () => {
    const catalog = new User().catalog();
    const { variables, warnings } = await catalog.activate(await catalog.resolve(SCIENCE));
    assert.deepEqual([warnings, variables.SSL_CERT_FILE], [[], join(SCIENCE, "Library", "ssl", "cacert.pem")]);
  });

  it("applies them in order, with what they add, unset and print, and leaves other text as it was", async () => {
    const user = new User({ variables: { FLAGS: "-g", UNWANTED: "1", PLACE: "Québec 数据", LINES: "a\r\nB=c" } });
    const { root, variables, warnings } = await activate(user, {
      "a.bat": ["echo NOISE=1", 'set "FLAGS=-O2 %FLAGS%"', 'set "Path=C:\\other;%PATH%"', "set UNWANTED="],
      "b.bat": ['set "GRIDS=%CONDA_PREFIX%\\%FLAGS%"', "cd .."],
      "c.ps1": ["$env:IGNORED = 1"],
    });
    assert.deepEqual(warnings, []);
    const kept = { ...user.variables };
    delete kept.UNWANTED;
    const PATH = [join(root, "Scripts"), "C:\\other", ...SYSTEM_PATH].join(";");
    const entered = { VIRTUAL_ENV: root, CONDA_PREFIX: root };
    assert.deepEqual(variables, { ...kept, ...entered, PATH, FLAGS: "-O2 -g", GRIDS: `${root}\\-O2 -g` });
  });

  it("reports the one that fails, and still applies the next", async () => {
    const { variables, warnings } = await activate(new User(), { "bad.bat": ["exit /b 3"], "good.bat": ["set OK=1"] });
    assert.match(warnings.join("\n"), /^.*not fully activated: .*bad\.bat failed\.$/);
    assert.equal(variables.OK, "1");
  });

  it("reports one that ends the shell", async () => {
    const { warnings } = await activate(new User(), { "bad.bat": ["exit 0"] });
    assert.match(warnings.join(), /bad\.bat did not run to the end/);
  });

  it("runs them once, in the workspace", async () => {
    const user = new User();
    const catalog = user.catalog();
    const { root } = await activate(user, { "count.bat": [">>runs echo x"] }, catalog);
    await catalog.activate(await catalog.resolve(root));
    assert.equal(readFileSync(join(user.workspace, "runs"), "utf8"), "x\r\n");
  });
});
