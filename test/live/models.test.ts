import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Assay as AssayInstance, StreamEvent } from "../../src/sdk/index";
import { answered, catalogOf, failureOf, talkTo } from "../models/connect";
import { Assay } from "../support/built";
import { temporaryFolder } from "../support/folders";
import { cell } from "../support/model-server";
import { WETTEST_QUESTION } from "../support/story";
import { REPOSITORY, SCIENCE_PYTHON } from "../support/toolchain";
import { OLLAMA_MODEL, startOllama } from "./ollama";
import { targets, type Target } from "./targets";

/** The only code of a model's that is let run outside the sandbox. */
const ARITHMETIC = /^print\([\d\s*]+\)$/;
const LIST_DIR = {
  name: "list_dir",
  description: "Lists a folder.",
  parameters: { type: "object", properties: { path: { type: "string" } } },
};

describe("a real model", function () {
  this.timeout(900_000);
  let ollama: Awaited<ReturnType<typeof startOllama>> | undefined;
  after(() => ollama?.stop());

  for (const target of targets()) {
    const { provider, model, settings, preset } = target;
    const ownOllama = !process.env.ASSAY_LIVE_MODEL && model === OLLAMA_MODEL;

    describe(`${model} at ${provider}, over ${settings.api ?? "its default API"}`, () => {
      const config = {
        providers: { [provider]: settings },
        modelPresets: { live: { provider, model, ...preset } },
        agents: { defaults: { modelPreset: "live", maxTurns: target.capable ? 12 : 3 } },
      };
      before(async () => {
        if (ownOllama) settings.apiBase = (ollama ??= await startOllama()).apiBase;
      });

      anyModel(config, target);
      if (target.capable) wholeStory(config);
      if (ownOllama) atOllama(config);
    });
  }
});

function open(config: object, options: Parameters<typeof Assay.fromConfig>[1]) {
  const home = (process.env.ASSAY_HOME = temporaryFolder({ "config.json": JSON.stringify(config) }));
  return Assay.fromConfig(join(home, "config.json"), { workspace: temporaryFolder(), env: SCIENCE_PYTHON, ...options });
}

function anyModel(config: object, { capable }: Target) {
  let assay: AssayInstance;
  before(async () => {
    assay = await open(config, {
      approval: "ask",
      approve: async ({ name, arguments: given }) =>
        name === "run_cell" && ARITHMETIC.test(String(given.code).trim()) ? "once" : "deny",
    });
  });
  after(() => assay?.close());

  async function eventsOf(message: string, sessionKey: string) {
    const run = await assay.runStreamed(message, { sessionKey });
    const events: StreamEvent[] = [];
    for await (const event of run.events()) events.push(event);
    return { events, result: await run.wait() };
  }

  it("streams an answer, with the usage that the server reports", async () => {
    const { events, result } = await eventsOf("What is the capital of France? Answer in words.", "answer");
    const streamed = events.map(({ type, delta }) => (type === "text.delta" ? delta : "")).join("");
    assert.equal(result.stopReason, "completed");
    assert.match(result.content, /Paris/);
    assert.ok(streamed.includes(result.content), streamed);
    assert.ok(result.usage.promptTokens > 0 && result.usage.completionTokens > 0);
    assert.equal(result.usage.estimatedTokens, 0);
  });

  it("answers host.llm inside a cell", async () => {
    const { status, stdout, error } = await assay.execute('print(host.llm("What is the capital of Italy?"))');
    assert.equal(status, "ok", error?.message);
    assert.match(stdout, /Rome/);
  });

  it("stops in the middle of a reply, and the session goes on", async () => {
    const sessionKey = "stop";
    const run = await assay.runStreamed("Tell a long story about rain, in words.", { sessionKey });
    for await (const { type } of run.events()) if (type.endsWith(".delta")) await run.cancel();
    assert.equal((await run.wait()).stopReason, "cancelled");
    assert.ok((await assay.run("What is the capital of France?", { sessionKey })).usage.providerTokens > 0);
  });

  it("writes a cell that runs, and replies to its output", async () => {
    const message = `${capable ? "Run this cell, and tell me the result" : "Reply with exactly this code block"}:\n\n${cell("print(1234 * 5678)")}`;
    // A tiny model follows examples where it would not follow instructions.
    const examples = ["12 * 34", "567 * 89", "4321 * 8765"].flatMap((product) => [
      { role: "user" as const, content: message.replace("1234 * 5678", product) },
      { role: "assistant" as const, content: cell(`print(${product})`) },
    ]);
    if (!capable) await assay.sessions.ingest("cell", examples);
    const { events, result } = await eventsOf(message, "cell");
    const ran = events.findIndex(({ type, name }) => type === "tool.completed" && name === "run_cell");
    assert.notEqual(ran, -1, `No cell ran. The model said: ${result.content}`);
    assert.match(JSON.stringify(result.messages), /7006652/);
    assert.ok(events.slice(ran).some(({ type }) => type === "text.delta"));
  });
}

