import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { alpha } from "../support/agents";
import { openAssay } from "../support/assay";
import { conformance, onLauncher } from "../support/conformance";
import { temporaryFolder } from "../support/folders";
import { isRunning } from "../support/processes";
import { eventually } from "../support/waiting";

const python = alpha.interpreter;

describe("A local kernel", () => conformance({ setup: () => ({ env: python }) }));

describe("A kernel in the sandbox", () => conformance({ setup: () => ({ env: python, approval: "sandbox" }) }));

describe("A kernel behind a command", () =>
  conformance({ setup: () => onLauncher({ type: "command", command: ["env"], python, cwd: temporaryFolder() }) }));

describe("A kernel behind a stand-in for", () => {
  const { PATH } = process.env;
  before(() => {
    const bin = temporaryFolder();
    for (const name of ["kubectl", "e2b", "prime", "ssh"]) {
      const script = `#!/bin/sh\nexec '${process.execPath}' '${join(import.meta.dirname, "vendor-cli.mjs")}' ${name} "$@"\n`;
      writeFileSync(join(bin, name), script, { mode: 0o755 });
    }
    process.env.PATH = bin + delimiter + PATH;
  });
  beforeEach(() => (process.env.FAR_SIDE = temporaryFolder()));
  after(() => (process.env.PATH = PATH));

  const vendors = {
    "kubectl, which forwards no signals": { type: "kubernetes", pod: "lab", namespace: "science" },
    "E2B, which carries only UTF-8": { type: "e2b", sandbox: "lab" },
    "Prime, which prints a banner and loses the exit code": { type: "prime", sandbox: "lab" },
    "Daytona, which loses standard error and the end of input": { type: "daytona", token: "good-token" },
  };
  for (const [title, settings] of Object.entries(vendors)) {
    describe(title, () => conformance({ setup: () => onLauncher({ ...settings, python }) }));
  }

  it("Daytona: a refused token is kept out of the message", async () => {
    const { assay } = await openAssay(onLauncher({ type: "daytona", token: "stale-token", host: "gateway.invalid" }));
    await assert.rejects(assay.execute("1"), /\*\*\*@gateway.invalid: Permission denied[^]*expired/);
  });

  it("kubectl: a lost connection is a crash, the worker exits by itself, and paid answers are kept", async () => {
    const setup = onLauncher({ type: "kubernetes", pod: "lab", namespace: "science", python });
    const { assay, print, server, until } = await openAssay({ ...setup, script: () => "paid" });
    const parentOf = "lambda pid: int(os.popen(f'ps -o ppid= -p {pid}').read())";
    const [worker, kubectl] = (await print(`import os, time\nprint(os.getpid(), (${parentOf})(os.getppid()))`)).split(
      " ",
    );
    const running = assay.execute("answer = llm_query('once')\nprint('lost', flush=True)\ntime.sleep(600)");
    await until("cell.output", ({ output }) => output.type === "stream" && output.text.includes("lost"));
    process.kill(Number(kubectl), "SIGKILL");
    const { status, error } = await running;
    assert.equal(status, "crashed");
    assert.match(error!.message, /connection to the kernel was lost.*SIGKILL/);
    await eventually(() => !isRunning(worker));
    assert.deepEqual([await print("print(llm_query('once'))"), server.requests.length], ["paid", 1]);
  });
});
