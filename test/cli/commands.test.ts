import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { cell } from "../support/model-server";
import { CLI, PLAIN, Project } from "./process";

const MESSAGES = [
  { role: "user", content: "Which year?", mine: 1 },
  { role: "assistant", content: "2014" },
];

describe("assay", () => {
  it("has a version and help, and refuses an unknown command", async () => {
    const project = await Project.create();
    assert.match((await project.assay("--version")).stdout, /^\d+\.\d+\.\d+\n$/);
    const [none, unknown] = await Promise.all([project.assay(), project.assay("env")]);
    assert.deepEqual([none.exitCode, unknown.exitCode], [2, 2]);
    assert.match(none.stderr, /Usage: assay/);
    assert.match(unknown.stderr, /Did you mean envs/);
  });

  it("says what it needs on an older Node", async () => {
    const pretend = 'data:text/javascript,Object.defineProperty(process.versions, "node", { value: "20.19.0" })';
    const { exitCode, stderr } = await execa(process.execPath, ["--import", pretend, CLI, "envs"], { reject: false });
    assert.equal(exitCode, 2);
    assert.match(stderr, /Node 22 or later is needed, and this is Node 20\.19\.0/);
  });

  it("lists environments, and the generations that ran on them", async () => {
    const project = await Project.create({ script: [cell("1"), "Done."] });
    const environments: { name: string; interpreter: string }[] = await project.json("envs");
    assert.equal(environments.find(({ name }) => name === "plain")?.interpreter, PLAIN.interpreter);
    await project.json("run", "--env", "plain", "--approval", "auto", "--session", "a", "go");
    const [{ sessionKey, environment }] = await project.json("generations");
    assert.deepEqual([sessionKey, environment.interpreter], ["a", PLAIN.interpreter]);
    assert.match(
      (await project.assay("generations")).stdout,
      /^GENERATION.*\n\S+ +a +root +python 3\S+ +plain .* closed\n$/,
    );
  });

  it("marks a Python that is too old", async () => {
    const project = await Project.create();
    const settings = join(makeVenv(join(project.workspace, ".venv")).root, "pyvenv.cfg");
    writeFileSync(settings, readFileSync(settings, "utf8").replace(/^version = .*/m, "version = 3.8.10"));
    const { stdout } = await project.assay("envs");
    assert.match(stdout, /^\.venv +python +3\.8\.10 \(too old\) /m);
    assert.match(stdout, /^plain +python +3\.\d+\.\d+ +\S+$/m);
  });

  it("finds an environment from the current folder, where the config names another workspace", async () => {
    const project = await Project.create({ script: [cell('open("a.txt", "w").close()'), "Done."] });
    const { config } = project.server;
    const defaults = { ...config.agents.defaults, workspace: temporaryFolder() };
    project.configure({ ...config, agents: { defaults } });
    const { interpreter } = makeVenv(join(project.workspace, "envs", "own"));
    const own = ["--env", "envs/own"];

    await project.json("run", ...own, "--approval", "auto", "go");
    assert.equal((await project.json("provenance", "a.txt")).environment.interpreter, interpreter);
    assert.equal((await project.json("reproduce", "a.txt", ...own)).verdict, "identical");
    assert.ok((await project.json("doctor", ...own)).checks.at(-1).detail.includes(interpreter));
  });

  // These load their libraries at first use, which can fail in the bundle alone.
  it("reaches skills, .env, MCP servers and web_fetch from the bundle", async () => {
    const fixture = join(import.meta.dirname, "..", "tools", "fixtures", "awkward-server.mjs");
    const project = await Project.create({
      files: {
        ".env": "CITY=Seattle",
        "skills/qc/SKILL.md": "---\nname: qc\ndescription: Checks.\n---\nMind the gaps.",
      },
      config: { tools: { mcpServers: { a: { command: process.execPath, args: [fixture], startTimeoutSeconds: 50 } } } },
    });
    const toolCalls = [
      { name: "load_skill", arguments: { name: "qc" } },
      { name: "web_fetch", arguments: { url: project.server.url } },
    ];
    project.server.script([
      { toolCalls },
      cell('import os; print(os.environ["CITY"], host.mcp.call("a", "cancelled", {}))'),
      "Done.",
    ]);
    await project.json("run", "--env", "plain", "--approval", "auto", "go");
    assert.match(project.server.requests[2].text, /Mind the gaps[^]*only public pages[^]*Seattle 0/);
  });
});

