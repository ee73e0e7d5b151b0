import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { makeVenv } from "../support/environments";
import { cell, never } from "../support/model-server";
import { untilEnded } from "../support/processes";
import { within } from "../support/waiting";
import { PLAIN, Project } from "./process";

const AUTO = ["run", "--env", "plain", "--approval", "auto"];
const TOUCH = cell('open("made", "w").close()');
/** Windows has neither these signals nor a pty for Python to lend. */
const onPosix = process.platform === "win32" ? describe.skip : describe;

describe("assay run", () => {
  it("finds an environment by a path from the current folder, when the workspace is another", async () => {
    const project = await Project.create({
      script: [cell("import sys; print(sys.prefix)"), "Done."],
      files: { "data/a.csv": "" },
    });
    const { root } = makeVenv(join(project.workspace, "envs", "own"));
    const { stderr } = await project.assay(
      "run",
      "--workspace",
      "data",
      "--env",
      "envs/own",
      "--approval",
      "auto",
      "go",
    );
    assert.ok(stderr.includes(`\n${root}\n`), stderr);
  });

  it("streams the words to standard output, and the cells' work to standard error", async () => {
    const gate = Promise.withResolvers<void>();
    async function* answer() {
      yield "It is ";
      await gate.promise;
      yield "42.";
    }
    const code = 'import sys\nprint("1%\\r\\033[31mon", sys.executable)\nopen("out.txt", "w").close()\n6 * 7';
    const project = await Project.create({ script: [cell(code), cell("1 / 0"), { text: answer() }] });
    const { process, sees } = project.start([...AUTO, "what", "is", "it?"]);
    await sees(/It is/);
    gate.resolve();
    const { exitCode, stdout, stderr } = await process;
    assert.equal(exitCode, 0, stderr);
    assert.ok(stdout.endsWith("```\nIt is 42.\n"), stdout);
    assert.ok(
      stderr.includes(`[python cell on plain]\non ${PLAIN.interpreter}\n42\n[cell ok] wrote out.txt\n`),
      stderr,
    );
    assert.match(stderr, /ZeroDivisionError.*\n\[cell error\]/);
    assert.match(project.server.requests[0].last, /what is it\?/);
  });

  it("prints one RunResult with --json, and a submitted output without it", async () => {
    const submit = cell('print("noise"); host.submit_output({"mm": 1232 + 0.5}, ["done"])');
    const project = await Project.create({ script: [submit, submit] });
    const result = await project.json(...AUTO, "go");
    assert.deepEqual([result.stopReason, result.output, result.toolsUsed], ["submitted", { mm: 1232.5 }, ["run_cell"]]);
    assert.match((await project.assay(...AUTO, "again")).stdout, /"mm": 1232\.5/);
  });

  it("prints the stream as JSON lines with --events", async () => {
    const project = await Project.create({ script: ["one\u2028two"] });
    const { stdout, exitCode } = await project.assay("run", "--events", "hi");
    const events = stdout
      .trim()
      .split(/[\n\u2028]/)
      .map((line) => JSON.parse(line));
    const types = [...new Set(events.map(({ type }) => type))];
    assert.deepEqual([exitCode, types], [0, ["run.started", "text.delta", "text.completed", "run.completed"]]);
    assert.equal(events.at(-2).content, "one\u2028two");
  });

  it("uses the model that it is given over the one that the session chose", async () => {
    const project = await Project.create({ script: () => "Hello." });
    await project.json("run", "/model chosen");
    await project.json("run", "--model", "given", "hi");
    await project.json("run", "hi");
    assert.deepEqual(
      project.server.requests.map(({ model }) => model),
      ["given", "chosen"],
    );
  });

  it("brings back the last run's variables with --restore, and marks a number that no cell gave", async () => {
    const script = [cell("x = 1200 + 32.8; g = (n for n in [1])"), "Set.", cell("x"), "It is 1232.8, not 77.7."];
    const project = await Project.create({ script });
    await project.json(...AUTO, "set it");
    const { stderr } = await project.assay(...AUTO, "--restore", "read it");
    assert.match(
      stderr,
      /\[restored\] x\n\[not restored\] g: [^]*\n1232\.8\n[^]*\[1 of 2 numbers computed; 77\.7 is unsourced\]\n/,
    );
  });

  it("denies a cell when there is nobody to ask, and names the flag", async () => {
    const project = await Project.create({ script: [TOUCH, "I could not."] });
    const { process } = project.start(["run", "--env", "plain", "go"]);
    process.stdin.end("y\n");
    assert.match((await process).stderr, /denied.*--approval/);
    assert.ok(!existsSync(join(project.workspace, "made")));
  });

  it("shows its children's progress on standard error, also with --json", async () => {
    const delegate = cell('host.delegate("Count the rows", name="counter")');
    const project = await Project.create({ script: [delegate, "Ten rows.", "Done."] });
    const { stdout, stderr } = await project.assay(...AUTO, "--json", "go");
    assert.equal(JSON.parse(stdout).content, "Done.");
    assert.match(stderr, /\[child counter.*\] running[^]*\[child counter on plain\] completed: 1 turn, 15 tokens/);
  });

  it("puts a file in the kernel as context, as text or as JSON, and not in the prompt", async () => {
    const files = { "a.txt": `\ufeff${"é".repeat(50_000)}needle`, "b.json": '{"id": 12345678901234567891}' };
    const show = (expression: string) => cell(`host.submit_output(str(${expression}), [])`);
    const project = await Project.create({ files, script: [show("len(context)"), show('context["id"]')] });
    assert.equal((await project.json(...AUTO, "--context", "a.txt", "go")).output, "50006");
    assert.ok(project.server.requests[0].text.length < 50_000);
    assert.equal((await project.json(...AUTO, "--context", "b.json", "go")).output, "12345678901234567891");
  });

  it("answers a slash command with no model, and takes a prompt from standard input", async () => {
    const project = await Project.create();
    project.configure({});
    const { process } = project.start(["run", "-"]);
    process.stdin.end("/help\n");
    const { exitCode, stdout } = await process;
    assert.equal(exitCode, 0);
    assert.equal(stdout.match(/\/compact/g)?.length, 1);
  });

  it("lets no escape sequence through, however the stream is cut", async () => {
    const text = ["a\x1b", "]0;title\x07 \x9b2J \rb \u202ec"];
    const project = await Project.create({ script: () => ({ text }) });
    for (const args of [
      ["run", "hi"],
      ["run", "--json", "hi"],
      ["sessions", "show", "cli:default"],
    ]) {
      const { stdout } = await project.assay(...args);
      assert.match(stdout, /a\\u001b\]0;title/);
      assert.doesNotMatch(stdout, /(?!\n)[\p{Cc}\u202e]/u);
    }
  });
});

