import assert from "node:assert/strict";
import type { HostedProvider, HostedRequest } from "../../src/core/models/providers/hosted";
import type { HostedModelInfo, HostedPart } from "../../src/protocol/model";
import { catalogOf, failureOf, GREP, PICTURE, talkTo } from "./connect";

function host(parts: () => Iterable<HostedPart> | AsyncIterable<HostedPart>, info: Partial<HostedModelInfo> = {}) {
  const requests: HostedRequest[] = [];
  const provider: HostedProvider = {
    label: "VS Code",
    models: async () => [{ id: "m", label: "M", destination: "GitHub", contextWindowTokens: 9000, ...info }],
    async *stream(_, request) {
      requests.push(request);
      yield* parts();
    },
  };
  const catalog = catalogOf({}, { hosted: { "github-copilot": provider } });
  return { catalog, requests, ...talkTo(catalog.resolve({ model: "github-copilot/m" })) };
}

describe("a hosted model", () => {
  it("streams text, reasoning and calls, and has its usage estimated", async () => {
    const { ask, streamed } = host(() => [
      { type: "reasoning", delta: "One. " },
      { type: "text", delta: "<think>Two.</th" },
      { type: "text", delta: "ink>Answer" },
      { type: "tool-call", call: { id: "", name: "grep", arguments: "{}" } },
    ]);
    const { text, reasoning, toolCalls, usage } = await ask();
    assert.deepEqual([text, reasoning], ["Answer", "One. Two."]);
    assert.deepEqual([streamed("text"), streamed("reasoning")], [text, reasoning]);
    assert.match(toolCalls[0]!.id, /^call_/);
    assert.ok(usage.totalTokens > 0);
    assert.deepEqual([usage.estimatedTokens, usage.providerTokens], [usage.totalTokens, 0]);
  });

  it("takes the usage that its host reports, and has cells as a tool if it takes tools", async () => {
    const usage = { prompt_tokens: 900, completion_tokens: 20, prompt_tokens_details: { cached_tokens: 800 } };
    const { ask, catalog } = host(() => [
      { type: "text", delta: "Hi" },
      { type: "usage", usage },
    ]);
    const { providerTokens, estimatedTokens, cachedTokens } = (await ask()).usage;
    assert.deepEqual([providerTokens, estimatedTokens, cachedTokens], [920, 0, 800]);
    const models = [catalog, host(() => [], { tools: false }).catalog].map((each) =>
      each.resolve({ model: "github-copilot/m" }),
    );
    for (const model of models) await model.prepare(new AbortController().signal);
    assert.deepEqual(
      models.map(({ info }) => info.cells),
      ["tool", "fence"],
    );
  });

  it("is offered with the destination and the window that its host lists", async () => {
    const { catalog } = host(() => []);
    const [choice] = await catalog.choices();
    assert.deepEqual([choice!.label, choice!.destination], ["M", "GitHub"]);
    assert.equal(catalog.resolve(choice!.selector).info.contextWindowTokens, 9000);
  });

  it("is reached only by its provider's name", () => {
    assert.throws(() => host(() => []).catalog.resolve({ model: "m" }), /No provider is configured/);
  });

  it("gets no images or tools when it takes none", async () => {
    const { ask, requests } = host(() => [], { images: false, tools: false });
    await ask({ messages: [{ role: "tool", toolCallId: "c", text: "Drawn", images: [PICTURE] }], tools: [GREP] });
    const { messages, tools } = requests[0]!;
    assert.deepEqual([messages[0]!.role, tools], ["user", []]);
    assert.ok(!JSON.stringify(messages).includes(PICTURE.data));
  });

  it("lists the others when it is gone", async () => {
    assert.match((await failureOf(host(() => [], { id: "other" }).ask())).message, /no model "m".*one of: other/);
  });

  const faults = { "No consent": "model.hosted", "Message exceeds token limit": "model.context-overflow" };
  for (const [message, code] of Object.entries(faults)) {
    it(`fails as ${code} when its host says: ${message}`, async () => {
      const { ask, requests } = host(() => assert.fail(message));
      assert.deepEqual([(await failureOf(ask())).code, requests.length], [code, 1]);
    });
  }

  it("stops though its host ignores the signal", async () => {
    const stop = new AbortController();
    const { ask } = host(async function* () {
      yield { type: "text", delta: "Start" };
      await new Promise(() => stop.abort());
    });
    await assert.rejects(ask({ signal: stop.signal }), (error) => error === stop.signal.reason);
  });
});
