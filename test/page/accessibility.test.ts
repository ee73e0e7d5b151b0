import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { assertAccessible, THEMES } from "../support/page";
import { CONTEXT, conversation, openChat } from "./chat";
import { answered, busy, SESSIONS } from "./scenes";

/** Tall enough for a whole scene, since axe-core judges only what is in sight. */
const NARROW = { width: 250, height: 3600 };

describe("the chat page, 250 pixels wide", () => {
  for (const theme of THEMES) {
    it(`fits and has no serious violation in the ${theme} theme`, async () => {
      const [entries, scene] = busy();
      const earlier = (await answered()).map((entry) => ({ ...entry, id: `earlier-${entry.id}` }));
      const chat = await openChat([...earlier, ...entries], { ...scene, ...NARROW, theme });
      await chat.page.locator(".katex").waitFor();
      await check(chat.page);
    });
  }

  it("fits and has no serious violation at first run, in its editors and in its lists", async () => {
    const chat = await openChat([], { ...NARROW, theme: "light", context: { model: null }, sessions: SESSIONS });
    await check(chat.page);
    await chat.send(
      { type: "context", context: { ...CONTEXT, surface: "tab" } },
      { type: "view", view: conversation({ entries: await answered(), restorable: true }) },
      { type: "compose", attachments: [{ kind: "file", label: "a/very/long/path/to/the/measurements-2015.parquet" }] },
    );
    await chat.button("Edit question").click();
    await chat.input.fill("/m");
    await check(chat.page);
    await chat.button("Sessions").click();
    await chat.button("Delete Tour").click();
    await check(chat.page);
  });

  it("reaches every control with Tab, and shows it when it has the focus", async () => {
    const { page } = await openChat(await answered(), NARROW);
    const controls = page.locator("button:enabled, a[href], summary, select, textarea");
    await controls.evaluateAll((all) => {
      for (const control of all) {
        control.addEventListener("keyup", () => {
          if (control.checkVisibility({ opacityProperty: true })) control.setAttribute("data-seen", "");
        });
      }
    });
    const stops = await page.locator("[tabindex='0']").or(controls).count();
    for (let stop = 0; stop < stops; stop++) await page.keyboard.press("Tab");
    const missed = await controls.evaluateAll((all) =>
      all.filter((it) => !it.matches("[data-seen]")).map((it) => it.outerHTML),
    );
    assert.deepEqual(missed, []);
  });
});

async function check(page: Page) {
  await assertAccessible(page);
  const cutOff = await page
    .locator("button, select, textarea, img, p")
    .evaluateAll((elements) =>
      elements
        .filter((element) => element.getBoundingClientRect().right > innerWidth)
        .map((element) => element.outerHTML.slice(0, 120)),
    );
  assert.deepEqual(cutOff, []);
}
