import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Approver } from "../../src/core/agent/approvals";
import { alpha, beta, gate, openAgent, plans, SESSION } from "../support/agents";
import { askPython, makeVenv, SCIENCE_RSCRIPT } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { cell } from "../support/model-server";
import { SCIENCE_PYTHON, tool } from "../support/toolchain";
import { within } from "../support/waiting";

const WHERE = "import sys; print(sys.executable)";
const REPORT = cell("import sys; host.submit_output(sys.executable, [])");
const inBackground = (code: string) => `
import time
job = host.exec_background(${JSON.stringify(code)})
while host.exec_peek(job)['status'] == 'running': time.sleep(0.02)
peek = host.exec_peek(job)`;

describe("switching environments", () => {
  it("starts a new generation at the next cell, tells the user and the model, and ignores a repeat", async () => {
    const { assay, server, client, print } = await openAgent({ script: ["Noted."] });
    await print("kept = 1");
    await assay.environments.use(alpha.root);
    assert.equal(await print("print(kept)"), "1");

    await assay.environments.use("beta");
    assert.equal(assay.provenance.generations().length, 1);
    await assay.run("Go");
    assert.match(server.requests[0].text, /environment beta[^]*variables and imports of earlier cells are gone/);
    assert.equal(await print(`import only_beta; assert 'kept' not in globals()\n${WHERE}`), beta.interpreter);
    assert.deepEqual(
      assay.provenance
        .generations()
        .map(({ ordinal, environment, endedReason }) => [ordinal, environment.interpreter, endedReason]),
      [
        [1, alpha.interpreter, "switched"],
        [2, beta.interpreter, null],
      ],
    );
    assert.ok(
      (await client.request("session/view", { sessionKey: SESSION })).entries.some(
        (entry) => entry.type === "notice" && /beta/.test(entry.text),
      ),
    );
  });

  it("tells the model when a switch is taken back before any cell, and of a later loss", async () => {
    const { assay, server, print } = await openAgent({ script: () => "Fine." });
    const news = async () => (await assay.run("Go"), server.requests.at(-1)!.messages.at(-2)!.text);
    await print("x = 1");
    await assay.environments.use("beta");
    assert.match(await news(), /now run on beta/);
    assert.equal(await news(), "Fine.");
    await assay.environments.use("alpha");
    assert.match(await news(), /stay on alpha.*kept/);
    await assay.kernels.restart();
    assert.match(await news(), /was restarted/);
  });

  it("applies host.env.use after its cell, for that session only, and remembers it", async () => {
    const first = await openAgent();
    const used = await first.assay.execute(`used = host.env.use('beta'); print(used['ok'], used['env'])\n${WHERE}`);
    assert.equal(used.stdout, `True beta\n${alpha.interpreter}\n`);
    assert.match(used.note!, /do not carry over/);
    assert.equal((await first.until("selection")).selection.python!.name, "beta");
    assert.deepEqual(
      [await first.print(WHERE), await first.print(WHERE, { sessionKey: "other" })],
      [beta.interpreter, alpha.interpreter],
    );
    await first.assay.close();
    assert.equal(await (await openAgent({ ...first, env: undefined })).print(WHERE), beta.interpreter);
    assert.equal(await (await openAgent(first)).print(WHERE), alpha.interpreter);
  });

  it("refuses an unknown name and a background kernel, and changes nothing", async () => {
    const { assay, print } = await openAgent();
    const { error } = await assay.execute("host.env.use('gamma')");
    assert.equal(error!.name, "RuntimeError");
    assert.match(error!.message, /unknown environment.*alpha.*beta/);
    assert.match(
      await print(`${inBackground("host.env.use('beta')")}\nprint(peek['error'])`),
      /RuntimeError.*not available.*alpha/,
    );
    assert.equal(await print(WHERE), alpha.interpreter);
  });

  it("keeps the old kernel and its variables when the new one cannot start", async () => {
    const broken = makeVenv(undefined, { "crash.pth": "import os; os._exit(3)" });
    const { assay, server, print } = await openAgent({ script: [cell("1"), "It failed."] });
    await print("kept = 1");
    await assay.environments.use(broken.interpreter);
    await assay.run("Go");
    assert.match(server.requests[1].last, /Could not switch/);
    assert.equal(await print(`assert kept\n${WHERE}`), alpha.interpreter);
  });

  it("runs no other interpreter when the selected one is gone, and offers the picker", async () => {
    const doomed = makeVenv(join(temporaryFolder(), "doomed"));
    const { assay, client } = await openAgent({ env: doomed.interpreter, script: [cell("1")] });
    rmSync(doomed.root, { recursive: true });
    await assert.rejects(assay.execute("1"), /doomed cannot be used/);
    await assert.rejects(assay.run("Go"), { name: "RunError", code: "environment.missing" });
    const [card, notice] = (await client.request("session/view", { sessionKey: SESSION })).entries.slice(-2);
    assert.doesNotMatch(JSON.stringify(card), /doomed/);
    assert.match(assay.sessions.get(SESSION)!.messages.at(-1)!.content, /doomed cannot be used/);
    assert.ok(notice.type === "notice" && notice.action === "select-environment");
    assert.deepEqual(assay.provenance.generations(), []);
  });

  it("keeps the last good selection while the editor's cannot be resolved, and never takes a default", async () => {
    const later = join(temporaryFolder(), "later");
    let followed: string | undefined = later;
    const { assay, print } = await openAgent({ env: undefined, followSelection: async () => followed });
    await assert.rejects(assay.execute("1"), /unknown environment/);
    followed = beta.interpreter;
    await print("kept = 1");
    for (followed of [undefined, later]) assert.equal(await print(`assert kept\n${WHERE}`), beta.interpreter);
    const { interpreter } = makeVenv(later);
    assert.equal(await print(WHERE), interpreter);
  });

  it("never lets a slow answer of the editor's replace a choice that was made since", async () => {
    const slow = Promise.withResolvers<string>();
    const asked = Promise.withResolvers<void>();
    const answers = [slow.promise];
    const followSelection = async () => (asked.resolve(), answers.shift());
    const { assay, print } = await openAgent({ env: undefined, followSelection });
    const where = print(WHERE);
    await within(asked.promise, "the request");
    await assay.environments.use(beta.interpreter);
    slow.resolve(alpha.interpreter);
    assert.equal(await where, beta.interpreter);
  });

  it("says which environments have a package", async () => {
    const { print } = await openAgent();
    const has = makeVenv(join(process.env.ASSAY_ENV_ROOTS!, "stocked"), {
      "rare_thing-1.2.dist-info/METADATA": "Name: rare-thing\nVersion: 1.2\n",
    });
    const found = await print(
      "print([(e['name'], e['packages']) for e in host.env.list(['rare_thing']) if e['has_all']])",
    );
    rmSync(has.root, { recursive: true });
    assert.equal(found, "[('stocked', {'rare_thing': '1.2'})]");
  });
});

