import assert from "node:assert/strict";
import { sdk } from "../support/built";
import { openAgent } from "../support/agents";
import { cell, never } from "../support/model-server";

const FLOOD = { text: Array<string>(1000).fill("x") };

async function collect(events: AsyncIterable<sdk.StreamEvent>) {
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}

/** The types in order, with each run of one type as one. */
const shape = (events: sdk.StreamEvent[]) =>
  events.map(({ type }) => type).filter((type, i, types) => type !== types[i - 1]);

describe("streams", () => {
  it("has a constant for each of the ten types", () => {
    assert.equal(sdk.STREAM_EVENT_TYPES.length, 10);
    for (const type of sdk.STREAM_EVENT_TYPES) {
      assert.equal(sdk[`STREAM_EVENT_${type.replace(".", "_").toUpperCase()}` as keyof typeof sdk], type);
    }
  });

  it("tells a plain answer with its reasoning and model", async () => {
    const config = { modelPresets: { fast: { model: "quick" } } };
    const { assay } = await openAgent({ script: [{ reasoning: "Hmm, well", text: "Hello there" }], config });
    const events = await collect(assay.stream("Hi", { modelPreset: "fast" }));
    assert.deepEqual(shape(events), [
      "run.started",
      "reasoning.delta",
      "reasoning.completed",
      "text.delta",
      "text.completed",
      "run.completed",
    ]);
    assert.deepEqual(events[0].metadata, { model: "quick", modelPreset: "fast" });
    assert.equal(events.map(({ type, delta }) => (type === "text.delta" ? delta : "")).join(""), "Hello there");
    assert.deepEqual([events.at(-2)!.content, events.at(-1)!.result!.content], ["Hello there", "Hello there"]);
  });

  it("starts a batch's tools before their results, and has no text event without text", async () => {
    const toolCalls = [
      { id: "a", name: "list_dir" },
      { id: "b", name: "read_file", arguments: { path: "absent" } },
    ];
    const final = { id: "c", name: "finalize_response", arguments: { summary: "Done." } };
    const { assay } = await openAgent({ script: [{ toolCalls }, { toolCalls: [final] }] });
    const events = await collect(assay.stream("Go"));
    assert.deepEqual(
      events.map(({ type, toolCallId = "" }) => `${type} ${toolCallId}`.trim()),
      [
        "run.started",
        "tool.started a",
        "tool.started b",
        "tool.completed a",
        "tool.failed b",
        "tool.started c",
        "tool.completed c",
        "run.completed",
      ],
    );
    assert.deepEqual(
      [events[2].name, events[2].arguments, events[3].metadata],
      ["read_file", { path: "absent" }, { status: "ok" }],
    );
    assert.match(events[4].error!, /absent/);
  });

  it("shows a cell as run_cell, and nothing of a child", async () => {
    const code = "rlm_query('Help'); 1 / 0";
    const { assay } = await openAgent({ script: [cell(code), "From the child", "Done."] });
    const events = await collect(assay.stream("Go"));
    const [started, failed] = events.filter(({ name }) => name === "run_cell");
    assert.deepEqual(
      [started.arguments, failed.type, events.at(-1)!.type],
      [{ code, language: "python" }, "tool.failed", "run.completed"],
    );
    assert.match(failed.error!, /ZeroDivisionError/);
    assert.ok(!events.some(({ content }) => content === "From the child"));
  });

  it("ends a provider's failure with run.failed, and rejects wait and text with one error", async () => {
    const { assay } = await openAgent({ script: [{ status: 400, message: "Nope" }] });
    const run = await assay.runStreamed("Go");
    const events = await collect(run.events());
    assert.deepEqual(shape(events), ["run.started", "run.failed"]);
    const [waited, texted] = await Promise.all(
      [run.wait(), run.text()].map((promise) => promise.catch((error) => error)),
    );
    assert.ok(waited instanceof sdk.RunError && waited === texted && run.done);
    assert.deepEqual([waited.message, waited.result], [events[1].error, events[1].result]);
    assert.throws(() => run.events(), /only be consumed once/);
  });

  it("holds the run back behind 256 unread events, and loses none", async () => {
    const { assay, server, events } = await openAgent({ script: [FLOOD] });
    const run = await assay.runStreamed("Go");
    await (
      await server.request(0)
    ).closed;
    await assay.execute("'meanwhile'", { sessionKey: "other" });
    assert.deepEqual([events.filter(({ type }) => type === "text.delta").length, run.done], [256, false]);
    assert.equal((await collect(run.events())).length, 1003);
  });

  it("gives the answer without reading events, and cancels on a full queue", async () => {
    const { assay, server } = await openAgent({ script: [FLOOD, FLOOD] });
    assert.equal((await (await assay.runStreamed("Go")).text()).length, 1000);
    const run = await assay.runStreamed("Again");
    await (
      await server.request(1)
    ).closed;
    await run.cancel();
    assert.deepEqual([run.done, (await run.wait()).stopReason], [true, "cancelled"]);
    assert.equal((await collect(run.events())).at(-1)!.type, "run.completed");
  });

  it("cancels the run and its request when the loop is left", async () => {
    const { assay, server } = await openAgent({ script: [never, "Free."] });
    for await (const event of assay.stream("Go")) {
      assert.equal(event.type, "run.started");
      await server.request(0);
      break;
    }
    assert.deepEqual([await server.requests[0].closed, (await assay.run("Next")).content], [true, "Free."]);
  });
});
