import assert from "node:assert/strict";
import { endpointOf } from "../../src/core/models/endpoint";
import { catalogOf, connect, failureOf, GREP, serve, talkTo, withVariables } from "./connect";

const { signal } = new AbortController();

describe("a provider's address", () => {
  const AZURE = "https://r.openai.azure.com";
  const addresses = [
    ["azure", AZURE, `${AZURE}/openai/v1`],
    ["azure", `${AZURE}/openai/deployments/d/chat/completions?api-version=2024-10-21`, `${AZURE}/openai/v1`],
    ["azure", `${AZURE}/openai/responses?api-version=2025-04-01-preview`, `${AZURE}/openai/v1`],
    ["lab", "http://gpu1:8000/v1/messages", "http://gpu1:8000/v1"],
    ["ollama", "http://gpu1:11434/", "http://gpu1:11434/v1"],
    ["lab", "http://gpu1:8000/v1/chat/completions", "http://gpu1:8000/v1"],
  ] as const;
  for (const [provider, apiBase, expected] of addresses) {
    it(`${apiBase} is read as ${expected}`, () => {
      assert.equal(endpointOf(provider, { apiBase }).apiBase, expected);
    });
  }

  it("keeps its query", async () => {
    const server = await serve(["Hi"]);
    await catalogOf({}).test("lab", "m", { apiBase: `${server.url}/?tenant=a` }, signal, [GREP]);
    assert.equal(server.requests[0]!.path, "/v1/chat/completions?tenant=a");
  });
});

describe("a provider's defaults", () => {
  const GATEWAY = "https://gateway.example/v1";
  const rows = [
    ["openai", {}, "responses", "tool"],
    ["azure", { apiBase: "https://r.openai.azure.com" }, "responses", "tool"],
    ["azure", { apiBase: "https://r.services.ai.azure.com/api/projects/p/openai/v1" }, "responses", "tool"],
    ["azure", { apiBase: "https://r.services.ai.azure.com/models?api-version=2024-05-01-preview" }, "chat", "tool"],
    ["azure", { apiBase: "https://m.eastus.models.ai.azure.com/v1" }, "chat", "tool"],
    ["anthropic", {}, "messages", "tool"],
    ["anthropic", { api: "chat" }, "chat", "tool"],
    ["anthropic", { api: "messages", apiBase: GATEWAY }, "messages", "tool"],
    ["anthropic", { apiBase: GATEWAY }, "chat", "fence"],
    ["openai", { apiBase: GATEWAY }, "chat", "fence"],
    ["gemini", {}, "chat", "tool"],
    ["deepseek", {}, "chat", "tool"],
    ["openrouter", {}, "chat", "tool"],
    ["ollama", {}, "chat", "fence"],
    ["lab", { api: "responses", apiBase: GATEWAY }, "responses", "fence"],
  ] as const;
  for (const [provider, settings, api, cells] of rows) {
    it(`for ${provider} with ${JSON.stringify(settings)} are ${api}, with cells as a ${cells}`, () => {
      const { info } = catalogOf({ providers: { [provider]: settings } }).resolve({ model: "m" });
      assert.deepEqual([endpointOf(provider, settings).api, info.cells], [api, cells]);
    });
  }
});

describe("an API key", () => {
  it("comes from the editor's secrets, then the config, then the vendor's variable", () =>
    withVariables({ OPENAI_API_KEY: "variable" }, async () => {
      assert.equal(await endpointOf("openai", { apiKey: "config" }, async () => "secret\n").apiKey(), "secret");
      assert.equal(await endpointOf("openai", { apiKey: "config" }).apiKey(), "config");
      assert.equal(await endpointOf("openai").apiKey(), "variable");
    }));

  it("is asked for by name when it is missing", () =>
    withVariables({ GEMINI_API_KEY: undefined }, async () => {
      assert.match((await failureOf(endpointOf("gemini").apiKey())).message, /Set GEMINI_API_KEY/);
    }));

  it("in a vendor's variable goes to no other address", () =>
    withVariables({ OPENAI_API_KEY: "private", OPENAI_ORG_ID: "private" }, async () => {
      const { ask, server } = await connect(["Hi"], { provider: "openai" });
      await ask();
      assert.doesNotMatch(JSON.stringify(server.requests[0]!.headers), /private|authorization/);
    }));

  it("in Anthropic's variables goes to no other address", () =>
    withVariables(
      { ANTHROPIC_API_KEY: "private", ANTHROPIC_AUTH_TOKEN: "private", ANTHROPIC_CUSTOM_HEADERS: "a: private" },
      async () => {
        const { ask, server } = await connect(["Hi"], { provider: "anthropic", settings: { api: "messages" } });
        await ask();
        assert.doesNotMatch(JSON.stringify(server.requests[0]!.headers), /private|unused/);
      },
    ));

  it("is kept out of errors", async () => {
    const quoted = await connect([{ status: 401, message: "Bad: sk-12345678" }], {
      settings: { apiKey: "sk-12345678" },
    });
    assert.match((await failureOf(quoted.ask())).message, /Bad: \[key\]/);
    const broken = await connect([], { settings: { apiKey: "sk-1234\n5678" } });
    assert.doesNotMatch((await failureOf(broken.ask())).message, /1234/);
  });
});

