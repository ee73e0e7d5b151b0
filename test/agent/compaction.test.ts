import assert from "node:assert/strict";
import { openAgent, SESSION } from "../support/agents";
import { cell, type RecordedRequest } from "../support/model-server";

const OVERFLOW = {
  status: 400,
  code: "context_length_exceeded",
  message: "This model's maximum context length is 10 tokens.",
};
const summarising = ({ system }: RecordedRequest) => system.startsWith("Summarise");
const turns = (count: number, size = 10) =>
  Array.from({ length: count }, (_, i) => [
    { role: "user", content: `question ${i} ${"q".repeat(size)}` },
    { role: "assistant", content: `answer ${i}` },
  ]).flat();

describe("compaction", () => {
  it("starts near the window, names the live variables, and keeps the user's transcript", async () => {
    const { assay, server } = await openAgent({
      config: { modelPresets: { small: { model: "scripted", contextWindowTokens: 8000 } } },
      script: (request) => (summarising(request) ? "THE GIST" : "Fine."),
    });
    await assay.execute("rainfall = [1, 2]");
    await assay.sessions.ingest(SESSION, turns(10, 2400));
    await assay.run("With the default window");
    assert.ok(!server.requests.some(summarising));

    const { messages } = await assay.run("With a small one", { modelPreset: "small" });
    const { text, last } = server.requests.at(-1)!;
    assert.match(text, /THE GIST[^]*rainfall \(list\)/);
    assert.doesNotMatch(text, /question 0/);
    assert.deepEqual([last, messages.length], ["With a small one", 25]);
  });

  it("happens once after an overflow, and keeps the request and the call with its result", async () => {
    const { assay, server } = await openAgent({ script: [cell("print('seen')"), OVERFLOW, "THE GIST", "Done."] });
    assert.equal((await assay.run("Look closely")).content, "Done.");
    const [, summary, call, result] = server.requests[3].messages;
    assert.match(summary.text, /THE GIST[^]*Look closely/);
    assert.deepEqual([call.text, /seen/.test(result.text)], [cell("print('seen')"), true]);

    server.script((request) => (summarising(request) ? "AGAIN" : OVERFLOW));
    await assert.rejects(assay.run("More"), { code: "model.context-overflow" });
    assert.equal(server.requests.length, 3);
  });

  it("loses nothing when the summary fails", async () => {
    const { assay, server } = await openAgent({ script: [{ status: 400, message: "No summary" }, "", "Fine."] });
    await assay.sessions.ingest(SESSION, turns(3));
    await assert.rejects(assay.runtime.compactSession(SESSION), /No summary/);
    await assert.rejects(assay.runtime.compactSession(SESSION), /empty/);
    await assay.run("Go");
    assert.match(server.requests[2].text, /question 0/);
  });

  it("tries a summary that fails only once in a run", async () => {
    const replies = [cell("1"), cell("2"), "Done."];
    const { assay, server } = await openAgent({
      config: { modelPresets: { small: { model: "scripted", contextWindowTokens: 8000 } } },
      script: (request) => (summarising(request) ? "" : replies.shift()!),
    });
    await assay.sessions.ingest(SESSION, turns(10, 2400));
    await assay.run("Go", { modelPreset: "small" });
    assert.equal(server.requests.filter(summarising).length, 1);
  });

  it("keeps the request word for word through a second summary", async () => {
    const script = [cell("1"), OVERFLOW, "FIRST", cell("2"), OVERFLOW, "SECOND", "Done."];
    const { assay, server } = await openAgent({ script });
    await assay.run("Look closely");
    assert.match(server.requests.at(-1)!.text, /SECOND[^]*Look closely/);
  });

  it("does not judge one model's window by how another counts tokens", async () => {
    const dense = { text: "Fine.", usage: { prompt_tokens: 1_000_000, completion_tokens: 1 } };
    const { assay, server } = await openAgent({ script: ({ model }) => (model === "dense" ? dense : "Fine.") });
    await assay.sessions.ingest(SESSION, turns(10, 2400));
    await assay.run("One", { model: "dense" });
    await assay.run("Two");
    assert.ok(!server.requests.some(summarising));
  });

  it("never parts a call from its results", async () => {
    const { assay, server } = await openAgent({ script: ["THE GIST", "Fine."] });
    const calls = ["a", "b"].map((id) => ({ id, type: "function", function: { name: "grep", arguments: "{}" } }));
    await assay.sessions.ingest(SESSION, [
      { role: "user", content: "Search" },
      { role: "assistant", content: null, tool_calls: calls },
      ...calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content: `found ${id}` })),
      { role: "assistant", content: "Both found." },
    ]);
    assert.equal(await assay.runtime.compactIdleSession(SESSION, { maxSuffix: 2 }), "THE GIST");
    assert.match(server.requests[0].last, /found a[^]*found b/);
    await assay.run("Go");
    assert.deepEqual(
      server.requests[1].messages.slice(2).map(({ text }) => text),
      ["Both found.", "Go"],
    );
  });

  it("uses the session's model, returns the whole snapshot, and travels with an export", async () => {
    const { assay, server } = await openAgent({ script: ["THE GIST", "Fine.", "Fine."] });
    await assay.sessions.ingest(SESSION, turns(2));
    await assay.run("/model own");
    assert.deepEqual(await assay.runtime.compactSession(SESSION), assay.sessions.get(SESSION));
    assert.deepEqual([server.requests[0].model, assay.sessions.get(SESSION)!.messages.length], ["own", 6]);
    assert.equal(await assay.runtime.compactIdleSession(SESSION), "");

    await assay.sessions.restore(assay.sessions.export(SESSION)!, { sessionKey: "copy" });
    await assay.run("Go");
    await assay.run("Go", { sessionKey: "copy" });
    assert.deepEqual(server.requests[2].messages, server.requests[1].messages);
  });

  it("folds a conversation that is longer than the window piece by piece", async () => {
    const { assay, server } = await openAgent({
      config: { modelPresets: { small: { model: "scripted", contextWindowTokens: 4000 } } },
      script: ({ index }) => `GIST ${index}`,
    });
    await assay.sessions.ingest(SESSION, turns(10, 2000));
    await assay.run("/model small");
    assert.match((await assay.run("/compact")).content, /GIST 2$/);
    assert.match(server.requests[2].last, /GIST 1[^]*answer 9/);
  });
});
