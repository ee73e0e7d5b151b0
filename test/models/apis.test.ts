import assert from "node:assert/strict";
import type { ModelMessage } from "../../src/protocol/model";
import { APIS, namedEvent, type Api, type ScriptedAnswer } from "../support/model-server";
import { answered, connect, failureOf, GREP, PICTURE, QUESTION, SYSTEM, type Setup } from "./connect";

const tools = [GREP];
const SEARCH: ScriptedAnswer = {
  reasoning: "Look first.",
  text: "I will search.",
  toolCalls: [
    { name: "grep", arguments: { pattern: "rain ☔" } },
    { name: "grep", arguments: {} },
  ],
};

/** Each API as its vendor serves it, with a model that reasons. */
const VENDORS = {
  chat: { provider: "openai", settings: { api: "chat" }, preset: { model: "gpt-4.1" } },
  responses: { provider: "openai", settings: { api: "responses" }, preset: { model: "gpt-5.6" } },
  messages: {
    provider: "anthropic",
    settings: { api: "messages" },
    preset: { model: "claude-opus-5", reasoningEffort: "high" },
  },
} satisfies Record<Api, Setup>;

for (const api of APIS) {
  describe(`the ${api} API`, () => {
    const setup = VENDORS[api];

    it("streams reasoning and text, and gives the calls", async () => {
      const { ask, streamed, server } = await connect([SEARCH], setup);
      const { text, reasoning, toolCalls, truncated } = await ask({ messages: [SYSTEM, QUESTION], tools });
      assert.deepEqual([text, reasoning, truncated], ["I will search.", "Look first.", false]);
      assert.deepEqual([streamed("text"), streamed("reasoning")], [text, reasoning]);
      assert.deepEqual(
        toolCalls.map((call) => JSON.parse(call.arguments)),
        [{ pattern: "rain ☔" }, {}],
      );
      const [{ system, last, tools: offered }] = server.requests;
      assert.deepEqual([server.requests[0]!.api, system, last, offered], [api, SYSTEM.text, QUESTION.text, ["grep"]]);
    });

    it("gives signs of life while only a tool call arrives", async () => {
      const { ask, eventsOf } = await connect([{ toolCalls: SEARCH.toolCalls }], setup);
      await ask({ tools });
      assert.ok(eventsOf("progress").length > 0);
    });

    it("counts cached and reasoning tokens as parts of the prompt and the completion", async () => {
      const usage = {
        prompt_tokens: 1000,
        completion_tokens: 70,
        prompt_tokens_details: { cached_tokens: 600, cache_write_tokens: 300 },
        completion_tokens_details: { reasoning_tokens: 50 },
      };
      const preset = { ...setup.preset, price: { input: 4, cachedInput: 1, output: 10 } };
      assert.deepEqual((await (await connect([{ text: "Hi", usage }], { ...setup, preset })).ask()).usage, {
        ...{ promptTokens: 1000, completionTokens: 70, totalTokens: 1070, providerTokens: 1070, estimatedTokens: 0 },
        ...{ cachedTokens: 600, reasoningTokens: 50, costUsd: (100 * 4 + 600 * 1 + 300 * 5 + 70 * 10) / 1e6 },
      });
    });

    it("marks a reply that was cut off, and refuses one that was withheld", async () => {
      const cut = { toolCalls: [{ name: "grep", arguments: '{"pat' }], finishReason: "length" };
      const { ask } = await connect([cut, { text: "Well", finishReason: "content_filter" }], setup);
      const { truncated, toolCalls } = await ask({ tools });
      assert.deepEqual([truncated, toolCalls[0]!.arguments], [true, '{"pat']);
      assert.equal((await failureOf(ask())).code, "model.filtered");
    });

    it("reads the vendor's errors", async () => {
      const script = [
        { status: 400, message: "prompt is too long: 210000 tokens > 200000 maximum" },
        { status: 401, message: "invalid x-api-key" },
      ];
      const { ask } = await connect(script, setup);
      assert.equal((await failureOf(ask())).code, "model.context-overflow");
      assert.match((await failureOf(ask())).message, /HTTP 401\): invalid x-api-key\. Check/);
    });

    it("takes a conversation that other models wrote", async () => {
      const call = (id: string, name: string, written: string) => ({ id, name, arguments: written });
      const long = `ws_${"0".repeat(80)}`;
      const messages: ModelMessage[] = [
        SYSTEM,
        { role: "user", text: " ", images: [PICTURE] },
        {
          role: "assistant",
          text: "\n",
          toolCalls: [call("functions.grep:0", "functions.grep", "{'bad'"), call(long, "grep", "[]")],
        },
        { role: "tool", toolCallId: "functions.grep:0", text: "", images: [PICTURE] },
        { role: "tool", toolCallId: long, text: "Second \ud83d" },
        { role: "user", text: "In inches, please" },
        { role: "assistant", text: "", toolCalls: [call("functions.grep:0", "grep", "{}")] },
        { role: "tool", toolCallId: "functions.grep:0", text: "Third" },
      ];
      const { ask, server } = await connect(["Fine"], setup);
      assert.equal((await ask({ messages, tools })).text, "Fine");
      assert.deepEqual(server.refusals, []);
      assert.equal(server.requests[0]!.messages.flatMap(({ images }) => images).length, 2);
      assert.match(server.requests[0]!.text, /Second \ufffd.*In inches.*Third/s);
    });

    for (const to of APIS.filter((other) => other !== api)) {
      it(`hands a chain of calls over to ${to} and back, and shows it none of its reasoning`, async () => {
        const { ask, reopen, server } = await connect([SEARCH, { ...SEARCH, reasoning: "" }, "Done"], setup);
        const messages = [SYSTEM, QUESTION];
        messages.push(...answered(await ask({ messages, tools })));
        messages.push(...answered(await reopen(VENDORS[to]).ask({ messages, tools })));
        assert.doesNotMatch(JSON.stringify(server.requests[1]!.body), /Look first|"signature"|"encrypted_content"/);
        // OpenAI itself sends no reasoning over chat completions, and takes none.
        const back = api === "chat" ? { ...setup, preset: { model: "m" } } : setup;
        assert.equal((await reopen(back).ask({ messages, tools })).text, "Done");
        assert.deepEqual(server.refusals, []);
      });
    }
  });
}

