import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { CLI, Project } from "../cli/process";
import { temporaryFolder } from "../support/folders";
import { cell } from "../support/model-server";
import { needs } from "../support/needs";
import { copy, load, save } from "./project";

async function analysed(...cells: string[]) {
  const project = await Project.create({
    files: { raw: "0.064" },
    script: [...cells.map((code) => cell(code)), "done"],
  });
  await project.json("run", "--env", "plain", "--approval", "auto", "Go.").finally(() => project.server.close());
  const read = (path: string) => readFileSync(join(project.workspace, path), "utf8");
  return Object.assign(project, {
    read,
    write: (path: string, text: string) => writeFileSync(join(project.workspace, path), text),
  });
}

describe("assay refresh", () => {
  it("says what changed, undoes it, and exits with 1 when a file fails", async () => {
    const project = await analysed(`p = float(${load("raw")})\nprint('density p-value:', p)\n${save("a", "str(p)")}`);
    assert.equal((await project.assay("refresh")).stdout, "Nothing is stale.\n");
    project.write("raw", "0.026");
    assert.match(
      (await project.assay("refresh", "--dry-run")).stdout,
      /^stale +a\n\nIt would run up to 1 cell, to rebuild 1 file/,
    );
    const { stdout, exitCode } = await project.assay("refresh", "a");
    assert.match(stdout, /^density p-value 0\.064 → 0\.026 {2}\(crosses 0\.05\)\n\nchanged +a\n/);
    assert.deepEqual([exitCode, project.read("a")], [0, "0.026"]);
    await project.json("refresh", "--undo");
    assert.equal(project.read("a"), "0.064");
    assert.match((await project.assay("refresh", "--undo")).stderr, /no such refresh/);
    project.write("raw", "none");
    const failed = await project.assay("refresh", "--json");
    assert.deepEqual([failed.exitCode, JSON.parse(failed.stdout).files[0].status], [1, "failed"]);
  });

  it("names the flag for a write outside the workspace, and asks in a terminal", async () => {
    needs("POSIX");
    const project = await analysed(`${copy("raw", "a")}\n${copy("raw", join(temporaryFolder(), "sent"))}`);
    project.write("raw", "2");
    assert.match((await project.assay("refresh")).stderr, /pass --allow-outside-writes/);
    const asking = project.start(["refresh"], { terminal: true });
    await asking.sees(/\[y\/N\]/);
    asking.process.stdin.write("y\n");
    await asking.process;
    assert.equal(project.read("a"), "2");
  });

  for (const [when, method, expected] of [
    ["before its record is committed", "copyFile", "0.064"],
    ["between two files", "rename", "2"],
  ]) {
    it(`leaves all of its files or none when it is killed ${when}`, async () => {
      const project = await analysed(copy("raw", "a"), copy("a", "b"));
      project.write("raw", "2");
      // The process dies as it comes to the second file.
      const dying = `import fs from "node:fs/promises"; import { syncBuiltinESMExports } from "node:module";
        const real = fs.${method}; let calls = 0;
        fs.${method} = (...args) => /\\.assay-\\w+\\.tmp/.test(args.join()) && ++calls === 2 ? process.kill(process.pid, "SIGKILL") : real(...args);
        syncBuiltinESMExports();`;
      const hook = pathToFileURL(join(temporaryFolder({ "dying.mjs": dying }), "dying.mjs")).href;
      const options = { cwd: project.workspace, env: project.variables, reject: false };
      const killed = await execa(process.execPath, ["--import", hook, CLI, "refresh"], options);
      assert.deepEqual([killed.failed, killed.stdout, project.read("b")], [true, "", "0.064"]);
      const states = (await project.json("artifacts")).map(({ state }: { state: string }) => state);
      assert.deepEqual([project.read("a"), project.read("b")], [expected, expected]);
      assert.deepEqual([new Set(states).size, states[0] === "current"], [1, expected === "2"]);
      assert.deepEqual(readdirSync(project.workspace).sort(), ["a", "b", "raw"]);
    });
  }
});
