import assert from "node:assert/strict";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { alpha, gate, openAgent, SESSION } from "../support/agents";
import { openAssay } from "../support/assay";
import { temporaryFolder } from "../support/folders";
import { cell, never } from "../support/model-server";
import { within } from "../support/waiting";

const call = (name: string, args: unknown) => ({ toolCalls: [{ name, arguments: args }] });

describe("the agent loop", () => {
  it("runs a cell, gives the model its output, and keeps variables for the next question", async () => {
    const { assay, server } = await openAgent({
      script: [cell("x = 6 * 7\nx"), "It is 42.", cell("print(x + 1)"), "43."],
    });
    const first = await assay.run("Compute");
    assert.deepEqual([first.content, first.stopReason, first.toolsUsed], ["It is 42.", "completed", ["run_cell"]]);
    assert.match(server.requests[1].last, /42/);
    await assay.run("Add one");
    assert.match(server.requests[3].last, /43/);
  });

  it("names the environment, its packages and the data files, and shows the model its figures", async () => {
    const script = [cell("import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()"), "Done."];
    const { assay, server } = await openAssay({
      script,
      files: { "data/rain.csv": "a\n1\n", ".env": "SECRET=hunter2" },
    });
    await assay.run("Plot");
    const { system } = server.requests[0];
    for (const part of [/environment science/, /pandas \d/, /data\/rain\.csv/, /separator/]) assert.match(system, part);
    assert.doesNotMatch(system, /hunter2/);
    assert.match(server.requests[1].messages.flatMap(({ images }) => images)[0], /^data:image\/png;base64,/);
  });

  it("drops output that the model invented, and says that a second cell did not run", async () => {
    const reply = `${cell("print('real')")}\nOutput: invented\n${cell("open('second', 'w')")}`;
    const { assay, server, workspace, events } = await openAgent({ script: [reply, "Done."] });
    await assay.run("Go");
    assert.match(server.requests[1].last, /real[^]*second cell, which did not run/);
    assert.doesNotMatch(server.requests[1].text + JSON.stringify(events), /invented/);
    assert.ok(!existsSync(join(workspace, "second")));
  });

  it("never runs a fragment, tells the model, and gives up after three", async () => {
    const { assay, server } = await openAgent({
      script: () => ({ text: "```python\nprint(1)", finishReason: "length" }),
    });
    const result = await assay.run("Go");
    assert.deepEqual([result.stopReason, result.toolsUsed, server.requests.length], ["no_progress", [], 3]);
    assert.match(server.requests[1].last, /cut off/);
  });

  it("asks again for a cell whose fence is never closed, and says that it did not run", async () => {
    const { assay, server } = await openAgent({ script: ["```python\nprint(1)", "One."] });
    const { stopReason, toolsUsed, content } = await assay.run("Go");
    assert.deepEqual([stopReason, toolsUsed, content], ["completed", [], "One."]);
    assert.match(server.requests[1].last, /did not run/);
  });

  it("counts all that it leaves out of a long output, also what the kernel cut", async () => {
    const { assay, server } = await openAgent({ script: [cell("print('§' * 1_000_000)"), "Long."] });
    await assay.run("Go");
    const { last } = server.requests[1];
    const omitted = Number(/([\d,]+) characters omitted/.exec(last)![1].replaceAll(",", ""));
    assert.equal(omitted + last.split("§").length - 1, 1_000_000);
  });

  it("never runs code in reasoning", async () => {
    const { assay } = await openAgent({
      script: [{ reasoning: cell("1"), text: `<think>${cell("2")}</think>No need.` }],
    });
    const result = await assay.run("Go");
    assert.deepEqual([result.content, result.toolsUsed], ["No need.", []]);
  });

  it("stops when the same cell fails three times running, but not when the failures differ", async () => {
    const { assay, server } = await openAgent({ script: () => cell("1 / 0") });
    assert.equal((await assay.run("Go")).stopReason, "no_progress");
    assert.equal(server.requests.length, 3);
    server.script([cell("1 / 0"), cell("2 / 0"), cell("3 / 0"), "I give up."]);
    assert.equal((await assay.run("Again")).stopReason, "completed");
  });

  it("stops at the turn limit and at the token budget", async () => {
    const { assay, server, client } = await openAgent({ script: () => cell("1") });
    await client.request("workspace/updateConfig", { path: ["agents", "defaults", "maxTurns"], value: 3 });
    assert.deepEqual([(await assay.run("Go")).stopReason, server.requests.length], ["max_turns", 3]);
    await client.request("workspace/updateConfig", { path: ["limits", "treeTokens"], value: 20 });
    const spent = await assay.run("Go on");
    assert.deepEqual([spent.stopReason, spent.usage.totalTokens], ["budget", 30]);
    assert.match(spent.error!, /treeTokens/);
  });

  it("ends with submit_output when the cell ends", async () => {
    const { assay, print } = await openAgent({
      script: [cell("host.submit_output({'n': 3}, ['counted'])\nafter = True")],
    });
    const result = await assay.run("Count");
    assert.deepEqual([result.stopReason, result.output, result.content], ["submitted", { n: 3 }, ""]);
    assert.deepEqual(result.metadata.completionBullets, ["counted"]);
    assert.equal(await print("print(after)"), "True");
  });

  it("ends with finalize_response only when it is called alone", async () => {
    const final = { name: "finalize_response", arguments: { summary: "All done", completion_bullets: ["a"] } };
    const { assay, server } = await openAgent({
      script: [{ toolCalls: [final, { name: "list_dir" }] }, { toolCalls: [final] }],
    });
    const result = await assay.run("Go");
    assert.deepEqual([result.stopReason, result.content], ["submitted", "All done"]);
    assert.deepEqual(result.toolsUsed, ["finalize_response", "list_dir", "finalize_response"]);
    assert.match(server.requests[1].text, /must be the only call/);
  });

  it("takes cells as a tool, and then runs no fence, when the preset says so", async () => {
    const { assay, server } = await openAgent({
      config: { modelPresets: { strict: { model: "scripted", cells: "tool" } } },
      script: [call("run_cell", { code: "print(6 * 7)" }), cell("shown_only")],
    });
    const result = await assay.run("Go", { modelPreset: "strict" });
    assert.ok(server.requests[0].tools.includes("run_cell"));
    assert.deepEqual(server.requests[1].messages.at(-1)!.role, "tool");
    assert.match(server.requests[1].last, /42/);
    assert.deepEqual([result.content, result.toolsUsed], [cell("shown_only"), ["run_cell"]]);
  });

  it("answers a call with broken arguments or an unknown name, and runs the rest", async () => {
    const toolCalls = [
      { name: "write_file", arguments: '{"path": "a' },
      { name: "teleport" },
      { name: "write_file", arguments: { path: "b.txt", content: "b" } },
    ];
    const { assay, server, workspace } = await openAgent({ script: [{ toolCalls }, "Done."] });
    await assay.run("Go");
    const results = server.requests[1].messages.filter(({ role }) => role === "tool").map(({ text }) => text);
    assert.match(results[0], /not a valid JSON/);
    assert.match(results[1], /no tool called teleport/);
    assert.equal(readFileSync(join(workspace, "b.txt"), "utf8"), "b");
  });

  it("offers the folder that a link leads to, and reads there once it is added", async () => {
    const outside = temporaryFolder({ "far.csv": "far away" });
    const read = call("read_file", { path: "linked/far.csv" });
    const { assay, server, workspace, client } = await openAgent({ script: [read, "No.", read, "Yes."] });
    symlinkSync(outside, join(workspace, "linked"), "junction");
    await assay.run("Read it");
    const entry = (await client.request("session/view", { sessionKey: SESSION })).entries.find(
      (shown) => shown.type === "tool",
    )!;
    assert.equal(entry.outsideFolder, outside);
    await client.request("workspace/updateConfig", { path: ["tools", "dataFolders"], value: [outside] });
    await assay.run("Again");
    assert.match(server.requests[3].last, /far away/);
  });

  it("sends a provider's own fields back after a reload", async () => {
    const first = await openAgent({
      script: [{ reasoning: "Let me think", ...call("list_dir", {}) }, "Done.", "Again."],
    });
    await first.assay.run("Go");
    await first.assay.close();
    const { assay, server } = await openAgent(first);
    await assay.run("More");
    assert.equal(server.requests[2].body.messages[2].reasoning_content, "Let me think");
  });
});

