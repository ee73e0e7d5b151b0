import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { cell, openChat, question, usage } from "./chat";
import { SESSIONS } from "./scenes";

const CSV = { kind: "file", label: "data/rain.csv", path: "/work/data/rain.csv" } as const;

/** Pastes or drops data, by MIME type, and files of the given sizes. */
function transfer(
  page: Page,
  type: "paste" | "drop",
  data: Record<string, string>,
  files: Record<string, number> = {},
) {
  return page.locator("textarea").evaluate(
    (input, { type, data, files }) => {
      const carried = new DataTransfer();
      for (const [format, text] of Object.entries(data)) carried.setData(format, text);
      for (const [name, size] of Object.entries(files)) {
        carried.items.add(new File([new Uint8Array(size)], name, { type: "image/png" }));
      }
      const init = { bubbles: true, cancelable: true, clipboardData: carried, dataTransfer: carried };
      input.dispatchEvent(type === "paste" ? new ClipboardEvent(type, init) : new DragEvent(type, init));
    },
    { type, data, files },
  );
}

describe("the message box", () => {
  it("sends on Enter, breaks the line on Shift+Enter, and sends nothing when empty", async () => {
    const chat = await openChat();
    for (const key of ["Enter", "a", "Shift+Enter", "b", "Enter"]) await chat.input.press(key);
    assert.deepEqual(await chat.posted(), [{ type: "send", text: "a\nb", attachments: [] }]);
    assert.equal(await chat.input.inputValue(), "");
  });

  it("sends nothing on Enter while an input method is composing", async () => {
    const chat = await openChat();
    await chat.input.focus();
    const devtools = await chat.page.context().newCDPSession(chat.page);
    await devtools.send("Input.imeSetComposition", { text: "あめ", selectionStart: 2, selectionEnd: 2 });
    await devtools.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 13 });
    await devtools.send("Input.insertText", { text: "雨" });
    // Safari's order: the composition has ended by the time its Enter arrives.
    await devtools.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
    assert.deepEqual(await chat.posted(), []);
    await chat.input.press("Enter");
    assert.deepEqual(await chat.posted(), [{ type: "send", text: "雨", attachments: [] }]);
  });

  it("steers and stops a run in progress", async () => {
    const chat = await openChat([question("q", "Go")], { view: { running: true } });
    await chat.input.fill("Use medians");
    await chat.input.press("Enter");
    await chat.button("Stop").click();
    assert.deepEqual(await chat.posted(), [
      { type: "send", text: "Use medians", attachments: [] },
      { type: "action", action: "stop" },
    ]);
    await chat.emit({ type: "run.ended", stopReason: "cancelled" });
    assert.equal(await chat.button("Stop").count(), 0);
  });

  it("offers three ways to begin without a model, of which one runs typed code", async () => {
    const chat = await openChat([], { context: { model: null } });
    for (const name of [/^Connect a model/, /^Take the tour/, /^Run code/]) await chat.button(name).click();
    await chat.page.locator(".for-code textarea:focus").waitFor();
    await chat.page.keyboard.type("if 1:\nx = 2");
    await chat.page.keyboard.press("Shift+Enter");
    assert.deepEqual(await chat.posted(), [
      { type: "action", action: "connect-model" },
      { type: "action", action: "take-tour" },
      { type: "run-code", code: "if 1:\n    x = 2", language: "python" },
    ]);
  });

  it("swaps one suggested question for another, and keeps what the user typed", async () => {
    const chat = await openChat();
    await chat.button("What data is in this folder?").click();
    await chat.button("Plot the main trends").click();
    assert.equal(await chat.input.inputValue(), "Plot the main trends");
    await chat.input.fill("My own");
    await chat.button("Plot the main trends").click();
    assert.equal(await chat.input.inputValue(), "My own");
  });

  it("recalls the last question, or the last cell typed in that language", async () => {
    const chat = await openChat([question("q", "Why?"), cell("c", "1:3", { author: "user", language: "r" })]);
    await chat.input.press("ArrowUp");
    assert.equal(await chat.input.inputValue(), "Why?");
    await chat.input.clear();
    await chat.page.getByRole("combobox", { name: "Mode" }).selectOption("r");
    await chat.input.press("ArrowUp");
    assert.equal(await chat.input.inputValue(), "1:3");
  });

  it("estimates the cost of the run and the session, and never shows an unknown one as nothing", async () => {
    const chat = await openChat([], { view: { usage: usage(1200) } });
    await chat.page.getByText("cost unknown", { exact: true }).waitFor();
    await chat.emit({ type: "usage", usage: usage(2400), runUsage: usage(1200, 0, 0.004) });
    await chat.page.getByText("est. $0.004 run, unknown session").waitFor();
    await chat.emit({ type: "usage", usage: usage(2400, 0, 0.31), runUsage: usage(1200, 0, 0.04) });
    await chat.page.getByText("est. $0.04 run, $0.31 session").waitFor();
    await chat.emit({ type: "run.started", model: null, modelPreset: null });
    await chat.page.getByText("est. $0.31", { exact: true }).waitFor();
  });

  it("names the model's destination, the environment and the tokens, and opens their pickers", async () => {
    const chat = await openChat([], { view: { usage: usage(1200, 200) } });
    await chat.page.getByText("≈ 1,200 tokens").waitFor();
    await chat.button("Model: qwen3-8b · this computer").click();
    await chat.button("Environment: .venv").click();
    await chat.button(/^Approval: /).click();
    const actions = ["select-model", "select-environment", "select-approval"];
    assert.deepEqual(
      await chat.posted(),
      actions.map((action) => ({ type: "action", action })),
    );
  });

  it("completes a mention in the middle of the text, ignoring a late answer to an older query", async () => {
    const chat = await openChat();
    await chat.input.fill("Plot  now");
    for (let step = 0; step < 4; step++) await chat.input.press("ArrowLeft");
    await chat.page.keyboard.type("@ra");
    assert.deepEqual((await chat.posted()).at(-1), { type: "find-mentions", query: "ra" });
    await chat.send(
      { type: "mentions", query: "ra", matches: [{ kind: "variable", label: "rain" }, CSV] },
      { type: "mentions", query: "r", matches: [{ kind: "variable", label: "rows" }] },
    );
    for (const key of ["ArrowDown", "Enter", "!", "Enter"]) await chat.page.keyboard.press(key);
    assert.deepEqual(await chat.posted(), [{ type: "send", text: "Plot @data/rain.csv !now", attachments: [CSV] }]);
  });

  it("completes a slash command, and sends one that is typed out", async () => {
    const chat = await openChat();
    await chat.input.pressSequentially("/me");
    await chat.input.press("Enter");
    assert.equal(await chat.input.inputValue(), "/memory ");
    await chat.input.fill("/help");
    await chat.input.press("Enter");
    assert.deepEqual(await chat.posted(), [{ type: "send", text: "/help", attachments: [] }]);
  });

  it("takes pasted and dropped files, and says when one is too large", async () => {
    const chat = await openChat();
    await transfer(chat.page, "paste", { "text/plain": "1\t2", "text/html": "<table>" }, { "cells.png": 1 });
    await transfer(chat.page, "paste", {}, { "shot.png": 3 });
    const pasted = await chat.next("attach-data");
    assert.deepEqual(pasted, { type: "attach-data", name: "shot.png", data: "AAAA" });
    await transfer(chat.page, "drop", { "text/uri-list": "file:///a.csv\r\nfile:///b%20c.csv" });
    await transfer(chat.page, "drop", {}, { "scan.png": 20_000_001 });
    assert.match(await chat.page.getByRole("alert").innerText(), /scan\.png is over 20 MB/);
    assert.deepEqual(await chat.posted(), [{ type: "attach-uris", uris: ["file:///a.csv", "file:///b%20c.csv"] }]);
  });

  it("keeps the draft over a reload, and never lets the host's text replace it", async () => {
    const chat = await openChat();
    await chat.input.fill("Half a thought");
    const variable = { kind: "variable", label: "df" } as const;
    await chat.send({ type: "compose", attachments: [CSV, variable, CSV], text: "Analyze this" });
    await chat.reload();
    await chat.button("Remove df").click();
    await chat.button("Send").click();
    assert.deepEqual(await chat.posted(), [{ type: "send", text: "Half a thought", attachments: [CSV] }]);
  });

  it("gives way to the remedy where nothing can run", async () => {
    for (const [workspace, label, action] of [
      ["none", "Open folder", "open-folder"],
      ["untrusted", "Manage trust", "manage-trust"],
    ] as const) {
      const chat = await openChat([], { context: { workspace } });
      await chat.button(label).click();
      assert.deepEqual(await chat.posted(), [{ type: "action", action }]);
      assert.equal(await chat.input.count(), 0);
    }
  });
});

