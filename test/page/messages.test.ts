import assert from "node:assert/strict";
import { marked } from "./marked";
import { cell, openChat, printed, question, reply } from "./chat";

describe("messages", () => {
  it("typesets maths in each notation, and leaves prices, code and file names alone", async () => {
    const text = "It cost $5 and $6 in fit.py: `df$a$b`, $x^2$, \\(y\\) and \\[z\\].\n\n$$\na\n- b\n$$";
    const chat = await openChat([reply("a", text)]);
    await chat.page.locator(".katex").first().waitFor();
    assert.deepEqual(await chat.page.locator("annotation").allTextContents(), ["x^2", "y", "z", "a\n- b"]);
    assert.match(await chat.page.locator(".markdown").innerText(), /^It cost \$5 and \$6 in fit\.py: df\$a\$b,/);
    assert.equal(await chat.page.getByRole("link").count(), 0);
  });

  it("streams reasoning into a fold, and text without disturbing a selection", async () => {
    const chat = await openChat([reply("a", "", { streaming: true })], { view: { running: true } });
    const delta = (type: "text.delta" | "reasoning.delta", delta: string) =>
      chat.emit({ type, entryId: "a", delta, iteration: 0 });
    await delta("reasoning.delta", "Sum by year.");
    await delta("text.delta", "First.\n\nSec");
    await chat.page.getByText("First.").selectText();
    await delta("text.delta", "ond **bold**");
    assert.equal(await chat.page.evaluate("String(getSelection()).trim()"), "First.");
    assert.equal(await chat.page.locator(".markdown strong").innerText(), "bold");
    assert.equal(await chat.page.getByText("Sum by year.").count(), 0);
    await chat.page.getByText("Reasoning").click();
    await chat.page.getByText("Sum by year.").waitFor();
  });

  it("shows the numbers of an answer that release 0.1.0 stored, and leads to the output that one matched", async () => {
    const rows = `${"0\n".repeat(40)}1232.7999\n`;
    const numbers = [
      { text: "1,232.8", cellId: "c" },
      { text: "12", cellId: null },
    ];
    const chat = await openChat([
      cell("c", "print(total)", { outputs: [printed(rows)] }),
      reply("a", "On 2014-12-05, `12` and **1,232.8** mm in 12 months of 2012.", { numbers }),
    ]);
    assert.deepEqual(await chat.page.locator(".markdown :is(.checked, .unchecked)").allTextContents(), [
      "1,232.8",
      "12",
    ]);
    assert.match((await chat.page.locator(".unchecked").getAttribute("title")) ?? "", /in no cell's output/);
    await chat.page.getByRole("link", { name: "1,232.8" }).press("Enter");
    await chat.page.locator(".cell:focus").getByText("1232.7999").waitFor();
    await chat.send();
    assert.equal(await chat.page.evaluate("String([...CSS.highlights.get('evidence')][0])"), "1232.7999");
  });

  it("tells the four statuses of a number apart without colour, each in its own place", async () => {
    const text = "Of 12 sites, **42.6%** (cost $5-$10) had $p = 0.064$; 12 fell by 17%.";
    const numbers = marked(text, {
      "42.6%": "computed",
      "0.064": "outdated",
      12: "uncertain",
      10: "computed",
      "17%": "unsourced",
    });
    const chat = await openChat([reply("a", text, { numbers })]);
    await chat.page.locator(".outdated .katex").waitFor();
    const lines = await chat.page
      .locator(".markdown :is(.checked, .unchecked)")
      .evaluateAll((marks) => marks.map((mark) => getComputedStyle(mark).textDecorationStyle));
    assert.deepEqual(lines, ["solid", "solid", "dashed", "dotted", "wavy"]);
    assert.match(
      await chat.page.locator(".markdown").innerHTML(),
      /^<p>Of 12 sites, <strong><a [^>]*>42\.6%<\/a><\/strong> \(cost \$5-\$<a/,
    );
    await chat.page.getByText("2 of 5 numbers computed").click();
    await chat.page.getByText("It is now 0.026.").waitFor();
  });

  it("edits an earlier question, with a word on what the kernel still holds", async () => {
    const chat = await openChat([question("q", "Mean?"), reply("a", "3")]);
    await chat.button("Edit question").click();
    await chat.page.getByText("still holds the variables").waitFor();
    await chat.page.getByRole("textbox", { name: "Question" }).fill("Median?");
    await chat.button("Run from here").click();
    assert.deepEqual(await chat.posted(), [{ type: "rewind", entryId: "q", text: "Median?" }]);
    await chat.emit({ type: "run.started", model: "m", modelPreset: null });
    assert.equal(await chat.button("Edit question").count(), 0);
  });

  it("offers Retry for the latest failure only, and Restore while it is possible", async () => {
    const failure = (id: string) => ({ id, type: "notice", level: "error", text: "Down.", action: "retry" }) as const;
    const chat = await openChat([failure("1"), question("q", "Again"), failure("2")], { view: { restorable: true } });
    for (const name of ["Retry", "Restore"]) await chat.button(name).click();
    assert.deepEqual(await chat.posted(), [
      { type: "action", action: "retry" },
      { type: "action", action: "restore" },
    ]);
    await chat.emit({ type: "restorable", restorable: false });
    assert.equal(await chat.button("Restore").count(), 0);
  });

  it("counts the wait for a silent server, with Retry, until it is heard from", async () => {
    const since = new Date(Date.now() - 125_000).toISOString();
    const stall = { model: "qwen3-8b", destination: "this computer", since, midReply: false };
    const chat = await openChat([question("q", "Go")], { view: { running: true, stall } });
    await chat.page.getByText(/qwen3-8b \(this computer\) has not replied for \dm \d+s/).waitFor();
    await chat.button("Retry").click();
    assert.deepEqual(await chat.posted(), [{ type: "action", action: "retry" }]);
    await chat.emit({ type: "stall", stall: null });
    assert.equal(await chat.button("Retry").count(), 0);
  });

  it("labels the tour, shows what is awaited, and offers a folder that a tool needed", async () => {
    const tool = { type: "tool", name: "read_file", arguments: { path: "raw/a.csv" }, status: "error" } as const;
    const chat = await openChat([
      reply("a", "Hello", { scripted: true }),
      { ...tool, id: "t", detail: "It leads outside the workspace.", outsideFolder: "/data" },
    ]);
    await chat.emit({ type: "activity", text: "Trying again in 2 s" });
    const text = await chat.page.getByRole("log").innerText();
    assert.match(text, /Scripted tour reply[^]*Read raw\/a\.csv[^]*leads outside[^]*Trying again in 2 s/);
    await chat.button("Add as a data folder").click();
    assert.deepEqual(await chat.posted(), [{ type: "add-data-folder", folder: "/data" }]);
  });
});
