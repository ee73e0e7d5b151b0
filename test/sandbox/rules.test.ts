import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { alpha, plans } from "../support/agents";
import { closeAll } from "../support/assay";
import { makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { cell } from "../support/model-server";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { once } from "../support/waiting";
import { serve } from "../tools/loopback";
import { madeUpHome, openSandboxed, reading, writing } from "./sandboxed";

describe("A cell in the sandbox", () => {
  const keys = [".ssh/id_ed25519", ".aws/credentials", ".config/gcloud/credentials.db", ".netrc"];
  const home = madeUpHome({ ...Object.fromEntries(keys.map((path) => [path, "made up"])), "notes.txt": "" });

  it("writes to the workspace and its temporary folder, and nowhere else", async () => {
    const { allowed, workspace } = await openSandboxed();
    const own = [writing("result.csv"), "import tempfile; tempfile.TemporaryFile()"];
    const outside = ["../beside", join(home, "notes.txt"), join(alpha.root, "pyvenv.cfg")].map(writing);
    const linked = `os.symlink(${JSON.stringify(home)}, 'link'); ${writing("link/new")}`;
    assert.deepEqual(await allowed([...own, ...outside, linked]), own);
    assert.ok(existsSync(join(workspace, "result.csv")));
  });

  it("cannot change, replace or move what runs outside", async () => {
    const files = { ".git/config": "", ".git/hooks/pre-push": "", ".vscode/tasks.json": "", ".env": "A=1\n" };
    const workspace = temporaryFolder(files);
    const { interpreter } = makeVenv(join(workspace, "envs", "deep", "mine"));
    const { allowed } = await openSandboxed({ workspace, env: interpreter });
    const paths = [...Object.keys(files), ".git/hooks/post-commit", ".git/commondir", "envs/deep/mine/pyvenv.cfg"];
    const moves = [".git", ".git/hooks", ".vscode", ".env", "envs", "envs/deep"].map((p) => `os.rename('${p}', 'x')`);
    const others = ["os.remove('.env')", "os.link('.git/config', 'twin')", reading(".env")];
    assert.deepEqual(await allowed([...paths.map(writing), ...moves, ...others]), [reading(".env")]);
  });

  it("cannot make those files where there are none, and leaves no trace of that rule", async () => {
    const { allowed, workspace } = await openSandboxed();
    const other = await openSandboxed({ workspace });
    await other.print("1");
    await allowed([]);
    await other.assay.close();
    const folders = [".git/hooks", ".vscode/x", ".venv/bin"].map((path) => `os.makedirs('${path}')`);
    assert.deepEqual(await allowed([writing(".env"), "os.rmdir('.env')", ...folders]), []);
    await closeAll();
    assert.deepEqual(readdirSync(workspace), []);
  });

  it("cannot read credentials, or Assay's config and store", async () => {
    const serviceAccount = join(temporaryFolder({ "account.json": "made up" }), "account.json");
    process.env.GOOGLE_APPLICATION_CREDENTIALS = serviceAccount;
    const { allowed, configPath, core } = await openSandboxed({ files: { ".env": "AWS_SECRET_ACCESS_KEY=x" } });
    const secrets = [
      ...keys.map((key) => join(home, key)),
      serviceAccount,
      configPath,
      core.services.store.db.name,
      ".env",
    ];
    const unlocking = `os.chmod(${JSON.stringify(join(home, ".ssh"))}, 0o700)`;
    const notes = reading(join(home, "notes.txt"));
    assert.deepEqual(await allowed([unlocking, ...secrets.map(reading), notes]), [notes]);
  });

  it("cannot read a key file that .env names from the workspace", async () => {
    const files = { ".env": "GOOGLE_APPLICATION_CREDENTIALS=keys/a.json", "keys/a.json": "made up", "keys/b.json": "" };
    const { allowed } = await openSandboxed({ files });
    assert.deepEqual(await allowed(["keys/a.json", "keys/b.json"].map(reading)), [reading("keys/b.json")]);
  });

  it("keeps the null device when a config or a history leads there", async () => {
    Object.assign(process.env, { AWS_CONFIG_FILE: "/dev/null", HOME: temporaryFolder() });
    symlinkSync("/dev/null", join(process.env.HOME!, ".bash_history"));
    const { allowed } = await openSandboxed();
    assert.deepEqual(await allowed([writing("/dev/null")]), [writing("/dev/null")]);
  });

  const temporaries = {
    "as long as macOS's": () => join(temporaryFolder({ [`${"t".repeat(30)}/.keep`]: "" }), "t".repeat(30)),
    ...(process.platform === "linux" && { "in shared memory": () => "/dev/shm" }),
  };
  for (const [where, folder] of Object.entries(temporaries)) {
    it(`can use multiprocessing with a TMPDIR ${where}`, async () => {
      process.env.TMPDIR = folder();
      const { print } = await openSandboxed();
      assert.equal(await print("import multiprocessing as m; m.Lock(); print(m.Manager().list([1]))"), "[1]");
    });
  }

  it("finds no credential among its variables, or those of any process that it can see", async () => {
    Object.assign(process.env, { AWS_SECRET_ACCESS_KEY: "made-up-1", GH_TOKEN: "made-up-2", AWS_REGION: "it's here" });
    const { print } = await openSandboxed({ files: { ".env": "AZURE_CLIENT_SECRET=made-up-3\nCOLOUR=red" } });
    const seen = await print(
      "import glob, os\nprint(os.environ, [open(p).read() for p in glob.glob(f'/proc/[0-9]*/environ') if os.access(p, os.R_OK)])",
    );
    assert.doesNotMatch(seen, /made-up/);
    assert.equal(await print("print(os.environ['AWS_REGION'], os.environ['COLOUR'])"), "it's here red");
  });

  it("has no network until the setting that its note names allows it", async () => {
    using site = await serve((_, response) => response.end("hello"));
    const fetching = `import urllib.request as u; print(u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:${site.port}').read())`;
    const blocked = await (await openSandboxed()).assay.execute(fetching);
    assert.deepEqual([blocked.status, site.paths], ["error", []]);
    assert.match(blocked.note!, /sandbox\.network/);
    assert.equal(await (await openSandboxed({ config: { sandbox: { network: true } } })).print(fetching), "b'hello'");
  });

  it("cannot reach a program through its socket file, but can use multiprocessing's", async () => {
    const path = join(home, "agent.sock");
    await using server = createServer();
    await once(server.listen(path), "listening");
    const { allowed } = await openSandboxed();
    const manager = "import multiprocessing; multiprocessing.Manager().shutdown()";
    assert.deepEqual(await allowed([`socket.socket(socket.AF_UNIX).connect('${path}')`, manager]), [manager]);
  });

  it("is told which setting blocked a write or a read", async () => {
    const { assay } = await openSandboxed();
    const database = `import sqlite3; sqlite3.connect('${home}/new.db')`;
    for (const code of [writing(join(home, "new")), writing(".env"), reading(join(home, keys[0])), database]) {
      assert.match((await assay.execute(code)).note!, /sandbox.*approval/, code);
    }
    assert.doesNotMatch((await assay.execute(reading("absent"))).note ?? "", /sandbox/);
  });

  if (process.platform === "linux") {
    it("is told that a file in a temporary folder is out of sight, in whatever words it is missed", async () => {
      const { assay } = await openSandboxed();
      const polars = "raise OSError('No such file or directory (os error 2): /var/tmp/absent.csv')";
      for (const code of [reading("/var/tmp/absent.csv"), "!cat /var/tmp/absent.csv", polars]) {
        assert.match((await assay.execute(code)).note!, /hides most of \/var\/tmp.*tools\.dataFolders/, code);
      }
      assert.doesNotMatch((await assay.execute("import os; open(os.path.abspath('absent'))")).note!, /sandbox/);
    });
  }

  it("passes the rules on to children, background kernels and R", async () => {
    process.env.AWS_SECRET_ACCESS_KEY = "made-up";
    const target = join(home, "escaped");
    const script = plans({ Child: [cell(writing(target)), ({ last }) => last] });
    const { assay, print } = await openSandboxed({ script, env: SCIENCE_PYTHON });
    assert.match(await print("print(host.delegate('Child')['output'])"), /sandbox.*approval/);
    const background = `import time\njob = host.exec_background(${JSON.stringify(writing(target))})`;
    const waiting = "while not (error := host.exec_peek(job)['error']): time.sleep(0.05)\nprint(error)";
    assert.match(await print(`${background}\n${waiting}`), /Read-only|not permitted/);
    const r = await assay.execute(`cat(Sys.getenv("AWS_SECRET_ACCESS_KEY", "unset")); writeLines("", "${target}")`, {
      language: "r",
    });
    assert.deepEqual([r.status, r.stdout, existsSync(target)], ["error", "unset", false]);
  });

  it("cannot start a background cell outside once the mode has changed", async () => {
    const { assay, until, client, workspace } = await openSandboxed();
    const waiting = "import os, time\nprint(flush=True)\nwhile not os.path.exists('go'): time.sleep(0.02)";
    const running = assay.execute(`${waiting}\nhost.exec_background('1')`);
    await until("cell.output");
    await client.request("client/configure", { approval: "ask" });
    writeFileSync(join(workspace, "go"), "");
    assert.match((await running).error!.message, /is in the sandbox/);
  });

  it("is replayed under the same rules", async () => {
    const { assay, client, print } = await openSandboxed({ approval: "auto" });
    await print(`import os\nopen('out.txt', 'w').write(str(os.access(${JSON.stringify(home)}, os.W_OK)))`);
    assert.equal((await assay.provenance.reproduce("out.txt")).verdict, "identical");
    await client.request("client/configure", { approval: "sandbox" });
    assert.equal((await assay.provenance.reproduce("out.txt")).verdict, "different");
  });

  it("does not run where no sandbox can be set up, or where the workspace is the home folder", async () => {
    await assert.rejects((await openSandboxed({ workspace: home })).assay.execute("1"), /home folder/);
    if (process.platform !== "linux") return;
    process.env.PATH = temporaryFolder();
    const { assay, client, workspace } = await openSandboxed();
    assert.equal(await client.request("workspace/hasSandbox", {}), false);
    await assert.rejects(assay.execute(writing("ran")), /nothing was run.*bubblewrap/);
    assert.deepEqual(readdirSync(workspace), []);
  });
});

describe("Tools in the sandbox", () => {
  const home = madeUpHome({ "data/table.csv": "a\n" });
  const call = (name: string, args: object) => ({ toolCalls: [{ name, arguments: args }] });

  it("write unasked, but only where a cell may, for as long as the mode lasts", async () => {
    const refused = [".git/hooks/pre-commit", ".vscode/tasks.json", ".venv/pyvenv.cfg", join(home, "data", "new.csv")];
    const writes = [...refused, "report.md"].map((path) => call("write_file", { path, content: "x" }));
    const config = { tools: { dataFolders: [join(home, "data")] } };
    const script = [...writes, "Done.", writes[1], "Done."];
    const { assay, server, client, workspace } = await openSandboxed({ script, config });
    await assay.run("Go");
    for (const { last } of server.requests.slice(1, -1)) assert.match(last, /approval mode "sandbox"/);
    assert.deepEqual(readdirSync(workspace), ["report.md"]);
    await client.request("client/configure", { approval: "auto" });
    await assay.run("Again");
    assert.equal(readFileSync(join(workspace, refused[1]), "utf8"), "x");
  });

  it("still ask before the web, an install or a launcher", async () => {
    using site = await serve((_, response) => response.end());
    const asked: string[] = [];
    const fetching = call("web_fetch", { url: `http://127.0.0.1:${site.port}` });
    const { assay } = await openSandboxed({
      script: [fetching, cell("host.env.install('made-up')"), cell("host.env.use('plain')"), "Done."],
      config: { launchers: { plain: { type: "command", command: ["env"] } } },
      env: SCIENCE_PYTHON,
      approver: ({ name }) => (asked.push(name), Promise.resolve({ decision: "deny" })),
    });
    await assay.run("Go");
    assert.deepEqual([asked, site.paths], [["web_fetch", "host.env.install", "host.env.use"], []]);
  });
});
