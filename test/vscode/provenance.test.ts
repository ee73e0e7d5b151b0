import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Frame } from "playwright-core";
import { assertAccessible } from "../support/accessibility";
import { makeVenv } from "../support/environments";
import { cell, ModelServer } from "../support/model-server";
import { openVSCode, weatherWorkspace, type VSCodeWindow } from "../support/vscode";
import { treeView } from "../support/vscode-trees";
import { eventually } from "../support/waiting";

const CELLS = [
  'import csv\nrows = list(csv.DictReader(open("rain.csv")))',
  "unrelated = 1",
  'total = sum(int(row["mm"]) for row in rows)\nwith open("total.csv", "w") as out: out.write(f"mm\\n{total}\\n")',
];

describe("provenance in the editor", () => {
  let server: ModelServer;
  let window: VSCodeWindow;

  before(async () => {
    const workspace = weatherWorkspace({ "rain.csv": "mm\n3\n4\n" });
    makeVenv(join(workspace, ".venv"));
    server = await ModelServer.start();
    window = await openVSCode({ workspace, config: server.config, settings: { "assay.approval": "auto" } });
  });
  afterEach(async function () {
    await window.tidy(this);
    await window.execute("workbench.action.closeAllEditors");
  });
  after(() => window?.close());

  const path = (name: string) => join(window.workspace, name);
  const press = (page: Frame, name: string | RegExp) => page.getByRole("button", { name, exact: true }).click();
  const heading = (page: Frame, name: string) => page.getByRole("heading", { name, exact: true }).waitFor();
  const execute = (code: string) =>
    window
      .evaluate(async ({ assay }, code) => (await assay.execute(code)).error, code)
      .then((error) => assert.ifError(error));
  const replays = () =>
    window.evaluate(({ assay }) => assay.provenance.generations().filter(({ role }) => role === "replay"));
  const explorerRow = (name: string) =>
    window.page.locator(".explorer-folders-view").getByRole("treeitem", { name, exact: true });

  async function fromExplorer(name: string, command: string) {
    await window.execute("workbench.view.explorer");
    await badge(name, /[◆◇✎?]/);
    const offered = await window.menu(command, () => explorerRow(name).click({ button: "right" }));
    assert.match(offered.join("\n"), /Show Provenance/);
  }

  async function saveAsProposed(name: string) {
    const input = window.page.locator(".quick-input-box input");
    await eventually(async () => (await input.inputValue()).endsWith(name));
    await input.press("Enter");
    await window.notification(`Saved ${name}`).waitFor();
  }

  function badge(name: string, expected: RegExp) {
    const label = explorerRow(name).locator(".monaco-icon-label");
    return eventually(async () => expected.test(await label.evaluate((it) => getComputedStyle(it, "::after").content)));
  }

  async function inBothThemes(name: string, page: Frame) {
    for (const kind of ["Light", "Dark"]) {
      await window.set("workbench.colorTheme", `Default ${kind} Modern`);
      await page.locator(`body.vscode-${kind.toLowerCase()}`).waitFor();
      await window.screenshot(`${name}-${kind}`);
    }
  }

  it("goes from a chat message through both trees to a verdict", async () => {
    const [artifacts, generations] = [treeView(window, "Artifacts"), treeView(window, "Kernel Generations")];
    await window.execute("assay.artifacts.focus");
    await window.execute("assay.generations.focus");
    await artifacts.pane.getByText("Each file that a cell writes").waitFor();
    await generations.pane.getByText("No cell has run yet").waitFor();

    server.script([...CELLS.map((code) => cell(code)), "It rained 7 mm."]);
    await window.ask("How much rain?");
    await window.chat.getByRole("button", { name: "Show provenance of total.csv" }).waitFor();
    await treeView(window, "Chat").header.click();

    await generations.unfold("How much rain?", "Root agent", /Python 3\.\d+\.\d+ #1.*live · \.venv/, "total = sum");
    await generations.row(/total\.csv.*v1 · observed/).waitFor();
    await artifacts.unfold("total.csv", "Version 1");
    for (const text of ["total = sum", "rain.csv", /\.venv.*recorded/]) await artifacts.row(text).waitFor();
    await artifacts.row("Version 1").click();

    const page = await window.panel("Provenance: total.csv");
    await page.getByRole("region", { name: "Preview" }).getByRole("cell", { name: "7" }).waitFor();
    await page.getByRole("region", { name: "Environment" }).getByText(path(".venv")).waitFor();
    await press(page, /^Cell 1 /);
    await page.getByRole("region", { name: "Code" }).getByText("DictReader").waitFor();
    await assertAccessible(page);

    await press(page, "Reproduce");
    const planned = page.getByRole("list", { name: "Cells to run" });
    await planned.waitFor();
    assert.deepEqual(await planned.getByRole("listitem").allTextContents(), [`${CELLS[0]}\n`, `${CELLS[2]}\n`]);
    assert.deepEqual(await replays(), []);
    await press(page, "Run 2 cells");
    await heading(page, "Identical");
    await generations.row("Reproduce").waitFor();

    await press(page, "Show in chat");
    await window.chat.locator(".cell", { hasText: "DictReader" }).waitFor();
  });

  it("marks a file as stale when its input changes, and names the input in the verdict", async () => {
    writeFileSync(path("a.txt"), "one\n");
    await execute('with open("b.txt", "w") as out: out.write(open("a.txt").read().upper())');
    await window.execute("workbench.view.explorer");
    await badge("b.txt", /◆/);
    writeFileSync(path("a.txt"), "two\n");
    await badge("b.txt", /◇/);

    await fromExplorer("b.txt", "Reproduce");
    const page = await window.panel("Provenance: b.txt");
    await page.getByText("a.txt changed → b.txt").waitFor();
    await press(page, /^Run \d+ cells?$/);
    await heading(page, "Different");
    assert.match(await page.getByRole("list", { name: "Differences" }).innerText(), /a\.txt[^]*-ONE\n\+TWO/);
    await press(page, "Open in the diff editor");
    await window.page.locator(".monaco-diff-editor .modified").getByText("TWO").waitFor();
    assert.equal(readFileSync(path("b.txt"), "utf8"), "ONE\n");
  });

  it("shows one state in the Explorer, the tree, the pages and the chat, and follows a change far upstream", async () => {
    const copy = (from: string, to: string) =>
      `with open("${to}", "w") as out: out.write(open("${from}").read() + "1")`;
    for (const name of ["raw.csv", "other.csv", "given.csv"]) writeFileSync(path(name), name);
    await window.runCode(copy("raw.csv", "clean.csv"));
    await window.runCode(copy("clean.csv", "fit.csv"));
    await window.runCode(`${copy("other.csv", "edited.csv")}\n${copy("other.csv", "gone.csv")}`);
    await execute('host.save_artifact("given.csv")');
    const chip = (name: string, state: string) =>
      window.chat.locator(".chip", { hasText: name }).getByRole("img", { name: state }).waitFor();
    await chip("fit.csv", "Up to date");
    await window.execute("workbench.view.explorer");
    await badge("fit.csv", /◆/);
    await window.menu("Show Provenance", () => explorerRow("raw.csv").click({ button: "right" }));
    const source = await window.panel("Provenance: raw.csv");
    const made = (state: string) =>
      source.getByRole("listitem").filter({ hasText: "fit.csv" }).getByText(state).waitFor();
    await made("Up to date");

    const stale = "Stale: raw.csv changed → clean.csv → fit.csv";
    for (const name of ["raw.csv", "edited.csv"]) writeFileSync(path(name), "corrected");
    rmSync(path("gone.csv"));
    await made(stale);
    await badge("fit.csv", /◇/);
    await badge("edited.csv", /✎/);
    await badge("given.csv", /\?/);
    await inBothThemes("states-explorer", source);

    await press(source, "fit.csv");
    const page = await window.panel("Provenance: fit.csv");
    await page.getByRole("list", { name: "Reasons" }).getByText("raw.csv changed → clean.csv → fit.csv").waitFor();
    await window.execute("assay.chat.focus");
    await chip("fit.csv", stale);
    await chip("gone.csv", "Missing");
    await inBothThemes("states-chat", page);

    await window.execute("assay.showProvenance", { path: "given.csv" });
    await window.execute("assay.artifacts.focus");
    // A tree draws only the rows that are in sight, so this one needs the whole side bar.
    for (const title of ["Chat", "Kernel Generations"]) {
      const { header } = treeView(window, title);
      if ((await header.getAttribute("aria-expanded")) === "true") await header.click();
    }
    const artifacts = treeView(window, "Artifacts");
    for (const text of [stale, /edited\.csv\s*Edited/, /given\.csv\s*Unknown: No cell/, /gone\.csv\s*Missing/]) {
      await artifacts.row(text).waitFor();
    }
    await inBothThemes("states-tree", await window.panel("Provenance: given.csv"));
    writeFileSync(path("raw.csv"), "raw.csv");
    await artifacts.row(/^fit\.csv\s*v1$/).waitFor();
  });

  it("cancels a replay, which ends its kernel", async () => {
    const sleeps = `import os, time\nif os.path.exists(${JSON.stringify(join(window.home, "slow"))}): time.sleep(600)`;
    await execute(`${sleeps}\nwith open("slow.txt", "w") as out: out.write("x")`);
    writeFileSync(join(window.home, "slow"), "");
    await window.execute("assay.reproduce", { path: "slow.txt", version: 1 });
    const page = await window.panel("Provenance: slow.txt");
    await press(page, /^Run \d+ cells?$/);
    await page
      .getByRole("status")
      .getByText(/Cell \d+ of/)
      .waitFor();
    await eventually(async () => (await replays()).some(({ endedAt }) => endedAt === null));
    await press(page, "Cancel");
    await eventually(async () => (await replays()).every(({ endedAt }) => endedAt !== null));
    assert.equal(await page.locator(".inquiry").count(), 0);
  });

  it("compares versions and environments, and restores a version", async () => {
    const svg = (colour: string) =>
      `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20" style="background:${colour}"/>`;
    const draw = (colour: string) => execute(`with open("box.svg", "w") as out: out.write('${svg(colour)}')`);
    await draw("red");
    const other = makeVenv(undefined, { "tiny-1.5.dist-info/METADATA": "Name: tiny\nVersion: 1.5\n" });
    await window.evaluate(
      async ({ assay }, path) => void (await assay.environments.use(path, { sessionKey: "sdk:default" })),
      other.interpreter,
    );
    await draw("blue");

    await fromExplorer("box.svg", "Compare Versions");
    const page = await window.panel("Provenance: box.svg");
    for (const name of ["Version 1", "Version 2"]) await page.getByRole("img", { name }).waitFor();
    await press(page, "Compare environments");
    await window.pick("Version 1");
    await page.getByRole("row", { name: "tiny 1.5 not installed" }).waitFor();

    await page.getByRole("combobox", { name: "Version" }).selectOption("1");
    await press(page, "Restore this version");
    await window.confirm("Restore");
    await page.getByText("Up to date").waitFor();
    await badge("box.svg", /◆/);
    await window.execute("assay.artifacts.focus");
    await treeView(window, "Artifacts")
      .row(/^box\.svg\s*v1$/)
      .waitFor();
    assert.equal(readFileSync(path("box.svg"), "utf8"), svg("red"));

    await window.execute("assay.openArtifact", { path: "box.svg", version: 2 });
    await window.tab(/^box\.svg/).waitFor();

    await window.command("Assay: Free Old Versions");
    await window.confirm("Free");
    await window.notification("in 1 old version.").waitFor();
  });

  it("fails when the recorded environment is gone, and then replays on another", async () => {
    const { root, interpreter } = makeVenv();
    await window.evaluate(async ({ assay }, path) => {
      await assay.environments.use(path, { sessionKey: "gone" });
      await assay.execute('with open("d.txt", "w") as out: out.write("d")', { sessionKey: "gone" });
      await assay.provenance.of("d.txt");
      await assay.kernels.restart({ sessionKey: "gone" });
    }, interpreter);
    rmSync(root, { recursive: true });
    await window.execute("assay.reproduce", { path: "d.txt", version: 1 });
    const page = await window.panel("Provenance: d.txt");
    await press(page, "Run 1 cell");
    await heading(page, "Failed");
    await press(page, "Use another environment");
    await window.pick(path(".venv"));
    await press(page, "Run 1 cell");
    await heading(page, "Identical");
  });

  it("exports a notebook with its pins, leaving the user's own requirements alone, and a record", async () => {
    writeFileSync(path("requirements.txt"), "mine\n");
    await execute('with open("c.txt", "w") as out: out.write("c")');
    await fromExplorer("c.txt", "Export Notebook");
    await saveAsProposed("c.ipynb");

    assert.match(JSON.stringify(JSON.parse(readFileSync(path("c.ipynb"), "utf8")).cells), /c\.txt/);
    assert.equal(readFileSync(path("requirements.txt"), "utf8"), "mine\n");
    assert.ok(existsSync(path("c.ipynb.requirements.txt")));

    await window.command("Assay: Export Session as Notebook");
    await saveAsProposed("How much rain.ipynb");
    assert.match(readFileSync(path("How much rain.ipynb"), "utf8"), /unrelated = 1/);

    await window.command("Assay: Export Record");
    await window.pick("c.txt");
    await saveAsProposed("c.txt.assay.json");
    const { verdict } = await window.evaluate(({ assay }) => assay.provenance.reproduce("c.txt.assay.json"));
    assert.equal(verdict, "identical");
  });

  it("reproduces a record from a listing of its cells, and runs none that it has not shown", async () => {
    await execute('with open("d.txt", "w") as out: out.write("first")');
    const record = await window.evaluate(({ assay }) => assay.provenance.exportRecord("d.txt"));
    writeFileSync(path("theirs.assay.json"), record);
    const listed = (text: string) => window.page.locator(".editor-instance .view-line", { hasText: text }).waitFor();
    const runThem = () => window.page.getByRole("button", { name: "Run these cells and compare" }).click();
    const verdict = (text: RegExp) => window.page.locator(".monaco-dialog-box", { hasText: text }).waitFor();

    await window.execute("workbench.view.explorer");
    await window.menu("Reproduce", () => explorerRow("theirs.assay.json").click({ button: "right" }));
    await listed('"first"');
    await runThem();
    await window.pick(path(".venv"));
    await verdict(/Reproduced d\.txt: identical/);
    await window.confirm("Close");

    const before = (await replays()).length;
    writeFileSync(path("theirs.assay.json"), record.replace("first", "other"));
    await runThem();
    await listed('"other"');
    assert.equal((await replays()).length, before);
    await runThem();
    await window.pick(path(".venv"));
    await verdict(/Reproduced d\.txt: different/);
    await window.confirm("Open Diff");
    await window.tab("d.txt (recorded ↔ replayed)").waitFor();
  });

  it("follows a new file in a listed folder and an Undo, and names who wrote a version that no code made", async () => {
    mkdirSync(path("days"));
    for (const name of ["days/1.csv", "mine.txt", "about.md"]) writeFileSync(path(name), "mine");
    await window.newSession();
    await window.runCode(
      'import glob\nwith open("count.txt", "w") as out: out.write(str(len(glob.glob("days/*.csv"))))',
    );
    const chip = (name: string, state: string | RegExp) =>
      window.chat.locator(".chip", { hasText: name }).getByRole("img", { name: state }).waitFor();
    await chip("count.txt", "Up to date");
    writeFileSync(path("days/2.csv"), "new");
    await chip("count.txt", /^Stale: .*days/);

    await window.runCode('with open("mine.txt", "w") as out: out.write("replaced")');
    await chip("mine.txt", "Up to date");
    await window.press("Undo");
    await chip("mine.txt", "Unknown: This is your own file");

    server.script([
      { toolCalls: [{ name: "write_file", arguments: { path: "about.md", content: "typed" } }] },
      "Written.",
    ]);
    await window.ask("Write it down.");
    await window.chat.getByText("Written.").first().waitFor();
    await window.execute("assay.showProvenance", { path: "about.md" });
    const page = await window.panel("Provenance: about.md");
    await page.getByText("The model, with a file tool").waitFor();
    await window.screenshot("states-file-tool");
    await page.getByRole("combobox", { name: "Version" }).selectOption("1");
    await page.getByText("The file is now version 2.").waitFor();
    await page.getByText("You, or a program outside Assay").waitFor();
    await window.screenshot("states-own-version");
  });

  it("opens a figure from its card, and brings its page back after a reload", async () => {
    await window.newSession();
    const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="30"/>';
    await window.runCode(`class Box:\n    def _repr_svg_(self): return '${svg}'\nBox()`);
    await window.press("Show provenance of Figure");
    const shown = async () =>
      (await window.panel("Provenance: Figure 1")).getByRole("img", { name: "Figure 1" }).waitFor();
    await shown();
    await window.reload();
    await shown();
  });

  it("lists many artifacts a page at a time, and says so of a file that is none", async () => {
    await execute('import os\nos.mkdir("z")\nfor n in range(120): open(f"z/{n:03}.txt", "w").close()');
    await window.execute("assay.artifacts.focus");
    const artifacts = treeView(window, "Artifacts");
    const showsAtEnd = (text: string) =>
      eventually(async () => {
        await artifacts.pane.getByRole("tree").press("End");
        return artifacts.row(text).count();
      });
    await showsAtEnd("Show more");
    await artifacts.row("Show more").click();
    await showsAtEnd("119.txt");

    await window.execute("assay.showProvenance", { path: "seattle-weather.csv" });
    await window.notification("no record of seattle-weather.csv").waitFor();
  });
});
