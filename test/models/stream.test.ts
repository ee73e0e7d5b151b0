import assert from "node:assert/strict";
import { cell, deltaEvent, event, never } from "../support/model-server";
import { within } from "../support/waiting";
import { connect, failureOf, streamOf } from "./connect";

const CELL = cell("print(1)");
const CELL_EVENT = deltaEvent({ content: CELL });
const STOP_EVENT = deltaEvent({}, "stop");

describe("a reply's stream", () => {
  it("delivers text before the reply is complete", async () => {
    const seen = Promise.withResolvers<void>();
    async function* text() {
      yield "First";
      await within(seen.promise, "the first delta");
      yield ", second";
    }
    const { ask } = await connect([{ text: text() }]);
    const reply = await ask({ onEvent: ({ type }) => void (type === "text" && seen.resolve()) });
    assert.deepEqual([reply.text, reply.truncated], ["First, second", false]);
  });

  it("skips comments, pings and chunks without a choice", async () => {
    const noise = [": OPENROUTER PROCESSING\n\n", 'event: ping\ndata: {"type":"ping"}\n\n', event({ choices: [] })];
    const { ask } = await connect([{ sse: [...noise, CELL_EVENT, ...noise, "data: null\n\n", STOP_EVENT] }]);
    assert.equal((await ask()).text, CELL);
  });

  it("skips the events with which a proxy keeps the connection open", async () => {
    const noise = [
      "data:\n\n",
      "data: \n\n",
      "event: ping\n\n",
      "event: ping\ndata: 12:00\n\n",
      "data: keep-alive\n\n",
    ];
    const { ask } = await connect([{ sse: [...noise, CELL_EVENT, ...noise, STOP_EVENT] }]);
    assert.equal((await ask()).text, CELL);
  });

  it("marks a reply that was cut off at the length limit", async () => {
    const { ask } = await connect([{ text: "```python\nprint(", finishReason: "length" }]);
    assert.equal((await ask()).truncated, true);
  });

  it("takes a whole completion from a server that does not stream", async () => {
    const body = { choices: [{ message: { content: "Whole" }, finish_reason: "stop" }] };
    const { ask, streamed } = await connect([{ status: 200, body }]);
    assert.deepEqual([(await ask()).text, streamed("text")], ["Whole", "Whole"]);
  });

  it("does not repeat a message that closes the stream", async () => {
    const closing = event({ choices: [{ message: { content: CELL }, finish_reason: "stop" }] });
    const { ask } = await connect([{ sse: [CELL_EVENT, closing] }]);
    assert.equal((await ask()).text, CELL);
  });

  it("keeps a finished reply when the connection is lost before its usage", async () => {
    const { ask, server } = await connect([{ sse: [CELL_EVENT, STOP_EVENT], reset: true }]);
    assert.deepEqual([(await ask()).text, server.requests.length], [CELL, 1]);
  });

  const endings: [string, string, string, RegExp][] = [
    ["an error object", event({ error: { message: "Upstream died" } }), "model.stream", /Upstream died/],
    ["an error string", event({ error: "Upstream died" }), "model.stream", /Upstream died/],
    ["an event named error", 'event: error\ndata: {"message":"Upstream died"}\n\n', "model.stream", /Upstream died/],
    ["an event named error, in plain text", "event: error\ndata: Upstream died\n\n", "model.stream", /Upstream died/],
    ["a plain error after the finish reason", `${STOP_EVENT}event: error\ndata: Late\n\n`, "model.stream", /Late/],
    ["an error with a status", event({ error: { code: 502, message: "Gone" } }), "model.unavailable", /Gone/],
    ["an error in the choice", event({ choices: [{ error: { message: "Gone" } }] }), "model.stream", /Gone/],
    ["an error after the finish reason", STOP_EVENT + event({ error: { message: "Late" } }), "model.stream", /Late/],
    ["the finish reason error", deltaEvent({}, "error"), "model.stream", /broke off/],
    ["a content filter", deltaEvent({}, "content_filter"), "model.filtered", /withheld/],
    ["the end of the body", "", "model.stream", /no finish reason/],
    ["[DONE] with no finish reason", "data: [DONE]\n\n", "model.stream", /no finish reason/],
    ["half an event", 'data: {"choices":[{"del', "model.protocol", /not JSON/],
  ];
  for (const [name, ending, code, wording] of endings) {
    it(`gives no reply when a whole cell is followed by ${name}`, async () => {
      // An error that may pass is retried, which the tests of retries show.
      const settings = code === "model.unavailable" ? { maxRetries: 0 } : {};
      const { ask, server } = await connect([{ sse: CELL_EVENT + ending }], { settings });
      const error = await failureOf(ask());
      assert.deepEqual([error.code, server.requests.length], [code, 1]);
      assert.match(error.message, wording);
    });
  }

  it("names a web page for what it is", async () => {
    const { ask } = await connect([{ status: 200, body: "<html>", headers: { "content-type": "text/html" } }]);
    assert.match((await failureOf(ask())).message, /web page.*providers\.lab\.apiBase/);
  });

  it("hangs up on a reply that never ends", async () => {
    function* text() {
      for (;;) yield "x".repeat(500_000);
    }
    const { ask, server } = await connect([{ text: text() }]);
    assert.equal((await failureOf(ask())).code, "model.too-large");
    assert.equal(await server.requests[0]!.closed, true);
  });

  it("hangs up when stopped in the middle", async () => {
    const stop = new AbortController();
    const { ask, server } = await connect([
      (request) => ({
        text: (async function* () {
          yield "Start";
          await never(request);
        })(),
      }),
    ]);
    const asked = ask({ signal: stop.signal, onEvent: () => stop.abort() });
    await assert.rejects(asked, (error) => error === stop.signal.reason);
    assert.equal(await server.requests[0]!.closed, true);
  });
});

