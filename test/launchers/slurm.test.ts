import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { alpha, plans, startHost } from "../support/agents";
import { openAssay, type Setup } from "../support/assay";
import { conformance, onLauncher } from "../support/conformance";
import { cell } from "../support/model-server";
import { restoreVariablesAfterEach } from "../support/process-variables";
import { eventually } from "../support/waiting";
import { NODE, queue, startCluster } from "./cluster";
import { startSshd } from "./sshd";

const slurm = (settings: object = {}) => onLauncher({ type: "slurm", python: alpha.interpreter, ...settings });
const open = (settings?: object, setup?: Setup) => openAssay({ ...slurm(settings), ...setup });
const SLEEPING = "import time\nprint('begun', flush=True)\ntime.sleep(600)";

describe("A kernel in a Slurm job", () => {
  let cluster: Awaited<ReturnType<typeof startCluster>>;
  let login: Awaited<ReturnType<typeof startSshd>>;
  const throughLogin = () => ({ host: "lab", sshArgs: login.args, cwd: "~/project" });
  before(async () => {
    cluster = await startCluster();
    login = await startSshd({ SLURM_CONF: process.env.SLURM_CONF! });
  });
  restoreVariablesAfterEach();
  after(() => Promise.all([cluster.stop(), login.stop()]));

  conformance({ setup: slurm, leftovers: queue });

  describe("through a login node", () => conformance({ setup: () => slurm(throughLogin()), leftovers: queue }));

  it("gets what it asked for, in a job of its own even when Assay is in one, and records the job and node", async () => {
    process.env.SLURM_JOB_ID = "999999";
    process.env.HOME = alpha.root;
    const asked = {
      python: "~/bin/python",
      partition: "main",
      account: "lab",
      cpus: 2,
      memory: "700M",
      time: "10:00",
      setup: "export SET=up",
    };
    const { assay, print } = await open(asked);
    const [jobId, set] = (await print("import os; print(os.environ['SLURM_JOB_ID'], os.environ['SET'])")).split(" ");
    const { placement } = assay.provenance.generations()[0];
    assert.deepEqual([placement.jobId, placement.node, set], [jobId, NODE, "up"]);
    assert.equal(queue("%P %a %C %m %l", `--jobs=${jobId}`), "main lab 2 700M 10:00");
  });

  it("runs eight children as eight jobs, and leaves none of them after Stop", async () => {
    const script = plans({ Go: [cell("host.delegate([f'Work {i}' for i in range(8)])")], Work: [cell(SLEEPING)] });
    const { assay, events } = await open({}, { script });
    const stop = new AbortController();
    const running = assay.run("Go", { signal: stop.signal });
    const begun = () => new Set(events.flatMap((event) => (event.type === "cell.output" ? [event.cellId] : [])));
    await eventually(() => begun().size === 8);
    const [root, ...children] = assay.provenance.generations().sort((a, b) => a.startedAt.localeCompare(b.startedAt));
    const jobs = [root, ...children].map(({ placement }) => placement.jobId);
    assert.deepEqual([children.length, queue().split("\n").sort()], [8, jobs.sort()]);

    stop.abort();
    assert.equal((await running).stopReason, "cancelled");
    await eventually(() => queue() === root.placement.jobId);
    await assay.close();
    await eventually(() => queue() === "");
  });

  for (const [where, settings] of Object.entries({ here: () => ({}), "through a login node": throughLogin })) {
    it(`shows why it waits, and is cancelled by Stop (${where})`, async () => {
      const { assay, until } = await open({ ...settings(), partition: "closed" });
      const stop = new AbortController();
      const running = assay.execute("1", { signal: stop.signal });
      await until("activity", ({ text }) => /Slurm job \d+ is PENDING \(PartitionDown\)/.test(text ?? ""));
      stop.abort();
      assert.deepEqual([(await running).status, queue("%i", "--partition=closed")], ["interrupted", ""]);
    });
  }

  it("leaves no waiting job when Assay is killed", async () => {
    const opened = await open({ ...throughLogin(), partition: "closed" });
    await opened.assay.close();
    const host = startHost(opened, 'await assay.environments.use("far"); await assay.execute("1")');
    await eventually(() => queue("%i", "--partition=closed") !== "");
    await host.kill();
    await eventually(() => queue("%i", "--partition=closed") === "");
    assert.equal(queue("%T", "--partition=closed", "--states=all").split("\n").at(-1), "CANCELLED");
  });

  it("gives srun's own words for a wrong partition, and a remedy", async () => {
    const { assay } = await open({ partition: "nowhere" });
    await assert.rejects(assay.execute("1"), /invalid partition specified: nowhere[^]*"sinfo"/);
  });

  it("names a kill for memory", async () => {
    const { assay } = await open({ memory: "100M" });
    const { status, error } = await assay.execute(`held = b'x' * 300_000_000\n${SLEEPING}`);
    assert.equal(status, "crashed");
    assert.match(error!.message, /Slurm job \d+ ran out of memory/);
  });

  it("names the time limit", async () => {
    const { assay, until } = await open({ time: 5 });
    const running = assay.execute(SLEEPING);
    await until("cell.output");
    // The shortest limit is a minute. The controller then notices within half of one.
    const { jobId } = assay.provenance.generations()[0].placement;
    execFileSync("scontrol", ["update", `JobId=${jobId}`, "EndTime=now+1"]);
    assert.match((await running).error!.message, /Slurm job \d+ reached its time limit/);
  }).timeout(120_000);
});
