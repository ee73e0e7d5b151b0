import assert from "node:assert/strict";
import { formatCost } from "../../src/protocol/usage";
import { Project } from "../cli/process";
import { openAgent, plans, SESSION } from "../support/agents";
import { cell } from "../support/model-server";

/** A scripted reply reports 10 tokens in and 5 out, so at this price each costs a dollar. */
const modelPresets = { dear: { model: "scripted", price: { input: 50_000, cachedInput: 5_000, output: 100_000 } } };
const priced = (limits = {}) => ({ config: { modelPresets, limits }, modelPreset: "dear" });
const cents = (costUsd: number | null) => costUsd && Math.round(costUsd * 100);

describe("cost", () => {
  it("adds up steps, children, sub-calls and summaries, for the run and the session, also after a reload", async () => {
    const script = plans(
      { Go: [cell("rlm_query('Help')"), "Done."], Help: [cell("llm_query('?')"), "Helped."] },
      () => "!",
    );
    const first = await openAgent({ ...priced(), script });
    assert.equal(cents((await first.assay.run("Go")).usage.costUsd), 500);
    assert.equal(
      cents((await first.client.request("session/view", { sessionKey: SESSION })).children[0].usage.costUsd),
      300,
    );
    await first.assay.close();

    const { assay, client } = await openAgent({
      ...priced(),
      server: first.server,
      workspace: first.workspace,
      script: ["Gist"],
    });
    const { usage, metadata } = await assay.run("/compact");
    const view = await client.request("session/view", { sessionKey: SESSION });
    assert.deepEqual([cents(usage.costUsd), cents(metadata.sessionUsage.costUsd)], [100, 600]);
    assert.deepEqual([view.runUsage, view.usage], [usage, metadata.sessionUsage]);
    assert.match((await assay.run("/status")).content, /Estimated cost: \$6\.00/);
  });

  it("includes replies that broke off or were withheld, also in a run that fails", async () => {
    const withheld = { text: "Well", finishReason: "content_filter" };
    const script = [{ finishReason: "MALFORMED_FUNCTION_CALL" }, "Fine.", withheld, withheld];
    const { assay } = await openAgent({ ...priced(), script });
    const failed = (options = {}) =>
      assay.run("Go", options).then(
        () => assert.fail("It succeeded."),
        (error) => error.result.usage,
      );
    const { usage } = await assay.run("Go");
    assert.deepEqual([cents(usage.costUsd), usage.totalTokens], [200, 30]);
    assert.equal(cents((await failed()).costUsd), 100);
    assert.equal((await failed({ model: "scripted" })).costUsd, null);
  });

  it("travels with an export, and is unknown where an export does not give it", async () => {
    const { assay } = await openAgent({ ...priced(), script: () => "Fine." });
    await assay.run("Go");
    const { usage, ...older } = assay.sessions.export(SESSION)!;
    await assay.sessions.restore({ ...older, usage }, { sessionKey: "new" });
    await assay.sessions.restore(older, { sessionKey: "old" });
    assert.equal(cents((await assay.run("Go", { sessionKey: "new" })).metadata.sessionUsage.costUsd), 200);
    const result = await assay.run("Go", { sessionKey: "old" });
    assert.deepEqual([cents(result.usage.costUsd), result.metadata.sessionUsage.costUsd], [100, null]);
  });

  it("is never written as nothing unless it is nothing", () => {
    assert.deepEqual([null, 0, 0.000_012_3, 0.042, 1234.5].map(formatCost), [
      "unknown",
      "$0.00",
      "$0.000012",
      "$0.04",
      "$1,234.50",
    ]);
  });

  it("is given by the command, as text and as JSON", async () => {
    const project = await Project.create({ script: () => "Fine.", config: { modelPresets } });
    const run = ["run", "--env", "plain", "--preset", "dear", "go"];
    assert.equal(cents((await project.json(...run)).usage.costUsd), 100);
    assert.match((await project.assay(...run)).stderr, /estimated cost: \$1\.00 for this run, \$2\.00 for the session/);
  });
});

describe("limits.runUsd", () => {
  it("ends a run as budget, and gives the next one the whole amount again", async () => {
    const { assay } = await openAgent({ ...priced({ runUsd: 2.5 }), script: () => cell("1") });
    for (const question of ["Go", "Go on"]) {
      const { stopReason, usage, error, metadata } = await assay.run(question);
      assert.deepEqual([stopReason, cents(usage.costUsd), metadata.warnings], ["budget", 300, []]);
      assert.match(error!, /estimated \$3\.00.*limits\.runUsd is 2\.5/);
    }
  });

  it("ends the children with it, also one in a long cell and one in the queue", async () => {
    const start = cell(
      "import os, time\nhost.delegate(['Wait', 'Wait'], wait=False)\nwhile not os.path.exists('on'): time.sleep(0.02)",
    );
    const script = plans({ Go: [start], Wait: [cell("import time\nopen('on', 'w').close()\ntime.sleep(600)")] });
    const { assay, client } = await openAgent({ ...priced({ runUsd: 1.5, liveKernels: 1 }), script });
    assert.equal((await assay.run("Go")).stopReason, "budget");
    assert.deepEqual(
      (await client.request("session/view", { sessionKey: SESSION })).children.map(({ stopReason }) => stopReason),
      ["budget", "budget"],
    );
  });

  it("stops a batch of sub-calls", async () => {
    const script = plans({ Go: [cell("llm_query_batched(list('abcdef'))")] }, () => "!");
    const { assay } = await openAgent({ ...priced({ runUsd: 2.5, subCalls: 1 }), script });
    const { stopReason, usage } = await assay.run("Go");
    assert.deepEqual([stopReason, cents(usage.costUsd)], ["budget", 300]);
  });

  it("says before the first request of each run that it cannot count an unknown price", async () => {
    const { assay, server, client } = await openAgent({ config: { limits: { runUsd: 1 } } });
    server.script(async () =>
      JSON.stringify((await client.request("session/view", { sessionKey: SESSION })).entries.at(-1)),
    );
    for (const question of ["One", "Two"]) {
      const { content, usage, metadata } = await assay.run(question);
      assert.match(content, /price of scripted is unknown, so limits\.runUsd/);
      assert.deepEqual([usage.costUsd, metadata.warnings.length], [null, 1]);
    }
  });

  it("says so for a child's or a sub-call's model too, and still counts the rest", async () => {
    const code = "host.delegate('Help', model='one'); host.llm(['a', 'b'], model='two')";
    const script = plans({ Go: [cell(code), cell("1"), "Too late."], Help: ["Helped."] }, () => "!");
    const { assay } = await openAgent({ ...priced({ runUsd: 1.5 }), script });
    const { stopReason, usage, metadata } = await assay.run("Go");
    assert.deepEqual([stopReason, usage.costUsd], ["budget", null]);
    assert.deepEqual(
      metadata.warnings.map((text) => /price of (\w+)/.exec(text)?.[1]),
      ["one", "two"],
    );
  });
});
