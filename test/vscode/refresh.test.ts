import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Frame } from "playwright-core";
import { copy, load, save } from "../refresh/project";
import { assertAccessible } from "../support/accessibility";
import { makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { cell, ModelServer } from "../support/model-server";
import { openVSCode, weatherWorkspace, type VSCodeWindow } from "../support/vscode";
import { treeView } from "../support/vscode-trees";
import { eventually } from "../support/waiting";

describe("Refresh in the editor", () => {
  let server: ModelServer;
  let window: VSCodeWindow;

  before(async () => {
    const workspace = weatherWorkspace();
    makeVenv(join(workspace, ".venv"));
    server = await ModelServer.start();
    window = await openVSCode({ workspace, config: server.config, settings: { "assay.approval": "auto" } });
  });
  afterEach(async function () {
    await window.tidy(this);
    await window.execute("workbench.action.closeAllEditors");
  });
  after(() => window?.close());

  const write = (name: string, text: string) => writeFileSync(join(window.workspace, name), text);
  const read = (name: string) => readFileSync(join(window.workspace, name), "utf8");
  const button = (page: Frame, name: string) => page.getByRole("button", { name, exact: true });
  const result = () => window.panel("What Changed");
  const refreshKernels = () =>
    window.evaluate(({ assay }) => assay.provenance.generations().filter(({ role }) => role === "refresh").length);

  it("refreshes from a cell's card, once for a double click, and undoes that", async () => {
    write("a.txt", "3");
    await window.runCode(`${copy("a.txt", "b.txt")}\nprint('<b>slope</b>:', float(${load("a.txt")}) / 8)`);
    write("a.txt", "-5");
    const offer = window.chat.getByRole("button", { name: "Refresh b.txt" });
    await offer.dblclick();
    const page = await result();
    await page.getByRole("row", { name: /slope.* 0\.375 -0\.625 changes sign/ }).waitFor();
    assert.equal(await page.locator("main b").count(), 0);
    await offer.waitFor({ state: "detached" });
    assert.deepEqual([read("b.txt"), await refreshKernels()], ["-5", 1]);
    await button(page, "Open in the diff editor").click();
    await window.page.locator(".monaco-diff-editor .modified").getByText("-5").waitFor();
    await window.execute("workbench.action.closeActiveEditor");
    await assertAccessible(page);

    await button(page, "Undo").dblclick();
    await page.getByText("Put back 1 file.").waitFor();
    assert.equal(read("b.txt"), "3");
    await offer.waitFor();
  });

  it("refreshes from a row of the Artifacts view, from its title, and from a result's page", async () => {
    const artifacts = treeView(window, "Artifacts");
    await window.execute("assay.artifacts.focus");
    await artifacts.row(/b\.txt.*Stale/).hover();
    await artifacts.row("b.txt").getByRole("button", { name: "Refresh Results" }).click();
    await (await result()).getByText("1 file changed").waitFor();
    await window.execute("workbench.action.closeAllEditors");

    await artifacts.header.hover();
    await artifacts.header.getByRole("button", { name: "Refresh All Stale Results" }).click();
    await window.notification("Nothing is stale.").waitFor();

    write("a.txt", "7");
    await window.execute("assay.showProvenance", { path: "b.txt" });
    await button(await window.panel("Provenance: b.txt"), "Refresh").click();
    await eventually(() => read("b.txt") === "7");
    await (await result()).getByRole("button", { name: /^Show the cell that printed/ }).click();
    await window.chat.locator("article.cell:focus", { hasText: "slope" }).waitFor();

    await window.execute("assay.generations.focus");
    await treeView(window, "Kernel Generations").row("refresh · .venv").waitFor();
  });

  it("asks before it acts outside the workspace, and has one Undo for both rounds", async () => {
    const outside = join(temporaryFolder(), "sent").replaceAll("\\", "/");
    write("raw.txt", "old");
    await window.runCode(copy("raw.txt", "plain.txt"));
    await window.runCode(`${copy("raw.txt", "sent.txt")}\n${copy("raw.txt", outside)}`);
    write("raw.txt", "new");
    await window.execute("assay.showProvenance", { path: "raw.txt" });
    await button(await window.panel("Provenance: raw.txt"), "Refresh what is made from it").click();
    const page = await result();
    await page.getByRole("list", { name: "Outside the workspace" }).getByText("sent").waitFor();
    await page.getByRole("region", { name: "Not refreshed" }).getByText("needs your consent").waitFor();
    assert.deepEqual([read("plain.txt"), readFileSync(outside, "utf8")], ["new", "old"]);
    await window.screenshot("refresh-consent");

    await button(page, "Allow and refresh").click();
    await page.getByText("2 files changed.").waitFor();
    assert.equal(readFileSync(outside, "utf8"), "new");
    await button(page, "Undo").click();
    await page.getByText("Put back 2 files.").waitFor();
    assert.deepEqual([read("plain.txt"), read("sent.txt")], ["old", "old"]);
    write("raw.txt", "old");
  });

  it("hands a failed cell to the agent, also one that makes no file", async () => {
    write("count.txt", "12");
    const code = `print('half:', int(${load("count.txt")}) / 2)`;
    await window.runCode(code);
    write("count.txt", "twelve");
    await window.execute("workbench.view.explorer");
    const row = window.page.locator(".explorer-folders-view").getByRole("treeitem", { name: "count.txt" });
    await window.menu("Refresh Results", () => row.click({ button: "right" }));
    const page = await result();
    server.script(["The count is now a word."]);
    await button(page, "Ask Assay to repair it").dblclick();
    await window.chat.getByText("The count is now a word.").waitFor();
    assert.equal(server.requests.length, 1);
    for (const part of [code, "ValueError", "twelve"]) assert.ok(server.requests[0]!.last.includes(part), part);
    await assertAccessible(page);
    await window.screenshot("refresh-failure");

    write("count.txt", "14");
    await button(page, "Refresh again").click();
    await page.getByRole("row", { name: /half 6\.0 7\.0/ }).waitFor();
    assert.equal(await button(page, "Ask Assay to repair it").count(), 0);
  });

  it("changes nothing when it is cancelled, and can start again at once", async () => {
    write("go.txt", "go");
    await window.runCode(
      `import time\nword = ${load("go.txt")}\ntime.sleep(600 * (word == 'wait'))\n${save("slow.txt", "word")}`,
    );
    write("go.txt", "wait");
    await window.command("Assay: Refresh All Stale Results");
    const progress = window.notification("Cell 1 of at most");
    await progress.getByRole("button", { name: "Cancel" }).click();
    await progress.waitFor({ state: "detached" });
    assert.equal(read("slow.txt"), "go");
    write("go.txt", "on");
    await window.command("Assay: Refresh All Stale Results");
    await (await result()).getByText("-go").waitFor();
    assert.equal(read("slow.txt"), "on");
  });

  it("says what the model's refresh would rebuild, before it does", async () => {
    rmSync(join(window.workspace, "slow.txt"));
    await window.set("assay.approval", "ask");
    server.script([cell("host.refresh()"), "It is back."]);
    await window.ask("Bring it up to date.");
    await window.press("Run");
    await window.chat.getByText("will run again on today's data, to rebuild slow.txt.").waitFor();
    assert.equal(existsSync(join(window.workspace, "slow.txt")), false);
    await window.screenshot("refresh-approval");
    await window.press("Refresh");
    await window.chat.getByText("It is back.").waitFor();
    assert.equal(read("slow.txt"), "on");
  });
});
