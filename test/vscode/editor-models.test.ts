import assert from "node:assert/strict";
import { join } from "node:path";
import { makeVenv } from "../support/environments";
import { openVSCode, type VSCodeWindow, weatherWorkspace } from "../support/vscode";

type Part = string | { name: string; input: object } | { usage: object } | null;

describe("the editor's own models and agent", () => {
  let window: VSCodeWindow;

  before(async () => {
    const workspace = weatherWorkspace({ "notes.md": "The gauge moved in 2013." });
    makeVenv(join(workspace, ".venv"));
    window = await openVSCode({
      workspace,
      extensions: [join(import.meta.dirname, "fixtures", "model-provider")],
      settings: { "assay.approval": "auto", "chat.disableAIFeatures": false },
    });
  });
  afterEach(function () {
    return window.tidy(this);
  });
  after(() => window?.close());

  /** Gives the fixture's model its next replies, if any, and returns what it has seen since it last got some. */
  const provider = (...replies: Part[][]) =>
    window.evaluate(async ({ vscode }, replies) => {
      const script = await vscode.extensions.getExtension("assay-test.model-provider")!.activate();
      if (replies.length > 0) Object.assign(script, { replies, requests: [] });
      return script as { requests: { last: string; tools: string[] }[] };
    }, replies);
  const answered = (text: string) => window.chat.getByRole("article", { name: "Assay" }).getByText(text).waitFor();

  const invoke = (tool: string, input: object) =>
    window.evaluate(
      async ({ vscode }, tool, input) => {
        const { content } = await vscode.lm.invokeTool(tool, { input, toolInvocationToken: undefined });
        return content.map((part) => (part as { value?: string }).value).join("");
      },
      tool,
      input,
    );

  it("lists a model of vscode.lm in the picker, with where the data goes, and needs no key", async () => {
    await window.openChat();
    await window.command("Assay: Select Model");
    await window.pick(/Fixture Parrot.*data goes to fixture, through VS Code/);
    await window.chat.getByRole("button", { name: /^Model: .*parrot · fixture, through VS Code/i }).waitFor();
    const setting = await window.evaluate(({ vscode }) => vscode.workspace.getConfiguration("assay").get("model"));
    assert.equal(setting, "github-copilot/fixture/parrot");
  });

  it("calls tools, and serves sub-calls and children", async () => {
    await provider(
      [{ name: "read_file", input: { path: "notes.md" } }],
      [{ name: "run_cell", input: { code: 'print(llm_query("sub-call"), rlm_query("child"))' } }],
      ["from a sub-call"],
      ["from a child"],
      ["All ", "done."],
    );
    await window.ask("Use everything");
    await answered("All done.");
    const { requests } = await provider();
    assert.ok(requests[0]!.tools.includes("read_file"));
    assert.match(requests[1]!.last, /^\[result\] [^]*The gauge moved in 2013\./);
    assert.match(requests[4]!.last, /from a sub-call from a child/);
  });

  it("runs no example code in an answer, and counts the tokens that the model reports", async () => {
    const usage = { prompt_tokens: 1234, completion_tokens: 56, prompt_tokens_details: { cached_tokens: 1000 } };
    await provider(["For example:\n\n```python\nprint(1)\n```", { usage }]);
    const result = await window.evaluate(({ assay }) => assay.run("How do I print?", { sessionKey: "example" }));
    assert.deepEqual([result.stopReason, result.toolsUsed], ["completed", []]);
    assert.deepEqual([result.usage.providerTokens, result.usage.cachedTokens], [1290, 1000]);
  });

  it("streams, and can be stopped in the middle of a reply", async () => {
    await provider(["So far, so good.\n\n", null], ["Still here."]);
    await window.ask("Go on");
    await answered("So far, so good.");
    await window.press("Stop");
    await window.chat.getByRole("button", { name: "Stop", exact: true }).waitFor({ state: "detached" });
    await window.ask("And now?");
    await answered("Still here.");
  });

  it("runs a cell for the editor's agent in the session's kernel, once the user has confirmed", async () => {
    await window.runCode("base = 40");
    const result = invoke("assay_run_cell", { code: "open('sum.txt', 'w').write(str(base + 2)); print(base + 2)" });
    await window.page.locator(".monaco-dialog-box", { hasText: "Run this Python cell" }).waitFor();
    await window.confirm("Yes");
    assert.match(await result, /^Status: ok\n42\n[^]*Files written: sum\.txt/);
  });

  it("runs nothing when the user declines", async () => {
    const refused = assert.rejects(invoke("assay_run_cell", { code: "base = 0" }), /Cancel/);
    await window.confirm("Cancel");
    await refused;
    assert.equal(await window.runCode("print(base)"), "40");
  });

  it("looks up a file's provenance for the editor's agent", async () => {
    const result = invoke("assay_provenance", { path: "sum.txt" });
    await window.confirm("Yes");
    const { code, attribution, environment } = JSON.parse(await result);
    assert.match(code, /base \+ 2/);
    assert.equal(attribution, "observed");
    assert.equal(environment.environmentRoot, join(window.workspace, ".venv"));
  });
});
