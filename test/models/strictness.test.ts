import assert from "node:assert/strict";
import type { Json } from "../support/model-apis/dialect";
import type { Api } from "../support/model-server";
import { answered, connect, GREP, QUESTION, SYSTEM } from "./connect";

/** The other tests lean on these refusals: each fault is put into a request that the server has just taken. */
describe("the scripted server", () => {
  const faults: [Api, string, (body: Json) => unknown, RegExp][] = [
    ["chat", "an unknown field", (body) => (body.reasoning = {}), /Unrecognized/],
    ["chat", "a call with no result", (body) => body.messages.pop(), /did not have response/],
    ["chat", "tools for gpt-5.6", (body) => (body.model = "gpt-5.6"), /Function tools/],
    ["responses", "an unknown field", (body) => (body.max_tokens = 1), /Unknown parameter/],
    ["responses", "a call with no result", (body) => body.input.pop(), /No tool output/],
    ["responses", "a missing reasoning item", (body) => body.input.splice(1, 1), /required 'reasoning' item/],
    ["responses", "an altered reasoning item", (body) => (body.input[1].encrypted_content += "x"), /be verified/],
    ["responses", "another model's reasoning", (body) => (body.model = "o3"), /be verified/],
    ["messages", "an unknown field", (body) => (body.reasoning_effort = "low"), /Extra inputs/],
    [
      "messages",
      "a call with no result",
      (body) => (body.messages[2].content = [{ type: "text", text: "?" }]),
      /tool_result/,
    ],
    ["messages", "missing thinking", (body) => body.messages[1].content.shift(), /thinking .* is missing/],
    ["messages", "altered thinking", (body) => (body.messages[1].content[0].thinking += " "), /Invalid `signature`/],
    ["messages", "thinking after a changed prompt", (body) => (body.system[0].text += "!"), /Invalid `signature`/],
  ];
  for (const [api, name, spoil, refusal] of faults) {
    it(`refuses ${name} over ${api}`, async () => {
      const search = { reasoning: api === "chat" ? "" : "Look first.", toolCalls: [{ name: "grep" }] };
      const preset = { model: api === "messages" ? "claude-opus-5" : "gpt-5", reasoningEffort: "low" };
      const { ask, server } = await connect([search, "Done"], { settings: { api }, preset });
      const messages = [SYSTEM, QUESTION];
      await ask({ messages: [...messages, ...answered(await ask({ messages, tools: [GREP] }))], tools: [GREP] });

      const { body, path } = server.requests[1]!;
      spoil(body);
      const headers = { "anthropic-version": "2023-06-01" };
      const response = await fetch(new URL(path, server.url), { method: "POST", headers, body: JSON.stringify(body) });
      assert.equal(response.status, 400);
      assert.match(await response.text(), refusal);
    });
  }
});
