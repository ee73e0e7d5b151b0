import assert from "node:assert/strict";
import type { ModelRequest } from "../../src/core/models/model";
import type { RecordedRequest } from "../support/model-server";
import { connect, failureOf, GREP, PICTURE } from "./connect";

type Offends = (request: RecordedRequest) => boolean;

const preset = { temperature: 0.2, maxTokens: 100, reasoningEffort: "low" };
const everything: Partial<ModelRequest> = {
  messages: [
    { role: "system", text: "Be brief." },
    { role: "user", text: "Look", images: [PICTURE] },
    { role: "assistant", text: "", toolCalls: [{ id: "c", name: "grep", arguments: "{}" }] },
    { role: "tool", toolCallId: "c", text: "Found it" },
  ],
  tools: [GREP],
};

const has =
  (field: string): Offends =>
  ({ body }) =>
    field in body;
const images: Offends = ({ messages }) => messages.some((message) => message.images.length > 0);
const tools: Offends = ({ body, messages }) => "tools" in body || messages.some(({ role }) => role === "tool");
const system: Offends = ({ system }) => system !== "";

function rejecting(offends: Offends, message: string, status = 400) {
  return (request: RecordedRequest) => (offends(request) ? { status, message } : "Fine");
}

describe("a model that rejects part of a request", () => {
  const refusals: [Offends, string, number?][] = [
    [has("temperature"), "Unsupported value: 'temperature' does not support 0.2 with this model."],
    [has("max_tokens"), "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."],
    [has("max_tokens"), "max_tokens must be at most 64"],
    [has("reasoning_effort"), "Unrecognized request argument supplied: reasoning_effort"],
    [has("stream_options"), "stream_options: Extra inputs are not permitted", 422],
    [tools, "gemma3:1b does not support tools"],
    [tools, "This provider does not support parameters: ['tools']"],
    [tools, "Invalid parameter: tools"],
    [tools, "This model cannot use tools"],
    [tools, "Function calling is disabled for this deployment"],
    [tools, '"auto" tool choice requires --enable-auto-tool-choice'],
    [tools, "No endpoints found that support tool use.", 404],
    [tools, "tools param requires --jinja flag", 500],
    [tools, "This revision does not support tools"],
    [images, "Invalid content type. image_url is only supported by certain models."],
    [images, "This model does not support images. See the manual for more information."],
    [images, "messages[1]: unknown variant `image_url`, expected `text`"],
    [images, "image input is not supported - hint: you may need to provide the mmproj", 500],
    [system, "Conversation roles must alternate user/assistant/user/assistant/..."],
  ];
  for (const [offends, message, status] of refusals) {
    it(`is adapted to once, and remembered after a reload: ${message}`, async () => {
      const { ask, reopen, server } = await connect(rejecting(offends, message, status), { preset });
      assert.equal((await ask(everything)).text, "Fine");
      await reopen().ask(everything);
      assert.deepEqual(server.requests.map(offends), [true, false, false]);
      assert.match(server.requests[2]!.text, /Be brief.*Look.*Found it/s);
    });
  }

  it("keeps its token limit under the other name", async () => {
    const script = rejecting(has("max_tokens"), "'max_tokens' is not supported with this model.");
    const { ask, server, eventsOf } = await connect(script, { preset });
    await ask();
    assert.deepEqual([server.requests[1]!.body.max_completion_tokens, eventsOf("warning")], [100, []]);
  });

  it("is told of the images that it misses, and so is the user", async () => {
    const { ask, server, eventsOf } = await connect(rejecting(images, "This model does not support images."));
    await ask(everything);
    assert.match(server.requests[1]!.text, /image here cannot be shown/);
    assert.match(eventsOf("warning")[0]!.message, /takes no images/);
  });

  it("changes nothing for another model on the same server", async () => {
    const { ask, reopen, server } = await connect([{ status: 400, message: "No temperature" }, "A", "B"], { preset });
    await ask();
    await reopen({ preset: { ...preset, model: "other" } }).ask();
    assert.equal(server.requests[2]!.body.temperature, 0.2);
  });

  const passing: [Offends, string][] = [
    [images, "The image is too large."],
    [tools, "Unexpected role 'user' after role 'tool'"],
  ];
  for (const [offends, message] of passing) {
    it(`is not remembered when the fault lies with one request: ${message}`, async () => {
      const { ask, server } = await connect([{ status: 400, message }, "A", "B"]);
      await ask(everything);
      await ask(everything);
      assert.deepEqual(server.requests.map(offends), [true, false, true]);
    });
  }

  it("is not remembered when the change did not help", async () => {
    const { ask, server } = await connect(() => ({ status: 400, message: "Bad temperature" }), { preset });
    assert.equal((await failureOf(ask())).code, "model.rejected");
    await failureOf(ask());
    assert.deepEqual(server.requests.map(has("temperature")), [true, false, true, false]);
  });

  it("keeps its tools when only one schema is at fault", async () => {
    const { ask, server } = await connect(rejecting(tools, "Unknown field at tools[0].function.parameters"));
    assert.deepEqual([(await failureOf(ask(everything))).code, server.requests.length], ["model.rejected", 1]);
  });

  it("fails with a remedy when it takes no tools and cells are a tool", async () => {
    const { ask } = await connect(rejecting(tools, "m does not support tools"), { preset: { cells: "tool" } });
    assert.match((await failureOf(ask(everything))).message, /Remove "cells": "tool"/);
  });
});
