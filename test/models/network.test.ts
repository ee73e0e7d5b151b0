import assert from "node:assert/strict";
import type { CatalogOptions } from "../../src/core/models/providers/catalog";
import type { ModelServer } from "../support/model-server";
import { startProxy } from "../support/proxy";
import { catalogOf, GREP, serve, talkTo, withVariables } from "./connect";

/** Stands where the editor's `fetch` would, and carries every request to the scripted server. */
function editorOn(server: ModelServer) {
  const urls: string[] = [];
  const fetch: CatalogOptions["fetch"] = (url, init) => {
    urls.push(String(url));
    return globalThis.fetch(new URL(new URL(String(url)).pathname.replace("/openai", ""), server.url), init);
  };
  return { urls, fetch };
}

describe("the way to a model", () => {
  const vendors = [
    ["openai", "gpt-5.6", {}, "https://api.openai.com/v1/responses"],
    ["azure", "gpt-5.6", { apiBase: "https://r.openai.azure.com" }, "https://r.openai.azure.com/openai/v1/responses"],
    ["anthropic", "claude-opus-5", {}, "https://api.anthropic.com/v1/messages"],
  ] as const;
  for (const [provider, model, settings, url] of vendors) {
    it(`at ${provider} is the editor's fetch, to ${url}, with nothing set but a key`, async () => {
      const server = await serve(["Hi"]);
      server.apiKey = "k";
      const { urls, fetch } = editorOn(server);
      const catalog = catalogOf({ providers: { [provider]: { apiKey: "k", ...settings } } }, { fetch });
      const { usage } = await talkTo(catalog.resolve({ model })).ask({ tools: [GREP] });
      assert.deepEqual([urls.at(-1), server.refusals], [url, []]);
      assert.ok(usage.costUsd! > 0);
    });
  }

  it("stays chat completions where extraBody was written for it, and the user is told", async () => {
    const server = await serve(["Hi"]);
    const config = { providers: { openai: { apiKey: "k", extraBody: { seed: 1 } } } };
    const { ask, eventsOf } = talkTo(catalogOf(config, editorOn(server)).resolve({ model: "gpt-4.1" }));
    await ask();
    const { api, body } = server.requests[0]!;
    assert.deepEqual([api, body.seed, body.store], ["chat", 1, false]);
    assert.match(eventsOf("warning")[0]!.message, /through chat completions.*"seed"/);
  });

  it("leaves out `store` for a model at Azure that does not know the field", async () => {
    const server = await serve([{ status: 400, message: "Extra parameters ['store'] are not allowed" }, "Hi"]);
    const azure = { apiKey: "k", apiBase: "https://m.eastus.models.ai.azure.com/v1" };
    await talkTo(catalogOf({ providers: { azure } }, editorOn(server)).resolve({ model: "mistral-large" })).ask();
    assert.deepEqual(
      server.requests.map(({ api, body }) => `${api} ${body.store}`),
      ["chat false", "chat undefined"],
    );
  });

  it("on this machine goes round the editor's fetch, which cannot wait for a slow model", async () => {
    const server = await serve(["Hi"]);
    const { urls, fetch } = editorOn(server);
    await talkTo(catalogOf(server.config, { fetch }).resolve({})).ask();
    assert.deepEqual([urls, server.requests.length], [[], 1]);
  });

  it("outside the editor is the proxy that the variables name", async () => {
    const server = await serve(["Hi"]);
    await using proxy = await startProxy(server);
    const variables = { http_proxy: proxy.url, HTTP_PROXY: proxy.url, no_proxy: undefined, NO_PROXY: undefined };
    await withVariables(variables, async () => {
      const catalog = catalogOf({ providers: { lab: { apiBase: proxy.apiBase, api: "messages" } } });
      assert.equal((await talkTo(catalog.resolve({ model: "m" })).ask()).text, "Hi");
    });
  });
});