describe("assay sessions", () => {
  it("imports, lists, shows, exports and deletes", async () => {
    const lines = MESSAGES.map((message) => `${JSON.stringify(message)}\r\n`).join("");
    const project = await Project.create({ files: { "chat.jsonl": `\ufeff${lines}` } });
    await project.json("sessions", "import", "chat.jsonl", "--session", "a");
    assert.equal((await project.assay("sessions", "show", "a")).stdout, "[user]\nWhich year?\n\n[assistant]\n2014\n\n");
    await project.assay("sessions", "export", "a", "--output", "a.json");

    const again = await project.assay("sessions", "import", "a.json");
    assert.notEqual(again.exitCode, 0);
    assert.match(again.stderr, /not empty/);
    const copy = await project.json("sessions", "import", "a.json", "--session", "b");
    assert.equal(copy.messages[0].mine, 1);

    await project.json("sessions", "delete", "a");
    assert.match((await project.assay("sessions", "list")).stdout, /^KEY .*\nb .*\n$/);
    const missing = await project.assay("sessions", "delete", "a");
    assert.equal(missing.exitCode, 1);
    assert.match(missing.stderr, /no session "a"/);
  });

  it("stores nothing from a file that is not a session", async () => {
    const files = { "a.json": "null", "b.json": '[{"role": "user", "content": ""}, {"role": "robot"}]' };
    const project = await Project.create({ files });
    for (const file of [...Object.keys(files), "absent.json"]) {
      const { exitCode, stderr } = await project.assay("sessions", "import", file, "--session", "a");
      assert.equal(exitCode, 2, stderr);
    }
    assert.deepEqual(await project.json("sessions", "list"), []);
  });

  it("adopts the sessions of a workspace that was moved by copying", async () => {
    const project = await Project.create({ files: { "old/chat.json": JSON.stringify(MESSAGES) } });
    const [old, moved] = [join(project.workspace, "old"), join(temporaryFolder(), "old")];
    await project.json("sessions", "import", "old/chat.json", "--session", "a", "--workspace", old);
    cpSync(old, moved, { recursive: true });
    rmSync(old, { recursive: true });
    const [, name] = /assay sessions adopt (\S+)"/.exec(
      (await project.assay("sessions", "list", "--workspace", moved)).stderr,
    )!;
    await project.json("sessions", "adopt", name, "--workspace", moved);
    assert.equal((await project.json("sessions", "list", "--workspace", moved))[0].key, "a");
  });
});

describe("assay doctor", () => {
  it("runs a cell, contacts no model, and leaves no session", async () => {
    const project = await Project.create();
    const { interpreter } = makeVenv(join(project.workspace, ".venv"));
    const { exitCode, stdout } = await project.assay("doctor");
    assert.equal(exitCode, 0, stdout);
    assert.ok(/^ok +kernel +Python 3.*/m.exec(stdout)?.[0].includes(interpreter), stdout);
    assert.match(stdout, /^ok +model +scripted from lab/m);
    assert.deepEqual([project.server.requests, await project.json("sessions", "list")], [[], []]);
  });

  it("fails for a model that has no key", async () => {
    const project = await Project.create();
    project.configure({ agents: { defaults: { model: "a", provider: "openrouter" } } });
    Object.assign(project.variables, { OPENROUTER_API_KEY: "" });
    const { exitCode, stdout } = await project.assay("doctor");
    assert.equal(exitCode, 1);
    assert.match(stdout, /^failed +model .*Set OPENROUTER_API_KEY/m);
  });

  it("reports a bad config", async () => {
    const project = await Project.create({ config: { limit: {} } });
    const { exitCode, stdout } = await project.assay("doctor", "--json");
    assert.deepEqual([exitCode, JSON.parse(stdout).ok], [2, false]);
    assert.match(stdout, /limit is not a known key/);
  });

  it("runs a cell through a named launcher, or gives the launcher's own message", async () => {
    const relay =
      'process.exit(child_process.spawnSync(process.argv[1], process.argv.slice(2), { stdio: "inherit" }).status)';
    const refuse = 'console.error("No such pod"); process.exit(1)';
    const launcher = (code: string) => ({
      type: "command",
      command: [process.execPath, "-e", code, "--"],
      python: PLAIN.interpreter,
    });
    const project = await Project.create({ config: { launchers: { good: launcher(relay), bad: launcher(refuse) } } });
    const good = await project.assay("doctor", "good");
    assert.ok(good.exitCode === 0 && good.stdout.includes(PLAIN.interpreter), good.stdout);
    const bad = await project.assay("doctor", "bad");
    assert.equal(bad.exitCode, 1);
    assert.match(bad.stdout, /^failed +kernel [^]*No such pod/m);
  });
});