describe("the exit code of assay run", () => {
  it("is 1 when the provider fails, with the result so far and the reason once", async () => {
    const project = await Project.create({ script: () => ({ status: 401, message: "Bad key" }) });
    const { exitCode, stdout, stderr } = await project.assay("run", "--json", "hi");
    assert.deepEqual([exitCode, JSON.parse(stdout).stopReason, stderr.match(/Bad key/g)?.length], [1, "error", 1]);
    const events = await project.assay("run", "--events", "hi");
    assert.deepEqual([events.exitCode, JSON.parse(events.stdout.trim().split("\n").at(-1)!).type], [1, "run.failed"]);
  });

  it("is 1 when the run stops short", async () => {
    const project = await Project.create({
      script: ({ index }) => ({ toolCalls: [{ name: "list_dir", arguments: { depth: index + 1 } }] }),
    });
    const { providers, agents } = project.server.config;
    project.configure({ providers, agents: { defaults: { ...agents.defaults, maxTurns: 1 } } });
    const { exitCode, stderr } = await project.assay("run", "hi");
    assert.equal(exitCode, 1);
    assert.match(stderr, /\[list_dir\][^]*maxTurns/);
  });

  const mistakes: [string[], RegExp][] = [
    [[], /missing required argument/],
    [[" "], /prompt is empty/],
    [["--json", "--events", "hi"], /cannot be used with/],
    [["--model", "a", "--preset", "b", "hi"], /mutually exclusive/],
    [["--approval", "yes", "hi"], /ask, sandbox, auto/],
    [["--preset", "absent", "hi"], /preset "absent" is unknown/],
    [["--env", "absent", "hi"], /unknown environment.*plain/],
    [["--workspace", "absent", "hi"], /is not a folder/],
    [["--context", "bad.json", "hi"], /bad\.json is not valid JSON/],
    [["--config", "typo.json", "hi"], /typo\.json, line 1: limit .*"limits"/],
    [["--config", "empty.json", "hi"], /No model is configured/],
  ];
  for (const [args, message] of mistakes) {
    it(`is 2 for ${JSON.stringify(args)}`, async () => {
      const project = await Project.create({
        files: { "bad.json": "{", "typo.json": '{"limit": {}}', "empty.json": "" },
      });
      const { exitCode, stdout, stderr } = await project.assay("run", ...args);
      assert.match(stderr, message);
      assert.doesNotMatch(stderr, /^\s+at /m);
      assert.deepEqual([exitCode, stdout, project.server.requests.length], [2, "", 0]);
    });
  }
});

