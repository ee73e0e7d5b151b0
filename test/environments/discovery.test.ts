import assert from "node:assert/strict";
import { mkdirSync, realpathSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import type { EnvironmentCatalog } from "../../src/core/environments/catalog";
import { sameEnvironment } from "../../src/core/environments/identity";
import { makeVenv, SCIENCE_RSCRIPT } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { needs, WINDOWS } from "../support/needs";
import { SCIENCE, SCIENCE_PYTHON } from "../support/toolchain";
import { printedOn } from "./cells";
import { User } from "./user";

function link(target: string, path: string) {
  needs("a POSIX prefix");
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
  return path;
}

/** What is listed under a folder, so that the machine's own interpreters do not count. */
async function listedUnder(catalog: EnvironmentCatalog, folder: string, refresh = false) {
  const found = (await catalog.list({ refresh })).filter(({ root }) => root.startsWith(folder));
  return found.map(({ name, kind, language }) => `${name}: ${kind} ${language}`);
}

describe("discovery", () => {
  it("lists the workspace's environments first, then those in ASSAY_ENV_ROOTS and the usual places", async () => {
    const user = new User();
    const roots = [join(user.home, "a"), join(user.home, "b")];
    user.variables.ASSAY_ENV_ROOTS = roots.join(delimiter);
    makeVenv(join(user.home, ".virtualenvs", "wrapped"));
    makeVenv(join(roots[1]!, "stats"));
    makeVenv(join(user.workspace, "part", ".venv"));
    await user.makeUvVenv();
    mkdirSync(join(roots[0]!, "not-an-environment"), { recursive: true });

    assert.deepEqual(await listedUnder(user.catalog(), user.home), [
      ".venv: uv python",
      "stats: venv python",
      "part/.venv: venv python",
      "wrapped: venv python",
    ]);
  });

  it("keeps two venvs of one Python apart, and never resolves their links", async () => {
    const catalog = new User().catalog();
    const [a, b] = [makeVenv(), makeVenv()];
    const [first, second] = [await catalog.resolve(a.interpreter), await catalog.resolve(b.root)];
    assert.deepEqual([first.interpreter, second.interpreter], [a.interpreter, b.interpreter]);
    assert.notEqual(first.name, second.name);
    assert.equal(sameEnvironment(first, second), false);
    assert.equal(sameEnvironment(first, await catalog.resolve(join(a.bin, WINDOWS ? "PYTHON.EXE" : "python3"))), true);
    assert.equal((await catalog.resolve(second.name)).root, b.root);
  });

  it("takes each prefix with only Rscript for an R environment of its own", async () => {
    const roots = temporaryFolder();
    const catalog = new User({ variables: { ASSAY_ENV_ROOTS: roots } }).catalog();
    const paths = ["r-new", "r-old"].map((name) => link(SCIENCE_RSCRIPT, join(roots, name, "bin", "Rscript")));

    assert.equal((await catalog.resolve(paths[1]!)).name, "r-old");
    assert.deepEqual(await listedUnder(catalog, roots), ["r-new: system r", "r-old: system r"]);
    const chosen = await catalog.resolve("r-new");
    assert.deepEqual([chosen.name, chosen.interpreter], ["r-new", paths[0]]);
  });

  it("knows a subfolder of ASSAY_ENV_ROOTS by its name when it is broken, or is a link to a known one", async () => {
    const roots = temporaryFolder();
    const catalog = new User({ variables: { ASSAY_ENV_ROOTS: roots } }).catalog();
    rmSync(makeVenv(join(roots, "thesis")).bin, { recursive: true });
    await assert.rejects(catalog.resolve("thesis"), /thesis cannot be used.*Select Environment/);

    needs("links");
    const known = await catalog.resolve(makeVenv().root);
    symlinkSync(known.root, join(roots, "alias"), "junction");
    assert.equal((await catalog.resolve("alias")).name, known.name);
  });

  it("follows a link on PATH to the prefix that it stands for", async () => {
    const user = new User();
    user.variables.PATH = dirname(link(SCIENCE_PYTHON, join(user.home, "bin", "python3")));
    const found = await user.catalog().default();
    assert.deepEqual([found?.name, found?.kind, found?.root], ["science", "conda", realpathSync(SCIENCE)]);
  });

  it("finds pyenv's versions, and pins a shim to the one that the workspace asks for", async () => {
    const user = new User();
    const pyenv = join(user.home, ".pyenv");
    const version = (name: string) => link(SCIENCE_PYTHON, join(pyenv, "versions", name, "bin", "python"));
    const [old, , newest] = [version("3.11.4"), version("3.12.2"), version("3.12.10")];
    user.variables.PATH = dirname(user.write(join(pyenv, "shims", "python"), "#!/bin/sh\nexit 1\n", 0o755));
    user.write(join(pyenv, "version"), "3.11.4\n");

    assert.deepEqual((await listedUnder(user.catalog(), pyenv)).sort(), [
      "3.11.4: pyenv python",
      "3.12.10: pyenv python",
      "3.12.2: pyenv python",
    ]);
    assert.equal((await user.catalog().default())?.interpreter, old);
    user.write(".python-version", "3.12\n");
    const catalog = user.catalog();
    assert.equal(await printedOn(catalog, (await catalog.default())!, "import sys; print(sys.executable)"), newest);
  });

  it("prefers the workspace's .venv to the active one, even when it is broken", async () => {
    const active = makeVenv();
    const user = new User({ variables: { VIRTUAL_ENV: active.root } });
    assert.equal((await user.catalog().default())?.root, active.root);

    const own = makeVenv(join(user.workspace, ".venv"));
    rmSync(own.bin, { recursive: true });
    const catalog = user.catalog();
    const found = await catalog.default();
    assert.equal(found?.root, own.root);
    await assert.rejects(catalog.activate(found), { code: "environment.missing", message: /\.venv cannot be used/ });
    assert.deepEqual(await listedUnder(catalog, user.workspace), []);
  });

  it("answers from its cache until it is refreshed, but resolves a new name at once", async () => {
    const user = new User();
    const catalog = user.catalog();
    await catalog.list();
    makeVenv(join(user.home, ".venvs", "first"));
    assert.deepEqual(await listedUnder(catalog, user.home), []);
    assert.deepEqual(await listedUnder(catalog, user.home, true), ["first: venv python"]);

    const { root } = makeVenv(join(user.home, ".venvs", "second"));
    assert.equal((await catalog.resolve("second")).root, root);
  });

  it("adds what the editor knows, and does not hold a cell up while that is slow", async () => {
    const user = new User();
    const own = makeVenv(join(user.workspace, ".venv"));
    const far = makeVenv(join(user.home, "far", "away"));
    const catalog = user.catalog();
    const editor = Promise.withResolvers<string[]>();
    catalog.setExternalSource(() => editor.promise);
    const listing = listedUnder(catalog, user.home);

    assert.equal((await catalog.activate(await catalog.resolve(".venv"))).root, own.root);
    editor.resolve([far.interpreter, own.interpreter, "python", join(user.home, "gone", "python")]);
    assert.deepEqual(await listing, [".venv: venv python", "away: venv python"]);
  });

  it("refuses an unknown name with the known ones", async () => {
    const user = new User();
    makeVenv(join(user.workspace, "analysis"));
    user.write("data.csv", "");
    for (const name of ["nope", "", "data.csv", join(user.home, "missing")]) {
      const refusal = { code: "usage.unknown-environment", message: /unknown environment .* Known: analysis/ };
      await assert.rejects(user.catalog().resolve(name), refusal);
    }
  });

  it("resolves a name again once its folder is back", async () => {
    const user = new User();
    const { root } = makeVenv(join(user.workspace, "mounted"));
    const catalog = user.catalog();
    await catalog.resolve("mounted");
    renameSync(root, join(user.home, "elsewhere"));
    await assert.rejects(catalog.resolve("mounted"), { code: "environment.missing", message: /no longer exists/ });
    renameSync(join(user.home, "elsewhere"), root);
    assert.equal((await catalog.resolve("mounted")).root, root);
  });

  it("takes R from the choice, else from the Python's prefix, else from PATH", async () => {
    needs("a POSIX prefix");
    const user = new User();
    const onPath = user.write(join(user.home, "r", "bin", "Rscript"), "#!/bin/sh\n", 0o755);
    user.variables.PATH = dirname(onPath);
    const catalog = user.catalog();
    const [science, venv] = [await catalog.resolve(SCIENCE), await catalog.resolve(makeVenv().root)];

    const beside = await catalog.rFor({ python: science, r: null });
    assert.deepEqual([beside?.name, beside?.interpreter], ["science", SCIENCE_RSCRIPT]);
    const found = await catalog.rFor({ python: venv, r: null });
    assert.equal(found?.interpreter, onPath);
    assert.equal(await catalog.rFor({ python: science, r: found }), found);
  });
});