describe("inheriting the environment", () => {
  it("reaches a child, a grandchild and their background kernels, with its tools and variables", async () => {
    writeFileSync(join(beta.bin, "only-here"), "#!/bin/sh\n", { mode: 0o755 });
    const facts =
      "import os, shutil, sys, only_beta; facts = ' '.join([sys.executable, os.environ['VIRTUAL_ENV'], shutil.which('only-here')])";
    const own = `${facts}\n${inBackground(`${facts}; print(facts)`)}\nboth = [facts, peek['stdout'].strip()]`;
    const script = plans({
      Child: [cell(`${own}\nhost.submit_output(both + host.delegate('Grandchild')['output'], [])`)],
      Grandchild: [cell(`${own}\nhost.submit_output(both, [])`)],
    });
    const { assay, print } = await openAgent({ script, env: "beta" });
    const reported = await print("print(*host.delegate('Child')['output'], sep='\\n')");
    assert.deepEqual(
      reported.split("\n"),
      Array(4).fill(`${beta.interpreter} ${beta.root} ${join(beta.bin, "only-here")}`),
    );
    assert.deepEqual(
      assay.provenance.generations().map(({ environment }) => environment.environmentName),
      Array(5).fill("beta"),
    );
  });

  it("lets a child switch for itself and its descendants alone", async () => {
    const script = plans({
      Switch: [cell("host.env.use('beta')"), cell("host.submit_output(rlm_query('Report'), [])")],
      Report: [REPORT],
    });
    const { print } = await openAgent({ script });
    const reported = await print(
      `r = host.delegate('Switch'); print(r['output'], r['environment']['env_name'], rlm_query('Report'))`,
    );
    assert.equal(reported, `${beta.interpreter} beta ${alpha.interpreter}`);
    assert.equal(await print(WHERE), alpha.interpreter);
  });

  it("leaves running children on theirs when the user switches, and gives later ones the new", async () => {
    const early = gate(REPORT);
    const script = plans({
      Go: [cell("host.submit_output([rlm_query('Early'), rlm_query('Late')], [])")],
      Early: [early],
      Late: [REPORT],
    });
    const { assay } = await openAgent({ script });
    const run = assay.run("Go");
    await early.asked();
    await assay.environments.use("beta");
    early.release();
    const { output, usage } = await run;
    assert.deepEqual([output, usage.totalTokens], [[alpha.interpreter, beta.interpreter], 45]);
  });

  it("changes only R with an R-only environment, for children too", async () => {
    const prefix = join(process.env.ASSAY_ENV_ROOTS!, "r-only");
    mkdirSync(join(prefix, "bin"), { recursive: true });
    symlinkSync(SCIENCE_RSCRIPT, join(prefix, "bin", "Rscript"));
    const { assay, print } = await openAgent({ script: [cell("cat(R.home())", "r"), ({ last }) => last] });
    await print("kept = 1; host.env.use('r-only')");
    const reported = await print(
      "assert kept; r = host.delegate('Ask R'); print(r['environment']['r_env'], r['environment']['env_name'], r['output'])",
    );
    assert.match(reported, /^r-only alpha \[Cell result: ok\]\n.*science.lib.R$/);
    assert.deepEqual(
      assay.provenance
        .generations()
        .map(({ language, environment, endedReason }) => [language, environment.environmentName, endedReason]),
      [
        ["python", "alpha", null],
        ["r", "r-only", "closed"],
      ],
    );
  });
});