for (const api of ["responses", "messages"] as const) {
  describe(`reasoning over ${api}`, () => {
    const setup = VENDORS[api];
    const kinds = ({ input, messages }: { input?: { type: string }[]; messages?: { content: { type: string }[] }[] }) =>
      (input ?? messages!.flatMap(({ content }) => content)).filter(({ type }) => /reasoning|thinking/.test(type));

    it("goes back unchanged at every step, even when the text was cut after a cell", async () => {
      const { ask, reopen, server } = await connect([SEARCH, SEARCH, "Done"], setup);
      const messages = [SYSTEM, QUESTION];
      messages.push(...answered(await ask({ messages, tools })));
      messages.push(...answered({ ...(await reopen().ask({ messages, tools })), text: "I will" }));
      await reopen().ask({ messages, tools });
      assert.deepEqual([server.refusals, server.requests.map(({ body }) => kinds(body).length)], [[], [0, 1, 2]]);
      assert.match(server.requests[2]!.text, /I will search\..*I will\n/s);
    });

    it("goes to no other model of the same vendor", async () => {
      const { ask, reopen, server } = await connect([SEARCH, "Done"], setup);
      const messages = [SYSTEM, QUESTION, ...answered(await ask({ messages: [SYSTEM, QUESTION], tools }))];
      await reopen({ ...setup, preset: { ...setup.preset, model: "another" } }).ask({ messages, tools });
      assert.deepEqual([server.refusals, kinds(server.requests[1]!.body)], [[], []]);
    });

    it("is left behind once, and for good, when the server no longer takes it", async () => {
      const { ask, server } = await connect([SEARCH, SEARCH, "Done"], setup);
      const first = JSON.stringify(answered(await ask({ messages: [SYSTEM, QUESTION], tools })));
      // A summary voids Claude's signatures. Another organisation's key does the same to OpenAI's.
      const stale = JSON.parse(first.replace(/"encrypted_content":"/, "$&other"));
      const messages: ModelMessage[] = [SYSTEM, { role: "user", text: "A summary" }, ...stale];
      messages.push(...answered(await ask({ messages, tools })));
      assert.equal((await ask({ messages, tools })).text, "Done");
      assert.deepEqual([server.refusals.length, server.requests.map(({ body }) => kinds(body).length)], [1, [0, 0, 1]]);
    });
  });
}

describe("Responses", () => {
  it("stores nothing, names one cache for a conversation, and gives each message its phase back", async () => {
    const { ask, server } = await connect([SEARCH, "Done"], VENDORS.responses);
    const messages = [SYSTEM, QUESTION];
    await ask({ messages: [...messages, ...answered(await ask({ messages, tools }))], tools });
    const [first, second] = server.requests.map(({ body }) => body);
    assert.deepEqual([first.store, first.include], [false, ["reasoning.encrypted_content"]]);
    assert.match(first.prompt_cache_key, /^\w{32}$/);
    assert.equal(second.prompt_cache_key, first.prompt_cache_key);
    assert.equal(second.input.find(({ role }: { role: string }) => role === "assistant").phase, "commentary");
  });

  it("is turned to when chat completions refuses tools for the model, unless the config names the API", async () => {
    const { ask, reopen, server } = await connect(["A", "B"], { preset: { model: "gpt-5.6", reasoningEffort: "low" } });
    await ask({ tools });
    await reopen().ask({ tools });
    assert.deepEqual(
      server.requests.map(({ api, body }) => [api, body.reasoning.effort]),
      [
        ["responses", "low"],
        ["responses", "low"],
      ],
    );
    assert.equal(server.refusals.length, 1);
  });

  const refusals = [
    ["summary", "Your organization must be verified to generate reasoning summaries."],
    ["encrypted_content", "Encrypted content is not supported with this model."],
  ];
  for (const [field, message] of refusals) {
    it(`does without what a model or an account may not have: ${message}`, async () => {
      const { ask, server } = await connect([{ status: 400, message }, "Fine"], VENDORS.responses);
      await ask();
      assert.deepEqual(
        server.requests.map(({ body }) => JSON.stringify(body).includes(field!)),
        [true, false],
      );
    });
  }

  it("takes a whole response from a server that does not stream", async () => {
    const output = [
      { type: "message", content: [{ type: "output_text", text: "One" }] },
      { type: "message", content: [{ type: "output_text", text: "Two" }] },
      { type: "function_call", call_id: "c", name: "grep", arguments: "{}" },
    ];
    const { ask } = await connect([{ status: 200, body: { status: "completed", output } }], VENDORS.responses);
    const { text, toolCalls } = await ask();
    assert.deepEqual([text, toolCalls], ["One\n\nTwo", [{ id: "c", name: "grep", arguments: "{}" }]]);
  });

  it("takes each item once, whichever events the server leaves out", async () => {
    const output = [
      { type: "reasoning", id: "rs", summary: [{ text: "Hmm" }], encrypted_content: "E" },
      { type: "message", id: "msg", content: [{ type: "output_text", text: "Hi" }] },
      { type: "function_call", id: "fc1", call_id: "a", name: "grep", arguments: '{"n":1}' },
      { type: "function_call", id: "fc2", call_id: "b", name: "grep", arguments: '{"n":2}' },
    ];
    const event = (type: string, data: object) => namedEvent({ type: `response.${type}`, ...data });
    const done = (at: number) => event("output_item.done", { output_index: at, item: output[at] });
    const begun = (at: number) => event("output_item.added", { item: { ...output[at], arguments: "" } });
    const piece = (id: string, delta: string) => event("function_call_arguments.delta", { item_id: id, delta });
    const text = event("output_text.delta", { delta: "Hi" });
    const end = (listed: object[]) => event("completed", { response: { output: listed } });
    const streams = [
      [text, done(2), done(3), end(output)],
      [done(1), done(3), end(output)],
      [begun(2), begun(3), done(3), end(output)],
      [done(0), text, done(1), done(2), done(3), end(output.slice(1))],
      [
        done(0),
        done(1),
        begun(2),
        begun(3),
        piece("fc1", '{"n"'),
        piece("fc2", '{"n":2}'),
        piece("fc1", ":1}"),
        end([]),
      ],
    ];
    for (const [at, sse] of streams.entries()) {
      const { ask, server } = await connect([{ sse }], VENDORS.responses);
      const { text, reasoning, toolCalls, providerData } = await ask({ tools });
      const calls = toolCalls.map((call) => call.id + call.arguments);
      const kept = (providerData!.fields.blocks as { wire: { id: string } }[]).map(({ wire }) => wire.id);
      assert.deepEqual(
        [text, reasoning, calls, kept, server.requests.length],
        ["Hi", "Hmm", ['a{"n":1}', 'b{"n":2}'], ["rs", "msg", "fc1", "fc2"], 1],
        `stream ${at}`,
      );
    }
  });

  it("gives no reply when the stream ends early", async () => {
    const delta = { type: "response.output_text.delta", delta: "Half" };
    assert.equal(
      (await failureOf((await connect([{ sse: namedEvent(delta) }], VENDORS.responses)).ask())).code,
      "model.stream",
    );
  });
});

describe("Claude's thinking", () => {
  const claude = (preset: Setup["preset"]) => ({ ...VENDORS.messages, preset });

  it("is adaptive at the preset's effort, with no temperature", async () => {
    const { ask, server } = await connect(
      ["Hi"],
      claude({ model: "claude-opus-5", reasoningEffort: "max", temperature: 0 }),
    );
    await ask();
    const { thinking, output_config } = server.requests[0]!.body;
    assert.deepEqual([thinking, output_config], [{ type: "adaptive", display: "summarized" }, { effort: "max" }]);
  });

  it("has a budget on a model whose entry says so, within that model's limits", async () => {
    const { ask, server, model } = await connect(
      ["Hi"],
      claude({ model: "claude-haiku-4-5", reasoningEffort: "high" }),
    );
    const capabilities = { thinking: { types: { adaptive: { supported: false } } } };
    server.routes["/v1/models/claude-haiku-4-5"] = () => ({
      max_tokens: 8192,
      max_input_tokens: 150_000,
      capabilities,
    });
    await ask();
    const { thinking, max_tokens } = server.requests[0]!.body;
    assert.deepEqual([server.refusals, thinking, max_tokens], [[], { type: "enabled", budget_tokens: 4096 }, 8192]);
    assert.equal(model.info.contextWindowTokens, 150_000);
  });

  it("has a budget on a model that refuses the other kind, from the next question after another model's calls", async () => {
    const { ask, server } = await connect(
      ["A", "B", "C"],
      claude({ model: "claude-haiku-4-5", reasoningEffort: "low" }),
    );
    const begun: ModelMessage[] = [
      QUESTION,
      { role: "assistant", text: "", toolCalls: [{ id: "c", name: "grep", arguments: "{}" }] },
      { role: "tool", toolCallId: "c", text: "Found it" },
    ];
    await ask();
    await ask({ messages: begun, tools });
    await ask({ messages: [...begun, { role: "assistant", text: "2014" }, QUESTION], tools });
    assert.deepEqual(
      server.requests.map(({ body }) => body.thinking?.budget_tokens),
      [2048, undefined, 2048],
    );
    assert.equal(server.refusals.length, 1);
  });

  it("keeps redacted and hidden blocks in their places", async () => {
    const content = [
      { type: "redacted_thinking", data: "secret" },
      { type: "text", text: "One" },
      { type: "tool_use", id: "toolu_1", name: "grep", input: { pattern: "a" } },
      { type: "redacted_thinking", data: "more" },
      { type: "text", text: "Two" },
    ];
    const whole = { status: 200, body: { type: "message", content, stop_reason: "tool_use" } };
    const { ask, server } = await connect([whole, "Done"], VENDORS.messages);
    await ask({ messages: [QUESTION, ...answered(await ask({ messages: [QUESTION], tools }))], tools });
    assert.deepEqual(server.requests[1]!.body.messages[1].content, content);
  });

  it("is asked of OpenRouter in OpenRouter's own field", async () => {
    const preset = { model: "anthropic/claude-sonnet-4.6", reasoningEffort: "high" };
    const { ask, server } = await connect(["Hi"], { provider: "openrouter", preset });
    await ask();
    assert.deepEqual(
      [server.requests[0]!.body.reasoning, server.requests[0]!.body.reasoning_effort],
      [{ effort: "high" }, undefined],
    );
  });
});

describe("Claude's cache", () => {
  const routes: Record<string, Setup> = {
    directly: VENDORS.messages,
    "through OpenRouter": { provider: "openrouter", preset: { model: "anthropic/claude-sonnet-4.6" } },
  };
  for (const [route, setup] of Object.entries(routes)) {
    it(`holds the whole of the last prompt, even after thirty calls at once: ${route}`, async () => {
      const batch = { toolCalls: Array.from({ length: 30 }, () => ({ name: "grep" })) };
      const { ask, server } = await connect([SEARCH, batch, SEARCH, "Done"], setup);
      server.caches = true;
      const messages = [SYSTEM, QUESTION];
      let sentBefore = 0;
      for (let step = 0; step < 4; step++) {
        const reply = await ask({ messages: [...messages], tools });
        assert.equal(reply.usage.cachedTokens, sentBefore);
        sentBefore = reply.usage.promptTokens;
        messages.push(...answered(reply));
      }
      assert.deepEqual(server.refusals, []);
    });

    it(`is not paid for by a sub-call, which nothing follows: ${route}`, async () => {
      const { ask, server } = await connect(["Hi"], setup);
      await ask();
      assert.doesNotMatch(JSON.stringify(server.requests[0]!.body), /cache_control/);
    });
  }
});

describe("chat completions", () => {
  it("gives back what the first release stored, which names no API and no model", async () => {
    const providerData = { provider: "lab", fields: { reasoning_content: "Earlier" } };
    const messages: ModelMessage[] = [QUESTION, { role: "assistant", text: "2014", providerData }, QUESTION];
    const { ask, reopen, server } = await connect(["A", "B"]);
    await ask({ messages });
    await reopen({ settings: { api: "messages" } }).ask({ messages });
    assert.deepEqual(
      server.requests.map(({ body }) => JSON.stringify(body).includes("Earlier")),
      [true, false],
    );
  });

  it("shortens the ids of calls for a server that wants nine characters", async () => {
    const message = "Tool call id was toolu_1 but must be a-z, A-Z, 0-9, with a length of 9.";
    const { ask, server } = await connect([SEARCH, { status: 400, message }, "Done"]);
    await ask({ messages: [QUESTION, ...answered(await ask({ tools }))], tools });
    const [, said, result] = server.requests[2]!.body.messages;
    assert.match(said.tool_calls[0].id, /^[a-z\d]{9}$/);
    assert.equal(result.tool_call_id, said.tool_calls[0].id);
  });

  it("goes over to fences, and tells the model, when a vendor's model turns out to take no tools", async () => {
    const script = [{ status: 404, message: "No endpoints found that support tool use." }, "Fine"];
    const { ask, model, reopen, server } = await connect(script, { provider: "openrouter" });
    assert.equal(model.info.cells, "tool");
    await ask({ messages: [SYSTEM, QUESTION], tools: [{ ...GREP, name: "run_cell" }] });
    assert.match(server.requests[1]!.system, /fenced code block/);
    assert.deepEqual([model.info.cells, reopen().model.info.cells], ["fence", "fence"]);
  });
});