onPosix("stopping assay run", () => {
  it("ends the cell, its subprocess and its generation on Ctrl-C", async () => {
    const code =
      'import os, subprocess\np = subprocess.Popen(["sleep", "600"])\nprint("pids", os.getpid(), p.pid)\np.wait()';
    const project = await Project.create({ script: [cell(code)] });
    const { process, sees } = project.start([...AUTO, "go"]);
    const [, ...pids] = await sees(/pids (\d+) (\d+)\n/);
    process.kill("SIGINT");
    assert.equal((await process).exitCode, 130);
    await untilEnded(...pids.map(Number));
    assert.equal((await project.json("generations"))[0].endedReason, "closed");
  });

  it("still prints the result when it is stopped while it waits for the model", async () => {
    const project = await Project.create({ script: never });
    const { process } = project.start(["run", "--json", "go"]);
    const request = await project.server.request(0);
    process.kill("SIGINT");
    const { exitCode, stdout } = await process;
    assert.deepEqual(
      [exitCode, JSON.parse(stdout).stopReason, await within(request.closed, "the request to close")],
      [130, "cancelled", true],
    );
  });

  it("ends quietly, and hangs up on the model, when its reader has gone", async () => {
    function* endless() {
      for (;;) yield "word ";
    }
    const project = await Project.create({ script: [{ text: endless() }] });
    const { process, sees } = project.start(["run", "go"]);
    await sees(/word/);
    process.stdout.destroy();
    const { exitCode, stderr } = await process;
    assert.deepEqual([exitCode, stderr, await project.server.requests[0].closed], [141, "", true]);
  });
});

onPosix("assay run on a terminal", () => {
  it("asks before each cell, until it is told always", async () => {
    const touch = (name: string) => cell(`open("${name}", "w").close()  # \x1b[2K`);
    const project = await Project.create({ script: [...["once", "denied", "always", "unasked"].map(touch), "Done."] });
    const { process, sees } = project.start(["run", "--env", "plain", "go"], { terminal: true });
    for (const [name, answer] of [
      ["once", "y"],
      ["denied", ""],
      ["always", "a"],
    ]) {
      await sees(new RegExp(String.raw`│ open\("${name}".*\\u001b\[2K[^]*Allow\?`));
      process.stdin.write(`${answer}\n`);
    }
    assert.equal((await process).exitCode, 0);
    const made = ["once", "denied", "always", "unasked"].filter((name) => existsSync(join(project.workspace, name)));
    assert.deepEqual(made, ["once", "always", "unasked"]);
  });

  it("shows an edit as a diff, and stops at Ctrl-C without an answer", async () => {
    const edit = { name: "edit_file", arguments: { path: "a.txt", old_text: "old", new_text: "new" } };
    const project = await Project.create({ files: { "a.txt": "old\n" }, script: [{ toolCalls: [edit] }] });
    const { process, sees } = project.start(["run", "go"], { terminal: true });
    await sees(/change a\.txt[^]*│ -old\s+│ \+new[^]*Allow\?/);
    process.stdin.write("\x03");
    assert.equal((await process).exitCode, 130);
    assert.equal(readFileSync(join(project.workspace, "a.txt"), "utf8"), "old\n");
  });
});
