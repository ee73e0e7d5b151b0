import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { openAgent, SESSION } from "../support/agents";
import { cell, type Script } from "../support/model-server";

const WRITE = "open('out.txt', 'w').close()";
const FINAL = { name: "finalize_response", arguments: { summary: "I wrote it" } };

for (const cells of ["fence", "tool"]) {
  const open = async (script: Script) => {
    const config = { modelPresets: { chosen: { model: "scripted", cells } } };
    const opened = await openAgent({ script, config, modelPreset: "chosen" });
    return { ...opened, wrote: () => existsSync(join(opened.workspace, "out.txt")) };
  };

  describe(`a reply that is nearly right, in ${cells} mode`, () => {
    it("cannot end the task while the model has not heard what became of its fence", async () => {
      const { assay, server, wrote } = await open([{ text: cell(WRITE), toolCalls: [FINAL] }, "Now I know."]);
      assert.equal((await assay.run("Write")).content, "Now I know.");
      assert.equal(wrote(), cells === "fence");
      const { messages, last } = server.requests[1];
      assert.deepEqual(
        messages.slice(2).map(({ role }) => role),
        ["assistant", "tool", "user"],
      );
      assert.match(last, cells === "fence" ? /Cell result: ok/ : /did not run\. To run code, call the run_cell tool/);
    });

    it("runs a tool called python, and a call in the text", async () => {
      const written = JSON.stringify({ name: "run_cell", arguments: { code: `print(x * 7)\n${WRITE}` } });
      const { assay, server, client, wrote } = await open([
        { toolCalls: [{ name: "python", arguments: { source: "x = 6" } }] },
        `Next.\n<tool_call>${written}</tool_call>`,
        `<tool_call>${JSON.stringify(FINAL)}</tool_call>`,
      ]);
      const { content, toolsUsed } = await assay.run("Go");
      assert.deepEqual([content, toolsUsed], ["I wrote it", ["run_cell", "run_cell", "finalize_response"]]);
      assert.match(server.requests[2].last, /42/);
      assert.ok(wrote());
      assert.doesNotMatch(
        JSON.stringify((await client.request("session/view", { sessionKey: SESSION })).entries),
        /tool_call/,
      );
    });

    it("asks again after an empty reply, reasoning alone, or an empty summary", async () => {
      const empty = { toolCalls: [{ ...FINAL, arguments: { summary: " " } }] };
      const { assay, server } = await open(["", { reasoning: "Hmm" }, empty, "Five."]);
      assert.equal((await assay.run("Go")).content, "Five.");
      assert.match(server.requests[2].last, /no answer/);
      assert.match(server.requests[3].last, /summary is empty/);
    });

    it("ends as an error, with Retry, when no answer comes", async () => {
      const { assay, server, client } = await open(() => "");
      await assert.rejects(assay.run("Go"), { code: "model.no-answer", message: /empty/ });
      assert.equal(server.requests.length, 3);
      const notice = (await client.request("session/view", { sessionKey: SESSION })).entries.at(-1)!;
      assert.ok(notice.type === "notice" && notice.level === "error" && notice.action === "retry");
      server.script(() => ({ reasoning: "Hmm", finishReason: "length" }));
      await assert.rejects(assay.run("Again"), /reasoning, but no answer.*maxTokens/);
      server.script(["Five."]);
      await client.request("session/retry", { sessionKey: SESSION });
      assert.equal(assay.sessions.get(SESSION)!.messages.at(-1)!.content, "Five.");
    });

    it("warns each time that an answer is cut off", async () => {
      const { assay } = await open(() => ({ text: "The mean is", finishReason: "length" }));
      for (const question of ["One", "Two"]) assert.match((await assay.run(question)).metadata.warnings[0], /cut off/);
    });

    if (cells === "tool") {
      it("never runs an example, and says so", async () => {
        const example = `You could write:\n${cell(WRITE)}`;
        const { assay, server, until, wrote } = await open([example]);
        assert.equal((await assay.run("How?")).content, example);
        assert.ok(!wrote());
        assert.doesNotMatch(server.requests[0].system, /end your reply with/);
        await until("entry", ({ entry }) => entry.type === "notice" && entry.text.includes("was not run"));
      });

      it("says so too of code in the middle of an answer, when no cell has run", async () => {
        const { assay, until } = await open([`This writes it:\n${cell(WRITE)}\nThe file is now there.`]);
        await assay.run("Write");
        await until("entry", ({ entry }) => entry.type === "notice" && entry.text.includes("was not run"));
      });

      it("asks again when the model imitates the fences of the session, until it has called the tool", async () => {
        const fence = `Next, the file.\n${cell(WRITE)}`;
        const call = { toolCalls: [{ name: "run_cell", arguments: { code: WRITE } }] };
        const { assay, wrote } = await open([cell("1"), "One.", fence, call, "Written.", fence]);
        await assay.run("Count", { model: "scripted" });
        assert.equal((await assay.run("Write")).content, "Written.");
        assert.ok(wrote());
        assert.equal((await assay.run("How?")).content, fence);
      });
    }
  });
}
