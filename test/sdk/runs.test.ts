import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, relative } from "node:path";
import type { Hook } from "../../src/sdk/index";
import { alpha, gate, openAgent, plans, SESSION, startHost } from "../support/agents";
import { writeConfig } from "../support/assay";
import { Assay, ConfigLoadError, RunError } from "../support/built";
import { temporaryFolder } from "../support/folders";
import { cell, never } from "../support/model-server";
import { isRunning } from "../support/processes";
import { within } from "../support/waiting";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

describe("opening Assay", () => {
  it("runs cells with no config file and no model", async () => {
    const workspace = temporaryFolder();
    await using assay = await Assay.fromConfig(undefined, { workspace, env: alpha.interpreter });
    assert.deepEqual(
      [assay.runtime.model, assay.runtime.workspace, (await assay.execute("6 * 7")).value],
      [null, workspace, "42"],
    );
    await assert.rejects(assay.run("Hello"), /No model is configured/);
    assert.match((await assay.run("/status")).content, /Model: none/);
  });

  it("refuses a missing file, an unset variable, and bad options", async () => {
    await assert.rejects(Assay.fromConfig(join(temporaryFolder(), "absent.json")), /not found/);
    const path = writeConfig({ providers: { openai: { apiKey: "${ASSAY_TEST_UNSET}" } } });
    await assert.rejects(
      Assay.fromConfig(relative(".", path)),
      (error) => error instanceof ConfigLoadError && error.path === path,
    );
    const workspace = temporaryFolder();
    await assert.rejects(
      Assay.fromConfig(undefined, { workspace, model: "a", modelPreset: "b" }),
      /mutually exclusive/,
    );
    await assert.rejects(Assay.fromConfig(undefined, { workspace, modelPreset: "b" }), /preset "b" is unknown/);
    await assert.rejects(Assay.fromConfig(undefined, { workspace, env: "nowhere" }), /unknown environment/);
    await assert.rejects(Assay.fromConfig(undefined, { workspace, approval: "yes" as never }), /approval/);
  });

  it("works in the config's workspace unless it is given one", async () => {
    const [configured, given] = [temporaryFolder(), temporaryFolder()];
    const path = writeConfig({ agents: { defaults: { workspace: `../${basename(configured)}` } } });
    await using one = await Assay.fromConfig(path);
    await using other = await Assay.fromConfig(path, { workspace: given });
    assert.deepEqual([one.runtime.workspace, other.runtime.workspace], [configured, given]);
  });

  it("lets a model or a preset override the config", async () => {
    const { configPath, workspace, server } = await openAgent({
      script: () => "Hi.",
      config: { modelPresets: { fast: { model: "quick" } } },
    });
    for (const [options, model] of [
      [{}, "scripted"],
      [{ model: "named" }, "named"],
      [{ modelPreset: "fast" }, "quick"],
    ] as const) {
      await using assay = await Assay.fromConfig(configPath, { workspace, env: alpha.interpreter, ...options });
      await assay.run("Hello");
      assert.deepEqual([assay.runtime.model, server.requests.at(-1)!.model], [model, model]);
    }
  });
});

