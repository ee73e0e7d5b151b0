import assert from "node:assert/strict";
import { TOUR_MODEL } from "../../src/protocol/model";
import { closeAll, openAssay } from "../support/assay";
import { makeVenv } from "../support/environments";
import { cell, deltaEvent, event, type RecordedRequest } from "../support/model-server";
import { streamOf } from "./connect";

describe("a model in a session", () => {
  afterEach(closeAll);

  it("has nothing run from its reasoning or from a broken stream", async () => {
    const code = cell("ran = True");
    const start = deltaEvent({ content: code });
    const { assay, print } = await openAssay({
      script: [
        { reasoning: code, text: `<think>${code}</think>Done` },
        { sse: start },
        { sse: start + event({ error: { message: "Upstream died" } }) },
      ],
    });
    assert.equal((await assay.run("One")).content, "Done");
    await assert.rejects(assay.run("Two"), /no finish reason/);
    await assert.rejects(assay.run("Three"), /Upstream died/);
    assert.equal(await print('print("ran" in globals())'), "False");
  });

  it("has one result for each unlabelled call, of which only the valid one runs", async () => {
    const calls = ["{'path': 'a.txt'}", '{"path": "b.txt"}'].map((written) => ({
      tool_calls: [{ function: { name: "read_file", arguments: written } }],
    }));
    const files = { "a.txt": "aardvark", "b.txt": "baboon" };
    const { assay, server } = await openAssay({ files, script: [streamOf(calls, "stop"), "Done"] });
    await assay.run("Read both");
    const { messages, text } = server.requests[1]!;
    const results = messages.filter(({ role }) => role === "tool").map((message) => message.text);
    assert.equal(results.length, 2);
    assert.match(results[0]!, /JSON/);
    assert.match(results[1]!, /baboon/);
    assert.doesNotMatch(text, /aardvark/);
  });

  it("gets its own fields back after a reload, and is spared what it rejected", async () => {
    const extra_content = { google: { thought_signature: "c2ln" } };
    const call = { extra_content, function: { name: "list_dir", arguments: "{}" } };
    const setup = { modelPreset: "warm", config: { modelPresets: { warm: { model: "m", temperature: 1.5 } } } };
    const { assay, server, workspace } = await openAssay({
      ...setup,
      script: [
        { status: 400, message: "Unsupported parameter: 'temperature'" },
        streamOf([{ reasoning_content: "Look first." }, { tool_calls: [call] }]),
        "Empty",
      ],
    });
    await assay.run("List");
    await assay.close();
    await (await openAssay({ ...setup, server, workspace, script: ["Still empty"] })).assay.run("And now?");

    const { body } = server.requests[0]!;
    const said = body.messages.find((message: RecordedRequest["body"]) => message.tool_calls);
    assert.deepEqual([said.reasoning_content, said.tool_calls[0].extra_content], ["Look first.", extra_content]);
    assert.equal(body.temperature, undefined);
  });

  it("can be the tour, in a kernel with no packages", async () => {
    const { assay, server, print } = await openAssay({ model: TOUR_MODEL, env: makeVenv().interpreter });
    const { content, stopReason } = await assay.run("Take the tour");
    assert.deepEqual([stopReason, server.requests.length], ["completed", 0]);
    assert.match(content, /2014 was the wettest year.*1232\.8 mm/);
    assert.equal(await print("print(len(days))"), "1461");
    assert.match((await assay.run("And the warmest?")).content, /cannot answer questions/);
  });
});
