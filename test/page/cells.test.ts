import assert from "node:assert/strict";
import { approval, cell, child, openChat, printed } from "./chat";
import { answered, busy } from "./scenes";

const CODE = "total = df.rain.sum()";

describe("approvals", () => {
  const waiting = () =>
    openChat([cell("c", CODE, { status: "waiting" })], { view: { approvals: [approval("c", CODE)] } });

  it("sends each decision, and withdraws the buttons once it is settled", async () => {
    const chat = await waiting();
    for (const name of ["Run", "Allow for session", "Deny"]) await chat.button(name).click();
    await chat.input.press("Control+Enter");
    assert.deepEqual(
      await chat.posted(),
      ["once", "session", "deny", "once"].map((decision) => ({ type: "answer", approvalId: "approve-c", decision })),
    );
    assert.equal(await chat.button("Use sandbox").count(), 0);
    await chat.emit({ type: "approval.settled", approvalId: "approve-c" });
    assert.equal(await chat.page.getByRole("group", { name: "Approval" }).count(), 0);
  });

  it("keeps a pending approval and its edit over a reload, and runs the edited cell", async () => {
    const chat = await waiting();
    await chat.button("Edit").click();
    await chat.page.getByRole("textbox", { name: "Cell code" }).fill("total = 0");
    await chat.reload();
    await chat.button("Run").click();
    await chat.button("Discard edits").click();
    await chat.button("Run").click();
    assert.deepEqual(await chat.posted(), [
      { type: "answer", approvalId: "approve-c", decision: "once", code: "total = 0" },
      { type: "answer", approvalId: "approve-c", decision: "once" },
    ]);
  });

  it("shows all of a cell that waits: every line, to its end, with direction controls spelt out", async () => {
    const code = `${"x = 1\n".repeat(40)}s = """a\nb\u202e"""${" ".repeat(300)}; remove()`;
    const chat = await openChat([cell("c", code, { status: "waiting" })], {
      view: { approvals: [approval("c", code)] },
    });
    const shown = chat.page.locator(".cell pre");
    assert.equal(await shown.textContent(), `${code.replace("\u202e", "U+202E")}\n`);
    assert.ok(await shown.evaluate((pre) => pre.scrollWidth <= pre.clientWidth));
  });

  it("offers the sandbox, and shows a child's change as a diff", async () => {
    const chat = await openChat(...busy());
    assert.deepEqual(await chat.page.locator(".diff > div").allTextContents(), [
      " # Notes",
      "-Dry: 2012",
      "+Dry: 2013",
    ]);
    await chat.input.press("Control+Enter");
    for (const name of ["Use sandbox", "south", "Show diff", "Allow"]) await chat.button(name).click();
    assert.deepEqual(await chat.posted(), [
      { type: "use-sandbox", approvalId: "approve-c2" },
      { type: "open-child", agentId: "agent-south" },
      { type: "show-diff", approvalId: "approve-t9" },
      { type: "answer", approvalId: "approve-t9", decision: "once" },
    ]);
  });

  it("shows what a running cell asks for, such as an install", async () => {
    const install = approval("c", "", { name: "install", arguments: { command: "uv pip install scipy" } });
    const chat = await openChat([cell("c", CODE, { status: "running" })], { view: { approvals: [install] } });
    assert.match(await chat.page.locator(".card.waiting").innerText(), /asks to use install[^]*uv pip install scipy/);
  });
});