describe("a run", () => {
  it("reports its tools, messages, usage and model", async () => {
    const script = [
      {
        toolCalls: [{ name: "list_dir" }, { name: "grep", arguments: { pattern: "x" } }],
        usage: { total_tokens: 100 },
      },
      { text: cell("1"), usage: null },
      "Done.",
    ];
    const { assay } = await openAgent({ script });
    const { content, output, toolsUsed, messages, usage, error, metadata } = await assay.run("Go");
    assert.deepEqual([content, output, error, toolsUsed], ["Done.", null, null, ["list_dir", "grep", "run_cell"]]);
    assert.deepEqual(messages, assay.sessions.get(SESSION)!.messages);
    assert.equal(usage.providerTokens, 115);
    assert.ok(usage.estimatedTokens > 0 && usage.totalTokens === 115 + usage.estimatedTokens);
    assert.deepEqual([metadata.model, metadata.modelPreset, typeof metadata.latencyMs], ["scripted", null, "number"]);
  });

  it("rejects with the work so far when the provider fails, and the session goes on", async () => {
    const { assay } = await openAgent({ script: [cell("1"), { status: 401 }, "Back."] });
    const error = await assay.run("Go").catch((caught) => caught);
    assert.ok(error instanceof RunError);
    assert.deepEqual(
      [error.result.stopReason, error.result.toolsUsed, error.result.messages.length],
      ["error", ["run_cell"], 3],
    );
    assert.equal((await assay.run("Again")).content, "Back.");
  });

  it("queues in one session, overlaps with others, and can be cancelled in the queue", async () => {
    const slow = gate("First.");
    const { assay, server } = await openAgent({ script: plans({ One: [slow], Two: ["Second."], Aside: ["Aside."] }) });
    const leave = new AbortController();
    const runs = [assay.run("One"), assay.run("Never", { signal: leave.signal }), assay.run("Two")];
    await slow.asked();
    await assay.run("Aside", { sessionKey: "other" });
    leave.abort();
    assert.deepEqual([(await runs[1]).stopReason, server.requests.length], ["cancelled", 2]);
    assert.deepEqual(
      assay.sessions.get(SESSION)!.messages.map(({ content }) => content),
      ["One"],
    );
    slow.release();
    assert.deepEqual(
      (await runs[2]).messages.map(({ content }) => content),
      ["One", "First.", "Two", "Second."],
    );
  });

  it("queues behind a run of the same session in another program", async () => {
    const slow = gate("First.");
    const first = await openAgent({ script: [slow, "Second."] });
    const second = await openAgent(first);
    const one = first.assay.run("One");
    await slow.asked();
    const two = second.assay.run("Two");
    await second.until("activity", ({ text }) => text?.includes("another window"));
    slow.release();
    await one;
    assert.deepEqual(
      (await two).messages.map(({ content }) => content),
      ["One", "First.", "Two", "Second."],
    );
  });

  it("takes a preset with its limits for itself alone", async () => {
    const config = { modelPresets: { short: { model: "quick", maxTokens: 50 } } };
    const { assay, server } = await openAgent({ script: () => "Hi.", config });
    const { metadata } = await assay.run("Go", { modelPreset: "short" });
    await assay.run("Go");
    assert.deepEqual([metadata.model, metadata.modelPreset], ["quick", "short"]);
    assert.deepEqual(
      server.requests.map(({ body }) => [body.model, body.max_tokens]),
      [
        ["quick", 50],
        ["scripted", undefined],
      ],
    );
    await assert.rejects(assay.run("Go", { model: "a", modelPreset: "short" }), /mutually exclusive/);
    await assert.rejects(assay.runStreamed("Go", { model: "a", modelPreset: "short" }), /mutually exclusive/);
  });

  it("attaches images, and refuses anything else", async () => {
    const url = `data:image/png;base64,${PNG.toString("base64")}`;
    const { assay, server } = await openAgent({ script: ["A dot."], files: { "dot.png": PNG, "fake.png": "text" } });
    await assert.rejects(assay.run("Look", { media: ["fake.png"] }), /fake\.png cannot be attached/);
    await assert.rejects(assay.run("Look", { media: ["absent.png"] }), /absent\.png cannot be attached/);
    await assay.run("Look", { media: ["dot.png", url] });
    assert.deepEqual(server.requests[0].messages.slice(1), [{ role: "user", text: "Look", images: [url, url] }]);
  });

  it("leaves nothing on disk or in the session's kernel when it is ephemeral", async () => {
    const script = [
      cell("whisper = 'mine' in globals()\nimport os; print(whisper, os.getpid())"),
      ({ last }: { last: string }) => last,
    ];
    const { assay, print } = await openAgent({ script });
    await print("mine = 1");
    const seen: string[] = [];
    assay.runtime.onSessionTurnPersisted(() => seen.push("persisted"));
    const result = await assay.run("confidential", {
      ephemeral: true,
      hooks: [{ afterRun: () => seen.push("afterRun") }],
    });
    const [, pid] = /False (\d+)/.exec(result.content)!;
    assert.deepEqual([seen, result.messages.length, isRunning(pid)], [["afterRun"], 4, false]);
    assert.deepEqual(
      [await print("print('whisper' in globals())"), assay.provenance.generations().length],
      ["False", 1],
    );

    const home = process.env.ASSAY_HOME!;
    const files = readdirSync(home, { recursive: true, encoding: "utf8" }).map((name) => join(home, name));
    assert.deepEqual(
      files.filter((file) => statSync(file).isFile() && readFileSync(file).includes("confidential")),
      [],
    );
  });
});

