import assert from "node:assert/strict";
import { openAgent, plans, startHost } from "../support/agents";
import type { Setup } from "../support/assay";
import { cell, never, type RecordedRequest, type Responder } from "../support/model-server";
import { within } from "../support/waiting";

const LOOP = "answers = []\nfor i in range(10):\n    answers.append(llm_query(f'doc {i}'))";
const ALL = JSON.stringify(Array.from({ length: 10 }, (_, i) => `DOC ${i}`)).replaceAll(",", ", ");
const SHOW = "import json; print(json.dumps(answers))";

/** Answers each prompt in capitals. `failing` gets `fault` the first time. `paid` lists what was answered. */
function counter(failing?: string, fault: Responder = () => ({ status: 400, message: "Flaky" })) {
  const paid: string[] = [];
  let failed = false;
  const answer = (request: RecordedRequest) => {
    if (request.last === failing && !failed) return ((failed = true), fault(request));
    paid.push(request.last);
    return request.last.toUpperCase();
  };
  return Object.assign(answer, { paid });
}

describe("sub-calls", () => {
  it("keeps a batch in order under the limit, and shows its progress", async () => {
    let open = 0;
    let most = 0;
    const full = Promise.withResolvers<void>();
    const script: Responder = async ({ last }) => {
      most = Math.max(most, ++open);
      if (open === 3) full.resolve();
      await within(full.promise, "all the requests at once");
      open -= 1;
      return last.toUpperCase();
    };
    const { print, until } = await openAgent({ script, config: { limits: { subCalls: 3 } } });
    assert.equal(await print(`answers = llm_query_batched([f'doc {i}' for i in range(10)])\n${SHOW}`), ALL);
    assert.equal(most, 3);
    await until("entry", ({ entry }) => entry.type === "cell" && entry.cell.subCalls?.finished === 10);
  });

  it("counts against the run's usage and budget", async () => {
    const model = counter();
    const { assay } = await openAgent({
      script: plans({ Go: [cell(LOOP)] }, model),
      config: { limits: { treeTokens: 60 } },
    });
    const { stopReason, usage, messages } = await assay.run("Go");
    assert.deepEqual([stopReason, usage.totalTokens, model.paid.length], ["budget", 60, 3]);
    assert.match(messages.at(-1)!.content, /RuntimeError.*treeTokens/);
  });

  it("stops with its cell", async () => {
    const { assay, server } = await openAgent({ script: never });
    const running = assay.execute("llm_query('slow')");
    const request = await server.request(0);
    await assay.kernels.interrupt();
    assert.deepEqual(
      [(await running).status, await within(request.closed, "the request to close")],
      ["interrupted", true],
    );
  });

  it("takes a model or a preset by name, and refuses bad arguments clearly", async () => {
    const config = { modelPresets: { small: { model: "tiny" } } };
    const { assay, print } = await openAgent({ script: ({ model }) => model, config });
    assert.equal(await print("print(host.llm('a'), host.llm('a', model='small'), host.llm([]))"), "scripted tiny []");
    assert.match((await assay.execute("host.llm(5)")).error!.message, /a str or a list of str/);
  });

  it("keeps a context of 100 MB from the model, and has it ready in a new kernel", async () => {
    const context = `${"hay ".repeat(25_000_000)}needle`;
    const { assay, server, print } = await openAgent({ script: [cell("print(context.index('needle'))"), "Found."] });
    await assay.run("Find it", { context });
    assert.match(server.requests[0].system, /a str of 100000006 characters/);
    assert.match(server.requests[1].last, /100000000/);
    assert.doesNotMatch(server.requests[1].text, /hay hay/);

    server.push("Noted.");
    await assay.run("And this", { context: { rows: [1, null] } });
    await assay.kernels.restart();
    assert.equal(await print("print(context)"), "{'rows': [1, None]}");
  });
});

