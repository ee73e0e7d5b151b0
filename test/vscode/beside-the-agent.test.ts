import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { cell, ModelServer, never } from "../support/model-server";
import { REPOSITORY } from "../support/toolchain";
import { openVSCode, weatherWorkspace, type VSCodeWindow } from "../support/vscode";
import { treeView } from "../support/vscode-trees";
import { eventually } from "../support/waiting";

const NOTEBOOK = JSON.stringify({ cells: [], metadata: {}, nbformat: 4, nbformat_minor: 5 });

describe("working beside the agent", () => {
  let server: ModelServer;
  let window: VSCodeWindow;

  before(async () => {
    const workspace = weatherWorkspace({
      "script.py": "first = 1\nsecond = 2\n",
      "study.ipynb": NOTEBOOK,
      "notes.md": "old\n",
    });
    makeVenv(join(workspace, ".venv"));
    server = await ModelServer.start();
    window = await openVSCode({ workspace, config: server.config, settings: { "assay.longRunSeconds": 0 } });
  });
  beforeEach(() => window.newSession());
  afterEach(async function () {
    await window.tidy(this);
    await window.execute("assay.stop");
    await window.execute("workbench.action.files.saveAll");
    await window.execute("workbench.action.closeAllEditors");
  });
  after(() => window?.close());

  const path = (name: string) => join(window.workspace, name);
  const message = () => window.chat.getByRole("textbox", { name: "Message" });
  const attached = (label: string) => window.chat.getByRole("button", { name: `Remove ${label}` }).waitFor();
  const answered = (text: string) => window.chat.getByRole("article", { name: "Assay" }).getByText(text).waitFor();

  describe("giving context", () => {
    it("mentions a file, a notebook and a variable, and sends them by reference", async () => {
      await window.runCode("rainfall = [1, 2]");
      for (const [typed, label] of [
        ["@SEATTLE", "seattle-weather.csv"],
        ["@stu", "study.ipynb"],
        ["@rainf", "rainfall"],
      ] as const) {
        await message().fill(typed);
        await window.chat.getByRole("option", { name: label }).click();
        await attached(label);
      }
      server.script(["Seen."]);
      await window.ask("Compare these");
      const { last } = await server.request(0);
      assert.match(last, /seattle-weather\.csv[^]*study\.ipynb[^]*rainfall/);
      assert.doesNotMatch(last, /2015-12-31/);
    });

    it("takes a dropped file, a pasted table and a pasted image", async () => {
      const uri = await window.evaluate(({ vscode }, path) => vscode.Uri.file(path).toString(), path("notes.md"));
      const image = [...readFileSync(join(REPOSITORY, "media", "icon.png"))];
      await message().evaluate(
        (input, { uri, image }) => {
          const [dataTransfer, clipboardData] = [new DataTransfer(), new DataTransfer()];
          dataTransfer.setData("text/uri-list", uri);
          input.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
          clipboardData.items.add(new File([new Uint8Array(image)], "shot.png", { type: "image/png" }));
          clipboardData.items.add(new File(["a,b\n"], "../pasted.csv", { type: "text/csv" }));
          input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        },
        { uri, image },
      );
      for (const label of ["notes.md", "shot.png", "attachments/pasted.csv"]) await attached(label);
      server.script(["Seen."]);
      await window.ask("Look");
      const { messages } = await server.request(0);
      assert.deepEqual(messages.at(-1)!.images, [`data:image/png;base64,${Buffer.from(image).toString("base64")}`]);
      assert.equal(readFileSync(path("attachments/pasted.csv"), "utf8"), "a,b\n");
    });

    it("gives a message back when it cannot be sent", async () => {
      writeFileSync(path("broken.png"), "not a picture");
      await message().fill("@broken");
      await window.chat.getByRole("option", { name: "broken.png" }).click();
      await window.ask("A long question");
      await window.notification("broken.png cannot be attached").waitFor();
      await window.press("Remove broken.png");
      assert.equal(await message().inputValue(), "A long question");
      await message().clear();
    });

    it("offers Analyze with Assay on a data file, and Ask Assay on a selection", async () => {
      await window.execute("workbench.view.explorer");
      await window.menu("Analyze with Assay", () => window.treeItem("seattle-weather.csv").click({ button: "right" }));
      await attached("seattle-weather.csv");

      await window.evaluate(async ({ vscode }, path) => {
        await vscode.window.showTextDocument(vscode.Uri.file(path), { selection: new vscode.Range(1, 0, 2, 0) });
      }, path("script.py"));
      await window.command("Assay: Ask Assay");
      await attached("script.py:2");
      server.script(["Seen."]);
      await window.press("Send");
      const { last } = await server.request(0);
      assert.match(last, /Describe this data[^]*seattle-weather\.csv[^]*second = 2/);
      assert.doesNotMatch(last, /first = 1/);
    });

    it("gives the model the memory that the user edits", async () => {
      await window.command("Assay: Open Memory");
      await window.page.locator(".editor-instance .view-lines").click();
      await window.page.keyboard.insertText("Report rain in inches.");
      await eventually(() => window.evaluate(({ vscode }) => vscode.window.activeTextEditor?.document.isDirty));
      await window.execute("workbench.action.files.save");
      server.script(["Noted."]);
      await window.ask("Hello");
      assert.match((await server.request(0)).text, /Report rain in inches\./);
    });

    it("offers to add a folder outside the workspace that a tool needed", async () => {
      const outside = join(temporaryFolder({ "far.txt": "far away" }), "far.txt");
      const read = { toolCalls: [{ name: "read_file", arguments: { path: outside } }] };
      server.script([read, "Refused.", read, "Read."]);
      await window.ask("Read it");
      await answered("Refused.");
      await window.press("Add as a data folder");
      await window.notification("can now use").waitFor();
      await window.ask("Again");
      assert.match((await server.request(3)).last, /far away/);
    });
  });

  describe("staying in control", () => {
    it("runs a cell as the user edited it, and inserts it into a script and a notebook", async () => {
      server.script([cell("print('proposed')"), "Done."]);
      await window.ask("Go");
      await window.press("Edit");
      await window.chat.getByRole("textbox", { name: "Cell code" }).fill("print(6 * 7)");
      await window.press("Run");
      assert.match((await server.request(1)).last, /42/);
      await answered("Done.");

      for (const name of ["script.py", "study.ipynb"]) {
        await window.evaluate(
          ({ vscode }, path) => vscode.commands.executeCommand("vscode.open", vscode.Uri.file(path)).then(() => {}),
          path(name),
        );
        await window.chat.locator("article.cell").hover();
        await window.press("Insert into editor");
        await window.page.locator(".tab.dirty", { hasText: name }).waitFor();
        await window.execute("workbench.action.files.saveAll");
        await eventually(() => readFileSync(path(name), "utf8").includes("print(6 * 7)"));
      }
      assert.equal(readFileSync(path("script.py"), "utf8"), "first = 1\nsecond = 2\nprint(6 * 7)\n");
    });

    it("shows a change to a file as a diff before it is made", async () => {
      server.script([
        { toolCalls: [{ name: "write_file", arguments: { path: "notes.md", content: "new\n" } }] },
        "Written.",
      ]);
      await window.ask("Write");
      await window.press("Show diff");
      await window.page.locator(".monaco-diff-editor .editor.modified .view-line", { hasText: "new" }).waitFor();
      assert.equal(readFileSync(path("notes.md"), "utf8"), "old\n");
      await window.press("Allow");
      await window.tab("proposed change").waitFor({ state: "detached" });
      await answered("Written.");
      assert.equal(readFileSync(path("notes.md"), "utf8"), "new\n");
    });

    it("undoes a cell that overwrote one of the user's files", async () => {
      writeFileSync(path("mine.txt"), "mine");
      await window.runCode("open('mine.txt', 'w').close()");
      await window.press("Undo");
      await window.notification("Put back mine.txt").waitFor();
      assert.equal(readFileSync(path("mine.txt"), "utf8"), "mine");
    });

    it("takes a message at the next step, and runs nothing that was denied", async () => {
      server.script([cell("open('denied.txt', 'w')"), "Understood."]);
      await window.ask("Go");
      await window.chat.locator("[data-status=waiting]").waitFor();
      await window.ask("Use inches");
      await window.press("Deny");
      assert.match((await server.request(1)).text, /Use inches/);
      assert.ok(!existsSync(path("denied.txt")));
    });

    it("stops from the palette, retries after an error, and runs again from an edited question", async () => {
      server.script([never, { status: 400, message: "Out of order" }, "Recovered.", "Rewritten."]);
      await window.ask("Wait");
      const { closed } = await server.request(0);
      await window.command("Assay: Stop");
      assert.equal(await closed, true);
      await window.chat.getByRole("button", { name: "Stop", exact: true }).waitFor({ state: "detached" });

      await window.ask("First wording");
      await window.press("Retry");
      await answered("Recovered.");

      await window.chat.getByRole("article", { name: "You" }).last().hover();
      await window.press("Edit question");
      await window.chat.getByText("The kernel is not rewound").waitFor();
      await window.chat.getByRole("textbox", { name: "Question" }).fill("Second wording");
      await window.press("Run from here");
      await answered("Rewritten.");
      assert.doesNotMatch((await server.request(3)).text, /First wording|Recovered/);
    });

    it("runs two sessions side by side, one of them in a tab", async () => {
      const slow = Promise.withResolvers<string>();
      server.script([() => slow.promise, "Quick answer."]);
      await window.ask("Slow question");
      await server.request(0);
      await window.command("Assay: Open Session in Editor Tab");
      const tab = await window.panel("Slow question");
      await window.ask("Quick question");
      await answered("Quick answer.");
      slow.resolve("Slow answer.");
      await tab.getByRole("article", { name: "Assay" }).getByText("Slow answer.").waitFor();
      assert.equal(await window.chat.getByText("Slow answer.").count(), 0);
    });

    it("keeps a session's tab in sight of its console, and the side bar's menu to the side bar's session", async () => {
      await window.runCode("in_tab = 41");
      await window.execute("assay.openInTab");
      const tab = await window.panel("in_tab");
      await window.execute("assay.openConsole");
      await window.page.keyboard.insertText("in_tab + 1");
      await window.page.keyboard.press("Shift+Enter");
      await tab.locator(".outputs", { hasText: "42" }).waitFor();
      await eventually(async () => (await window.page.locator(".tab.active").count()) === 2);

      await window.newSession();
      await window.runCode("in_sidebar = 1");
      await tab.getByRole("textbox", { name: "Message" }).click();
      const { header } = treeView(window, "Chat");
      await window.menu("Restart Kernel", async () => {
        await header.hover();
        await header.getByRole("button", { name: "More Actions" }).click();
      });
      await window.chat.getByText("The kernel was restarted").waitFor();
      assert.equal(await tab.getByText("The kernel was restarted").count(), 0);
    });

    it("lists a session by its very title, and opens it over the list of sessions", async () => {
      await window.runCode("'Cost in $(USD)'");
      await window.newSession();
      await window.execute("assay.showSessions");
      // The list takes the focus a moment later, which closes a picker that is open by then.
      await eventually(async () => {
        await window.evaluate(({ vscode }) => void vscode.commands.executeCommand("assay.openSession"));
        const picked = window.quickPickRow(/Cost in \$\W+USD\)/).click({ timeout: 5000 });
        return picked.then(
          () => true,
          () => false,
        );
      });
      await window.chat.locator("article.cell").waitFor();
    });

    it("does not put a report that the user saves down to the cell that runs", async () => {
      await window.execute("assay.runCode");
      const code = window.chat.getByRole("textbox", { name: "Code", exact: true });
      await code.fill(
        "import os, time\nwhile not os.path.exists('report.html'): time.sleep(0.05)\nos.system('echo > own.txt')",
      );
      await code.press("Shift+Enter");
      await window.chat.locator("[data-status=running]").waitFor();
      await window.execute("assay.exportReport");
      await window.enter("Export Report", path("report.html"));
      const files = window.chat.getByRole("list", { name: "Files" }).getByRole("button", { name: /^Open / });
      await files.first().waitFor();
      assert.deepEqual(await files.allTextContents(), ["own.txt"]);
    });

    it("notifies of an approval and of an ending out of sight, and keeps the draft meanwhile", async () => {
      const [proposal, ending] = [Promise.withResolvers<string>(), Promise.withResolvers<string>()];
      server.script([() => proposal.promise, () => ending.promise]);
      await window.ask("Take your time");
      await message().fill("A draft");
      await window.execute("workbench.view.explorer");
      proposal.resolve(cell("1"));
      await window.notification("is waiting for your approval").getByRole("button", { name: "Show" }).click();
      assert.equal(await message().inputValue(), "A draft");
      await window.press("Run");

      await server.request(1);
      await window.execute("workbench.view.explorer");
      ending.resolve("Done.");
      await window.notification("“Take your time” has finished").waitFor();
    });
  });
});
