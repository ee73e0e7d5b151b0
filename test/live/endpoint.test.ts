import assert from "node:assert/strict";
import { join } from "node:path";
import type { StreamEvent } from "../../src/sdk/index";
import { Assay } from "../support/built";
import { temporaryFolder } from "../support/folders";
import { cell } from "../support/model-server";
import { SCIENCE_PYTHON } from "../support/toolchain";

const { ASSAY_LIVE_API_BASE, ASSAY_LIVE_API_KEY, ASSAY_LIVE_MODEL, ASSAY_LIVE_MAX_TOKENS = "2048" } = process.env;
const provider = process.env.ASSAY_LIVE_PROVIDER ?? "live";

/** The only code of the model's that is let run. */
const ARITHMETIC = /^print\([\d\s*]+\)$/;

describe(`a real model (${ASSAY_LIVE_MODEL})`, function () {
  this.timeout(600_000);
  let assay: Assay;

  before(async () => {
    assert.ok(
      ASSAY_LIVE_MODEL && (ASSAY_LIVE_API_BASE ?? process.env.ASSAY_LIVE_PROVIDER),
      "Set ASSAY_LIVE_MODEL, and ASSAY_LIVE_API_BASE or ASSAY_LIVE_PROVIDER. See docs/models.md.",
    );
    const maxTokens = Number(ASSAY_LIVE_MAX_TOKENS);
    const config = {
      providers: {
        [provider]: { apiBase: ASSAY_LIVE_API_BASE, apiKey: ASSAY_LIVE_API_KEY && "${ASSAY_LIVE_API_KEY}" },
      },
      modelPresets: { live: { provider, model: ASSAY_LIVE_MODEL, temperature: 0, maxTokens } },
      agents: { defaults: { modelPreset: "live", maxTurns: 3 } },
    };
    const home = (process.env.ASSAY_HOME = temporaryFolder({ "config.json": JSON.stringify(config) }));
    assay = await Assay.fromConfig(join(home, "config.json"), {
      workspace: temporaryFolder(),
      env: SCIENCE_PYTHON,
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

  it("writes a cell that runs, and replies to its output", async () => {
    const message = `Reply with exactly this code block:\n\n${cell("print(1234 * 5678)")}`;
    const { events, result } = await eventsOf(message, "cell");
    const ran = events.findIndex(({ type, name }) => type === "tool.completed" && name === "run_cell");
    assert.notEqual(ran, -1, `No cell ran. The model said: ${result.content}`);
    assert.match(JSON.stringify(result.messages), /7006652/);
    assert.ok(events.slice(ran).some(({ type }) => type === "text.delta"));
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
});
