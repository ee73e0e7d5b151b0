import assert from "node:assert/strict";
import type { Reply } from "../../src/core/models/model";
import type { ModelMessage } from "../../src/protocol/model";
import { connect, GREP, PICTURE, streamOf } from "./connect";

const fragment = (name: string | undefined, written: unknown, labels: object = {}) => ({
  tool_calls: [{ ...labels, function: { name, arguments: written } }],
});

/** The conversation after a reply and the results of its calls, as it comes back from storage. */
function after({ text, toolCalls, providerData }: Reply): ModelMessage[] {
  const results = toolCalls.map(({ id }) => ({ role: "tool", toolCallId: id, text: "Done" }));
  const messages = [{ role: "user", text: "Go" }, { role: "assistant", text, toolCalls, providerData }, ...results];
  return JSON.parse(JSON.stringify(messages));
}

describe("tool calls", () => {
  const ONE = ['grep {"a":1}'];
  const TWO = ['grep {"a":1}', 'grep {"a":2}'];
  const streams: [string, object[], string[]][] = [
    ["with no index or id", [fragment("grep", '{"a"'), fragment(undefined, ":1}")], ONE],
    ["with no index or id, in separate chunks", [fragment("grep", '{"a":1}'), fragment("grep", '{"a":2}')], TWO],
    [
      "with no index or id, each in pieces",
      [fragment("grep", ""), fragment(undefined, '{"a":1}'), fragment("grep", ""), fragment(undefined, '{"a":2}')],
      TWO,
    ],
    [
      "whose name is in pieces",
      [fragment("gr", "", { index: 0, id: "x" }), fragment("ep", '{"a":1}', { index: 0 })],
      ONE,
    ],
    ["that are equal", [fragment("grep", '{"a":1}'), fragment("grep", '{"a":1}')], [...ONE, ...ONE]],
    [
      "with no labels, of which the first is not JSON",
      [fragment("grep", "{'a':1}"), fragment("grep", '{"a":2}')],
      ["grep {'a':1}", 'grep {"a":2}'],
    ],
    [
      "that share one index",
      [fragment("grep", '{"a":1}', { index: 0, id: "x" }), fragment("grep", '{"a":2}', { index: 0, id: "y" })],
      TWO,
    ],
    [
      "that share one id",
      [fragment("grep", '{"a":1}', { index: 0, id: "x" }), fragment("grep", '{"a":2}', { index: 1, id: "x" })],
      TWO,
    ],
    [
      "that are interleaved",
      [
        fragment("grep", '{"a":', { index: 0 }),
        fragment("grep", '{"a":', { index: 1 }),
        fragment(undefined, "1}", { index: 0 }),
        fragment(undefined, "2}", { index: 1 }),
      ],
      TWO,
    ],
    [
      "that repeat the name in each fragment",
      ['{"a":', '{"b":1}', "}", ""].map((piece) => fragment("grep", piece, { index: 0, id: "x" })),
      ['grep {"a":{"b":1}}'],
    ],
    ["whose arguments are an object", [fragment("grep", { a: 1 })], ONE],
    ["with no arguments", [fragment("list_dir", undefined)], ["list_dir {}"]],
  ];
  for (const [name, deltas, expected] of streams) {
    it(`${name} are assembled, though they finish as stop`, async () => {
      const { toolCalls } = await (await connect([streamOf(deltas, "stop")])).ask();
      assert.deepEqual(
        toolCalls.map((call) => `${call.name} ${call.arguments}`),
        expected,
      );
      assert.equal(new Set(toolCalls.map(({ id }) => id).filter(Boolean)).size, expected.length);
    });
  }

  it("get a new id when the conversation has theirs already", async () => {
    const { ask } = await connect(() => ({ toolCalls: [{ name: "grep", id: "call_0" }] }));
    const first = await ask();
    const second = await ask({ messages: after(first) });
    assert.equal(first.toolCalls[0]!.id, "call_0");
    assert.notEqual(second.toolCalls[0]!.id, "call_0");
  });

  it("keep arguments that are not JSON, and go back to the server as JSON", async () => {
    const { ask, server } = await connect([{ toolCalls: [{ name: "grep", arguments: '{"a": ' }] }, "Sorry"]);
    const reply = await ask({ tools: [GREP] });
    assert.equal(reply.toolCalls[0]!.arguments, '{"a": ');
    await ask({ messages: after(reply) });
    const [, said, result] = server.requests[1]!.body.messages;
    assert.deepEqual(JSON.parse(said.tool_calls[0].function.arguments), { invalid_arguments: '{"a": ' });
    assert.equal(result.tool_call_id, said.tool_calls[0].id);
  });

  it("have their images sent after the last result of the batch", async () => {
    const { ask, server } = await connect([{ toolCalls: [{ name: "a" }, { name: "b" }] }, "Nice"]);
    const messages = after(await ask()).map((each) => (each.role === "tool" ? { ...each, images: [PICTURE] } : each));
    await ask({ messages });
    assert.deepEqual(
      server.requests[1]!.messages.map(({ role, images }) => `${role} ${images.length}`),
      ["user 0", "assistant 0", "tool 0", "tool 0", "user 2"],
    );
  });
});

describe("what a provider wants back", () => {
  const signature = { google: { thought_signature: "c2ln+/==" } };
  const signed = streamOf([fragment("grep", "{}", { extra_content: signature }), { extra_content: signature }]);

  async function sentBack(reply: ReturnType<typeof streamOf>, from: string, to = from) {
    const { ask, reopen, server } = await connect([reply, "Done"], { provider: from });
    const messages = after(await ask());
    await reopen({ provider: to }).ask({ messages });
    return server.requests[1]!.body.messages[1];
  }

  it("Gemini's extra_content goes back unchanged, on the call and on the message", async () => {
    const message = await sentBack(signed, "gemini");
    assert.deepEqual([message.tool_calls[0].extra_content, message.extra_content], [signature, signature]);
  });

  it("DeepSeek's reasoning_content goes back unchanged", async () => {
    const deltas = [{ reasoning_content: " Let me" }, { reasoning_content: " look.\n" }, fragment("grep", "{}")];
    assert.equal((await sentBack(streamOf(deltas), "deepseek")).reasoning_content, " Let me look.\n");
  });

  it("OpenRouter's reasoning_details go back as whole blocks", async () => {
    const block = { type: "reasoning.text", index: 0 };
    const sealed = { type: "reasoning.encrypted", data: "xyz", index: 1 };
    const pieces = [{ ...block, text: "a" }, { ...block, text: "b" }, { ...block, signature: "s" }, sealed];
    const message = await sentBack(streamOf(pieces.map((piece) => ({ reasoning_details: [piece] }))), "openrouter");
    assert.deepEqual(message.reasoning_details, [{ ...block, text: "ab", signature: "s" }, sealed]);
  });

  it("goes to no other provider", async () => {
    assert.doesNotMatch(JSON.stringify(await sentBack(signed, "gemini", "lab")), /extra_content/);
    const reasoned = streamOf([{ reasoning_content: "Private", content: "Hi" }]);
    assert.deepEqual(await sentBack(reasoned, "deepseek", "lab"), { role: "assistant", content: "Hi" });
  });

  it("has a placeholder where another provider made the call", async () => {
    const plain = streamOf([fragment("grep", "{}")]);
    const forGemini = await sentBack(plain, "lab", "gemini");
    assert.equal(forGemini.tool_calls[0].extra_content.google.thought_signature, "skip_thought_signature_validator");
    assert.equal((await sentBack(plain, "lab", "deepseek")).reasoning_content, "");
  });
});
