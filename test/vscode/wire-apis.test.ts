import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { APIS, ModelServer } from "../support/model-server";
import { startProxy } from "../support/proxy";
import { assertToldOver, vendorsAt, WETTEST_QUESTION, wettestYear } from "../support/story";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { openVSCode, type VSCodeWindow } from "../support/vscode";
import { eventually } from "../support/waiting";

describe("the wire APIs, from the packaged VSIX", () => {
  let server: ModelServer;
  let proxy: Awaited<ReturnType<typeof startProxy>>;
  let window: VSCodeWindow;

  before(async () => {
    server = await ModelServer.start();
    server.caches = true;
    proxy = await startProxy(server);
    const { providers, modelPresets } = vendorsAt(server);
    window = await openVSCode({
      config: {
        providers: { ...providers, company: { apiBase: proxy.apiBase, maxRetries: 0 } },
        modelPresets: { ...modelPresets, proxied: { provider: "company", model: "inside" } },
      },
      settings: { "assay.approval": "auto", "http.proxy": proxy.url },
    });
    await window.selectEnvironment(SCIENCE_PYTHON, "science");
    await window.openChat();
  });
  afterEach(function () {
    return window.tidy(this);
  });
  after(async () => {
    await window?.close();
    await proxy?.[Symbol.asyncDispose]();
  });

  async function begin(preset: string) {
    await window.newSession();
    await window.command("Assay: Select Model");
    await window.pick(`${preset} (`);
    await window.chat.getByRole("button", { name: new RegExp(`^Model: ${preset}`) }).waitFor();
  }
  const answered = (text: string) => window.chat.getByRole("article", { name: "Assay" }).getByText(text).waitFor();

  for (const api of APIS) {
    it(`do the main job over ${api}`, async () => {
      await begin(api);
      server.script(wettestYear());
      await window.ask(WETTEST_QUESTION);
      await answered("The wettest year was");
      await window.chat.getByRole("link", { name: "1232.8" }).waitFor();
      const figure = window.chat.getByRole("img", { name: "Figure" });
      await eventually(() => figure.evaluate((image: HTMLImageElement) => image.naturalWidth > 100));
      assertToldOver(api, server);
    });
  }

  it("reach a server through the proxy that only VS Code knows of", async () => {
    await begin("proxied");
    server.script(["From behind the proxy."]);
    await window.ask("Hello");
    await answered("From behind the proxy.");
    assert.equal(server.requests[0]!.headers.host, "models.invalid");
  });

  it("connect Ollama with a run's tools, and say how to raise its window", async () => {
    server.script(["ready"]);
    server.models = [{ id: "tiny:latest", owned_by: "library" }];
    server.routes["/api/ps"] = () => ({ models: [{ name: "tiny:latest", context_length: 4096 }] });
    await window.command("Assay: Connect");
    await window.pick("Ollama");
    await window.enter("address of Ollama", server.url);
    await window.enter("API key", "");
    await window.pick("tiny:latest");
    await window.notification(/Connected: tiny.*only 4,096 tokens/).waitFor();
    for (const tool of ["run_cell", "read_file"]) assert.ok(server.requests[0]!.tools.includes(tool), tool);
    assert.doesNotMatch(readFileSync(join(window.home, "config.json"), "utf8"), /contextWindowTokens/);
  });
});
