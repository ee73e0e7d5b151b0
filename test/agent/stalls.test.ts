import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Project } from "../cli/process";
import { openAgent, plans, SESSION } from "../support/agents";
import { cell, deltaEvent, never, type Responder } from "../support/model-server";

const address = { sessionKey: SESSION };

const pausing: Responder = (request) => ({
  text: (async function* () {
    yield "Half a thou";
    await request.closed;
  })(),
});

describe("a silent server", () => {
  // Each of these waits out the product's ten seconds, so they do it side by side.
  const cases: Record<string, () => Promise<void>> = {
    async "is shown with the start of the wait, and Retry makes the same request in the same run"() {
      const { client, server, until, events } = await openAgent({ script: [never, "Fine."] });
      const run = client.request("session/send", { ...address, text: "Go" });
      const { stall } = await until("stall");
      assert.deepEqual([stall!.model, stall!.midReply], ["scripted", false]);
      assert.ok(Date.now() - Date.parse(stall!.since) >= 10_000);
      assert.deepEqual((await client.request("session/view", address)).stall, stall);
      await Promise.all([client.request("session/retry", address), client.request("session/retry", address), run]);
      assert.equal(await server.requests[0].closed, true);
      assert.deepEqual(
        server.requests.map(({ body }) => body),
        [server.requests[0].body, server.requests[0].body],
      );
      assert.equal(events.filter(({ type }) => type === "run.started").length, 1);
      assert.equal((await client.request("session/view", address)).stall, null);
    },

    async "loses its half of a reply at Retry"() {
      const { client, until } = await openAgent({ script: [pausing, "Fine."] });
      const run = client.request("session/send", { ...address, text: "Go" });
      assert.equal((await until("stall")).stall!.midReply, true);
      await Promise.all([client.request("session/retry", address), run]);
      assert.deepEqual(
        (await client.request("session/view", address)).entries.map((entry) => "text" in entry && entry.text),
        ["Go", "Fine."],
      );
    },

    async "is shown at the root for a child's sub-call"() {
      const subCalls = [never, () => "Heard."];
      const script = plans(
        { Go: [cell("rlm_query('Help')"), "Done."], Help: [cell("host.submit_output(llm_query('?'))")] },
        (request) => subCalls.shift()!(request),
      );
      const { client, server, until } = await openAgent({ script });
      const run = client.request("session/send", { ...address, text: "Go" });
      await until("stall", ({ agentId }) => agentId.startsWith("root"));
      await Promise.all([client.request("session/retry", address), run]);
      assert.match(server.requests.at(-1)!.last, /Heard/);
    },

    async "is not one that is still writing a long call"() {
      const piece = (fields: object) => deltaEvent({ tool_calls: [{ index: 0, id: "a", function: fields }] });
      async function* slowly() {
        yield piece({ name: "list_dir", arguments: "{" });
        for (let second = 0; second < 11; second++) yield sleep(1000, piece({ arguments: " " }));
        yield piece({ arguments: "}" }) + deltaEvent({}, "tool_calls");
      }
      const { assay, events } = await openAgent({ script: [{ sse: slowly() }, "Fine."] });
      assert.deepEqual((await assay.run("Go")).toolsUsed, ["list_dir"]);
      assert.ok(!events.some(({ type }) => type === "stall"));
    },

    async "may be one that only keeps the connection open"() {
      async function* pings() {
        for (;;) yield sleep(500, ': waiting\n\nevent: ping\ndata: {"type": "ping"}\n\n');
      }
      const { client, until } = await openAgent({ script: [{ sse: pings() }, "Fine."] });
      const run = client.request("session/send", { ...address, text: "Go" });
      await until("stall");
      await Promise.all([client.request("session/retry", address), run]);
    },

    async "is shown by the command, where Enter retries"() {
      const terminal = process.platform !== "win32";
      const project = await Project.create({ script: [never, "Fine."] });
      const { process: running, sees } = project.start(["run", "--env", "plain", "go"], { terminal });
      await sees(/\[waiting\] scripted .* has not replied for \d+ s/);
      if (!terminal) return void running.kill();
      running.stdin.write("\n");
      await sees(/Fine\.[^]*15 tokens; estimated cost: unknown for this run/);
      assert.equal((await running).exitCode, 0);
    },
  };

  it("is shown, and can be asked again", async () => {
    const check = ([title, run]: [string, () => Promise<void>]) =>
      run().catch((cause) => Promise.reject(new Error(`It is not true that it ${title}.`, { cause })));
    await Promise.all(Object.entries(cases).map(check));
  });

  it("leaves a Retry after Stop, which asks the same again", async () => {
    const { client, server } = await openAgent({ script: [never, "Fine."] });
    const run = client.request("session/send", { ...address, text: "Go" });
    await server.request(0);
    await client.request("session/stop", address);
    await run;
    const notice = (await client.request("session/view", address)).entries.at(-1)!;
    assert.ok(notice.type === "notice" && notice.text === "Stopped." && notice.action === "retry");
    await client.request("session/retry", address);
    assert.deepEqual(server.requests[1].messages, server.requests[0].messages);
  });
});
