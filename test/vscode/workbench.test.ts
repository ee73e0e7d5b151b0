import assert from "node:assert/strict";
import { join } from "node:path";
import type { Frame } from "playwright-core";
import { assertAccessible } from "../support/accessibility";
import { cell, ModelServer, never } from "../support/model-server";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { openVSCode, PYTHON_EXTENSION, weatherWorkspace, type VSCodeWindow } from "../support/vscode";
import { treeView } from "../support/vscode-trees";
import { eventually } from "../support/waiting";

const SCRIPT = "# %%\nfirst = 1\n# %%\nsecond = 2\nif True:\n    third = 3\n    print(third * 14)\n";

describe("working beside the agent, in VS Code", () => {
  let window: VSCodeWindow;
  let server: ModelServer;

  const editor = () => window.page.locator(".editor-group-container.active .monaco-editor").first();
  const suggestion = (text: string) =>
    window.page.locator(".suggest-widget .monaco-list-row", { hasText: text }).first();

  /** Puts code at the cursor of the console. Typing it would bring up suggestions, and close brackets twice. */
  async function write(code: string, open = "assay.openConsole") {
    await window.execute(open);
    await window.evaluate(async ({ vscode }, code) => {
      const editor = vscode.window.activeTextEditor!;
      await editor.edit((edit) => edit.insert(editor.selection.end, code));
    }, code);
  }

  async function runInConsole(code: string) {
    await write(code);
    await window.page.keyboard.press("Shift+Enter");
  }

  /** What a decoration shows at the end of a line. */
  const inlineResult = (text: string) =>
    eventually(() =>
      editor()
        .locator(".view-line span")
        .evaluateAll(
          (spans, text) => spans.some((span) => getComputedStyle(span, "::after").content.includes(text)),
          text,
        ),
    );

  /** A tree draws only the rows in sight, so the view is made tall. */
  async function showVariables() {
    await window.execute("assay.variables.focus");
    const box = (await window.page.locator(".pane-header", { hasText: "Variables" }).boundingBox())!;
    const { mouse } = window.page;
    await mouse.move(box.x + box.width / 2, box.y);
    await mouse.down();
    await mouse.move(box.x + box.width / 2, 450, { steps: 4 });
    await mouse.up();
  }

  async function act(row: RegExp, action: string) {
    await window.treeItem(row).hover();
    await window.treeItem(row).getByRole("button", { name: action }).click();
  }

  const firstRow = (viewer: Frame) => viewer.getByRole("row").nth(1).getByRole("gridcell");
  const showsFirst = (viewer: Frame, text: string) =>
    firstRow(viewer)
      .first()
      .and(viewer.getByText(text, { exact: true }))
      .waitFor();

  before(async () => {
    server = await ModelServer.start(["I see it."]);
    window = await openVSCode({
      workspace: weatherWorkspace({ "script.py": SCRIPT, "script.R": "scores <- data.frame(score = c(3, 1, 2))\n" }),
      config: server.config,
      extensions: [PYTHON_EXTENSION],
    });
    await window.selectEnvironment(SCIENCE_PYTHON, "science");
    await showVariables();
  });
  afterEach(function () {
    return window.tidy(this);
  });
  after(async () => {
    await window?.close();
    await server?.close();
  });

  it("runs a block of the console with Shift+Enter, for the transcript, provenance and the model", async () => {
    await window.page.getByRole("button", { name: "Open Console" }).click();
    await window.tab("Python Console").waitFor();
    await runInConsole(
      "import pandas as pd\nweather = pd.read_csv('seattle-weather.csv')\nweather.head().to_csv('head.csv')\nlen(weather)",
    );
    await inlineResult("1461");
    await window.chat.getByText("1461").first().waitFor();
    assert.equal((await window.evaluate(({ assay }) => assay.provenance.of("head.csv")))?.attribution, "observed");

    await window.ask("What did I load?");
    await window.chat.getByText("I see it.").waitFor();
    assert.match(server.requests[0]!.text, /weather = pd\.read_csv/);
  });

  it("shows variables and the kernel's memory after each cell, and expands nested values", async () => {
    await window.treeItem(/^weatherDataFrame \(1,461 × 6\) · [\d.]+ kB/).waitFor();
    await window.treeItem(/^Python[\d.]+ MB · science/).waitFor();
    await runInConsole("limits = {'rain': [0, 55.9]}");
    await window.treeItem(/^limitsdict \(1\)/).click();
    await window.treeItem(/^'rain'list \(2\)/).click();
    await window.treeItem(/^1float · 55\.9/).waitFor();
    await window.treeItem(/^limitsdict \(1\)/).click();
  });

  it("hands a variable to the chat", async () => {
    await act(/^limits/, "Ask Assay");
    await window.chat.getByRole("button", { name: "Remove limits" }).click();
  });

  it("completes columns, and shows signatures and hovers, from the live namespace", async () => {
    await write("");
    await window.page.keyboard.type('weather["pre');
    await suggestion("precipitation").click();
    await window.page.keyboard.press("End");
    await window.page.keyboard.type(".quantile(");
    await window.page.locator(".parameter-hints-widget .parameter.active", { hasText: /^q/ }).waitFor();
    await window.page.keyboard.type("1");
    await window.page.keyboard.press("Home");
    await window.execute("editor.action.showHover");
    await window.page.locator(".monaco-hover", { hasText: "weather: DataFrame (1461, 6)" }).waitFor();
    await window.page.keyboard.press("Escape");
    await window.page.keyboard.press("Shift+Enter");
    await inlineResult("55.9");
  });

  it("runs a block or a selection of any Python or R file, and leaves Shift+Enter there alone", async () => {
    const select = (file: string, ...range: [number, number, number, number]) =>
      window.evaluate(
        async ({ vscode }, path, range) =>
          void (await vscode.window.showTextDocument(vscode.Uri.file(path), { selection: new vscode.Range(...range) })),
        join(window.workspace, file),
        range,
      );
    await select("script.py", 1, 0, 1, 0);
    await window.command("Assay: Run in Assay");
    await window.treeItem(/^firstint · 1/).waitFor();
    await select("script.py", 5, 4, 6, 30);
    await window.command("Assay: Run in Assay");
    await inlineResult("42");
    await window.treeItem(/^thirdint · 3/).waitFor();

    // The Python extension answers the key with a terminal.
    await select("script.py", 3, 0, 3, 0);
    await window.page.keyboard.press("Shift+Enter");
    await eventually(() => window.evaluate(({ vscode }) => vscode.window.terminals.length));
    await window.execute("workbench.action.closePanel");
    assert.equal(await window.treeItem(/^second/).count(), 0);

    await select("script.R", 0, 0, 0, 0);
    await window.execute("assay.runSelection");
    await window.command("Assay: View Data");
    await window.pick("scores");
    const viewer = await window.panel("Data: scores");
    await viewer.getByRole("columnheader", { name: /score/ }).click();
    await showsFirst(viewer, "1");
  });

  it("runs R in its own console, and completes from R's namespace", async () => {
    await write("top <- max(scores$score)\ntop * 14", "assay.openRConsole");
    await window.tab("R Console").waitFor();
    await window.page.keyboard.press("Shift+Enter");
    await inlineResult("[1] 42");
    await window.chat.getByRole("article", { name: "R cell" }).getByText("[1] 42").waitFor();
    await window.page.keyboard.type("scores$");
    await suggestion("score").click();
    await window.page.keyboard.press("Shift+Enter");
    await inlineResult("[1] 3 1 2");
  });

  it("sorts, filters and summarizes in the data viewer, which is accessible in each theme", async () => {
    await window.treeItem(/^weatherDataFrame/).click();
    const viewer = await window.panel("Data: weather");
    await showsFirst(viewer, "2012-01-01");
    const precipitation = viewer.getByRole("columnheader", { name: /precipitation/ });
    await precipitation.click();
    await precipitation.click();
    await showsFirst(viewer, "2015-03-15");
    await viewer.getByRole("img", { name: "Histogram from 0 to 55.9" }).waitFor();

    const addFilter = async (value: string) => {
      await viewer.getByRole("textbox", { name: "Value" }).fill(value);
      await viewer.getByRole("button", { name: "Add Filter" }).click();
    };
    await addFilter("lots");
    await viewer.getByRole("alert").getByText('needs a number, not "lots"').waitFor();
    await viewer.getByRole("button", { name: "Remove the filter precipitation > lots" }).click();
    await addFilter("50");
    await viewer.getByText("3 of 1,461 rows × 6 columns").waitFor();
    await viewer.getByRole("img", { name: "Histogram from 54.1 to 55.9" }).waitFor();

    for (const [theme, kind] of [
      ["Default High Contrast", "vscode-high-contrast"],
      ["Default Dark Modern", "vscode-dark"],
      ["Default Light Modern", "vscode-light"],
    ]) {
      await window.set("workbench.colorTheme", theme);
      await viewer.locator(`body.${kind}`).waitFor();
      await assertAccessible(viewer);
    }
  });

  it("keeps a filter and a sort on their columns when a cell moves those, and drops them with the column", async () => {
    await runInConsole("moving = pd.DataFrame({'a': [7, 8, 9], 'b': [1, 2, 3], 'c': [30, 20, 10]})");
    await window.treeItem(/^movingDataFrame/).click();
    const viewer = await window.panel("Data: moving");
    await viewer.getByRole("columnheader", { name: /^b/ }).click();
    await viewer.getByRole("group", { name: "Filter by b" }).getByRole("textbox").fill("1");
    await viewer.getByRole("button", { name: "Add Filter" }).click();
    await viewer.getByText("2 of 3 rows × 3 columns").waitFor();

    await runInConsole("del moving['a']");
    await window.treeItem(/^movingDataFrame \(3 × 2\)/).click();
    await viewer.getByText("× 2 columns").waitFor();
    assert.deepEqual(await viewer.getByRole("gridcell").allTextContents(), ["2", "20", "3", "10"]);
    await viewer.locator("[aria-sort=ascending]", { hasText: /^b/ }).waitFor();

    await runInConsole("del moving['b']");
    await window.treeItem(/^movingDataFrame \(3 × 1\)/).click();
    await viewer.getByText("3 rows × 1 column", { exact: true }).waitFor();
    await viewer.getByRole("button", { name: /^Remove the/ }).waitFor({ state: "detached" });
    await runInConsole("del moving");
  });

  it("reaches any of ten million rows by wheel, bar and keyboard, and follows the next cell", async () => {
    await runInConsole("big = pd.DataFrame({'n': range(10_000_000)}, dtype='int32').assign(note='<img src=x>')");
    await window.treeItem(/^bigDataFrame \(10,000,000 × 2\)/).click();
    const viewer = await window.panel("Data: big");
    await showsFirst(viewer, "0");
    assert.equal(await firstRow(viewer).last().textContent(), "<img src=x>");
    assert.ok((await viewer.getByRole("row").count()) < 60);

    await firstRow(viewer).first().click();
    await window.page.mouse.wheel(0, 72);
    await showsFirst(viewer, "3");
    await viewer.locator(".scroller").evaluate((scroller) => (scroller.scrollTop = scroller.scrollHeight / 2));
    await firstRow(viewer)
      .first()
      .filter({ hasText: /^500\d{4}$/ })
      .waitFor();
    await window.page.keyboard.press("Control+End");
    await viewer.getByRole("rowheader", { name: "9999999" }).waitFor();
    await viewer.getByRole("textbox", { name: /Go to row/ }).fill("1,234,567");
    await window.page.keyboard.press("Enter");
    await showsFirst(viewer, "1234567");
    await window.page.keyboard.press("ArrowLeft");
    await window.page.keyboard.press("Control+c");
    await eventually(
      async () => (await window.evaluate(({ vscode }) => vscode.env.clipboard.readText())) === "1234567",
    );

    await runInConsole("big = big.head(2).copy()");
    await window.treeItem(/^bigDataFrame \(2 × 2\)/).click();
    await viewer.getByText("2 rows × 2 columns").waitFor();
    await showsFirst(viewer, "0");
  });

  it("shuts a kernel down, after a warning of what is lost, and brings it back with the next cell", async () => {
    await runInConsole("days = (day for day in weather.date)");
    await window.treeItem(/^daysgenerator/).waitFor();
    await act(/^Python/, "Shut Down Kernel");
    await window.page.locator(".monaco-dialog-box", { hasText: "days: This generator cannot be saved" }).waitFor();
    await window.confirm("Shut Down");
    await window.treeItem(/^Python/).waitFor({ state: "detached" });

    await runInConsole("limits['rain'][1] + 1");
    await inlineResult("56.9");
    await window.treeItem(/^limitsdict/).waitFor();
  });

  it("restores a DataFrame after the window reloads, and keeps the console's text", async () => {
    await window.reload();
    await window.status("science").waitFor();
    await showVariables();
    await window.page.locator(".welcome-view").getByRole("button", { name: "Restore Variables" }).click();
    await window.treeItem(/^bigDataFrame \(2 × 2\)/).waitFor();
    await runInConsole("f'{weather.precipitation.sum():.1f} mm'");
    await inlineResult("4426.0 mm");
    const text = await window.evaluate(({ vscode }) => vscode.window.activeTextEditor!.document.getText());
    assert.match(text, /weather = pd\.read_csv/);
  });

  it("goes back to the variables of the kernel before, after work in a new one", async () => {
    await window.execute("assay.restartKernel");
    await runInConsole("fresh = [1]");
    await window.treeItem(/^freshlist/).waitFor();
    await window.command("Assay: Restore Earlier Variables");
    await window.treeItem(/^bigDataFrame \(2 × 2\)/).waitFor();
  });

  it("shows a child's variables while its tab is active, and does not restart its parent in its place", async () => {
    await window.set("assay.approval", "auto");
    await window.newSession();
    server.script([cell("ours = 1\nhost.delegate('Count', name='helper')"), cell("theirs = [1, 2, 3]"), never]);
    await window.ask("Hand it over");
    await window.press("Open helper");
    await window.treeItem(/^theirslist \(3\)/).waitFor();
    await treeView(window, "Variables").header.getByText("helper").waitFor();
    assert.equal(await window.treeItem(/^ours/).count(), 0);

    await window.execute("assay.restartKernel");
    await window.notification("A child's kernel ends when the child does").waitFor();
    server.script(["It stopped."]);
    await window.execute("assay.stop");
    await window.execute("workbench.action.closeActiveEditor");
    await window.treeItem(/^oursint · 1/).waitFor();
  });
});
