// The SDK's own classes, with the calls that need an account answered by a process on this machine.
import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { Readable, Writable } from "node:stream";
import { mock } from "node:test";
import type { SandboxCreateParams } from "modal";
import { alpha } from "../support/agents";
import { openAssay } from "../support/assay";
import { internals } from "../support/built";
import { conformance, onLauncher } from "../support/conformance";
import { temporaryFolder } from "../support/folders";

const settings = { type: "modal", python: alpha.interpreter };

describe("A kernel behind a stand-in for Modal", () => {
  const running = new Map<object, SandboxCreateParams>();
  let refusal: Error | undefined;

  function create(_app: unknown, _image: unknown, params: SandboxCreateParams) {
    if (refusal) return Promise.reject(refusal);
    let child: ChildProcess | undefined;
    const sandbox = {
      sandboxId: "sb-1",
      exec([program, ...args]: string[]) {
        child = spawn(program, args, { cwd: temporaryFolder(), env: {} });
        const exit = new Promise<number>((resolve) => child!.on("exit", resolve));
        const [stdout, stderr] = [child.stdout!, child.stderr!].map((stream) => Readable.toWeb(stream));
        return Promise.resolve({ stdin: Writable.toWeb(child.stdin!), stdout, stderr, wait: () => exit });
      },
      terminate: () => Promise.resolve(void (running.delete(sandbox), child?.kill())),
    };
    running.set(sandbox, params);
    return Promise.resolve(sandbox);
  }

  before(async () => {
    const { AppService, SandboxService } = await internals.loadModal();
    const nowhere = { MODAL_SERVER_URL: "http://127.0.0.1:9", MODAL_CONFIG_PATH: `${temporaryFolder()}/none` };
    Object.assign(process.env, nowhere);
    mock.method(AppService.prototype, "fromName", () => Promise.resolve({}));
    mock.method(SandboxService.prototype, "create", create);
  });
  afterEach(() => (refusal = undefined));
  after(() => mock.restoreAll());

  conformance({ setup: () => onLauncher(settings), leftovers: () => "a sandbox".repeat(running.size) });

  it("asks for the configured machine, and records the sandbox", async () => {
    const { assay, print } = await openAssay(onLauncher({ ...settings, gpu: "T4", network: false, timeoutMinutes: 2 }));
    await print("1");
    const [{ gpu, blockNetwork, timeoutMs }] = running.values();
    assert.deepEqual([gpu, blockNetwork, timeoutMs], ["T4", true, 120_000]);
    assert.equal(assay.provenance.generations()[0].placement.sandbox, "sb-1");
  });

  it("gives Modal's own refusal, and a remedy", async () => {
    refusal = new Error("Token missing");
    await assert.rejects((await openAssay(onLauncher(settings))).assay.execute("1"), /Token missing.*modal token new/);
  });
});
