import assert from "node:assert/strict";
import { bundledFacts } from "../../src/core/models/prices";
import type { ModelMessage } from "../../src/protocol/model";
import type { ModelServer } from "../support/model-server";
import { answered, connect, failureOf, GREP, QUESTION, SYSTEM, type Setup } from "./connect";

const { signal } = new AbortController();

async function infoOf(setup: Setup, arrange: (server: ModelServer) => unknown = () => {}) {
  const { model, server } = await connect([], setup);
  arrange(server);
  await model.prepare(signal);
  return model.info;
}

describe("a price", () => {
  const usage = {
    prompt_tokens: 10_000,
    completion_tokens: 1000,
    prompt_tokens_details: { cached_tokens: 6000, cache_write_tokens: 3000 },
  };
  const costOf = async (setup: Setup, more = {}, models: object[] = []) => {
    const { ask, server, model } = await connect([{ text: "Hi", usage: { ...usage, ...more } }], setup);
    server.models = models;
    const { costUsd } = (await ask()).usage;
    return [model.info.priced, costUsd === null ? null : Number(costUsd.toFixed(9))];
  };

  it("is the vendor's, with reads and writes of the cache at their own rates", async () => {
    // Claude Haiku 4.5 costs $1 for input, $0.10 to read, $1.25 to write and $5 for output.
    const setup: Setup = {
      provider: "anthropic",
      settings: { api: "messages" },
      preset: { model: "claude-haiku-4-5" },
    };
    assert.deepEqual(await costOf(setup), [true, 0.01035]);
  });

  it("is unknown for a model that the vendor does not list, and for a server that only borrows a name", async () => {
    assert.deepEqual(await costOf({ provider: "openai", preset: { model: "gpt-unheard-of" } }), [false, null]);
    assert.deepEqual(await costOf({ preset: { model: "gpt-4.1" } }, { cost: 3 }), [false, null]);
    const served = [{ id: "gpt-oss-20b", owned_by: "vllm" }];
    assert.deepEqual(await costOf({ provider: "openai", preset: { model: "gpt-oss-20b" } }, {}, served), [false, null]);
    assert.deepEqual(await bundledFacts({ providerApiUrl: "https://llm.lab.example/v1" }, "gpt-4.1"), {});
  });

  it("is found by the address of a vendor that is not built in", async () => {
    assert.ok((await bundledFacts({ providerApiUrl: "https://api.mistral.ai/v1" }, "mistral-large-latest")).pricing);
  });

  it("is the preset's before any other, and is no part of what is asked", async () => {
    const preset = { model: "gpt-4.1", price: { input: 0, output: 0 } };
    assert.deepEqual(await costOf({ provider: "openrouter", preset }, { cost: 3 }), [true, 0]);
    assert.deepEqual((await infoOf({ preset })).parameters, {});
  });

  it("is what OpenRouter charged, or else what it lists", async () => {
    const pricing = {
      prompt: "0.000002",
      completion: "0.00001",
      input_cache_read: "0.000001",
      input_cache_write: "0.000003",
    };
    assert.deepEqual(await costOf({ provider: "openrouter" }, { cost: 0.5 }, [{ id: "m", pricing }]), [true, 0.5]);
    assert.deepEqual(await costOf({ provider: "openrouter" }, {}, [{ id: "m", pricing }]), [true, 0.027]);
    const router = [{ id: "m", pricing: { prompt: "-1", completion: "-1" } }];
    assert.deepEqual(await costOf({ provider: "openrouter" }, {}, router), [false, null]);
  });

  it("includes a reply that broke off and was asked for again", async () => {
    const usage = { prompt_tokens: 1_000_000, completion_tokens: 1 };
    const script = [
      { finishReason: "MALFORMED_FUNCTION_CALL", usage },
      { text: "Hi", usage },
    ];
    const { ask } = await connect(script, { preset: { price: { input: 1, output: 0 } } });
    const lost: (number | null)[] = [];
    const { usage: kept } = await ask({ onLoss: ({ costUsd }) => lost.push(costUsd) });
    assert.deepEqual([lost, kept.costUsd], [[1], 1]);
  });
});

