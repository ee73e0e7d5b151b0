import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { alpha, beta, openAgent, plans } from "../support/agents";
import type { Setup } from "../support/assay";
import { temporaryFolder } from "../support/folders";
import { cell } from "../support/model-server";
import { restoreVariablesAfterEach } from "../support/process-variables";
import { isRunning } from "../support/processes";
import { eventually } from "../support/waiting";

const touch = (name: string) => cell(`open('${name}', 'w').close()`);
const variables = (more: Record<string, string>) => ({ ...(process.env as Record<string, string>), ...more });
const [ANN, BOB] = [{ sessionKey: "ann" }, { sessionKey: "bob" }];

/** Two clients of one workspace and one model server. Ann's mode is `auto`, and Bob's `ask`. */
async function openBoth(forAnn: Setup = {}, forBob: Setup = {}) {
  const ann = await openAgent({ approval: "auto", ...forAnn });
  const bob = await openAgent({
    beside: ann.core,
    server: ann.server,
    approval: "ask",
    approver: "interactive",
    ...forBob,
  });
  return { ann, bob, made: (name: string) => existsSync(join(ann.workspace, name)) };
}

describe("two clients of one workspace", () => {
  restoreVariablesAfterEach();

  it("keep their approval modes: one's auto releases nothing of the other's, and asks nobody", async () => {
    const script = plans({ Ann: [touch("ann"), "Done."], Bob: [touch("bob"), "Declined."] });
    const askedOfAnn: unknown[] = [];
    const approver = async (approval: unknown) => (askedOfAnn.push(approval), { decision: "once" as const });
    const { ann, bob, made } = await openBoth({ script, approver });
    // Looking at a session first does not make it Ann's.
    await ann.client.request("session/view", BOB);
    const run = bob.client.request("session/send", { ...BOB, text: "Bob" });
    const { approval } = await bob.until("approval.requested");

    await ann.client.request("client/configure", { approval: "auto" });
    await ann.client.request("workspace/reloadConfig", {});
    await ann.client.request("session/send", { ...ANN, text: "Ann" });
    assert.deepEqual([made("ann"), made("bob")], [true, false]);
    assert.deepEqual((await ann.client.request("session/view", BOB)).approvals, [approval]);
    assert.equal((await ann.client.request("session/settings", BOB)).approval, "ask");

    bob.approvals.answer(approval.approvalId, { decision: "deny" });
    await run;
    assert.deepEqual([made("bob"), askedOfAnn], [false, []]);
  });

  it("keep their keys and their models", async () => {
    const { server } = await openAgent({ script: () => "Fine." });
    const config = { providers: { lab: { apiBase: server.url, apiKey: "${LAB_KEY}" } } };
    const { ann, bob } = await openBoth(
      { server, config, model: "lab/large", variables: variables({ LAB_KEY: "ann-key" }) },
      { model: "lab/small", handlers: { "secret/get": () => "bob-key" } },
    );
    const keyless = await openAgent({ beside: ann.core, server });
    await Promise.all([ann.assay.run("Ann", ANN), bob.assay.run("Bob", BOB), keyless.assay.run("Cy")]);
    const sent = Object.fromEntries(
      server.requests.map(({ last, model, headers }) => [last, [model, headers.authorization]]),
    );
    assert.deepEqual(
      [sent.Ann, sent.Bob],
      [
        ["large", "Bearer ann-key"],
        ["small", "Bearer bob-key"],
      ],
    );
    assert.doesNotMatch(String(sent.Cy), /-key/);
  });

  it("take a vendor's key from their own variables, and not from the server's", async () => {
    const [withKey, without] = [variables({ GEMINI_API_KEY: "ann-key" }), variables({ GEMINI_API_KEY: "" })];
    process.env.GEMINI_API_KEY = "the-server's";
    const config = { providers: { gemini: {} }, agents: { defaults: { model: "gemini/flash" } } };
    const { ann, bob } = await openBoth({ config, variables: withKey }, { config, variables: without });
    assert.equal((await ann.client.request("workspace/check", { name: "model" })).status, "ok");
    await assert.rejects(bob.client.request("workspace/check", { name: "model" }), { code: "config.no-key" });
  });

  it("keep their process variables and environments, in children and in replays too", async () => {
    const [forAnn, forBob] = [variables({ SITE: "north", ONLY_ANN: "1" }), variables({ SITE: "south" })];
    process.env.ONLY_SERVER = "1";
    const look =
      "import os, sys; seen = str([os.path.basename(sys.prefix), *map(os.environ.get, ['SITE', 'ONLY_ANN', 'ONLY_SERVER'])])";
    const script = plans({ Look: [cell(`${look}; host.submit_output(seen)`)] });
    const { ann, bob } = await openBoth(
      { script, env: alpha.interpreter, variables: forAnn },
      { env: beta.interpreter, variables: forBob, approver: async () => ({ decision: "once" }) },
    );
    const [north, south] = ["['alpha', 'north', '1', None]", "['beta', 'south', None, None]"];
    for (const [who, session, expected] of [
      [ann, ANN, north],
      [bob, BOB, south],
    ] as const) {
      assert.equal(await who.print(`${look}; print(seen)`, session), expected);
      assert.equal(await who.print("print(host.delegate('Look')['output'])", session), expected);
    }
    await ann.print("import os; open('site.txt', 'w').write(os.environ['SITE'])", ANN);
    const verdicts = [];
    for (const { assay } of [ann, bob]) verdicts.push((await assay.provenance.reproduce("site.txt")).verdict);
    assert.deepEqual(verdicts, ["identical", "different"]);
  });

  it("keep the sandbox to the sessions of the one that chose it", async function () {
    const { ann, bob } = await openBoth({}, { approval: "sandbox" });
    if (process.platform === "win32") this.skip();
    const outside = join(temporaryFolder(), "written");
    const write = `open(${JSON.stringify(outside)}, 'w').close()`;
    await bob.assay.execute(write, BOB);
    assert.equal(existsSync(outside), false);
    await ann.print(write, ANN);
    assert.equal(existsSync(outside), true);
    assert.equal(await bob.print("print('alive')", BOB), "alive");
  });

  it("share a live session on its own terms, unless code would run more freely than the guest allows", async () => {
    const { ann, bob, made } = await openBoth({ script: plans({ Guest: [touch("guest"), "Declined."] }) });
    await ann.print("x = 1", ANN);
    await assert.rejects(bob.assay.run("Guest", ANN), { code: "usage.session-in-use", remedy: /auto/ });
    await assert.rejects(bob.assay.execute("x", ANN), { code: "usage.session-in-use" });

    await bob.print("x = 2", BOB);
    assert.equal(await ann.print("print(x)", BOB), "2");
    const run = ann.assay.run("Guest", BOB);
    bob.approvals.answer((await bob.until("approval.requested")).approval.approvalId, { decision: "deny" });
    assert.deepEqual([(await run).content, made("guest")], ["Declined.", false]);
  });

  it("hear the same events under the same numbers", async () => {
    const { ann, bob } = await openBoth();
    const [first, second] = [ann, bob].map(({ client }) => {
      const heard: unknown[] = [];
      client.subscribe((event) => heard.push(event));
      return heard;
    });
    await ann.print("print(1)", ANN);
    await ann.assay.close();
    await Promise.all([ann.client.caughtUp(), bob.client.caughtUp()]);
    assert.ok(first.length > 0);
    assert.deepEqual(second, first);
  });

  it("close apart: the first takes only its own kernels, and frees its sessions", async () => {
    const { ann, bob } = await openBoth();
    const pid = await ann.print("import os; print(os.getpid())", ANN);
    await bob.print("x = 2", BOB);
    await ann.assay.close();
    await eventually(() => !isRunning(pid));
    assert.equal(await bob.print("open('late.txt', 'w').close(); print(x)", BOB), "2");
    assert.equal((await bob.assay.provenance.of("late.txt"))?.sessionKey, "bob");
    assert.equal(await bob.print("print('mine now')", ANN), "mine now");

    await bob.assay.close();
    assert.equal(bob.core.services.store.db.open, false);
    await assert.rejects(bob.core.attach({}), { code: "usage.closed" });
  });
});