describe("installing", () => {
  function wheel() {
    const path = join(temporaryFolder(), "tiny-1.0-py3-none-any.whl");
    const files = {
      "tiny.py": "",
      "tiny-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n",
      "tiny-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      "tiny-1.0.dist-info/RECORD": "",
    };
    askPython(
      SCIENCE_PYTHON,
      `import zipfile\nwith zipfile.ZipFile(${JSON.stringify(path)}, 'w') as z:\n  for item in ${JSON.stringify(files)}.items(): z.writestr(*item)`,
    );
    return JSON.stringify(path);
  }

  const path = process.env.PATH;
  afterEach(() => (process.env.PATH = path));

  it("shows the command, needs its own approval, and lands in that environment", async () => {
    const root = join(temporaryFolder(), "bare");
    execFileSync(tool("uv"), ["venv", "-q", "--python", SCIENCE_PYTHON, root]);
    process.env.PATH = `${path}:${join(tool("uv"), "..")}`;
    const commands: unknown[] = [];
    const approver: Approver = async ({ arguments: args }) => ({
      decision: commands.push(args.command) === 1 ? "deny" : "once",
    });
    const { assay, print } = await openAgent({ env: root, approval: "ask", approver });
    const install = `host.env.install([${wheel()}])`;
    assert.match((await assay.execute(install)).error!.message, /denied/);
    assert.equal((await assay.execute("import tiny")).error!.name, "ModuleNotFoundError");
    assert.ok((await print(`${install}\nimport tiny; print(tiny.__file__)`)).startsWith(root));
    assert.match(String(commands[1]), /uv pip install.*tiny-1\.0/);
  });

  it("refuses a system's Python, and makes a .venv when asked", async () => {
    process.env.PATH = `${path}:${join(tool("uv"), "..")}`;
    const { assay, workspace, print } = await openAgent({ env: "/usr/bin/python3" });
    assert.match((await assay.execute("host.env.install(['tiny'])")).error!.message, /host\.env\.create\(\).*\.venv/);
    await print("host.env.create()");
    assert.equal(await print(WHERE), join(workspace, ".venv", "bin", "python"));
  });
});
