import assert from "node:assert/strict";
import type { FindingKind } from "../../src/protocol/finding";
import { assertAccessible } from "../support/page";
import { cell, openChat } from "./chat";

function finding(id: string, kind: FindingKind, message: string) {
  return { id, kind, message, line: Number(id), cellId: "c", dismissed: false };
}

const FINDINGS = [
  finding("1", "misread", "`date` was read month first."),
  finding("2", "misread", "`fips` lost its leading zeros."),
  finding("3", "join-multiplied", "The join on `<b>state</b>` made 150,768 rows from 3,141."),
  finding("4", "sentinel", "`rain` has -999 in 12 rows."),
];

describe("findings on a cell's card", () => {
  it("spells out three, names the fourth, and shows it when asked", async () => {
    const chat = await openChat([cell("c", "work()", { findings: FINDINGS })]);
    const items = chat.page.getByRole("list", { name: "Findings" }).getByRole("listitem");
    assert.equal(await items.count(), 3);
    assert.match(await items.nth(1).innerText(), /line 3\s+The join on <b>state<\/b> made/);
    assert.match(await chat.page.locator(".folded").innerText(), /Show 1 more finding\s+Possibly misread, line 2/);
    await assertAccessible(chat.page);
    await chat.button("Show 1 more finding").click();
    assert.match(await items.nth(3).innerText(), /fips lost its leading zeros/);
  });

  it("puts all of them into the report, as text", async () => {
    const chat = await openChat([cell("c", "work()", { findings: FINDINGS })]);
    await chat.send({ type: "export-report" });
    const { html } = await chat.next("report");
    assert.equal(html.match(/<p class="finding">/g)?.length, 4);
    assert.match(html, /Join multiplied rows, line 3.*&lt;b(>|&gt;)state.*150,768/);
  });

  it("dismisses one, which makes room for the fourth, and restores it", async () => {
    const chat = await openChat([cell("c", "work()", { findings: FINDINGS })]);
    await chat.button("Dismiss finding").first().click();
    const findings = FINDINGS.map((one) => ({ ...one, dismissed: one.id === "1" }));
    await chat.emit({ type: "entry", entry: cell("c", "work()", { findings }) });
    await chat.page.getByText("lost its leading zeros").waitFor();
    assert.equal(await chat.page.getByText("month first").count(), 0);
    await chat.button("Show 1 dismissed finding").click();
    await chat.button("Restore finding").click();
    assert.deepEqual(await chat.posted(), [
      { type: "dismiss-finding", id: "1", dismissed: true },
      { type: "dismiss-finding", id: "1", dismissed: false },
    ]);
  });
});
