import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openProject } from "../provenance/project";
import { copy } from "../refresh/project";
import { makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { openVSCode, type VSCodeWindow } from "../support/vscode";
import { treeView } from "../support/vscode-trees";
import { eventually } from "../support/waiting";

describe("a clone in the editor", () => {
  let window: VSCodeWindow;

  before(async () => {
    const origin = await openProject({ files: { "raw.txt": "1" }, env: makeVenv().root });
    await origin.run(copy("raw.txt", "result.txt"));
    await origin.provenance.save();
    const workspace = temporaryFolder();
    cpSync(origin.workspace, workspace, { recursive: true });
    makeVenv(join(workspace, ".venv"));
    window = await openVSCode({ workspace, settings: { "assay.approval": "auto" } });
  });
  afterEach(function () {
    return window.tidy(this);
  });
  after(() => window?.close());

  it("shows the record, refreshes only after showing the code, and saves", async () => {
    const result = join(window.workspace, "result.txt");
    await window.execute("assay.generations.focus");
    await treeView(window, "Kernel Generations").row("From the project's record").waitFor();
    await window.evaluate(
      ({ vscode }, path) => vscode.commands.executeCommand("assay.showProvenance", vscode.Uri.file(path)),
      result,
    );

    writeFileSync(join(window.workspace, "raw.txt"), "2");
    await window.evaluate(({ assay }) => void assay.provenance.refresh());
    const run = window.page.locator(".notification-toast").getByRole("button", { name: "Run", exact: true });
    await run.waitFor();
    assert.match(
      await window.evaluate(({ vscode }) => vscode.window.activeTextEditor?.document.getText() ?? ""),
      /raw\.txt/,
    );
    assert.equal(readFileSync(result, "utf8"), "1");
    await run.click();
    await eventually(() => readFileSync(result, "utf8") === "2", "the refreshed file");

    await window.command("Assay: Save Provenance for Git");
    await window.page
      .locator(".notification-toast")
      .getByText(/describes 1 artifact.*files written/)
      .waitFor();
  });
});