function wholeStory(config: object) {
  it("does the main job in the sandbox, with tool calls, a cache hit and a cost, and goes on after a reload", async () => {
    const data = readFileSync(join(REPOSITORY, "examples", "weather", "seattle-weather.csv"));
    const options = { workspace: temporaryFolder({ "seattle-weather.csv": data }), approval: "sandbox" as const };
    await using first = await open(config, options);
    const { content, stopReason, messages, usage } = await first.run(WETTEST_QUESTION);
    assert.equal(stopReason, "completed");
    assert.match(content, /2014/);
    assert.ok(
      messages.some(({ tool_calls }) => JSON.stringify(tool_calls ?? []).includes("run_cell")),
      "No cell was a tool call.",
    );
    assert.ok(
      (await first.provenance.artifacts()).some(({ path }) => /\.(png|svg|pdf|jpe?g)$/.test(path)),
      "Nothing was plotted.",
    );
    assert.ok(usage.costUsd! > 0, "The price is unknown.");
    await first.close();

    await using second = await Assay.fromConfig(join(process.env.ASSAY_HOME!, "config.json"), {
      ...options,
      env: SCIENCE_PYTHON,
    });
    const next = await second.run("And which was the driest?");
    assert.match(next.content, /2013/);
    assert.ok(usage.cachedTokens + next.usage.cachedTokens > 0, "Nothing was read from the cache.");
  });
}

function atOllama(config: object) {
  const connect = () => talkTo(catalogOf(config).resolve({}));

  it("finds the real window, and keeps back a prompt that Ollama would cut", async () => {
    const { ask, eventsOf, model } = connect();
    const question = { role: "user" as const, text: "Hello" };
    const reply = await ask({ messages: [question] });
    assert.equal(model.info.contextWindowTokens, 4096);
    assert.match(eventsOf("warning")[0]!.message, /OLLAMA_CONTEXT_LENGTH/);
    const table = { role: "user" as const, text: "2012-01-01,10.9,4.7\n".repeat(250) };
    assert.equal(
      (await failureOf(ask({ messages: [question, ...answered(reply), table] }))).code,
      "model.context-overflow",
    );
  });

  it("makes a tool call, after three examples, and takes its result", async () => {
    const { ask } = connect();
    const messages = ["data", "src", "out"].flatMap((path) => [
      { role: "user" as const, text: `List ${path}` },
      {
        role: "assistant" as const,
        text: "",
        toolCalls: [{ id: path, name: "list_dir", arguments: JSON.stringify({ path }) }],
      },
      { role: "tool" as const, toolCallId: path, text: "ok" },
    ]);
    messages.push({ role: "user", text: "List docs" });
    const reply = await ask({ messages, tools: [LIST_DIR] });
    assert.deepEqual(
      reply.toolCalls.map((call) => [call.name, JSON.parse(call.arguments)]),
      [["list_dir", { path: "docs" }]],
    );
    const next = await ask({ messages: [...messages, ...answered(reply)], tools: [LIST_DIR] });
    assert.ok(next.usage.promptTokens > reply.usage.promptTokens);
  });
}
