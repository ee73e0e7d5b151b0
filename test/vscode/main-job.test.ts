import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { assertAccessible } from "../support/accessibility";
import { makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { cell, ModelServer, never, type RecordedRequest } from "../support/model-server";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { openVSCode, type VSCodeWindow } from "../support/vscode";
import { eventually } from "../support/waiting";

const WETTEST = `import pandas as pd, matplotlib.pyplot as plt
df = pd.read_csv("seattle-weather.csv", parse_dates=["date"])
rain = df.groupby(df.date.dt.year).precipitation.sum()
print(rain.idxmax(), round(rain.max(), 1))
rain.plot.bar()
plt.show()
rain.to_frame()`;
const WHO = "import sys; print(sys.executable)";

describe("the main job, from the packaged VSIX", () => {
  let server: ModelServer;
  let window: VSCodeWindow;
  let first: ReturnType<typeof makeVenv>;
  let second: ReturnType<typeof makeVenv>;

  before(async () => {
    const venvs = temporaryFolder();
    first = makeVenv(join(venvs, "first"));
    second = makeVenv(join(venvs, "second"));
    server = await ModelServer.start();
    window = await openVSCode({ config: server.config });
  });
  afterEach(function () {
    return window.tidy(this);
  });
  after(() => window?.close());

  describe("one session", () => {
    it("answers from a cell that waited for approval and ran on the interpreter picked in the status bar", async () => {
      await window.selectEnvironment(SCIENCE_PYTHON, "science");
      const rest = Promise.withResolvers<string>();
      async function* paused() {
        yield "I will add up each year.\n\n";
        yield await rest.promise;
      }
      server.script([{ text: paused() }, "The wettest year was 2014, with 1232.8 mm, or 77.7 percent."]);

      await window.ask("Which year was wettest? Plot it.");
      await window.chat.getByRole("article", { name: "Assay" }).getByText("I will add up each year.").waitFor();
      rest.resolve(cell(WETTEST));
      await window.chat.locator("[data-status=waiting]").waitFor();
      assert.deepEqual(await window.evaluate(({ assay }) => assay.provenance.generations()), []);
      await window.press("Allow for session");

      const card = window.chat.locator("article.cell[data-status=ok]");
      await card.locator("pre", { hasText: "2014 1232.8" }).waitFor();
      await card.getByRole("cell", { name: "828.0" }).waitFor();
      const figure = card.getByRole("img", { name: "Figure" });
      await eventually(() => figure.evaluate((image: HTMLImageElement) => image.naturalWidth > 100));
      assert.ok(await figure.isVisible());
      await window.chat.getByRole("link", { name: "1232.8" }).waitFor();
      assert.match(await window.chat.locator(".unchecked").innerText(), /^77\.7/);
      assert.match((await server.request(1)).last, /2014 1232\.8/);
      await assertAccessible(await window.chatFrame());
    });

    it("uses the same variables for the next question", async () => {
      server.script([cell("print('driest', rain.idxmin())"), (request) => `Seen: ${/driest \d+/.exec(request.last)}`]);
      await window.ask("And the driest?");
      await window.chat.getByRole("article", { name: "Assay" }).getByText("Seen: driest 2013").waitFor();
    });

    it("opens a figure at full size, saves it, and exports the session as one HTML file", async () => {
      await window.chat.getByRole("img", { name: "Figure" }).click();
      await window.tab(/figure-\w+\.png/).waitFor();

      await window.chat.getByRole("img", { name: "Figure" }).hover();
      await window.press("Save figure");
      await window.enter("Save Figure", join(window.workspace, "rain.png"));
      await window.notification("Saved rain.png").waitFor();
      assert.equal(readFileSync(join(window.workspace, "rain.png"), "latin1").slice(1, 4), "PNG");

      await window.command("Assay: Export Report");
      await window.enter("Export Report", join(window.workspace, "report.html"));
      await window.notification("Saved report.html").waitFor();
      const report = readFileSync(join(window.workspace, "report.html"), "utf8");
      assert.match(report, /Which year was wettest\?[^]*data:image\/png;base64[^]*1232\.8/);
      assert.doesNotMatch(report, /src="(?!data:)/);
      await window.execute("workbench.action.closeAllEditors");
    });

    it("has the conversation after a reload, and restores the DataFrame without running a cell again", async () => {
      await window.evaluate(async ({ assay }) => {
        const [session] = await assay.sessions.list();
        await assay.kernels.checkpoint({ sessionKey: session!.key });
      });
      await window.reload();
      const chat = await window.openChat();
      await chat.getByRole("article", { name: "Assay" }).getByText("Seen: driest 2013").waitFor();

      rmSync(join(window.workspace, "seattle-weather.csv"));
      await window.press("Restore");
      await chat.locator(".notice", { hasText: /\bdf\b/ }).waitFor();
      assert.equal(await window.runCode("print(len(df))"), "1461");
    });

    it("forgets the variables on Restart Kernel", async () => {
      await window.command("Assay: Restart Kernel");
      await window.page.getByText("kernel was restarted").waitFor();
      assert.match(await window.runCode("df"), /NameError/);
    });

    it("runs on each of two venvs in turn, and tells the user and the model that the variables are gone", async () => {
      await window.selectEnvironment(first.interpreter, "first");
      assert.equal(await window.runCode(`kept = 1; ${WHO}`), first.interpreter);

      await window.selectEnvironment(second.root, "second");
      server.script([cell(`${WHO}; print("kept" in dir())`), "Switched."]);
      await window.ask("Where are we?");
      await window.press("Run");
      const { text, last } = await server.request(1);
      assert.ok(last.includes(`${second.interpreter}\nFalse`), last);
      assert.match(text, /second[^]*variables/i);
      await window.chat.locator(".notice", { hasText: /second[^]*variables|variables[^]*second/i }).waitFor();
    });

    it("renames, reopens and deletes a past session", async () => {
      await window.newSession();
      await window.execute("assay.showSessions");
      await window.chat.getByRole("region", { name: "Sessions" }).getByRole("listitem").hover();
      await window.press(/^Rename Which year/);
      await window.chat.getByRole("textbox", { name: "Title" }).fill("Rainfall");
      await window.page.keyboard.press("Enter");
      await window.press("Back to the chat");

      await window.command("Assay: Open Session");
      await window.pick("Rainfall");
      await window.chat.getByRole("article", { name: "Assay" }).getByText("Switched.").waitFor();

      await window.execute("assay.showSessions");
      await window.chat.getByRole("region", { name: "Sessions" }).getByRole("listitem").hover();
      await window.press("Delete Rainfall");
      await window.press("Delete");
      await window.chat.getByText("Your conversations will be listed here.").waitFor();
      await window.press("Back to the chat");
      assert.deepEqual(await window.evaluate(({ assay }) => assay.sessions.list()), []);
    });
  });

  describe("delegation", () => {
    const taskOf = ({ messages }: RecordedRequest) => /Task (\w+)/.exec(messages[1]!.text)?.[1];
    const turnOf = ({ messages }: RecordedRequest) => messages.filter(({ role }) => role === "assistant").length;

    it("lets the user steer one child and stop another, and a third keeps its interpreter over a switch", async () => {
      await window.set("assay.approval", "auto");
      await window.selectEnvironment(first.interpreter, "first");
      await window.newSession();
      const [steered, switched] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
      const delegate = `names = ["north", "south", "west"]
results = host.delegate([{"request": f"Task {name}", "name": name} for name in names])
print([(r["name"], r["stop_reason"], r["output"]) for r in results])`;
      server.script(async (request) => {
        const [task, turn] = [taskOf(request), turnOf(request)];
        if (task === "north")
          return turn === 0 ? steered.promise.then(() => cell("1")) : `${/in inches/.exec(request.text)}`;
        if (task === "south") return never(request);
        if (task === "west") return turn === 0 ? switched.promise.then(() => cell(WHO)) : request.last;
        return turn === 0 ? cell(delegate) : "All are back.";
      });

      await window.ask("Split the work");
      await window.execute("assay.agents.focus");
      await window.treeItem(/north.*running · first · \d+ tokens · .*s · Task north/).click();
      const north = await window.panel("north");
      await north.getByRole("textbox", { name: "Message" }).fill("Answer in inches");
      await north.getByRole("button", { name: "Send" }).click();
      await north.getByText("Answer in inches").first().waitFor();
      steered.resolve();
      await window.treeItem(/north.*done/).waitFor();

      await window.treeItem(/south.*running/).hover();
      await window
        .treeItem(/south.*running/)
        .getByRole("button", { name: "Stop Child" })
        .click();
      await window.treeItem(/south.*stopped/).waitFor();

      await window.selectEnvironment(second.interpreter, "second");
      switched.resolve();
      const { last } = await server.request((request) => !taskOf(request) && turnOf(request) === 1);
      assert.match(last, /\('north', 'completed', 'in inches'\), \('south', 'cancelled'/);
      assert.match(last, /'west', 'completed', .*first[\\/]+(bin|Scripts)/);
      await window.chat.getByText("3 of 3 child agents finished").waitFor();
    });

    it("reopens finished children after a reload, several at once", async () => {
      await window.reload();
      await (await window.panel("north")).getByText("Answer in inches").waitFor();
      await window.treeItem(/west.*done · first/).click();
      await (await window.panel("west")).getByText(first.interpreter).first().waitFor();
      assert.ok(await window.tab("north").isVisible());
    });
  });

  describe("an environment that was deleted", () => {
    it("is named, with an offer of the picker, and no other stands in", async () => {
      await window.set("assay.approval", "auto");
      await window.selectEnvironment(second.interpreter, "second");
      await window.newSession();
      rmSync(second.root, { recursive: true });
      server.script([cell(WHO), "Nothing ran."]);
      await window.ask("Run something");
      await window.chat.locator(".notice.error", { hasText: "second" }).waitFor();
      await window.status("second").locator(".codicon-warning").waitFor();
      await window.press("Select environment");
      await window.quickPickRow("Enter a path").waitFor();
    });
  });
});
