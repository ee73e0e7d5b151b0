import * as fc from "fast-check";
import assert from "node:assert/strict";
import type { Output } from "../../src/protocol/cell";
import type { AgentEvent } from "../../src/protocol/events";
import { parseAnsi } from "../../src/webview/chat/outputs/ansi";
import { appendOutput } from "../../src/protocol/view-reducer";
import { INITIAL_STATE, reduce } from "../../src/webview/chat/app/state";
import { approval, cell, child, conversation, printed, question, reply } from "./chat";

function after(view: Parameters<typeof conversation>[0], ...events: AgentEvent[]) {
  return reduce({ ...INITIAL_STATE, view: conversation(view) }, { type: "events", events }).view!;
}

describe("the chat's reducer", () => {
  it("adds deltas to their entry, changes nothing in place, and keeps the other entries as they are", () => {
    const entries = [question("q", "Why?"), reply("a", "Be", { streaming: true })];
    const before = structuredClone(entries);
    const view = after(
      { entries },
      { type: "text.delta", entryId: "a", delta: "cause", iteration: 0 },
      { type: "reasoning.delta", entryId: "a", delta: "Hm", iteration: 0 },
    );
    assert.deepEqual(view.entries[1], reply("a", "Because", { streaming: true, reasoning: "Hm" }));
    assert.equal(view.entries[0], entries[0]);
    assert.deepEqual(entries, before);
  });

  it("replaces an entry in its place, and removes one", () => {
    const view = after(
      { entries: [question("1", "one"), question("2", "two"), question("3", "three")] },
      { type: "entry", entry: question("1", "uno") },
      { type: "entry.removed", entryId: "2" },
    );
    assert.deepEqual(view.entries, [question("1", "uno"), question("3", "three")]);
  });

  it("ignores output for a cell that has ended, or that it does not know", () => {
    const entries = [cell("c", "x")];
    const late = ["c", "other"].map((cellId) => ({ type: "cell.output", cellId, output: printed("late") }) as const);
    assert.deepEqual(after({ entries }, ...late).entries, entries);
  });

  it("lists an approval once, until it is settled", () => {
    const waiting = approval("c", "x");
    const asked = after({ approvals: [waiting] }, { type: "approval.requested", approval: waiting });
    assert.deepEqual(asked.approvals, [waiting]);
    assert.deepEqual(after(asked, { type: "approval.settled", approvalId: waiting.approvalId }).approvals, []);
  });

  it("tells a child's own status from that of its children", () => {
    const [self, own] = [child("self"), child("own")];
    const view = after({ agentId: self.agentId }, { type: "child", child: self }, { type: "child", child: own });
    assert.deepEqual([view.child, view.children], [self, [own]]);
  });
});

describe("live output", () => {
  const gather = (chunks: string[]) => chunks.reduce<Output[]>((all, text) => appendOutput(all, printed(text)), []);

  it("is the same however it is cut into chunks", async () => {
    const chunk = fc.string({ unit: fc.constantFrom("a", "b", "\r", "\n"), maxLength: 6 });
    await fc.assert(
      fc.property(fc.array(chunk, { minLength: 1 }), (chunks) => {
        assert.deepEqual(gather(chunks), gather([chunks.join("")]));
      }),
      { seed: 1 },
    );
  });

  it("keeps the lines of Windows text, and the last frame of a progress bar", () => {
    assert.deepEqual(gather(["a\r", "\nb\r\n", "1%\r2%", "\r3%"]), [printed("a\nb\n3%")]);
  });

  it("keeps only the end of a flood", () => {
    assert.deepEqual(gather(["x".repeat(300_000), "end"]), [printed(`${"x".repeat(99_997)}end`)]);
  });

  it("drops every escape sequence, and does not read a colour's numbers as styles", () => {
    const spans = parseAnsi("\x1b]0;title\x07\x1b[2K\x1b[38;2;1;31;1ma\x1b[1;31mb\x1b[mc\x1b[3");
    assert.deepEqual(
      spans.map(({ text, bold, colour }) => [text, bold, /ansi(\w+)/.exec(colour ?? "")?.[1]]),
      [
        ["a", false, undefined],
        ["b", true, "Red"],
        ["c", false, undefined],
      ],
    );
  });
});