describe("a request", () => {
  it("holds only what the config sets", async () => {
    const { ask, server } = await connect(["Hi"]);
    await ask();
    assert.deepEqual(Object.keys(server.requests[0]!.body).sort(), ["messages", "model", "stream", "stream_options"]);
  });

  it("carries the settings of its provider and its preset", async () => {
    const { ask, server } = await connect(["Hi"], {
      provider: "openai",
      settings: { apiKey: "k", extraHeaders: { "X-Team": "t" }, extraBody: { seed: 1, top_p: 1, stream: false } },
      preset: { temperature: 0, maxTokens: 9, extraBody: { seed: 2 } },
    });
    await ask({ tools: [{ ...GREP, parameters: { ...GREP.parameters, $schema: "dialect" } }] });
    const { headers, body } = server.requests[0]!;
    assert.deepEqual([headers.authorization, headers["x-team"]], ["Bearer k", "t"]);
    assert.deepEqual([body.temperature, body.max_completion_tokens, body.seed, body.top_p], [0, 9, 2, 1]);
    assert.deepEqual([body.stream, body.tools], [true, [{ type: "function", function: GREP }]]);
  });

  it("holds no blank message and no lone surrogate", async () => {
    const { ask, server } = await connect(["Hi"]);
    await ask({ messages: ["cut \ud83d", " "].map((text) => ({ role: "user", text })) });
    assert.equal(server.requests[0]!.text, "cut \ufffd\n\n(empty)");
  });
});

describe("connecting a model", () => {
  it("lists the chat models, and tries one", async () => {
    const server = await serve([" ready\n"]);
    server.apiKey = "k";
    server.models = ["b", "text-embedding-3", { id: "a", name: "Model A", context_length: 4096 }];
    const catalog = catalogOf({});
    const credentials = { apiBase: server.url, apiKey: "k" };
    assert.deepEqual(await catalog.listModels("lab", credentials, signal), [
      { id: "a", label: "Model A", contextWindowTokens: 4096 },
      { id: "b", label: "b" },
    ]);
    assert.deepEqual(await catalog.test("lab", "a", credentials, signal, [GREP]), {
      answer: "ready",
      contextWindowTokens: 4096,
      warnings: [],
    });
    const refused = catalog.listModels("lab", { ...credentials, apiKey: "wrong" }, signal);
    assert.equal((await failureOf(refused)).code, "model.auth");
  });

  it("sends tools and the preset's settings, through the API that a run would use", async () => {
    const { catalog, server } = await connect(["ready"], {
      settings: { api: "responses" },
      preset: { reasoningEffort: "low" },
    });
    await catalog.test("lab", "m", {}, signal, [GREP]);
    const { api, tools, body, system } = server.requests[0]!;
    assert.deepEqual([api, tools, body.reasoning.effort, system !== ""], ["responses", ["grep"], "low", true]);
  });

  it("fails where every question would, and names the remedy", async () => {
    const { catalog } = await connect(["ready"], { settings: { api: "chat" } });
    const error = await failureOf(catalog.test("lab", "gpt-5.6", {}, signal, [GREP]));
    assert.match(error.message, /Function tools.*Set providers\.lab\.api to "responses"/);
  });

  it("lists Anthropic's models with Anthropic's own headers", async () => {
    const server = await serve();
    await catalogOf({}).listModels("anthropic", { apiBase: server.url, apiKey: "k" }, signal);
    assert.deepEqual([server.listings[0]!["x-api-key"], server.listings[0]!["anthropic-version"]], ["k", "2023-06-01"]);
  });

  it("sends a saved key only to the address that it was saved for", async () => {
    const [saved, entered] = [await serve(["Hi"]), await serve(["Hi"])];
    const lab = { apiBase: saved.url, apiKey: "private", extraHeaders: { token: "private" } };
    const catalog = catalogOf({ providers: { lab } }, { secrets: async () => "private" });
    await catalog.test("lab", "m", { apiBase: entered.url }, signal, [GREP]);
    await talkTo(catalog.resolve({ model: "m" })).ask();
    assert.doesNotMatch(JSON.stringify(entered.requests[0]!.headers), /private/);
    assert.equal(saved.requests[0]!.headers.authorization, "Bearer private");
  });
});
