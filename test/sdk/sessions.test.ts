import assert from "node:assert/strict";
import type { TurnRequest } from "../../src/sdk/index";
import { openAgent, SESSION, startHost } from "../support/agents";
import { cell, never } from "../support/model-server";
import { isRunning } from "../support/processes";
import { eventually } from "../support/waiting";

const contents = (snapshot: { messages: { content: string }[] } | null) =>
  snapshot!.messages.map(({ content }) => content);

describe("sessions", () => {
  it("lists, copies, clears and deletes", async () => {
    const { assay } = await openAgent({ script: [cell("x = 1"), "Hello."] });
    const { sessions } = assay;
    assert.deepEqual(
      [sessions.get("a"), sessions.export("a"), sessions.list(), await sessions.delete("a")],
      [null, null, [], false],
    );
    await assay.run("A question\nwith more", { sessionKey: "a" });
    sessions.get("a")!.messages[0].content = "Changed";
    assert.equal(contents(sessions.get("a"))[0], "A question\nwith more");
    assert.deepEqual(
      sessions.list().map(({ key, title }) => [key, title]),
      [["a", "A question"]],
    );
    assert.deepEqual([(await sessions.clear("a")).messages, sessions.flush()], [[], 1]);
    assert.deepEqual(
      [await sessions.delete("a"), sessions.get("a"), sessions.flush(), assay.provenance.generations()],
      [true, null, 0, []],
    );
  });

  it("deletes a session in the middle of its run", async () => {
    const { assay, server } = await openAgent({ script: never });
    const run = assay.run("Go");
    await server.request(0);
    assert.equal(await assay.sessions.delete(SESSION), true);
    assert.deepEqual([(await run).stopReason, assay.sessions.list()], ["cancelled", []]);
  });

  it("ingests a transcript as given, with no model call", async () => {
    const { assay, server } = await openAgent({ script: ["Noted."] });
    const given = [
      { role: "system", content: "Be brief", timestamp: "2020-01-01T00:00:00", mood: { calm: true } },
      {
        role: "user",
        content: [{ type: "text", text: "In parts" }],
        timestamp: 5,
        runtimeContext: { suffix: "parts" },
      },
    ];
    const snapshot = await assay.sessions.ingest(SESSION, given, { source: "old-tool", metadata: { lab: 7 } });
    assert.deepEqual(snapshot, assay.sessions.export(SESSION));
    assert.deepEqual(snapshot.messages, [
      { ...given[0], source: "old-tool" },
      { role: "user", content: given[1].content, timestamp: 5, source: "old-tool" },
    ]);
    assert.deepEqual([snapshot.metadata, server.requests.length], [{ lab: 7 }, 0]);
    await assay.run("Go on");
    assert.match(server.requests[0].text, /Be brief[^]*In parts/);
  });

  it("stores nothing of an import with a fault", async () => {
    const { sessions } = (await openAgent()).assay;
    const good = { role: "user", content: "Fine" };
    await assert.rejects(sessions.ingest("a", [good, { content: "x" } as never]), /Message 2 must include a role/);
    await assert.rejects(sessions.ingest("a", [good, { role: "robot", content: "x" }]), /unsupported message role/);
    await assert.rejects(sessions.ingest("a", [{ ...good, count: 1n }]), /JSON/);
    await assert.rejects(
      sessions.restore({ key: "a", messages: [good, { role: "robot" }] } as never),
      /unsupported message role/,
    );
    assert.deepEqual(sessions.list(), []);
    await assert.rejects(sessions.restore(await sessions.ingest("a", [good])), /not empty/);
  });

  it("keeps 2,000 messages live, and moves older ones whole to the history", async () => {
    const { assay } = await openAgent({ script: ["Fine."] });
    const messages = Array.from({ length: 2003 }, (_, i) => ({
      role: i % 2 ? "assistant" : "user",
      content: `m${i}`,
      extra: i,
    }));
    assert.equal(contents(await assay.sessions.ingest(SESSION, messages))[0], "m3");
    assert.equal((await assay.run("More")).messages.length, 2000);
    const [first, second] = assay.memory.readHistory({ sessionKey: SESSION }).map(({ content }) => content.split("\n"));
    assert.deepEqual([first[0], second[0], JSON.parse(first[3]).extra], ["[RAW] 3 messages", "[RAW] 2 messages", 2]);
  });

  it("after SIGKILL keeps finished turns, marks the last, ends its processes and reruns nothing", async () => {
    const code =
      "import subprocess, sys\nllm_query(str(subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)']).pid))";
    const first = await openAgent({
      script: ["First answer.", { toolCalls: [{ id: "c", name: "run_cell", arguments: { code } }] }, never],
    });
    await first.assay.close();
    const host = startHost(first, `await assay.run("One"); await assay.run("Two");`);
    const subprocess = (await first.server.request(2)).last;
    await host.kill();
    await eventually(() => !isRunning(subprocess));

    const { assay, client, server } = await openAgent(first);
    const { messages } = assay.sessions.get(SESSION)!;
    assert.deepEqual(contents({ messages }).slice(0, 3), ["One", "First answer.", "Two"]);
    assert.deepEqual(
      [messages.at(-1)!.interrupted, messages.filter((message) => message.tool_call_id === "c").length],
      [true, 1],
    );
    assert.deepEqual([assay.provenance.generations()[0].endedReason, server.requests.length], ["abandoned", 3]);
    assert.ok(
      (await client.request("session/view", { sessionKey: SESSION })).entries.some(
        (entry) => entry.type === "cell" && entry.cell.status === "interrupted",
      ),
    );
    server.push("Resumed.");
    await assay.run("Three");
    assert.match(server.requests[3].text, /variables and imports are gone/);
  });
});

