import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { execa } from "execa";
import { hostBuild } from "../../scripts/bundles.mjs";
import { temporaryFolder } from "../support/folders";
import { REPOSITORY } from "../support/toolchain";
import { once } from "../support/waiting";

describe("the build", () => {
  it("refuses a late import of a CommonJS library, which would lose its names", async () => {
    const stdin = { contents: 'export const { Ajv } = await import("ajv");', resolveDir: REPOSITORY };
    const building = build({ ...hostBuild, entryPoints: [], stdin, write: false, logLevel: "silent" });
    await assert.rejects(building, /import\("ajv"\), which is CommonJS/);
  });
});

describe("holding dist/ for tests", () => {
  /** A checkout whose build copies one file, and counts its runs. */
  function checkout() {
    const folder = temporaryFolder({
      "src/a.ts": "first",
      "esbuild.mjs": `
        import * as fs from "node:fs";
        import { DIST, fingerprint, MANIFEST } from "./scripts/dist.mjs";
        fs.appendFileSync("builds", "+");
        fs.cpSync("src", DIST, { recursive: true });
        fs.writeFileSync(MANIFEST, JSON.stringify({ fingerprint: fingerprint() }));`,
      "suite.mjs": `
        import { holdDist } from "./scripts/dist.mjs";
        await holdDist();
        console.log("held");
        process.stdin.resume();`,
    });
    mkdirSync(join(folder, "scripts"));
    for (const path of ["scripts/dist.mjs", "scripts/setup"])
      cpSync(join(REPOSITORY, path), join(folder, path), { recursive: true });
    symlinkSync(join(REPOSITORY, "node_modules"), join(folder, "node_modules"), "junction");
    return {
      edit: (text: string) => writeFileSync(join(folder, "src", "a.ts"), text),
      state: () => ["builds", "dist/a.ts"].map((path) => readFileSync(join(folder, path), "utf8")),
      /** It goes on until its input ends. */
      suite: (options = {}) => execa(process.execPath, ["suite.mjs"], { cwd: folder, reject: false, ...options }),
    };
  }

  it("builds once for suites that start together, and again after an edit", async () => {
    const { suite, edit, state } = checkout();
    for (const { stdout, stderr } of await Promise.all([1, 2, 3].map(() => suite({ input: "" }))))
      assert.equal(stdout, "held", stderr);
    assert.deepEqual(state(), ["+", "first"]);
    edit("second");
    await suite({ input: "" });
    assert.deepEqual(state(), ["++", "second"]);
  });

  it("neither rebuilds under a running suite nor tests what is stale, until that one is gone", async () => {
    const { suite, edit, state } = checkout();
    const running = suite();
    await once(running.stdout, "data");
    edit("second");
    const refused = await suite({ input: "" });
    running.kill("SIGKILL");
    await running;
    assert.match(refused.stderr, new RegExp(`older than the source, and process ${running.pid} is still testing it`));
    assert.deepEqual([refused.exitCode, ...state()], [1, "+", "first"]);
    await suite({ input: "" });
    assert.deepEqual(state(), ["++", "second"]);
  });
});
