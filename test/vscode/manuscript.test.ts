import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ANALYSIS, PAPER, rain } from "../numbers/paper";
import { makeVenv } from "../support/environments";
import { openVSCode, weatherWorkspace, type VSCodeWindow } from "../support/vscode";
import { eventually } from "../support/waiting";

describe("a manuscript in the editor", () => {
  let window: VSCodeWindow;

  before(async () => {
    const files = { "rain.csv": rain(855.5), "text/paper.md": PAPER, "notes.qmd": "The south had 828 mm.\n" };
    const workspace = weatherWorkspace(files);
    makeVenv(join(workspace, ".venv"));
    window = await openVSCode({ workspace, settings: { "assay.approval": "auto" } });
    await analyse();
  });
  afterEach(function () {
    return window.tidy(this);
  });
  after(() => window?.close());

  const analyse = async () =>
    assert.ifError(await window.evaluate(async ({ assay }, code) => (await assay.execute(code)).error, ANALYSIS));
  /** Opens a document with the cursor in some text. */
  const goTo = (name: string, text: string) =>
    window.evaluate(
      async ({ vscode }, path, text) => {
        const document = await vscode.workspace.openTextDocument(path);
        const at = document.positionAt(document.getText().indexOf(text) + 1);
        await vscode.window.showTextDocument(document, { selection: new vscode.Range(at, at), preview: false });
      },
      join(window.workspace, name),
      text,
    );
  const shownText = () => window.evaluate(({ vscode }) => vscode.window.activeTextEditor?.document.getText() ?? "");
  const problems = () =>
    window.evaluate(({ vscode }) =>
      vscode.languages
        .getDiagnostics()
        .flatMap(([, all]) => all.filter(({ source }) => source === "Assay").map(({ message }) => message))
        .sort()
        .join("; "),
    );
  const hover = (text: string) => window.page.locator(".monaco-hover:visible", { hasText: text });

  it("leads from a number to its cell", async () => {
    await goTo("text/paper.md", "828.0");
    await window.execute("editor.action.showHover");
    await hover("A cell computed 828.00 (south mean)").waitFor();
    assert.equal(await problems(), "");
    await window.execute("editor.action.revealDefinition");
    await eventually(async () => (await shownText()).includes("# south mean: 828.00"));
    assert.equal(await window.evaluate(({ vscode }) => vscode.window.activeTextEditor!.selection.active.line), 4);
  });

  it("says what a number has become, and changes it only when asked", async () => {
    await goTo("notes.qmd", "828");
    await goTo("text/paper.md", "828.0");
    writeFileSync(join(window.workspace, "rain.csv"), rain(1555.5));
    await eventually(async () =>
      (await problems()).includes("828.0 is outdated. It was computed before rain.csv changed."),
    );
    await analyse();
    await eventually(async () => (await problems()) === "40.2% is now 48.9%; 828.0 is now 1178.0");
    assert.equal(await shownText(), PAPER);
    await window.execute("editor.action.quickFix");
    await window.page.locator(".action-widget", { hasText: "Change 828.0 to 1178.0" }).waitFor();
    await window.page.keyboard.press("Enter");
    await eventually(async () => (await problems()) === "40.2% is now 48.9%");
    assert.equal(await shownText(), PAPER.replace("828.0", "1178.0"));
    assert.equal(readFileSync(join(window.workspace, "text/paper.md"), "utf8"), PAPER);
  });

  it("checks another document from when it is chosen until the user stops that", async () => {
    await goTo("notes.qmd", "828");
    await window.command("Assay: Check Numbers in This Document");
    await window.notification("0 of 1 number computed, 1 outdated").waitFor();
    assert.match(await problems(), /828 is now 1178/);
    await window.command("Assay: Stop Checking Numbers in This Document");
    await eventually(async () => !(await problems()).includes("828 is"));
  });

  it("opens the cell in the chat from the hover", async () => {
    await goTo("text/paper.md", "1,232.8");
    await window.execute("editor.action.showHover");
    await hover("Computed").getByText("Show the cell in the chat").click();
    await window.chat.locator("article.cell:focus", { hasText: "south mean: 1178.00" }).waitFor();
  });
});
