import assert from "node:assert/strict";
import { createRequire } from "node:module";
import type { ModelEvent } from "../../src/core/models/model";
import { APIS, deltaEvent, event, namedEvent, never, type ScriptedReply } from "../support/model-server";
import { within } from "../support/waiting";
import { connect, failureOf, serve } from "./connect";

const AT_ONCE = { "retry-after": "0" };

describe("retries", () => {
  const passing: Record<string, ScriptedReply> = {
    "a 429": { status: 429, headers: AT_ONCE },
    "a 500": { status: 500, headers: AT_ONCE },
    "a 502 from a proxy": { status: 502, body: "<html>Bad Gateway</html>", headers: AT_ONCE },
    "a 529": { status: 529, message: "Overloaded", headers: AT_ONCE },
    "a quota per minute": { status: 429, message: "Quota exceeded for requests per minute", headers: AT_ONCE },
    "a 503 under HTTP 200, before any text": { sse: event({ error: { code: 503, message: "No provider" } }) },
    "a reset connection": { reset: true },
    "a reset in the middle of the text": { sse: deltaEvent({ content: "Void" }), reset: true },
    "a server_error in the middle of the text": {
      sse: deltaEvent({ content: "Void" }) + event({ error: { type: "server_error", message: "Sorry" } }),
    },
    "Gemini's malformed call": { text: "Void", finishReason: "function_call_filter: MALFORMED_FUNCTION_CALL" },
    "the same through OpenRouter": {
      sse: event({ choices: [{ finish_reason: "error", native_finish_reason: "MALFORMED_FUNCTION_CALL" }] }),
    },
  };
  for (const [name, reply] of Object.entries(passing)) {
    it(`follow ${name}, and are announced`, async () => {
      const { ask, eventsOf } = await connect([reply, "Fine"]);
      assert.equal((await ask()).text, "Fine");
      assert.equal(eventsOf("retry").length, 1);
      assert.match(eventsOf("retry")[0]!.reason, /"lab"/);
    });
  }

  const withinStream = [
    ["responses", { type: "error", code: "server_error", message: "Sorry" }],
    ["responses", { type: "response.failed", response: { error: { code: "server_error", message: "Sorry" } } }],
    [
      "responses",
      {
        type: "response.failed",
        response: { error: { code: "rate_limit_exceeded", message: "Please try again in 20ms." } },
      },
    ],
    ["messages", { type: "error", error: { type: "overloaded_error", message: "Overloaded" } }],
    ["messages", { type: "error", error: { type: "api_error", message: "Internal server error" } }],
  ] as const;
  for (const [api, error] of withinStream) {
    it(`follow ${JSON.stringify(error)} in a stream of ${api}`, async () => {
      const { ask, eventsOf } = await connect([{ sse: namedEvent(error) }, "Fine"], { settings: { api } });
      assert.deepEqual([(await ask()).text, eventsOf("retry").length], ["Fine", 1]);
    });
  }

  /** Gemini's 429, as its compatible endpoint sends it. */
  function exhausted(quotaId: string): ScriptedReply {
    const details = [
      { "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId }] },
      { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "34s" },
    ];
    const message = "You exceeded your current quota, please check your plan and billing details.";
    return { status: 429, body: [{ error: { code: 429, message, status: "RESOURCE_EXHAUSTED", details } }] };
  }

  it("wait for the delay in Gemini's RetryInfo", async () => {
    const { ask } = await connect([exhausted("GenerateRequestsPerMinutePerProjectPerModel")]);
    const stop = new AbortController();
    await assert.rejects(ask({ signal: stop.signal, onEvent: (told) => stop.abort(told) }), {
      type: "retry",
      delayMs: 34_000,
    });
  });

  it("are bounded", async () => {
    const { ask, server, eventsOf } = await connect(() => ({ status: 503, message: "Busy", headers: AT_ONCE }));
    assert.match((await failureOf(ask())).message, /HTTP 503\): Busy/);
    assert.equal(server.requests.length, 5);
    assert.deepEqual(
      eventsOf("retry").map(({ attempt }) => attempt),
      [1, 2, 3, 4],
    );
  });

  it("can be turned off", async () => {
    const { ask, server } = await connect(() => ({ reset: true }), { settings: { maxRetries: 0 } });
    assert.deepEqual([(await failureOf(ask())).code, server.requests.length], ["model.connection", 1]);
  });

  const waits: [Record<string, string>, number][] = [
    [{ "retry-after": "90" }, 90_000],
    [{ "retry-after": "90", "retry-after-ms": "89500" }, 89_500],
    [{ "retry-after": "Wed, 21 Oct 2015 07:28:00 GMT" }, 0],
  ];
  for (const [headers, delayMs] of waits) {
    it(`wait ${delayMs} ms after ${JSON.stringify(headers)}, or until stopped`, async () => {
      const { ask, server } = await connect([{ status: 429, headers }]);
      const stop = new AbortController();
      const onEvent = (told: ModelEvent) => queueMicrotask(() => stop.abort(told));
      await assert.rejects(ask({ signal: stop.signal, onEvent }), { type: "retry", delayMs });
      assert.equal(server.requests.length, 1);
    });
  }

  const llamaOverflow = "request (9000 tokens) exceeds the available context size (8192 tokens), try increasing it";
  const final: [string, ScriptedReply, string, RegExp][] = [
    ["a 401", { status: 401 }, "model.auth", /providers\.lab\.apiKey/],
    ["a 402", { status: 402 }, "model.quota", /Add credit/],
    ["a 403", { status: 403 }, "model.auth", /may use this model/],
    ["a 404", { status: 404 }, "model.not-found", /model's name/],
    ["a spent quota", { status: 429, code: "insufficient_quota", headers: AT_ONCE }, "model.quota", /billing/],
    [
      "a spent quota with no code",
      { status: 429, message: "You exceeded your current quota, please check your plan and billing details." },
      "model.quota",
      /billing/,
    ],
    ["Gemini's daily quota", exhausted("GenerateRequestsPerDayPerProjectPerModel"), "model.quota", /billing/],
    ["no credit, as a 400", { status: 400, message: "Your credit balance is too low" }, "model.quota", /billing/],
    [
      "a bad key, as a 400 in a list",
      { status: 400, body: [{ error: { code: 400, message: "API key not valid." } }] },
      "model.auth",
      /Set API Key/,
    ],
    ["a wait of an hour", { status: 429, headers: { "retry-after": "3600" } }, "model.rate-limit", /60 minutes/],
    ["an overflow code", { status: 400, code: "context_length_exceeded" }, "model.context-overflow", /compact/],
    ["an overflow in words", { status: 400, message: llamaOverflow }, "model.context-overflow", /8192/],
    ["any other 400", { status: 400, body: { detail: "Odd request" } }, "model.rejected", /Odd request/],
  ];
  for (const [name, reply, code, wording] of final) {
    it(`do not follow ${name}, whose error names the remedy`, async () => {
      const { ask, server } = await connect(() => reply);
      const error = await failureOf(ask());
      assert.deepEqual([error.code, server.requests.length], [code, 1]);
      assert.match(error.message, wording);
    });
  }

  it("do not follow a redirect", async () => {
    const other = await serve(["Leaked"]);
    const { ask } = await connect([{ status: 307, headers: { location: `${other.url}/chat/completions` } }]);
    assert.deepEqual([(await failureOf(ask())).code, other.requests.length], ["model.redirect", 0]);
  });
});

describe("a silent server", () => {
  /** The clock behind undici's own limits on silence, which undici lets tests advance. */
  const clock: { tick(ms: number): void } = createRequire(import.meta.url)("undici/lib/util/timers.js");
  function advance(seconds: number) {
    // A timer starts to count at the tick after it was set.
    clock.tick(0);
    clock.tick(1000 * seconds);
  }

  it("is given its configured time, beyond the 300 s of Node's fetch", async () => {
    const { ask, eventsOf } = await connect(
      () => {
        advance(800);
        return "At last";
      },
      { settings: { timeoutSeconds: 900 } },
    );
    assert.deepEqual([(await ask()).text, eventsOf("retry")], ["At last", []]);
  });

  it("is asked once more after that time, and then given up", async () => {
    const { ask, eventsOf } = await connect(never, { settings: { timeoutSeconds: 0.2 } });
    assert.match((await failureOf(ask())).message, /0\.2 s.*providers\.lab\.timeoutSeconds/);
    assert.deepEqual(
      eventsOf("retry").map(({ reason }) => reason),
      ['"lab" went silent'],
    );
  });

  for (const api of APIS) {
    it(`is given up when it stalls within a reply over ${api}`, async () => {
      async function* text() {
        yield "Start";
        await server.requests[0]!.closed;
      }
      const { ask, server } = await connect([{ text: text() }], {
        settings: { api, timeoutSeconds: 1, maxRetries: 0 },
      });
      assert.equal((await failureOf(ask())).code, "model.timeout");
    });
  }

  it("is left at Stop", async () => {
    const { ask, server } = await connect(never);
    const stop = new AbortController();
    const asked = ask({ signal: stop.signal });
    const request = await server.request(0);
    advance(400);
    stop.abort();
    await assert.rejects(asked, (error) => error === stop.signal.reason);
    assert.equal(await within(request.closed, "the request to close"), true);
  });

  it("is left when the catalog closes", async () => {
    const { ask, server, catalog } = await connect(never);
    const failure = failureOf(ask());
    const request = await server.request(0);
    await catalog.close();
    assert.deepEqual(
      [(await failure).code, await within(request.closed, "the request to close")],
      ["usage.closed", true],
    );
  });
});
