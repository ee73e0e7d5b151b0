import assert from "node:assert/strict";
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mock } from "node:test";
import * as fc from "fast-check";
import { brief } from "../../src/core/agent/briefing";
import type { Briefing } from "../../src/core/store/tables/transcript";
import { alpha, beta, openAgent, SESSION } from "../support/agents";
import { cell, ModelServer, type RecordedRequest, type ScriptedReply } from "../support/model-server";
import { cacheBreaks } from "../support/prefixes";
import { SEED } from "../support/seeded";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const FIGURE = `class Figure:
    def _repr_png_(self): return __import__("base64").b64decode("${PIXEL}")
Figure()`;

const imagesIn = ({ messages }: RecordedRequest) => messages.flatMap(({ images }) => images).length;

describe("what a provider can cache", () => {
  afterEach(() => mock.timers.reset());

  for (const [api, cells] of [
    ["chat", "fence"],
    ["responses", "tool"],
    ["messages", "tool"],
  ]) {
    it(`each request extends the one before, whatever changes, over ${api} in ${cells} mode`, async () => {
      const run = (code: string): ScriptedReply =>
        cells === "fence" ? cell(code) : { reasoning: "Hmm", toolCalls: [{ name: "run_cell", arguments: { code } }] };
      await using server = await ModelServer.start();
      const providers = { lab: { apiBase: server.url, api } };
      const modelPresets = { chosen: { model: "scripted", cells, contextWindowTokens: 200_000 } };
      const setup = { server, config: { providers, modelPresets }, modelPreset: "chosen" };
      let opened = await openAgent({ ...setup, files: { "rain.csv": "a\n" } });
      const { workspace } = opened;
      const write = (path: string, text: string) => writeFileSync(join(workspace, path), text);
      const ask = (replies: ScriptedReply[], context?: string) => {
        server.push(...replies, "Done.");
        return opened.assay.run("Go on", { context });
      };
      const changes: Record<string, (n: number) => unknown> = {
        "a cell writes data": (n) => ask([run(`open('out${n}.csv', 'w').write('x' * ${n})`)]),
        "a file grows": (n) => appendFileSync(join(workspace, "rain.csv"), "1\n".repeat(n + 1)),
        "a file goes": () => rmSync(join(workspace, "rain.csv"), { force: true }),
        "a figure": () => ask([run(FIGURE)]),
        memory: (n) => opened.assay.run(`/memory add fact ${n}`),
        instructions: (n) => write("AGENTS.md", `Rule ${n}`),
        "a skill": (n) => {
          mkdirSync(join(workspace, `.agents/skills/s${n}`), { recursive: true });
          write(`.agents/skills/s${n}/SKILL.md`, `---\nname: s${n}\ndescription: Helps\n---\nHow`);
        },
        "the model switches environment": (n) => ask([run(`host.env.use("${n % 2 ? "alpha" : "beta"}")`), run("1")]),
        "the user does": (n) => opened.assay.run(`/env ${(n % 2 ? beta : alpha).root}`),
        "a typed cell": (n) => opened.assay.execute(`v${n} = ${n}`),
        "a context": (n) => ask([], "c".repeat(n + 1)),
        "a context provider": (n) =>
          opened.assay.runtime.addContextProvider(() => ({ source: "clock", content: `${n} ${performance.now()}` })),
        "flawed replies": () =>
          ask([
            { reasoning: "Hmm" },
            { reasoning: "Hmm", text: `${cell("1")}\nInvented`, toolCalls: [{ name: "list_dir" }] },
            { reasoning: "Hmm", text: '<tool_call>{"name": "list_dir", "arguments": {}}</tool_call>' },
            { toolCalls: [{ name: "python", arguments: { source: "1" } }] },
          ]),
        "a failure, news, and Retry": async (n) => {
          server.push({ status: 400 }, "Done.");
          await assert.rejects(opened.assay.run("Fail"));
          write(`late${n}.csv`, "a");
          await opened.client.request("session/retry", { sessionKey: SESSION });
        },
        "a reload": async () => {
          await opened.assay.close();
          opened = await openAgent({ ...setup, workspace });
        },
      };
      const names = Object.keys(changes);
      const [order] = await fc.sample(fc.shuffledSubarray(names, { minLength: names.length }), {
        seed: SEED + api.length,
        numRuns: 1,
      });
      for (const [n, name] of order.entries()) {
        await changes[name](n);
        if (n % 3 !== 0 || n === order.length - 1) await ask([]);
        assert.deepEqual(cacheBreaks(server.requests), [], `after ${name}`);
      }
      for (const news of [/out\d+\.csv/, /fact \d/, /Rule \d/, /s\d+: Helps/, /a str of/])
        assert.match(server.requests.at(-1)!.text, news);
    });
  }

  it("tells what changed once, before the question, and keeps that out of the session's messages", async () => {
    const files = {
      "a.csv": "1",
      "b.csv": "1",
      "long-name-that-stays-as-it-is.csv": "1",
      "another-that-stays.csv": "1",
    };
    const { assay, server, workspace } = await openAgent({ script: () => "Fine.", files });
    await assay.run("One");
    rmSync(join(workspace, "a.csv"));
    writeFileSync(join(workspace, "b.csv"), "123");
    assay.memory.write("Rain is in mm.");
    const now = Date.now();
    mock.timers.enable({ apis: ["Date"], now: now + 86_400_000 });
    await assay.run("Two");
    const { messages } = await assay.run("Three");

    const [news, question] = server.requests[1].messages.slice(-2).map(({ text }) => text);
    assert.equal(question, "Two");
    assert.match(news, /Rain is in mm[^]*Today is[^]*removed:\na\.csv.*\nb\.csv.*\nLines added:\nb\.csv \(3 /);
    assert.doesNotMatch(news, /stays/);
    assert.equal(server.requests[2].messages.length, server.requests[1].messages.length + 2);
    assert.deepEqual([cacheBreaks(server.requests), messages.length], [[], 6]);
  });

  it("starts afresh from today's facts after a compaction, and after a rewind forgets the news since", async () => {
    const { assay, server, client } = await openAgent({ script: () => "Fine." });
    await assay.run("One");
    assay.memory.write("Rain is in mm.");
    await assay.run("Two");
    const { entries } = await client.request("session/view", { sessionKey: SESSION });
    await client.request("session/rewind", { sessionKey: SESSION, entryId: entries[2].id, text: "Changed" });
    assert.equal(server.requests[2].text.match(/Rain is in mm/g)?.length, 1);
    await assay.run("/compact");
    await assay.run("Three");
    const { system, text } = server.requests.at(-1)!;
    assert.match(system, /Rain is in mm/);
    assert.doesNotMatch(text, /have changed/);
  });

  it("is not lost when the oldest of 2,000 messages are archived", async () => {
    const usage = { prompt_tokens: 10, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 5 } };
    const { assay, server } = await openAgent({
      config: { modelPresets: { roomy: { model: "scripted", contextWindowTokens: 1_000_000 } } },
      modelPreset: "roomy",
      script: () => ({ text: "Fine.", usage }),
    });
    await assay.run("First");
    const earlier = Array.from({ length: 1998 }, (_, n) => ({ role: n % 2 ? "assistant" : "user", content: `${n}` }));
    await assay.sessions.ingest(SESSION, earlier);
    for (const question of ["One", "Two", "Three"]) await assay.run(question);
    const [, summary, ...steps] = server.requests;
    assert.match(summary.system, /^Summarise/);
    assert.deepEqual([steps.length, cacheBreaks(steps), assay.sessions.get(SESSION)!.messages.length], [3, [], 2000]);
  });

  it("keeps a tool that has gone in the list, and starts afresh only for a new one", () => {
    let stored: Briefing[] = [];
    const transcript = {
      briefings: () => stored,
      brief: (next: Briefing) => void (stored = next.kind === "opening" ? [next] : [...stored, next]),
    };
    const offer = (...names: string[]) =>
      brief(
        transcript,
        {},
        names.map((name) => ({ name, description: "", parameters: {} })),
      ).tools.map(({ name }) => name);
    assert.deepEqual([offer("a", "b"), offer("b", "a"), offer("a")], Array(3).fill(["a", "b"]));
    assert.match(JSON.stringify(stored[1]), /cannot be used now.*b/);
    assert.deepEqual([offer("a", "c"), stored.length], [["a", "c"], 1]);
  });

  it("takes old images out in rare batches, and says where they were", async () => {
    const { assay, server } = await openAgent({
      config: { modelPresets: { roomy: { model: "scripted", contextWindowTokens: 200_000 } } },
      script: ({ index }) => (index < 37 ? cell(FIGURE) : "Done."),
    });
    await assay.run("Draw", { modelPreset: "roomy" });
    assert.deepEqual(cacheBreaks(server.requests), [21, 36]);
    assert.deepEqual(
      [20, 21, 37].map((index) => imagesIn(server.requests[index])),
      [20, 6, 7],
    );
    assert.equal(server.requests[21].text.match(/no longer shown/g)?.length, 15);
  });
});
