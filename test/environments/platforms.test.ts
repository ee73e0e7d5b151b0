// What differs on Windows and macOS, with their facts injected.
import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { showCommands } from "../../src/core/environments/install";
import type { Environment } from "../../src/protocol/environment";
import * as facts from "../../src/core/environments/machine";
import { environmentAt } from "../../src/core/environments/prefix";
import { enter } from "../../src/core/environments/variables";
import { temporaryFolder } from "../support/folders";

const windows: facts.Machine = {
  platform: "win32",
  home: "C:\\Users\\ada",
  variables: { APPDATA: "C:\\Roaming", LOCALAPPDATA: "C:\\Local", PROGRAMFILES: "C:\\Program Files" },
};
const mac: facts.Machine = { platform: "darwin", home: "/Users/ada", variables: {} };

describe("on Windows", () => {
  it("knows where a venv, a conda prefix and R keep their interpreters", () => {
    const { python, r } = facts.interpreterPlaces("C:\\e", "win32");
    assert.deepEqual(python, ["C:\\e\\Scripts\\python.exe", "C:\\e\\python.exe"]);
    assert.equal(r[0], "C:\\e\\lib\\R\\bin\\Rscript.exe");
  });

  it("finds the prefix of each kind of interpreter", async () => {
    const interpreters = [
      "v/Scripts/python.exe",
      "c/python.exe",
      "c/lib/R/bin/Rscript.exe",
      "R-4.4/bin/x64/Rscript.exe",
    ];
    const files = [...interpreters, "v/pyvenv.cfg", "c/conda-meta/history"];
    const workspace = temporaryFolder(Object.fromEntries(files.map((file) => [file, ""])));
    const found = [];
    for (const path of interpreters.map((file) => join(workspace, file))) {
      chmodSync(path, 0o755);
      found.push(await environmentAt(path, { workspace, machine: windows }));
    }
    assert.deepEqual(
      found.map((environment) => [environment?.kind, environment?.root]),
      [
        ["venv", "v"],
        ["conda", "c"],
        ["conda", "c"],
        ["system", "R-4.4"],
      ].map(([kind, root]) => [kind, join(workspace, root!)]),
    );
  });

  it("puts a conda prefix's DLL folders on the one PATH, however that was spelt", () => {
    const conda: Environment = {
      name: "c",
      language: "python",
      kind: "conda",
      root: "C:\\c",
      interpreter: "C:\\c\\python.exe",
    };
    const outside = facts.normalizeNames({ Path: "C:\\old\\Scripts;C:\\Windows", Virtual_Env: "C:\\old" }, "win32");
    const { PATH, ...others } = enter(conda, outside, "win32");
    const own = ["", "\\Library\\mingw-w64\\bin", "\\Library\\usr\\bin", "\\Library\\bin", "\\Scripts", "\\bin"];
    assert.deepEqual(PATH?.split(";"), [...own.map((folder) => `C:\\c${folder}`), "C:\\Windows"]);
    assert.deepEqual(others, { CONDA_PREFIX: "C:\\c", CONDA_DEFAULT_ENV: "C:\\c", CONDA_SHLVL: "1" });
  });

  it("looks in the folders that its installers use", () => {
    assert.equal(facts.poetryFolder(windows), "C:\\Local\\pypoetry\\Cache\\virtualenvs");
    assert.equal(facts.pyenvFolder(windows), "C:\\Users\\ada\\.pyenv\\pyenv-win");
    assert.deepEqual(facts.installerFolders(windows), [
      "C:\\Roaming\\uv\\python",
      "C:\\Local\\Programs\\Python",
      "C:\\Local\\Python",
      "C:\\Program Files\\R",
    ]);
    assert.deepEqual(facts.userSiteFolders(windows, "3.12"), ["C:\\Roaming\\Python\\Python312\\site-packages"]);
    assert.equal(facts.userLibrary(windows, "4.4", "x86_64-w64-mingw32"), "C:\\Local\\R\\win-library\\4.4");
  });

  it("shows a command in its own quoting", () => {
    const command = ["C:\\My Tools\\uv.exe", "add", "pandas>=2"];
    assert.equal(showCommands([command], "win32"), '"C:\\My Tools\\uv.exe" add "pandas>=2"');
  });
});

describe("on macOS", () => {
  it("looks in the folders that its installers use", () => {
    assert.equal(facts.poetryFolder(mac), "/Users/ada/Library/Caches/pypoetry/virtualenvs");
    assert.ok(facts.installerFolders(mac).includes("/Library/Frameworks/Python.framework/Versions"));
    assert.equal(facts.userSiteFolders(mac, "3.12")[0], "/Users/ada/Library/Python/3.12/lib/python/site-packages");
    assert.equal(facts.userLibrary(mac, "4.4", "aarch64-apple-darwin20"), "/Users/ada/Library/R/arm64/4.4/library");
  });
});