describe("a context window", () => {
  const windowOf = async (...given: Parameters<typeof infoOf>) => (await infoOf(...given)).contextWindowTokens;

  it("comes from the bundled data, unless the preset sets it", async () => {
    assert.equal(await windowOf({ provider: "openai", preset: { model: "gpt-4" } }), 8192);
    assert.equal(await windowOf({ provider: "gemini", preset: { model: "gemini-2.5-pro" } }), 1_048_576);
    assert.equal(await windowOf({ provider: "openai", preset: { model: "gpt-4", contextWindowTokens: 9000 } }), 9000);
  });

  const servers: Record<string, Partial<ModelServer>> = {
    vLLM: { models: [{ id: "m", owned_by: "vllm", max_model_len: 12_288 }] },
    OpenRouter: { models: [{ id: "m", context_length: 12_288 }] },
    "llama.cpp": {
      models: [{ id: "model.gguf", owned_by: "llamacpp", meta: { n_ctx_train: 131_072 } }],
      routes: { "/props": () => ({ default_generation_settings: { n_ctx: 12_288 } }) },
    },
    "LM Studio": {
      models: [{ id: "m", owned_by: "organization_owner" }],
      routes: {
        "/api/v0/models": () => ({ data: [{ id: "m", max_context_length: 131_072, loaded_context_length: 12_288 }] }),
      },
    },
    "Ollama, whose Modelfile sets it": {
      models: [{ id: "m:latest", owned_by: "library" }],
      routes: {
        "/api/show": () => ({
          parameters: 'stop "x"\nnum_ctx      12288',
          model_info: { "llama.context_length": 131_072 },
        }),
      },
    },
  };
  for (const [name, answers] of Object.entries(servers)) {
    it(`is what ${name} says`, async () => {
      assert.equal(await windowOf({}, (server) => Object.assign(server, answers)), 12_288);
    });
  }

  describe("at Ollama", () => {
    /** As the real one, it tells its window only while the model is loaded. */
    async function ollama(script: Parameters<typeof connect>[0], preset = {}) {
      const connected = await connect(script, { provider: "ollama", preset });
      const state = { loaded: false, window: 4096 };
      connected.server.routes = {
        "/api/ps": () => ({ models: state.loaded ? [{ name: "m:latest", context_length: state.window }] : [] }),
        "/api/show": () => ({ model_info: { "llama.context_length": 131_072 } }),
        "/api/generate": () => ({ done: (state.loaded = true) }),
      };
      return { ...connected, state };
    }

    it("is the one that the model is loaded with, whatever the preset says, and a raised one counts at once", async () => {
      const { model, state } = await ollama([], { contextWindowTokens: 32_768 });
      await model.prepare(signal);
      assert.equal(model.info.contextWindowTokens, 4096);
      state.window = 16_384;
      await model.prepare(signal);
      assert.equal(model.info.contextWindowTokens, 16_384);
    });

    it("is kept when the server fails to say it a second time", async () => {
      const { model, server } = await ollama([]);
      await model.prepare(signal);
      server.routes = {};
      await model.prepare(signal);
      assert.equal(model.info.contextWindowTokens, 4096);
    });

    it("earns one warning at 4,096, in a run and in the test of the connection, which says how to raise it", async () => {
      const { ask, eventsOf, catalog } = await ollama(["A", "B", "ready"]);
      await ask();
      await ask();
      const warnings = eventsOf("warning").map(({ message }) => message);
      assert.equal(warnings.length, 1);
      assert.match(warnings[0]!, /only 4,096 tokens.*OLLAMA_CONTEXT_LENGTH=32768/);
      assert.deepEqual(await catalog.test("ollama", "m", {}, signal, [GREP]), {
        answer: "ready",
        contextWindowTokens: 4096,
        warnings,
      });
    });

    it("keeps back a prompt from which the question would be dropped, though its length looks harmless", async () => {
      const { ask, server } = await ollama(["First"]);
      const table: ModelMessage = { role: "user", text: "2012-01-01,10.9,4.7\n".repeat(250) };
      const error = await failureOf(ask({ messages: [SYSTEM, QUESTION, ...answered(await ask()), table] }));
      assert.deepEqual([error.code, server.requests.length], ["model.context-overflow", 1]);
      assert.match(error.message, /4,096 tokens.*OLLAMA_CONTEXT_LENGTH/);
    });

    it("takes no answer to a prompt that was cut to fit", async () => {
      const { ask } = await ollama([{ text: "A guess", usage: { prompt_tokens: 4096, completion_tokens: 2 } }]);
      assert.equal((await failureOf(ask())).code, "model.context-overflow");
    });
  });
});