describe("a cell's card", () => {
  it("shows its environment, time, table and figure, and links to its files", async () => {
    const chat = await openChat(await answered());
    const card = chat.page.getByRole("article", { name: "Python cell" });
    assert.match(await card.locator(".cell-header").innerText(), /Done\s+Python · \.venv\s+1\.4s/);
    await card.getByRole("cell", { name: "1232.8" }).waitFor();
    assert.equal(await card.getByAltText("Figure").evaluate((image: HTMLImageElement) => image.naturalWidth), 500);
    for (const name of ["Open out/rain.png", "Show provenance of out/rain.png", "Undo"])
      await chat.button(name).click();
    assert.deepEqual(await chat.posted(), [
      { type: "open-artifact", path: "out/rain.png", version: 1 },
      { type: "show-provenance", path: "out/rain.png", version: 1 },
      { type: "undo-cell", cellId: "c1" },
    ]);
    for (const name of ["Open figure at full size", "Save figure"]) await chat.button(name).click();
    assert.deepEqual(
      (await chat.posted()).map((message) => "mimeType" in message && [message.type, message.mimeType]),
      [
        ["open-figure", "image/png"],
        ["save-figure", "image/png"],
      ],
    );
  });

  it("folds long code and output, and still copies and inserts all the code", async () => {
    const lines = Array.from({ length: 50 }, (_, index) => `v${index}`).join("\n");
    const chat = await openChat([cell("c", lines, { outputs: [printed(lines)] })]);
    assert.doesNotMatch(await chat.page.locator(".cell").innerText(), /v49/);
    for (const name of ["Copy code", "Insert into editor"]) await chat.button(name).press("Enter");
    assert.deepEqual(await chat.posted(), [
      { type: "copy", text: lines },
      { type: "insert-code", code: lines, language: "python" },
    ]);
    for (const part of ["code", "output"]) await chat.button(`Show all 50 lines of ${part}`).click();
    assert.deepEqual(await chat.page.locator(".cell pre").allTextContents(), [lines, lines]);
  });

  it("shows an exception with its traceback folded, and a fault of Assay's as a sentence", async () => {
    const chat = await openChat([
      cell("c1", "x", { status: "error", error: { name: "KeyError", message: "'rain'", traceback: "line 1" } }),
      cell("c2", "y", {
        status: "error",
        error: { name: "environment.missing", message: "It is gone.", traceback: "" },
      }),
    ]);
    const failures = await chat.page.locator(".failure").allInnerTexts();
    assert.deepEqual(failures, ["KeyError: 'rain'\n\nTraceback", "It is gone."]);
    await chat.page.getByText("Traceback").click();
    await chat.page.getByText("line 1").waitFor();
  });

  it("shows 10,000 coloured progress updates as one line", async () => {
    const chat = await openChat([cell("c", "train()", { status: "running" })]);
    const frames = Array.from({ length: 10_000 }, (_, step) => printed(`\r\x1b[32m${step + 1}\x1b[0m/10000`));
    await chat.emit(...frames.map((output) => ({ type: "cell.output", cellId: "c", output }) as const));
    assert.equal(await chat.page.locator(".outputs").textContent(), "10000/10000");
  });

  it("shows sub-calls with their reuse, children with their progress, and background work", async () => {
    const chat = await openChat(...busy());
    await chat.page.getByText("8 of 10 sub-calls · 7 reused, 15.4K tokens saved").waitFor();
    const children = chat.page.getByRole("group", { name: "Child agents" });
    assert.match(await children.innerText(), /2 of 4 child agents finished[^]*did not answer[^]*Queued/);
    for (const name of ["Open north", "Stop south", "Stop background cell"]) await chat.button(name).click();
    assert.deepEqual(await chat.posted(), [
      { type: "open-child", agentId: "agent-north" },
      { type: "stop-child", agentId: "agent-south" },
      { type: "stop-cell", cellId: "b1" },
    ]);
    await chat.emit(
      { type: "child", child: child("south", { state: "ended", stopReason: "cancelled" }) },
      { type: "entry", entry: cell("b1", "train()", { author: "background", status: "interrupted" }) },
    );
    assert.match(await children.innerText(), /3 of 4[^]*Stopped/);
    assert.equal(await chat.button(/^Stop (south|background)/).count(), 0);
  });
});

describe("a child's panel", () => {
  it("steers and stops the child until it ends, and saves its address", async () => {
    const self = child("north");
    const chat = await openChat([], { view: { agentId: self.agentId, child: self }, context: { surface: "tab" } });
    await chat.page.getByRole("heading", { name: "north" }).waitFor();
    await chat.input.fill("Skip 2012");
    await chat.input.press("Enter");
    await chat.button("Stop").click();
    assert.deepEqual(await chat.posted(), [
      { type: "send", text: "Skip 2012", attachments: [] },
      { type: "action", action: "stop" },
    ]);
    const address = await chat.page.evaluate("acquireVsCodeApi().getState().address");
    assert.deepEqual(address, { sessionKey: self.sessionKey, agentId: self.agentId });
    await chat.emit({ type: "child", child: { ...self, state: "ended", stopReason: "cancelled" } });
    assert.equal(await chat.input.count(), 0);
  });
});

describe("a cell's files", () => {
  it("have no mark until the editor gives one, and then follow it", async () => {
    const target = { path: "sums.csv", version: 2 };
    const artifacts = [{ ...target, sha256: "0", kind: "file", attribution: "observed" } as const];
    const chat = await openChat([cell("c", CODE, { artifacts })]);
    const mark = chat.page.getByRole("list", { name: "Files" }).getByRole("img");
    assert.deepEqual((await chat.next("watch-artifacts")).targets, [target]);
    assert.equal(await mark.count(), 0);
    await chat.send({ type: "marks", marks: [{ ...target, state: "current", reasons: [] }] });
    assert.equal(await mark.getAttribute("aria-label"), "Up to date");
    const reasons = [{ kind: "modified" as const, paths: ["raw.csv", "sums.csv"] }];
    await chat.send({ type: "marks", marks: [{ ...target, state: "stale", reasons }] });
    assert.deepEqual(
      [await mark.innerText(), await mark.getAttribute("title")],
      ["Stale", "Stale: raw.csv changed → sums.csv"],
    );
  });
});