describe("Stop", () => {
  it("ends the request to the model, and keeps what the user has read from the model's history", async () => {
    const stop = new AbortController();
    const { assay, server, client, until } = await openAgent();
    server.push(
      (request) => ({
        text: (async function* () {
          yield "Half a thou";
          await within(request.closed, "the request to close");
        })(),
      }),
      "Hello.",
    );
    const run = assay.run("Go", { signal: stop.signal });
    await until("text.delta");
    stop.abort();
    assert.equal((await run).stopReason, "cancelled");
    assert.equal(await server.requests[0].closed, true);
    assert.match(
      JSON.stringify((await client.request("session/view", { sessionKey: SESSION })).entries),
      /Half a thou/,
    );
    await assay.run("Next");
    assert.doesNotMatch(server.requests[1].text, /Half a thou/);
  });

  it("interrupts a cell, keeps its variables, and gives every call one result", async () => {
    const toolCalls = [
      {
        id: "a",
        name: "run_cell",
        arguments: { code: "import time\nkept = 1\nprint('on', flush=True)\ntime.sleep(60)" },
      },
      { id: "b", name: "write_file", arguments: { path: "late.txt", content: "" } },
    ];
    const { assay, client, workspace, until, print } = await openAgent({ script: [{ toolCalls }] });
    const run = assay.run("Go");
    await until("cell.output");
    await client.request("session/stop", { sessionKey: SESSION });
    const { stopReason, messages } = await run;
    assert.equal(stopReason, "cancelled");
    assert.deepEqual(
      messages.flatMap((message) => message.tool_call_id ?? []),
      ["a", "b"],
    );
    assert.ok(!existsSync(join(workspace, "late.txt")));
    assert.equal(await print("print(kept)"), "1");
  });

  it("asks nothing of the model when the signal is aborted already", async () => {
    const { assay, server } = await openAgent({ script: never });
    assert.equal((await assay.run("Go", { signal: AbortSignal.abort() })).stopReason, "cancelled");
    assert.equal(server.requests.length, 0);
  });
});

