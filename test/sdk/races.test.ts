import assert from "node:assert/strict";
import type { Core } from "../../src/core/core";
import type { Assay } from "../../src/sdk";
import { gate, openAgent, plans, SESSION } from "../support/agents";
import { cell, never } from "../support/model-server";
import { isRunning } from "../support/processes";

const SLEEP = "import time; print('asleep', flush=True); time.sleep(60)";
const BACKGROUND = `host.exec_background(${JSON.stringify(SLEEP)})`;

/** The kernels, other than a root's own, that are still open or running. */
const leftOver = (assay: Assay) =>
  assay.provenance
    .generations()
    .filter(({ role, parentAgentId }) => role === "background" || parentAgentId)
    .filter(({ endedAt, placement }) => !endedAt || isRunning(placement.pid));

describe("clearing and deleting", () => {
  for (const call of ["clear", "delete"] as const) {
    it(`${call} spares a run and a cell that are asked for after it`, async () => {
      const { assay, print } = await openAgent({ script: () => "Fine." });
      await assay.run("Before");
      await print("old = 1");
      const [, , printed] = await Promise.all([
        assay.sessions[call](SESSION),
        assay.run("After"),
        print("new = 1; print('old' in globals())"),
      ]);
      const said = assay.sessions.get(SESSION)?.messages.filter((message) => !message.assay);
      assert.deepEqual(
        said?.map(({ content }) => content),
        ["After", "Fine."],
      );
      assert.deepEqual([printed, await print("print(new)")], ["False", "1"]);
    });
  }

  it("deletes once when asked twice, and finishes although Assay is closed at once", async () => {
    const first = await openAgent();
    await first.print("x = 1");
    const { sessions } = first.assay;
    const [one, two] = await Promise.all([sessions.delete(SESSION), sessions.delete(SESSION), first.assay.close()]);
    assert.deepEqual([one, two, (await openAgent(first)).assay.sessions.list()], [true, false, []]);
  });

  it("forgets a deleted session's environment, although a page looks at it meanwhile", async () => {
    const { assay, client } = await openAgent({ env: undefined });
    await assay.environments.use("beta", { sessionKey: SESSION });
    const deleted = assay.sessions.delete(SESSION);
    await client.request("session/view", { sessionKey: SESSION });
    await deleted;
    assert.equal((await client.request("environment/current", { sessionKey: SESSION })).ownChoice, false);
  });

  it("clears children and background cells too, and tells the model nothing of them", async () => {
    const { assay, core, server, print, until } = await openAgent({
      script: () => "Fine.",
      config: { limits: { childrenPerSession: 1 } },
    });
    await print(`host.delegate('Old task')\n${BACKGROUND}`);
    await until("cell.output");
    await assay.sessions.clear(SESSION);
    assert.deepEqual(leftOver(assay), []);
    assert.deepEqual(core.services.store.sql.all("SELECT message FROM transcript"), []);
    await assay.run("Anew");
    assert.deepEqual(server.requests.at(-1)!.messages.length, 2);
    assert.equal(await print("print(host.children(), host.delegate('New task')['output'])"), "[] Fine.");
  });
});

describe("stopping", () => {
  it("ends a run only when its background cell has ended", async () => {
    const slow = "import time\ntry:\n  print('asleep', flush=True); time.sleep(60)\nfinally:\n  time.sleep(0.3)";
    const script = [cell(`host.exec_background(${JSON.stringify(slow)})`), never];
    const { assay, until, server } = await openAgent({ script });
    const run = await assay.runStreamed("Go");
    await Promise.all([server.request(1), until("cell.output", ({ output }) => output.type === "stream")]);
    await run.cancel();
    assert.deepEqual(leftOver(assay), []);
  });

  it("ends an interrupted cell only when the children that it waited for have ended", async () => {
    const { assay, until } = await openAgent({ script: [cell(SLEEP)] });
    const running = assay.execute("host.delegate('Sleep')");
    await until("cell.output");
    await assay.kernels.interrupt();
    assert.deepEqual([(await running).status, leftOver(assay)], ["interrupted", []]);
  });

  it("ends the children that a typed cell started, and no others, at its signal", async () => {
    const other = gate("Still here.");
    const script = plans({ Other: [other], Sleep: [cell(SLEEP)] });
    const { assay, until, print } = await openAgent({ script });
    await print("other = host.delegate('Other', wait=False)");
    const stop = new AbortController();
    const running = assay.execute("host.collect(host.delegate('Sleep', wait=False))", { signal: stop.signal });
    await until("cell.output");
    stop.abort();
    await running;
    assert.deepEqual(leftOver(assay), []);
    other.release();
    assert.equal(await print("print(host.collect(other)['output'])"), "Still here.");
  });
});

describe("replacing a kernel", () => {
  it("runs a cell that follows a restart at once in the new kernel", async () => {
    const { assay, print } = await openAgent();
    await print("x = 1");
    const [, printed] = await Promise.all([assay.kernels.restart(), print("print('x' in globals())")]);
    assert.equal(printed, "False");
  });

  /** Runs a cell, and stops it while its kernel starts. */
  async function stopDuringStart(assay: Assay, { services: { environments } }: Core) {
    const stop = new AbortController();
    const activate = environments.activate.bind(environments);
    environments.activate = (...args) => (stop.abort(), activate(...args));
    const result = await assay.execute("1", { signal: stop.signal });
    environments.activate = activate;
    assert.equal(result.status, "interrupted");
    return result;
  }

  it("tells of lost variables although the cell that should have is stopped", async () => {
    const { assay, core, print } = await openAgent();
    await print("x = 1");
    await assay.kernels.restart();
    assert.match((await stopDuringStart(assay, core)).note!, /variables and imports are gone/);
  });

  it("brings a kernel back that was shut down, also after a first try was stopped", async () => {
    const { assay, client, core, print } = await openAgent();
    await print("x = 1");
    await client.request("kernel/shutDown", { kernel: { sessionKey: SESSION, language: "python" } });
    await stopDuringStart(assay, core);
    assert.equal(await print("print(x)"), "1");
  });
});

describe("a store that cannot be used", () => {
  it("shows why a run failed, although the notice cannot be stored", async () => {
    const { client, core, events } = await openAgent({ script: () => "Fine." });
    core.services.store.db.pragma("query_only = ON");
    await client.request("session/send", { sessionKey: SESSION, text: "Go" });
    core.services.store.db.pragma("query_only = OFF");
    const shown = events.flatMap((event) =>
      event.type === "entry" && event.entry.type === "notice" ? event.entry : [],
    );
    assert.deepEqual(
      shown.map(({ level, text }) => [level, text.includes("cannot be written to")]),
      [["error", true]],
    );
  });

  it("shows a child as ended, although its end cannot be stored", async () => {
    const answer = gate("Done.");
    const { core, events, print, until } = await openAgent({ script: answer });
    await print("host.delegate('Task', wait=False)");
    await answer.asked();
    core.services.store.db.pragma("query_only = ON");
    answer.release();
    const { child } = await until("child", (event) => event.child.state === "ended");
    core.services.store.db.pragma("query_only = OFF");
    assert.deepEqual([child.stopReason, events.some(({ type }) => type === "run.ended")], ["error", true]);
  });

  it("says that Assay is closed, whatever is called", async () => {
    const { assay } = await openAgent();
    await assay.close();
    assert.throws(() => assay.sessions.get(SESSION), { code: "usage.closed" });
    await assert.rejects(assay.runStreamed("Go"), { code: "usage.closed" });
  });
});
