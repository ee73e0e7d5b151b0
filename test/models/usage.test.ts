import assert from "node:assert/strict";
import type { ModelMessage } from "../../src/protocol/model";
import { addUsage, NO_USAGE, storedUsage } from "../../src/protocol/usage";
import { event, type ScriptedAnswer } from "../support/model-server";
import { connect, streamOf } from "./connect";

const prompt = (length: number): { messages: ModelMessage[] } => ({
  messages: [{ role: "user", text: "x".repeat(length) }],
});

/** The prompt is estimated at 104 tokens, and the answer at 14. */
async function usageWhen(usage: ScriptedAnswer["usage"]) {
  const { ask } = await connect([{ text: "y".repeat(40), usage }]);
  return (await ask(prompt(400))).usage;
}

describe("usage", () => {
  const reports: [
    string,
    ScriptedAnswer["usage"],
    [prompt: number, completion: number, estimated: number, reasoning?: number],
  ][] = [
    ["is taken as reported", { prompt_tokens: 90, completion_tokens: 10, total_tokens: 100 }, [90, 10, 0]],
    ["needs no total", { prompt_tokens: 90, completion_tokens: 10 }, [90, 10, 0]],
    ["counts hidden reasoning", { prompt_tokens: 90, completion_tokens: 10, total_tokens: 150 }, [90, 60, 0, 50]],
    ["divides a lone total", { total_tokens: 59 }, [52, 7, 0]],
    ["is estimated when there is none", null, [104, 14, 118]],
    ["is estimated when all is zero", { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 }, [104, 14, 118]],
    ["is estimated in the part that is missing", { completion_tokens: 10 }, [104, 10, 104]],
  ];
  for (const [name, report, [promptTokens, completionTokens, estimatedTokens, reasoningTokens = 0]] of reports) {
    it(name, async () => {
      const totalTokens = promptTokens + completionTokens;
      const providerTokens = totalTokens - estimatedTokens;
      const counts = { promptTokens, completionTokens, totalTokens, providerTokens, estimatedTokens };
      const expected = { ...counts, cachedTokens: 0, reasoningTokens, costUsd: null };
      assert.deepEqual(await usageWhen(report), expected);
    });
  }

  it("is asked for, and the last of several running counts is taken", async () => {
    const counts = [1, 7].map((count) => event({ usage: { prompt_tokens: 3, completion_tokens: count } }));
    const { ask, server } = await connect([{ sse: [...counts, ...streamOf([{ content: "Hi" }]).sse] }]);
    assert.equal((await ask()).usage.totalTokens, 10);
    assert.deepEqual(server.requests[0]!.body.stream_options, { include_usage: true });
  });

  it("keeps reported and estimated tokens apart in a sum", async () => {
    const sum = addUsage(await usageWhen({ prompt_tokens: 90, completion_tokens: 10 }), await usageWhen(null));
    assert.deepEqual([sum.providerTokens, sum.estimatedTokens, sum.totalTokens], [100, 118, 218]);
  });

  it("has an unknown cost when any part has, or when it was stored with none", () => {
    const costing = (costUsd: number | null) => ({ ...NO_USAGE, totalTokens: 1, costUsd });
    assert.equal([costing(1), costing(2)].reduce(addUsage, NO_USAGE).costUsd, 3);
    assert.equal([costing(1), costing(null), costing(2)].reduce(addUsage, NO_USAGE).costUsd, null);
    const stored = [{ totalTokens: 30 }, { totalTokens: 0 }, costing(2)];
    assert.deepEqual(
      stored.map((usage) => storedUsage(usage).costUsd),
      [null, 0, 2],
    );
  });
});

describe("a server that reports far fewer prompt tokens than were sent", () => {
  const reading = (tokens: number) => () => ({ text: "Hi", usage: { prompt_tokens: tokens, completion_tokens: 1 } });

  it("earns one warning, which names its context setting", async () => {
    const { ask, eventsOf } = await connect(reading(4096), { provider: "ollama" });
    await ask(prompt(40_000));
    await ask(prompt(40_000));
    assert.equal(eventsOf("warning").length, 1);
    assert.match(eventsOf("warning")[0]!.message, /4096 .* 10000.*cutting the prompt.*OLLAMA_CONTEXT_LENGTH/);
  });

  it("is not confused with a tokenizer that is merely efficient", async () => {
    const { ask, eventsOf } = await connect(reading(7000));
    await ask(prompt(40_000));
    assert.deepEqual(eventsOf("warning"), []);
  });
});
