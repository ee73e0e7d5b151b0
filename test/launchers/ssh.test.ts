import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { ssh as transport } from "../../src/core/kernels/launchers/transports";
import { alpha } from "../support/agents";
import { openAssay } from "../support/assay";
import { conformance, onLauncher } from "../support/conformance";
import { temporaryFolder } from "../support/folders";
import { restoreVariablesAfterEach } from "../support/process-variables";
import { isRunning } from "../support/processes";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { eventually, once } from "../support/waiting";
import { freePort } from "./daemons";
import { startSshd } from "./sshd";

describe("A kernel over ssh", () => {
  const farTemporary = temporaryFolder();
  let sshd: Awaited<ReturnType<typeof startSshd>>;
  before(async () => (sshd = await startSshd({ TMPDIR: farTemporary })));
  after(() => sshd.stop());
  restoreVariablesAfterEach();
  const ssh = (settings: object = {}) =>
    onLauncher({ type: "ssh", host: "lab", args: sshd.args, python: alpha.interpreter, cwd: "~/project", ...settings });

  conformance({ setup: ssh, leftovers: () => readdirSync(farTemporary).join() });

  it("goes through the config's jump host, and brings back a matplotlib figure", async () => {
    const { assay } = await openAssay(ssh({ host: "inner", python: SCIENCE_PYTHON }));
    const { displays, stdout } = await assay.execute(
      "import os, matplotlib.pyplot as p\np.plot([1])\nprint(os.getcwd())",
    );
    assert.deepEqual([stdout.trim(), "image/png" in displays[0].data], [join(sshd.home, "project"), true]);
  });

  it("runs a setup that sources a script, which gets no arguments and may change them", async () => {
    writeFileSync(join(sshd.home, "it's active"), "export GIVEN=$#; set -- other");
    const { print } = await openAssay(ssh({ setup: `source ~/"it's active"` }));
    assert.equal(await print("import os; print(os.environ['GIVEN'])"), "0");
  });

  it("outlives another kernel when the user's config shares connections", async () => {
    const sharing = ["-o", "ControlMaster=auto", "-o", `ControlPath=${join(temporaryFolder(), "s")}`];
    const { assay, print } = await openAssay(ssh({ args: [...sshd.args, ...sharing] }));
    await print("1");
    await print("kept = 1", { sessionKey: "second" });
    await assay.kernels.restart();
    assert.equal(await print("print(kept)", { sessionKey: "second" }), "1");
  });

  it("has ssh watch the line itself, as it must while a job waits, unless args says otherwise", () => {
    const interval = (...extra: string[]) => {
      const [program, ...args] = transport("lab", [...sshd.args, ...extra]).command;
      return /^serveraliveinterval (\d+)$/m.exec(execFileSync(program, ["-G", ...args], { encoding: "utf8" }))?.[1];
    };
    assert.deepEqual([interval(), interval("-o", "ServerAliveInterval=99")], ["15", "99"]);
  });

  it("never asks for a password, not even for a jump host", async () => {
    const folder = temporaryFolder();
    writeFileSync(join(folder, "ask"), `#!/bin/sh\ntouch '${folder}/asked'\nexit 1\n`, { mode: 0o755 });
    Object.assign(process.env, { SSH_ASKPASS: join(folder, "ask"), SSH_ASKPASS_REQUIRE: "force" });
    for (const host of ["keyless", "behind-keyless"]) {
      const { assay } = await openAssay(ssh({ host }));
      await assert.rejects(assay.execute("1"), /Permission denied[^]*without asking/);
    }
    assert.ok(!existsSync(join(folder, "asked")));
  });

  it("gives the tool's own words for a wrong port, Python, folder or setup", async () => {
    const wrong: [object, RegExp][] = [
      [{ args: [...sshd.args, "-p", String(await freePort())] }, /Connection refused[^]*Check that "ssh lab"/],
      [{ python: "~/no such/python" }, new RegExp(`${sshd.home}/no such/python: No such file`)],
      [{ setup: "(exit 3)" }, /setup line failed with status 3/],
      [{ cwd: "~/nowhere" }, /No such file.*nowhere[^]*cwd exist there/],
    ];
    for (const [settings, said] of wrong)
      await assert.rejects((await openAssay(ssh(settings))).assay.execute("1"), said);
  });

  it("is given up on both sides when the line goes silent", async () => {
    const sockets: Socket[] = [];
    const line = createServer((near) => {
      const far = connect(sshd.port, "127.0.0.1");
      sockets.push(near.unref(), far.unref());
      near.pipe(far).pipe(near);
    });
    await once(line.unref().listen(0, "127.0.0.1"), "listening");
    const args = [...sshd.args, "-p", String((line.address() as AddressInfo).port)];
    const { assay, print } = await openAssay(ssh({ args }));
    const worker = await print("import os; print(os.getpid())");
    for (const socket of sockets) socket.on("error", () => undefined).unpipe();
    const { status, error } = await assay.execute("1");
    assert.equal(status, "crashed");
    assert.match(error!.message, /did not answer for 30 seconds/);
    await eventually(() => !isRunning(worker));
    for (const socket of sockets) socket.destroy();
  }).timeout(120_000);
});
