import assert from "node:assert/strict";
import { eventually } from "../support/waiting";
import { cell, openChat, question, reply } from "./chat";

type Chat = Awaited<ReturnType<typeof openChat>>;

const history = (count: number) =>
  Array.from({ length: count }, (_, index) =>
    (index % 2 ? reply : question)(`m${index}`, `Message ${index}. ${"word ".repeat(400)}`),
  );
const streaming = reply("live", "", { streaming: true });
const stream = (chat: Chat, delta = "More text.\n\n") =>
  chat.emit({ type: "text.delta", entryId: "live", delta, iteration: 0 });
const position = (chat: Chat) =>
  chat.page.locator(".scroller").evaluate((box) => ({
    top: box.scrollTop,
    toEnd: Math.round(box.scrollHeight - box.scrollTop - box.clientHeight),
  }));

describe("a long conversation", () => {
  it("follows the stream, holds its place once the user scrolls up, and follows again on request", async () => {
    const chat = await openChat([...history(10), streaming], { view: { running: true } });
    await stream(chat, "Line.\n\n".repeat(30));
    assert.equal((await position(chat)).toEnd, 0);

    await chat.page.mouse.move(200, 200);
    await chat.page.mouse.wheel(0, -40);
    await eventually(async () => (await position(chat)).toEnd >= 40 || chat.send().then(() => false));
    const { top } = await position(chat);
    for (let step = 0; step < 5; step++) await stream(chat);
    await chat.emit({ type: "entry", entry: cell("c", "1") });
    assert.equal((await position(chat)).top, top);

    await chat.button("Go to the latest message").click();
    await stream(chat);
    assert.equal((await position(chat)).toEnd, 0);
  });

  it("goes on following when a streamed fence gives way to its card", async () => {
    const chat = await openChat([...history(4), streaming], { view: { running: true } });
    await stream(chat, `\`\`\`python\n${"x = 1\n".repeat(60)}`);
    await chat.emit({ type: "entry", entry: reply("live", "Running it.") });
    await chat.emit({ type: "entry", entry: cell("c", "x = 1\n".repeat(10)) });
    assert.equal((await position(chat)).toEnd, 0);
  });

  it("draws few of 3,000 messages, and touches none of them while text streams and the user types", async () => {
    const chat = await openChat([...history(3000), streaming], { view: { running: true } });
    await stream(chat);
    assert.equal(await chat.page.getByRole("article").count(), 60);
    await chat.page.evaluate(`{
      window.touched = new Set();
      const note = ({ target }) => touched.add((target.closest ? target : target.parentElement).closest("article"));
      const everything = { subtree: true, childList: true, attributes: true, characterData: true };
      new MutationObserver((records) => records.forEach(note)).observe(document.querySelector("[role=log]"), everything);
    }`);
    for (const key of "typing") await Promise.all([stream(chat), chat.input.press(key)]);
    assert.deepEqual(await chat.page.evaluate("[...touched].map((article) => article.ariaBusy)"), ["true"]);
    assert.equal(await chat.input.inputValue(), "typing");
  });

  it("adds earlier messages above without moving the one in sight", async () => {
    const chat = await openChat(history(200));
    const first = chat.page.getByText("Message 140.");
    const top = await first.evaluate((message) => {
      message.closest(".scroller")!.scrollTop = 0;
      return message.getBoundingClientRect().top;
    });
    await chat.page.getByText("Message 80.").waitFor();
    assert.ok(Math.abs((await first.boundingBox())!.y - top) <= 1);
  });

  it("reveals a cell far back without drawing all that follows it", async () => {
    const chat = await openChat([cell("old", "first = 1"), ...history(3000)]);
    await chat.send({ type: "reveal-cell", cellId: "old" });
    await chat.page.locator(".cell:focus").waitFor();
    assert.ok((await chat.page.getByRole("article").count()) <= 60);
    await chat.button("Go to the latest message").click();
    await chat.page.getByText("Message 2999.").waitFor();
    assert.equal((await position(chat)).toEnd, 0);
  });
});
