import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { SCIENCE, SCIENCE_PYTHON } from "../support/toolchain";
import { openVSCode, PYTHON_EXTENSION, weatherWorkspace, type VSCodeWindow } from "../support/vscode";
import { eventually } from "../support/waiting";

const WHO = "import sys; print(sys.executable)";
const launchers = { cluster: { type: "command", command: ["env"], python: "python3" } };

describe("following the editor's choice of Python", () => {
  let window: VSCodeWindow;
  let first: string;
  let second: string;

  before(async () => {
    const venvs = temporaryFolder();
    first = makeVenv(join(venvs, "first")).interpreter;
    second = makeVenv(join(venvs, "second")).interpreter;
    window = await openVSCode({
      workspace: weatherWorkspace(),
      config: { launchers },
      extensions: [PYTHON_EXTENSION, join(import.meta.dirname, "fixtures", "python-environments")],
    });
  });
  afterEach(function () {
    return window.tidy(this);
  });
  after(() => window?.close());

  /** Changes the state of the Python Environments fixture, has it announce that, and gives its choice. */
  const setFixture = (state: object = {}) =>
    window.evaluate(async ({ vscode }, state) => {
      const api = await vscode.extensions.getExtension("ms-python.vscode-python-envs")!.activate();
      Object.assign(api.state, state);
      api.announce(vscode.workspace.workspaceFolders![0]!.uri);
      return api.state.selected;
    }, state);

  /** Makes a choice in the real Python extension, if given one, and gives its choice. */
  const python = (path?: string) =>
    window.evaluate(async ({ vscode }, path) => {
      const { environments } = await vscode.extensions.getExtension("ms-python.python")!.activate();
      const folder = vscode.workspace.workspaceFolders![0]!.uri;
      if (path) await environments.updateActiveEnvironmentPath(path, folder);
      return environments.getActiveEnvironmentPath(folder).path;
    }, path);

  describe("with Python Environments", () => {
    it("shows the chat while it is slow to answer", async () => {
      await setFixture({ slow: true });
      try {
        await (await window.openChat()).getByRole("button", { name: "Environment: Looking…" }).waitFor();
      } finally {
        await setFixture({ slow: false });
      }
    });

    it("marks a Python older than 3.9, and refuses it in the picker", async () => {
      const old = makeVenv(join(temporaryFolder(), "old"));
      const settings = join(old.root, "pyvenv.cfg");
      writeFileSync(settings, readFileSync(settings, "utf8").replace(/^version = .*/m, "version = 3.8.10"));
      await setFixture({ selected: old.interpreter, known: [first, second, SCIENCE] });
      await window.status("old").locator(".codicon-warning").click();
      await window.pick(/^old.*needs 3\.9 or later/);
      await window.notification("old has Python 3.8.10").waitFor();
    });

    it("runs on what is chosen there", async () => {
      await setFixture({ selected: first });
      await window.status("first").waitFor();
      assert.equal(await window.runCode(`kept = 1; ${WHO}`), first);
    });

    it("keeps the kernel when an event repeats, and when there is no answer for a moment", async () => {
      await setFixture();
      await setFixture({ silent: true });
      assert.equal(await window.runCode("print(kept)"), "1");
      await setFixture({ silent: false });
      assert.equal(await window.runCode("print(kept + 1)"), "2");
      assert.equal((await window.evaluate(({ assay }) => assay.provenance.generations())).length, 1);
    });

    it("lists what it knows and the launchers, and passes a choice to it alone", async () => {
      await window.status("first").click();
      await window.page.locator(".quick-input-box input").fill("cluster");
      await window.quickPickRow(/cluster.*command/).waitFor();
      await window.page.locator(".quick-input-box input").fill("second");
      await window.pick(/^second/);
      await window.status("second").waitFor();
      assert.equal(await setFixture(), second);
      assert.notEqual(await python(), second);
      assert.equal(await window.runCode(WHO), second);
    });

    it("keeps the user's choice while it has yet to take it, whatever it chooses by itself meanwhile", async () => {
      await setFixture({ busy: true });
      await window.selectEnvironment(first, "first");
      await setFixture({ selected: SCIENCE_PYTHON });
      const used = await window.runCode(WHO);
      await setFixture({ busy: false });
      assert.equal(used, first);
      await eventually(async () => (await setFixture()) === first);
      await window.selectEnvironment(second, "second");
    });

    it("shows a session's own choice, until the user picks another", async () => {
      await window.runCode(`host.env.use(${JSON.stringify(first)})`);
      await window.status("first").waitFor();
      assert.equal(await setFixture(), second);

      await window.selectEnvironment(second, "second");
      await setFixture({ selected: first });
      await window.status("first").waitFor();
    });
  });

  describe("with the real Python extension", () => {
    before(async () => {
      await window.evaluate(({ vscode }) =>
        vscode.workspace.fs.writeFile(
          vscode.Uri.joinPath(vscode.workspace.workspaceFolders![0]!.uri, ".vscode", "settings.json"),
          Buffer.from('{ "python.useEnvironmentsExtension": false }'),
        ),
      );
      await window.reload();
    });

    it("switches the interpreter when it is changed there, and not when it is set again", async () => {
      await python(second);
      await window.status("second").waitFor();
      assert.equal(await window.runCode(`kept = 1; ${WHO}`), second);
      await python(second);
      assert.equal(await window.runCode("print(kept)"), "1");

      await python(first);
      await window.status("first").waitFor();
      assert.equal(await window.runCode(`${WHO}; print("kept" in dir())`), `${first}\nFalse`);
    });

    it("passes on a choice made in the status bar", async () => {
      await window.selectEnvironment(second, "second");
      await eventually(async () => (await python()) === second);
      assert.equal(await window.runCode(WHO), second);
    });
  });
});