describe("hooks", () => {
  it("see each step of their own run, and cannot end it by throwing", async () => {
    const { assay, warnings } = await openAgent({
      script: [cell("print('out')"), "Done.", { status: 400 }, "Unseen."],
    });
    const seen: unknown[] = [];
    const hook: Hook = {
      beforeIteration: ({ iteration, messages }) => seen.push(["before", iteration, messages.length]),
      beforeExecuteTools: ({ toolCalls }) => seen.push(["tools", toolCalls[0].name, toolCalls[0].arguments.code]),
      afterIteration: ({ toolEvents }) => seen.push(["after", ...toolEvents]),
      afterRun: ({ stopReason }) => seen.push(stopReason),
    };
    await assay.run("Go", { hooks: [{ beforeIteration: () => Promise.reject(new Error("Rude hook")) }, hook] });
    await assert.rejects(assay.run("Fail", { hooks: [hook] }));
    await assay.run("Without");
    assert.deepEqual(seen, [
      ["before", 0, 1],
      ["tools", "run_cell", "print('out')"],
      ["after", { name: "run_cell", status: "ok", detail: "out" }],
      ["before", 1, 3],
      ["after"],
      "completed",
      ["before", 0, 5],
      "error",
    ]);
    assert.match(warnings[0], /Rude hook/);
  });

  it("stay apart, with models and messages, across 50 sessions at once", async () => {
    const everyone = Promise.withResolvers<void>();
    const { assay } = await openAgent({
      async script({ index, model, messages }) {
        if (index === 49) everyone.resolve();
        await within(everyone.promise, "every session to ask");
        return messages.length === 2 ? { toolCalls: [{ name: "list_dir" }] } : `${model} answers ${messages[1].text}`;
      },
    });
    const runs = Array.from({ length: 50 }, async (_, i) => {
      const seen: string[] = [];
      const hooks: Hook[] = [{ afterIteration: ({ messages }) => seen.push(messages[0].content) }];
      const { content, messages, usage } = await assay.run(`q${i}`, { sessionKey: `s${i}`, model: `m${i}`, hooks });
      assert.deepEqual(
        [content, seen, messages.length, usage.totalTokens],
        [`m${i} answers q${i}`, [`q${i}`, `q${i}`], 4, 30],
      );
    });
    await Promise.all(runs);
    assert.equal(assay.sessions.flush(), 50);
  });
});

describe("closing", () => {
  it("ends runs and kernels, twice over, and refuses new work", async () => {
    const { assay, server, print } = await openAgent({ script: never });
    const pid = await print("import os; print(os.getpid())");
    const runs = [assay.run("Go"), assay.run("Queued"), assay.run("Aside", { ephemeral: true })];
    await server.request(1);
    await Promise.all([assay.close(), assay.close()]);
    assert.deepEqual(
      (await Promise.all(runs)).map(({ stopReason }) => stopReason),
      Array(3).fill("cancelled"),
    );
    assert.equal(isRunning(pid), false);
    await assert.rejects(assay.execute("1"), /closed/);
  });

  it("does not swallow an error in the block", async () => {
    const { assay } = await openAgent();
    await assert.rejects(async () => {
      await using held = assay;
      throw new Error(`Mine: ${held.runtime.model}`);
    }, /Mine: scripted/);
  });

  it("lets the process exit", async () => {
    const opened = await openAgent({
      script: [cell("open('a', 'w').write('x'); host.exec_background('import time; time.sleep(600)')"), "Done."],
    });
    assert.equal(await startHost(opened, `await assay.run("Go"); await assay.close();`).exited(), 0);
    assert.deepEqual(
      opened.assay.provenance.generations().filter(({ endedReason }) => endedReason !== "closed"),
      [],
    );
  });
});
