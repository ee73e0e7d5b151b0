import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assertAccessible } from "../support/accessibility";
import { makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { cell, ModelServer } from "../support/model-server";
import { openVSCode, type VSCodeWindow, weatherWorkspace } from "../support/vscode";

const PALETTE = [
  "New Session",
  "Open Session",
  "Select Environment",
  "Select Model",
  "Set API Key",
  "Stop",
  "Restart Kernel",
  "Show Log",
];

describe("a new user's first hour", () => {
  let server: ModelServer;
  let window: VSCodeWindow;

  before(async () => {
    const workspace = weatherWorkspace({
      ".vscode/settings.json": JSON.stringify({ "assay.approval": "auto", "assay.model": "tour/weather" }),
    });
    makeVenv(join(workspace, ".venv"));
    server = await ModelServer.start();
    window = await openVSCode({ workspace });
  });
  afterEach(function () {
    return window.tidy(this);
  });
  after(() => window?.close());

  it("starts no kernel, finds the workspace's .venv, and takes no model or mode from the workspace's settings", async () => {
    await window.status(".venv").waitFor();
    const chat = await window.openChat();
    for (const name of [/^Connect a model/, /^Run code/, /^Take the tour/, /^Approval: Ask/]) {
      await chat.getByRole("button", { name }).waitFor();
    }
    assert.deepEqual(await window.evaluate(({ assay }) => assay.provenance.generations()), []);
    await assertAccessible(await window.chatFrame());
  });

  it("has every command that it declares, a description for every setting, and a walkthrough", async () => {
    const { contributes, registered } = await window.evaluate(async ({ vscode }) => ({
      contributes: vscode.extensions.getExtension("assay.assay")!.packageJSON.contributes,
      registered: await vscode.commands.getCommands(),
    }));
    const declared: { command: string; title: string }[] = contributes.commands;
    const linked = JSON.stringify(contributes).match(/(?<=command:)[\w.]+/g) ?? [];
    assert.deepEqual(
      [...declared.map(({ command }) => command), ...linked].filter((id) => !registered.includes(id)),
      [],
    );
    assert.deepEqual(
      PALETTE.filter((wanted) => !declared.some(({ title }) => title === wanted)),
      [],
    );
    for (const [name, setting] of Object.entries<Record<string, string>>(contributes.configuration.properties)) {
      assert.ok(setting.description ?? setting.markdownDescription, name);
    }
    await window.command("Assay: Get Started");
    await window.page.getByText("Choose an environment").waitFor();
    await window.execute("workbench.action.closeAllEditors");
  });

  it("runs code with no model", async () => {
    assert.equal(await window.runCode("print(6 * 7)"), "42");
  });

  it("plays the tour, labelled as scripted, on the standard library alone", async () => {
    await window.newSession();
    await window.press(/^Take the tour/);
    await window.chat.getByText("Scripted tour reply").first().waitFor();
    await window.press("Allow for session");
    await window.chat.getByRole("link", { name: "1232.8" }).waitFor();
    await window.chat.getByRole("img", { name: "Figure" }).waitFor();
    assert.equal(await window.chat.locator(".unchecked").count(), 0);
  });

  it("connects a model, saves nothing until the test succeeds, and keeps the key out of the config file", async () => {
    Object.assign(server, { apiKey: "right-key", models: ["small", "large"] });
    server.script(["ready", "Hello from the lab."]);
    await window.newSession();
    await window.press(/^Connect a model/);
    await window.pick("Another server");
    await window.enter("address of the server", server.url);
    await window.enter("API key", "wrong-key");
    await window.notification(/key/).getByRole("button", { name: "Try Again" }).click();
    assert.ok(!existsSync(join(window.home, "config.json")));

    await window.enter("address of the server", server.url);
    await window.enter("API key", "right-key");
    await window.pick("large");
    await window.notification("Connected: large").waitFor();
    await window.chat.getByRole("button", { name: "Model: large · this machine" }).waitFor();
    assert.doesNotMatch(readFileSync(join(window.home, "config.json"), "utf8"), /right-key/);

    await window.ask("Hello");
    const { model, headers } = await server.request(1);
    assert.deepEqual([model, headers.authorization], ["large", "Bearer right-key"]);
  });

  it("uses a new key at once", async () => {
    server.apiKey = "new-key";
    server.script(["With the new key."]);
    await window.command("Assay: Set API Key");
    await window.pick(server.url);
    await window.enter("API key", "new-key");
    await window.notification("is stored").waitFor();
    await window.ask("Again");
    await window.chat.getByRole("article", { name: "Assay" }).getByText("With the new key.").waitFor();
  });

  it("applies a change to the config file, and reports a mistake in it", async () => {
    const path = join(window.home, "config.json");
    const config = JSON.parse(readFileSync(path, "utf8"));
    writeFileSync(path, JSON.stringify({ ...config, agents: { defaults: { approval: "auto" } } }));
    await window.chat.getByRole("button", { name: "Approval: Auto" }).waitFor();
    writeFileSync(path, JSON.stringify({ ...config, agnts: {} }));
    await window.notification("agnts").getByRole("button", { name: "Open Config File" }).waitFor();
    writeFileSync(path, JSON.stringify(config));
    await window.chat.getByRole("button", { name: /^Approval: Ask/ }).waitFor();
  });

  it("offers the sandbox at a window's first approval, and runs the waiting cell in it", async function () {
    if (process.platform === "win32") return this.skip();
    const outside = join(window.home, "escaped.txt");
    server.script([cell(`open("inside.txt", "w").close()\nopen(${JSON.stringify(outside)}, "w")`), "Blocked."]);
    await window.reload();
    await window.newSession();
    await window.ask("Write two files");
    await window.press("Use sandbox");
    await window.chat.getByRole("button", { name: "Approval: Sandbox" }).waitFor();
    await window.chat.getByRole("article", { name: "Assay" }).getByText("Blocked.").waitFor();
    assert.deepEqual([existsSync(join(window.workspace, "inside.txt")), existsSync(outside)], [true, false]);
  });
});

describe("other kinds of window", () => {
  let window: VSCodeWindow;
  let root: string;

  before(async () => {
    const folders = [{ path: "north" }, { path: "south" }];
    root = temporaryFolder({
      "north/a.csv": "",
      "south/b.csv": "",
      "both.code-workspace": JSON.stringify({ folders }),
    });
    window = await openVSCode({
      workspace: join(root, "both.code-workspace"),
      config: '{ "provders": {} }',
      untrusted: true,
    });
  });
  afterEach(function () {
    return window.tidy(this);
  });
  after(() => window?.close());

  it("says what is wrong with the config file, and starts once it is mended", async () => {
    await (await window.openChat()).locator(".notice", { hasText: /provders[^]*providers/ }).waitFor();
    writeFileSync(join(window.home, "config.json"), "{}");
    await window.reload(() =>
      window.notification("is in order").getByRole("button", { name: "Reload Window" }).click(),
    );
    await window.status(/./).waitFor();
  });

  it("runs nothing in restricted mode, until the workspace is trusted", async () => {
    await window.status("Restricted").waitFor();
    await assert.rejects(
      window.evaluate(({ assay }) => assay.execute("1")),
      /trust/,
    );
    await window.openChat();
    await window.press("Manage trust");
    await window.page
      .locator(".workspace-trust-editor")
      .getByRole("button", { name: /^Trust/ })
      .first()
      .click();
    await window.chat.getByRole("heading", { name: "Ask about your data" }).waitFor();
  });

  it("works in the first of several folders, and moves to another", async () => {
    const where = "import os; print(os.getcwd())";
    await window.execute("workbench.action.closeAllEditors");
    assert.equal(await window.runCode(where), join(root, "north"));
    await window.command("Assay: Select Folder");
    await window.reload(() => window.pick("south"));
    assert.equal(await window.runCode(where), join(root, "south"));
    assert.equal(await window.chat.locator("article.cell").count(), 1);
  });

  it("asks for a folder when none is open", async () => {
    await window.reload(() => window.command("Workspaces: Close Workspace"));
    await (await window.openChat()).getByRole("button", { name: "Open folder" }).waitFor();
    await window.command("Assay: Select Environment");
    await window.notification("none is open").getByRole("button", { name: "Open Folder" }).waitFor();
  });
});