describe("context providers", () => {
  it("add to the model's history alone, which an export and a restore keep", async () => {
    const { assay, server, client, workspace } = await openAgent({ script: () => "Fine." });
    const requests: TurnRequest[] = [];
    const remove = assay.runtime.addContextProvider(
      async (request) => (requests.push(request), [{ source: "lims", content: "Batch 7 is bad" }]),
    );
    assay.runtime.addContextProvider(() => null);
    assay.runtime.addContextProvider(() => assert.fail("A broken provider"));
    const from = { channel: "slack", chatId: "c1", senderId: "ada", attributes: { tenant: "acme" } };
    await assay.run("Check", from);
    remove();

    assert.deepEqual(requests, [{ ...from, sessionKey: SESSION, message: "Check", workspace, metadata: {} }]);
    assert.equal(server.requests[0].last, "Check\n\nBatch 7 is bad");
    assert.doesNotMatch(
      JSON.stringify([assay.sessions.get(SESSION), await client.request("session/view", { sessionKey: SESSION })]),
      /Batch 7|runtimeContext/,
    );
    const exported = assay.sessions.export(SESSION)!;
    assert.deepEqual(exported.messages[0].runtimeContext!.sources, ["lims"]);
    assert.doesNotMatch(JSON.stringify(exported), /acme/);

    assert.deepEqual(await assay.sessions.restore(exported, { sessionKey: "copy" }), {
      ...assay.sessions.get(SESSION),
      key: "copy",
    });
    await assay.run("Next");
    await assay.run("Next", { sessionKey: "copy" });
    assert.deepEqual([server.requests[2].messages, requests.length], [server.requests[1].messages, 1]);
  });

  it("keep their blocks out of the memory history", async () => {
    const { assay } = await openAgent({ script: ["Fine."] });
    assay.runtime.addContextProvider(() => ({ source: "lims", content: "For the model alone" }));
    await assay.run("A question");
    await assay.run("/new");
    const [{ content }] = assay.memory.readHistory();
    assert.deepEqual([content.includes("A question"), content.includes("alone")], [true, false]);
  });

  it("hear of each stored turn once, after its commit, whatever another listener does", async () => {
    const { assay } = await openAgent({ script: () => "Fine." });
    const seen: unknown[] = [];
    assay.runtime.onSessionTurnPersisted(() => Promise.reject(new Error("A broken listener")));
    const remove = assay.runtime.onSessionTurnPersisted(({ context, senderId }) => {
      seen.push([
        context.message,
        context.attributes,
        senderId,
        assay.sessions.get(context.sessionKey)!.messages.length,
      ]);
    });
    await assay.run("Go", { senderId: "ada", attributes: { a: 1 } });
    await assay.run("/help");
    remove();
    await assay.run("Unheard");
    assert.deepEqual(seen, [
      ["Go", { a: 1 }, "ada", 2],
      ["/help", {}, "user", 4],
    ]);
  });
});

describe("memory", () => {
  it("reaches the model and lasts, beside AGENTS.md", async () => {
    const first = await openAgent({ script: ["Fine."], files: { "AGENTS.md": "Use SI units." } });
    assert.equal(first.assay.memory.read(), "");
    first.assay.memory.write("The lab is in Oslo.");
    await first.assay.close();
    const { assay, server } = await openAgent(first);
    await assay.run("Go");
    assert.match(server.requests[0].system, /Use SI units\.[^]*The lab is in Oslo\./);
  });

  it("has a history with rising cursors, by session", async () => {
    const { memory } = (await openAgent()).assay;
    const cursors = [memory.appendHistory("one"), memory.appendHistory("two", { sessionKey: "a" })];
    assert.ok(cursors[0] < cursors[1]);
    assert.deepEqual(
      memory.readHistory().map(({ cursor }) => cursor),
      cursors,
    );
    assert.deepEqual(
      memory.readHistory({ sessionKey: "a" }).map(({ content, sessionKey }) => [content, sessionKey]),
      [["two", "a"]],
    );
  });
});
