import assert from "node:assert/strict";
import { join } from "node:path";
import { beta, openAgent, SESSION } from "../support/agents";
import { cell } from "../support/model-server";
import { REPOSITORY } from "../support/toolchain";

const SKILL = {
  ".agents/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies tables\n---\nMelt, then pivot.\n",
};

describe("slash commands", () => {
  it("each store two messages, with no model call, and the model never sees them", async () => {
    const { assay, server } = await openAgent({ script: ["Fine."] });
    const commands = ["/help", "/model", "/env", "/skill", "/memory", "/status", "/compact"];
    for (const command of commands) {
      const { content, messages } = await assay.run(command);
      assert.deepEqual(
        messages.slice(-2).map((message) => [message.role, message.content]),
        [
          ["user", command],
          ["assistant", content],
        ],
      );
    }
    const help = assay.sessions.get(SESSION)!.messages[1].content;
    for (const command of [...commands, "/new"]) assert.ok(help.includes(command), command);
    await assay.run("/data/rain.csv looks odd");
    assert.deepEqual(
      server.requests.map(({ messages }) => messages.length),
      [2],
    );
  });

  it("stream like an answer", async () => {
    const { assay } = await openAgent();
    const types = [];
    for await (const { type } of assay.stream("/status")) types.push(type);
    assert.deepEqual(types, ["run.started", "text.delta", "text.completed", "run.completed"]);
  });

  it("/model and /env change their own session, and explain a refusal", async () => {
    const { assay, server, print } = await openAgent({
      script: () => "Fine.",
      config: { modelPresets: { fast: { model: "quick" } } },
    });
    await assay.run("/model fast");
    await assay.run("Go");
    await assay.run("Go", { sessionKey: "other" });
    await assay.run("/model default");
    await assay.run("Go");
    assert.deepEqual(
      server.requests.map(({ model }) => model),
      ["quick", "scripted", "scripted"],
    );
    await assay.run("/env beta");
    assert.match((await assay.run("/env gamma")).content, /unknown environment/);
    assert.equal(await print("import sys; print(sys.executable)"), beta.interpreter);
  });

  it("/new starts afresh and keeps the old messages in the history", async () => {
    const { assay, server, print } = await openAgent({ script: [cell("old = 1"), "Before.", "After."] });
    await assay.run("Earlier");
    assert.equal((await assay.run("/new")).messages.length, 2);
    await assay.run("Later");
    assert.deepEqual([server.requests[2].messages.length, await print("print('old' in globals())")], [2, "False"]);
    assert.match(assay.memory.readHistory()[0].content, /^\[RAW\] 4 messages[^]*Before\./);
  });

  it("/memory add and /skill give the model something", async () => {
    const { assay, server } = await openAgent({ script: ["Fine."], files: SKILL });
    await assay.run("/memory add Rain is in mm");
    assert.match((await assay.run("/skill")).content, /tidy.*Tidies tables/);
    const { messages } = await assay.run("/skill tidy");
    assert.deepEqual([messages.length, messages[4].content], [6, "/skill tidy"]);
    await assay.run("Go");
    assert.match(server.requests[0].text, /Rain is in mm[^]*Melt, then pivot/);
  });
});

describe("tools from outside", () => {
  it("lists skills by description, and loads one on demand", async () => {
    const { assay, server } = await openAgent({
      script: [{ toolCalls: [{ name: "load_skill", arguments: { name: "tidy" } }] }, "Fine."],
      files: SKILL,
    });
    await assay.run("Go");
    assert.match(server.requests[0].system, /tidy: Tidies tables/);
    assert.deepEqual(
      server.requests.map(({ text }) => text.includes("Melt, then pivot")),
      [false, true],
    );
  });

  it("gives MCP tools to the model and to cells under approval, whatever a dead server does", async () => {
    const entry = join(REPOSITORY, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");
    const mcpServers = {
      ref: { command: process.execPath, args: [entry, "stdio"] },
      dead: { command: process.execPath, args: ["-e", "0"] },
    };
    const asked: string[] = [];
    const { assay, server, client, print } = await openAgent({
      config: { tools: { mcpServers } },
      script: [
        ({ tools }) => ({
          toolCalls: [{ name: tools.find((name) => name.endsWith("echo"))!, arguments: { message: "one" } }],
        }),
        "Done.",
      ],
      approval: "ask",
      approver: async ({ name }) => ({ decision: asked.push(name) < 3 ? "once" : "deny" }),
    });
    await assay.run("Go");
    assert.match(server.requests[1].last, /Echo: one/);
    const call = "print(host.mcp.call('ref', 'echo', {'message': 'two'}))";
    assert.match(await print(call), /Echo: two/);
    assert.match((await assay.execute(call)).error!.message, /denied/);
    assert.equal(new Set(asked).size, 1);
    assert.ok(
      (await client.request("session/view", { sessionKey: SESSION })).entries.some(
        (shown) => shown.type === "notice" && shown.text.includes("dead"),
      ),
    );
  });
});
