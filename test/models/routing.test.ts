import assert from "node:assert/strict";
import type { ModelSelector } from "../../src/protocol/model";
import { catalogOf, serve, talkTo } from "./connect";

/** Gives each provider a server of its own, and says which of them was asked, for which model. */
async function receivers(providers: string[], selector: ModelSelector, defaults = {}, modelPresets = {}) {
  const servers = await Promise.all(providers.map(async (name) => ({ name, server: await serve(["Hi"]) })));
  const entries = servers.map(({ name, server }) => [name, { apiBase: server.url }]);
  const catalog = catalogOf({ providers: Object.fromEntries(entries), agents: { defaults }, modelPresets });
  await talkTo(catalog.resolve(selector)).ask();
  return servers.flatMap(({ name, server }) => server.requests.map(({ model }) => `${name} <- ${model}`)).join();
}

describe("routing", () => {
  const BOTH = ["openai", "openrouter"];
  const routes: [providers: string[], defaults: { model: string; provider?: string }, expected: string][] = [
    [BOTH, { model: "openai/gpt-4.1" }, "openai <- gpt-4.1"],
    [["openrouter"], { model: "openai/gpt-4.1" }, "openrouter <- openai/gpt-4.1"],
    [BOTH, { model: "openrouter/openai/gpt-4.1" }, "openrouter <- openai/gpt-4.1"],
    [BOTH, { model: "openai/gpt-4.1", provider: "openrouter" }, "openrouter <- openai/gpt-4.1"],
    [BOTH, { model: "openai/gpt-4.1", provider: "openai" }, "openai <- gpt-4.1"],
    [["lab", "openai"], { model: "lab/Qwen/Qwen3-8B" }, "lab <- Qwen/Qwen3-8B"],
    [["lab"], { model: "qwen3-8b" }, "lab <- qwen3-8b"],
  ];
  for (const [providers, defaults, expected] of routes) {
    it(`sends ${JSON.stringify(defaults)} among ${providers.join(" and ")} as ${expected}`, async () => {
      assert.equal(await receivers(providers, {}, defaults), expected);
    });
  }

  describe("beside a default provider", () => {
    const providers = ["openai", "lmstudio", "lab"];
    const defaults = { model: "m", provider: "lmstudio" };
    const overrides = {
      other: "lmstudio <- other",
      "lab/other": "lab <- other",
      "openai/gpt-oss-20b": "lmstudio <- openai/gpt-oss-20b",
    };
    for (const [model, expected] of Object.entries(overrides)) {
      it(`sends the model ${model} as ${expected}`, async () => {
        assert.equal(await receivers(providers, { model }, defaults), expected);
      });
    }

    it("sends a preset without a provider to the vendor that it names", async () => {
      const presets = { big: { model: "openai/gpt-4.1" } };
      assert.equal(await receivers(providers, { modelPreset: "big" }, defaults, presets), "openai <- gpt-4.1");
    });
  });

  const refusals: [string, Parameters<typeof catalogOf>[0], ModelSelector, RegExp][] = [
    ["a bare name", { providers: { openai: {}, ollama: {} } }, { model: "gpt-4.1" }, /one of: openai, ollama/],
    ["another vendor", { providers: { openai: {}, ollama: {} } }, { model: "anthropic/x" }, /one of: openai, ollama/],
    ["a vendor with none configured", {}, { model: "openai/gpt-4.1" }, /No provider is configured.*openrouter/],
    ["an unknown provider", { agents: { defaults: { model: "m", provider: "constructor" } } }, {}, /is unknown/],
    ["a provider with no address", { providers: { lab: {} } }, { model: "m" }, /providers\.lab\.apiBase/],
    ["the editor's models", { providers: { openai: {} } }, { model: "github-copilot/x" }, /only inside VS Code/],
    ["an unknown preset", { modelPresets: { fast: { model: "m" } } }, { modelPreset: "slow" }, /one of: fast/],
    ["a model and a preset", {}, { model: "m", modelPreset: "p" }, /mutually exclusive/],
    ["no model", {}, {}, /No model is configured/],
  ];
  for (const [name, config, selector, wording] of refusals) {
    it(`refuses ${name}, and says what to do`, () => {
      assert.throws(() => catalogOf(config).resolve(selector), wording);
    });
  }

  it("offers the usable models, each with where its data goes", async () => {
    const catalog = catalogOf({
      providers: { openrouter: {}, ollama: {} },
      agents: { defaults: { model: "openrouter/openai/gpt-4.1" } },
      modelPresets: { local: { model: "qwen3", provider: "ollama" }, broken: { model: "x", provider: "nobody" } },
    });
    assert.deepEqual(
      (await catalog.choices()).map(({ label, destination }) => `${label}: ${destination}`),
      ["openrouter/openai/gpt-4.1: openrouter.ai", "local (qwen3): this machine"],
    );
  });
});