describe("reasoning", () => {
  const thought = `Perhaps:\n${cell("delete_everything()")}\n`;
  const forms: Record<string, object[]> = {
    reasoning_content: [{ reasoning_content: thought, content: null }, { content: "Answer" }],
    reasoning: [{ reasoning: thought }, { content: "Answer" }],
    "two fields at once": [
      { reasoning: thought, reasoning_details: [{ type: "reasoning.text", text: thought }] },
      { content: "Answer" },
    ],
    "array content": [
      {
        content: [
          { type: "thinking", thinking: thought },
          { type: "text", text: "Answer" },
        ],
      },
    ],
    "nested array content": [
      { content: [{ type: "thinking", thinking: [{ type: "text", text: thought }] }] },
      { content: "Answer" },
    ],
    "array content that names its field reasoning": [
      { content: [{ type: "reasoning", reasoning: thought }] },
      { content: "Answer" },
    ],
    "think tags": [..."\n<think>", thought, ..."</think>\n\nAnswer"].map((content) => ({ content })),
    "[THINK] tags": [{ content: `[THINK]${thought}[/THINK]Answer` }],
  };
  for (const [name, deltas] of Object.entries(forms)) {
    it(`in ${name} is shown as reasoning, and is no part of the text`, async () => {
      const { ask, streamed } = await connect([streamOf(deltas)]);
      const reply = await ask();
      assert.deepEqual([reply.reasoning, reply.text], [thought, "Answer"]);
      assert.deepEqual([streamed("reasoning"), streamed("text")], [thought, "Answer"]);
    });
  }

  it("is all that comes before a closing tag whose opening tag was in the prompt", async () => {
    const reply = await (await connect([`${thought}</think>\nAnswer`])).ask();
    assert.deepEqual([reply.reasoning, reply.text], [thought, "Answer"]);
  });

  it("runs to the end when its tag is never closed", async () => {
    const reply = await (await connect([{ text: `<think>${thought}`, finishReason: "length" }])).ask();
    assert.deepEqual([reply.reasoning, reply.text], [thought, ""]);
  });

  it("does not start at a tag inside code", async () => {
    const text = `Strip \`<think>\`, if a < b:\n${cell('re.sub("<think>.*</think>", "", s)')}\n<thi`;
    const reply = await (await connect([text])).ask();
    assert.deepEqual([reply.reasoning, reply.text], ["", text]);
  });
});