describe("the list of sessions", () => {
  it("gives a session that began on the page its title, for the tab's heading and the report", async () => {
    const chat = await openChat([], { view: { title: "" }, context: { surface: "tab" } });
    await chat.send({ type: "sessions", sessions: SESSIONS });
    assert.equal(await chat.page.getByRole("heading", { level: 1 }).innerText(), "Rain in Seattle");
    await chat.button("Export report").click();
    assert.equal((await chat.next("report")).title, "Rain in Seattle");
  });

  it("renames, deletes after asking, searches and opens", async () => {
    const chat = await openChat([], { sessions: SESSIONS });
    await chat.send({ type: "show-sessions" });
    await chat.button("Rename Tour").click();
    await chat.page.keyboard.type("Demo\n");
    await chat.button("Delete Tour").click();
    await chat.page.keyboard.press("Escape");
    await chat.button("Delete Rain in Seattle").click();
    await chat.button("Delete").click();
    await chat.page.keyboard.type("WIND");
    await chat.page.getByRole("listitem").getByRole("button").first().click();
    await chat.page.locator("textarea:focus").waitFor();
    assert.deepEqual(await chat.posted(), [
      { type: "rename-session", sessionKey: "editor:3", title: "Demo" },
      { type: "delete-session", sessionKey: "editor:1" },
      { type: "open-session", sessionKey: "editor:2" },
    ]);
  });
});
