import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { startProcess } from "../../src/core/kernels/launchers/process";
import { openAssay } from "../support/assay";
import { onLauncher } from "../support/conformance";
import { temporaryFolder } from "../support/folders";
import { describeNeeding, needs, WINE } from "../support/needs";
import { restoreVariablesAfterEach } from "../support/process-variables";
import { pidsIn, START_TREE, untilEnded } from "../support/processes";
import { SCIENCE_PYTHON } from "../support/toolchain";

/** A folder with `tool.cmd`, which hands its arguments to a program, as the shims of npm and gcloud do. */
function installTool(python: string) {
  // Wine's cmd.exe does not take a caret for the escape of a space.
  const folder = WINE ? "tools" : "R&D tools";
  const files = { [`${folder}/tool.py`]: python, [`${folder}/tool.cmd`]: `@"${SCIENCE_PYTHON}" "%~dp0tool.py" %*\r\n` };
  return join(temporaryFolder(files), folder);
}

function start(folder: string, words: string[], cwd = temporaryFolder()) {
  const variables = { ...(process.env as Record<string, string>), SECRET: "leaked" };
  for (const name of Object.keys(variables)) if (/^path$/i.test(name)) delete variables[name as "SECRET"];
  return startProcess(["tool", ...words], { cwd, variables: { ...variables, PATH: folder } });
}

describeNeeding(["Windows"], "A launcher that is a batch file", () => {
  restoreVariablesAfterEach();
  const ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))";

  for (const words of [
    ["", "a b", "é 数", "C:\\ends in\\", "a;b,c=d", "it's (so)"],
    ["a & echo x > ran", "a | b", "< c", "^caret", "!SECRET!"],
    ['say "hi" & echo x > ran', 'one " & echo x > ran'],
    ["%SECRET%", "100%"],
  ]) {
    it(`gets ${JSON.stringify(words)} as text`, async () => {
      if (words.includes("100%")) needs("the real cmd.exe");
      const cwd = temporaryFolder();
      const { output, ended } = start(installTool(ECHO), words, cwd);
      const printed = await text(output);
      assert.deepEqual(await ended, { how: "exited with code 0", diagnostics: "" });
      assert.deepEqual([JSON.parse(printed), readdirSync(cwd)], [words, []]);
    });
  }

  it("is refused a line break, which would end its command", async () => {
    const cwd = temporaryFolder();
    const { how, diagnostics } = await start(installTool(ECHO), ["a\r\necho x > ran"], cwd).ended;
    assert.deepEqual([how, /line break/.test(diagnostics), readdirSync(cwd)], ["could not be run", true, []]);
  });

  it("is never taken from the workspace", async () => {
    const cwd = temporaryFolder({ "tool.cmd": "echo x > ran" });
    assert.match((await start(temporaryFolder(), [], cwd).ended).diagnostics, /tool was not found/);
    assert.ok(!existsSync(join(cwd, "ran")));
  });

  it("is quoted when it fails", async () => {
    const { ended } = start(installTool("import sys; sys.stderr.write('no such pod'); sys.exit(3)"), []);
    assert.deepEqual(await ended, { how: "exited with code 3", diagnostics: "no such pod" });
  });

  it("carries a kernel, which can be stopped and leaves no process", async () => {
    process.env.PATH += `;${installTool("import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))")}`;
    const cwd = temporaryFolder();
    const { assay, print, workspace, until } = await openAssay(
      onLauncher({ type: "command", command: ["tool"], python: SCIENCE_PYTHON, cwd }),
    );
    const pids = pidsIn(await print(START_TREE));
    const stop = new AbortController();
    const running = assay.execute("print('looping')\nwhile True: pass", { signal: stop.signal });
    await until("cell.output", ({ output }) => output.type === "stream" && output.text.includes("looping"));
    stop.abort();
    assert.equal((await running).status, "interrupted");
    await print("open('out.txt', 'w').write(os.getcwd())");
    assert.equal(readFileSync(join(workspace, "out.txt"), "utf8"), cwd);
    await assay.close();
    await untilEnded(...pids);
  });
});
