import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { makeWheel } from "../environments/packages";
import { CONDA, User } from "../environments/user";
import { alpha, startHost } from "../support/agents";
import { makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { OLDEST_PYTHON, tool } from "../support/toolchain";
import { eventually } from "../support/waiting";
import { madeUpHome, openSandboxed, writing } from "./sandboxed";

const approver = () => Promise.resolve({ decision: "once" as const });
const making = (root: string) => `import venv; venv.create('${root}', symlinks=True)`;

describe("Environments and the sandbox", () => {
  const home = madeUpHome();
  beforeEach(() => (process.env.PATH = dirname(tool("uv")) + delimiter + process.env.PATH));

  it("runs the activation script of an environment that a cell names inside", async () => {
    const marker = join(home, "activated");
    const script = `export SEEN="yes:$AWS_SESSION_TOKEN"; touch '${marker}' || true`;
    const workspace = temporaryFolder({ "own/conda-meta/history": "", "own/etc/conda/activate.d/a.sh": script });
    mkdirSync(join(workspace, "own", "bin"));
    symlinkSync(OLDEST_PYTHON, join(workspace, "own", "bin", "python"));
    process.env.AWS_SESSION_TOKEN = "made-up";
    const { print } = await openSandboxed({ workspace });
    await print("host.env.list(['pandas']); host.env.use('own')");
    assert.equal(await print("import os; print(os.environ['SEEN'])"), "yes:");
    assert.ok(!existsSync(marker));
  });

  it("runs an environment that a cell made only inside, until the user makes it again", async () => {
    const { assay, print, client, workspace } = await openSandboxed();
    await print(`${making("a/b/made")}; host.env.use('a/b/made')`);
    assert.match(await print("import sys; print(sys.prefix)"), /made$/);
    await client.request("client/configure", { approval: "auto" });
    await assert.rejects(assay.execute("1"), /not run outside the sandbox/);
    await assay.close();
    const root = join(workspace, "a", "b", "made");
    rmSync(root, { recursive: true });
    const { interpreter } = makeVenv(root);
    assert.equal(await (await openSandboxed({ workspace, approval: "auto", env: interpreter })).print("print(1)"), "1");
  });

  it("removes its temporary folder when Assay is killed, and does not take a cell's venv for the default", async () => {
    const first = await openSandboxed();
    const { workspace } = first;
    await first.assay.close();
    const sandboxed = JSON.stringify({ workspace, env: alpha.interpreter, approval: "sandbox" });
    const code = JSON.stringify(
      `${making("venv")}; import os, time; os.symlink(os.environ['TMPDIR'], 'ready'); time.sleep(60)`,
    );
    const host = startHost(
      first,
      `await (await Assay.fromConfig("${first.configPath}", ${sandboxed})).execute(${code})`,
    );
    await eventually(() => existsSync(join(workspace, "ready")));
    await host.kill();
    await eventually(() => !existsSync(join(workspace, "ready")));
    const { assay } = await openSandboxed({ workspace, approval: "auto", env: undefined });
    await assert.rejects(assay.execute("1"), /environment venv.*not run outside/);
    assert.deepEqual(readdirSync(workspace), ["ready", "venv"]);
  });

  it("does not trust a .venv that was a link, once a cell has replaced it", async () => {
    const workspace = temporaryFolder();
    symlinkSync(alpha.root, join(workspace, ".venv"));
    const { assay, print, client } = await openSandboxed({ workspace, env: undefined });
    await print("import only_alpha");
    await client.request("client/configure", { approval: "auto" });
    await print("import only_alpha");
    await client.request("client/configure", { approval: "sandbox" });
    await print(`import os; os.remove('.venv'); ${making(".venv")}`);
    await assay.close();
    const later = await openSandboxed({ workspace, env: undefined, approval: "auto" });
    await assert.rejects(later.assay.execute("1"), /not run outside the sandbox/);
  });

  it("runs a venv whose Python is reached through a link in the temporary folder", async () => {
    const [link, env] = [join(tmpdir(), `assay-test-${randomUUID()}`), temporaryFolder()];
    symlinkSync(dirname(dirname(OLDEST_PYTHON)), link);
    try {
      execFileSync(join(link, "bin", "python"), ["-m", "venv", "--without-pip", env]);
      assert.equal(await (await openSandboxed({ env })).print("import sys; print(sys.prefix)"), env);
    } finally {
      rmSync(link);
    }
  });

  it("installs into a venv that is named .env", async () => {
    const workspace = temporaryFolder();
    const { print } = await openSandboxed({ workspace, env: makeVenv(join(workspace, ".env")).root, approver });
    await print(`host.env.install(${JSON.stringify(makeWheel("tiny"))})`);
    assert.match(await print("import tiny; print(tiny.__file__)"), /\.env/);
  });

  it("creates and installs once approved, and the result is the user's own", async () => {
    const { allowed, print, client } = await openSandboxed({ approver });
    await print("host.env.create()");
    await print(`host.env.install(${JSON.stringify(makeWheel("tiny"))})`);
    assert.match(await print("import tiny; print(tiny.__file__)"), /\.venv/);
    assert.deepEqual(await allowed(["open(tiny.__file__, 'a')"]), []);
    await client.request("client/configure", { approval: "auto" });
    assert.match(await print("import tiny; print(tiny.__file__)"), /\.venv/);
  });

  it("installs with conda once approved, and activates the result inside", async () => {
    const user = new User({ tools: [CONDA] });
    const env = await user.makeCondaPrefix(join(user.home, "lab"), "python");
    Object.assign(process.env, user.variables);
    const { assay, print } = await openSandboxed({ env, workspace: user.workspace, approver });
    await print("host.env.install('greeter')");
    await assay.kernels.restart();
    assert.equal(await print("import greeter, os; print(os.environ['GREETING'])"), `hello from ${env}`);
  });

  it("activates a pixi project and adds to it, while cells cannot change its manifest", async () => {
    const user = new User({ tools: [tool("pixi")] });
    const env = await user.makePixiProject('[activation.env]\nCOLOUR = "red"\n');
    Object.assign(process.env, user.variables);
    const { allowed, print } = await openSandboxed({ env, workspace: user.workspace, approver });
    assert.equal(await print("import os; print(os.environ['COLOUR'])"), "red");
    assert.deepEqual(await allowed([writing("pixi.toml")]), []);
    await print("host.env.install('greeter'); import importlib; importlib.invalidate_caches(); import greeter");
  });

  for (const approval of ["sandbox", "auto"] as const) {
    it(`replays on a .venv of the workspace, which absolute paths cannot touch (${approval})`, async () => {
      const workspace = temporaryFolder();
      const { interpreter } = makeVenv(join(workspace, ".venv"), { "only_here.py": "" });
      const { assay, print } = await openSandboxed({ workspace, env: interpreter, approval });
      await print(`import only_here; open(${JSON.stringify(join(workspace, "log.txt"))}, 'w').write('once')`);
      const { verdict, error } = await assay.provenance.reproduce("log.txt");
      assert.deepEqual([verdict, error], ["identical", null]);
    });
  }
});
