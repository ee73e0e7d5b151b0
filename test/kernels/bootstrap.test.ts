import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { BOOTSTRAP } from "../../src/core/kernels/launchers/bootstrap";
import { startProcess } from "../../src/core/kernels/launchers/process";
import { Connection } from "../../src/core/kernels/native/connection";
import { shakeHands } from "../../src/core/kernels/native/handshake";
import { activated } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { startKernel } from "../support/kernel";
import { untilEnded } from "../support/processes";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { within } from "../support/waiting";
import { describeOnEachPython, itOnPosix } from "./pythons";

describeOnEachPython("A worker sent over the connection", (python) => {
  itOnPosix("starts behind a banner, gets its variables in-band, and leaves nothing behind", async () => {
    const [cwd, temporary] = [temporaryFolder({ "json.py": "raise SystemExit" }), temporaryFolder()];
    const command = ["sh", "-c", `echo Welcome; cd '${cwd}'; TMPDIR='${temporary}' exec "$@"`, "sh"];
    const { kernel, value, stopAtOutput } = await startKernel({
      config: { launchers: { far: { type: "command", command, python } } },
      environment: { ...(await activated(python)), launcher: "far", forwarded: { COLOUR: "red" } },
    });
    assert.equal(await value("import os\nos.environ['COLOUR'], os.getcwd()"), `('red', '${cwd}')`);
    assert.equal((await stopAtOutput("print(end='.')\nwhile True: pass")).status, "interrupted");
    await kernel.close("closed");
    assert.deepEqual(readdirSync(temporary), []);
  });
});

describe("File transfer", () => {
  it("carries files of any size both ways, also while a cell runs", async () => {
    const { kernel, run, workspace } = await startKernel();
    const files = { empty: Buffer.alloc(0), exact: randomBytes(1 << 20), odd: randomBytes(2_500_001) };
    const here = temporaryFolder(files);
    const onHostCall = async () => {
      for (const name of Object.keys(files)) {
        await kernel.sendFile(join(here, name), `new folder/${name}`);
        await kernel.fetchFile(`new folder/${name}`, join(here, "back", name));
      }
    };
    assert.equal((await run("host.children()", { onHostCall })).error, null);
    for (const [name, content] of Object.entries(files))
      assert.ok(readFileSync(join(here, "back", name)).equals(content));
    assert.deepEqual(readdirSync(join(workspace, "new folder")), Object.keys(files));
  });

  it("rejects for what is missing or no file, and leaves no part", async () => {
    const { kernel, value } = await startKernel();
    const here = temporaryFolder();
    await assert.rejects(kernel.fetchFile("nosuch", join(here, "a")), /No such file/);
    await assert.rejects(kernel.fetchFile(".", join(here, "a")), /not a regular file/);
    await assert.rejects(kernel.sendFile(join(here, "nosuch"), "a"), /ENOENT/);
    assert.deepEqual([readdirSync(here), await value("import os; os.listdir()")], [[], "[]"]);
  });
});

describe("The heartbeat", () => {
  async function connect() {
    const environment = await activated(SCIENCE_PYTHON);
    const process = startProcess([SCIENCE_PYTHON, "-c", BOOTSTRAP], { variables: environment.variables });
    const launch = { process, bootstrap: true, sharesFiles: false, heartbeatTimeoutMs: 1500 };
    const connection = new Connection(launch);
    const { placement } = await shakeHands(launch, connection, { environment, seed: 1 }, new AbortController().signal);
    return { process, connection, worker: Number(placement.pid) };
  }

  it("outlasts a long cell, and tells the host when nothing comes back", async () => {
    const { process, connection, worker } = await connect();
    await connection.call("execute", { cellId: "long", seed: "1", code: "import time; time.sleep(1.8)" }).result;
    process.output.removeAllListeners("data");
    assert.match(await within(connection.ended, "the connection to end"), /lost: it did not answer for 1.5 seconds/);
    await untilEnded(worker);
  });

  it("ends a worker whose host has fallen silent", async () => {
    const { process, connection, worker } = await connect();
    process.input.cork();
    connection.startHeartbeat(600_000);
    await untilEnded(worker);
    await within(connection.ended, "the connection to end");
  });
});