describe("staying in control", () => {
  const address = { sessionKey: SESSION };

  it("takes a message that arrives during a run at the next step, also after an answer", async () => {
    const answer = gate("In mm.");
    const { client, server } = await openAgent({ script: [answer, "In inches."] });
    const run = client.request("session/send", { ...address, text: "How much rain?" });
    await answer.asked();
    await client.request("session/send", { ...address, text: "Use inches" });
    answer.release();
    await run;
    assert.equal(server.requests[1].last, "Use inches");
    const shown = (await client.request("session/view", address)).entries.map((entry) => "text" in entry && entry.text);
    assert.deepEqual(shown, ["How much rain?", "In mm.", "Use inches", "In inches."]);
  });

  it("shows a failure with its remedy, and retries without repeating the question", async () => {
    const { client, server } = await openAgent({ script: [{ status: 400, message: "Overloaded parrot" }, "Fine."] });
    await client.request("session/send", { ...address, text: "Go" });
    const notice = (await client.request("session/view", address)).entries.at(-1)!;
    assert.ok(notice.type === "notice" && notice.action === "retry" && notice.text.includes("Overloaded parrot"));
    await client.request("session/retry", { sessionKey: SESSION });
    assert.deepEqual(server.requests[1].messages, server.requests[0].messages);
  });

  it("runs from an edited question, says what the kernel still holds, and loses no message", async () => {
    const { assay, client, server } = await openAgent({
      script: ["One.", cell("total = 5"), "Old answer.", "New answer."],
    });
    await client.request("session/send", { ...address, text: "First" });
    await client.request("session/send", {
      ...address,
      text: "Second",
      attachments: [{ kind: "file", label: "big.csv" }],
    });
    const { entries } = await client.request("session/view", address);
    await client.request("session/rewind", { ...address, entryId: entries[2].id, text: "Changed" });
    const { text, last } = server.requests[3];
    assert.equal(last, "Changed\n\n[Attached file: big.csv]");
    assert.match(text, /One\.[^]*total \(int\)/);
    assert.doesNotMatch(text, /Old answer/);
    assert.match(assay.memory.readHistory()[0].content, /Old answer/);
  });

  it("shows the model the cells that the user ran", async () => {
    const { assay, server } = await openAgent({ script: ["Seen."] });
    await assay.execute("import sys; print(sys.prefix)");
    await assay.run("What did I do?");
    assert.ok(
      server.requests[0].messages[1].text.includes(`print(sys.prefix)\n\`\`\`\n[Cell result: ok]\n${alpha.root}`),
    );
  });
});