describe("the journal", () => {
  async function failOnEighth(setup: Setup = {}) {
    const model = counter("doc 7");
    const opened = await openAgent({ script: model, ...setup });
    return { ...opened, paid: model.paid, failed: await opened.assay.execute(LOOP) };
  }

  it("tells the model how to resume, which costs ten calls in all", async () => {
    const { failed, print, paid } = await failOnEighth();
    assert.match(failed.note!, /line 3[^]*answers \(list, length 7\)[^]*7 sub-calls finished[^]*Resume/);
    assert.equal(await print(`for i in range(7, 10):\n    answers.append(llm_query(f'doc {i}'))\n${SHOW}`), ALL);
    assert.equal(paid.length, 10);
  });

  it("costs ten calls in all when the loop is run again, says what was saved, and then retires the answers", async () => {
    const { assay, print, paid } = await failOnEighth();
    const again = await assay.execute(`${LOOP}\n${SHOW}`);
    assert.deepEqual([again.stdout.trim(), paid.length], [ALL, 10]);
    assert.match(again.note!, /7 of its answers were reused.*105 tokens/);
    await print(LOOP);
    assert.equal(paid.length, 20);
  });

  it("keeps the finished part of a batch that fails", async () => {
    const model = counter("doc 7");
    const { assay, print } = await openAgent({ script: model });
    const batch = `answers = llm_query_batched([f'doc {i}' for i in range(10)])\n${SHOW}`;
    assert.match((await assay.execute(batch)).error!.message, /Sub-call 8 of 10 failed.*Flaky/);
    assert.deepEqual([await print(batch), model.paid.length], [ALL, 10]);
  });

  it("keeps what a failed batch never handed over, although its cell catches the error", async () => {
    const batch = "answers = llm_query_batched([f'doc {i}' for i in range(10)])";
    const caught = `try:\n    ${batch}\nexcept RuntimeError:\n    pass`;
    for (const cells of [[`${caught}\n${batch}`], [caught, batch]]) {
      const model = counter("doc 7");
      const { print } = await openAgent({ script: model });
      for (const code of cells) await print(code);
      assert.deepEqual([await print(SHOW), model.paid.length], [ALL, 10]);
      await print(batch);
      assert.equal(model.paid.length, 20);
    }
  });

  it("costs ten calls in all after os._exit", async () => {
    const model = counter();
    const { assay, print } = await openAgent({ script: model });
    assert.equal((await assay.execute(`import os\n${LOOP}\n    if i == 6: os._exit(1)`)).status, "crashed");
    assert.deepEqual([await print(`${LOOP}\n${SHOW}`), model.paid.length], [ALL, 10]);
  });

  it("costs ten calls in all after SIGKILL of the host", async () => {
    const model = counter("doc 7", never);
    const first = await openAgent({ script: plans({ Go: [cell(LOOP)] }, model) });
    await first.assay.close();
    const host = startHost(first, `await assay.run("Go")`);
    await first.server.request(({ last }) => last === "doc 7");
    await host.kill();
    const { print } = await openAgent(first);
    assert.deepEqual([await print(`${LOOP}\n${SHOW}`), model.paid.length], [ALL, 10]);
  });

  it("gives a program that was open all along the answers of one that was killed", async () => {
    const model = counter("doc 7", never);
    const opened = await openAgent({ script: plans({ Go: [cell(LOOP)] }, model) });
    const host = startHost(opened, `await assay.run("Go")`);
    await opened.server.request(({ last }) => last === "doc 7");
    await host.kill();
    assert.deepEqual([await opened.print(`${LOOP}\n${SHOW}`), model.paid.length], [ALL, 10]);
  });

  it("replays repeated samples only if their kernel died, each once and in order", async () => {
    let drawn = 0;
    const { assay, print } = await openAgent({ script: () => `${++drawn}` });
    const draw = (count: number) => `print(*[llm_query('roll') for _ in range(${count})])`;
    await assay.execute(`${draw(2)}\n1 / 0`);
    assert.equal(await print(draw(2)), "3 4");
    await assay.execute(`${draw(2)}\nimport os; os._exit(1)`);
    assert.equal(await print(draw(3)), "5 6 7");
  });

  it("is passed by with fresh, by another model or parameters, and by another session", async () => {
    const modelPresets = { warm: { model: "scripted", temperature: 1 }, other: { model: "other" } };
    const { print, paid } = await failOnEighth({ config: { modelPresets } });
    await print("host.llm('doc 0', fresh=True); host.llm('doc 1', model='warm'); host.llm('doc 2', model='other')");
    await print("llm_query('doc 3')", { sessionKey: "another" });
    await print("llm_query('doc 4')");
    assert.deepEqual(paid.slice(7), ["doc 0", "doc 1", "doc 2", "doc 3"]);
  });

  it("lets unused answers lapse when a later run completes", async () => {
    const { assay, print, paid } = await failOnEighth();
    await assay.run("Never mind");
    await print("llm_query('doc 0')");
    assert.deepEqual(paid.slice(7), ["Never mind", "doc 0"]);
  });

  it("reuses a child's result, unless its schema, shared values or environment differ", async () => {
    const { assay, server, print } = await openAgent({ script: () => cell("host.submit_output(7, [])") });
    const ask = (options = "") => `print(host.delegate('Task', share=['x']${options})['output'])`;
    await assay.execute(`x = 1\n${ask()}\n1 / 0`);
    await print(ask(", output_schema={'type': 'integer'}"));
    await print(`x = 2\n${ask()}`);
    await assay.environments.use("beta");
    await print(`x = 1\n${ask()}`);
    assert.equal(server.requests.length, 4);
    await assay.environments.use("alpha");
    assert.deepEqual([await print(`x = 1\n${ask()}`), server.requests.length], ["7", 4]);
  });

  it("does not count reused children against the session's limit", async () => {
    const { assay, server, print } = await openAgent({
      script: () => "Done",
      config: { limits: { childrenPerSession: 3 } },
    });
    await assay.execute("rlm_query_batched(['a', 'b'])\n1 / 0");
    assert.match((await assay.execute("rlm_query_batched(['a', 'b', 'c', 'd'])")).error!.message, /childrenPerSession/);
    await print("rlm_query_batched(['a', 'b', 'c'])");
    assert.equal(server.requests.length, 3);
  });

  it("stores no child that failed", async () => {
    const { assay, print } = await openAgent({ script: [{ status: 400, message: "Flaky" }, "Answer"] });
    assert.match((await assay.execute("rlm_query('Task')")).error!.message, /Flaky/);
    assert.equal(await print("print(rlm_query('Task'))"), "Answer");
  });
});
