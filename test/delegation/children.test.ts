import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { JsonSchema } from "../../src/core/agent/assignment";
import { compileSchema } from "../../src/core/agent/host/output-schema";
import { gate, openAgent, plans, SESSION } from "../support/agents";
import { makeVenv } from "../support/environments";
import { cell, never } from "../support/model-server";
import { isRunning } from "../support/processes";
import { eventually } from "../support/waiting";

const json = (expression: string) => `import json; print(json.dumps(${expression}))`;

describe("delegation", () => {
  it("gives a child its own transcript and kernel, and the parent its result", async () => {
    const child = cell("open('made.txt', 'w').write('x')\nhost.submit_output('secret' in globals(), ['looked'])");
    const { assay, server, print, client } = await openAgent({ script: [child] });
    const result = JSON.parse(await print(`secret = 1\n${json("host.delegate('Look', name='scout')")}`));
    const [root, own] = assay.provenance.generations();
    assert.deepEqual(
      { ...result, artifacts: result.artifacts.map(({ path }: { path: string }) => path) },
      {
        child_id: own.agentId,
        name: "scout",
        stop_reason: "submitted",
        output: false,
        completion_bullets: ["looked"],
        artifacts: ["made.txt"],
        usage: { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 },
        error: null,
        environment: {
          python: own.environment.interpreter,
          env_root: own.environment.environmentRoot,
          env_name: "alpha",
          r_env: null,
        },
      },
    );
    assert.deepEqual([own.parentAgentId, own.endedReason, root.endedReason], [root.agentId, "closed", null]);
    assert.deepEqual(
      server.requests[0].messages.slice(1).map(({ text }) => text),
      ["Look"],
    );
    assert.equal(assay.sessions.get(SESSION)!.messages.length, 1);
    assert.equal((await client.request("session/view", { sessionKey: SESSION })).usage.totalTokens, 15);
  });

  it("finishes 48 children in order under a cap of 8 kernels, with every generation closed", async () => {
    const { assay, events, print } = await openAgent({ script: ({ last }) => cell(`host.submit_output(${last}, [])`) });
    const outputs = await print(json("[r['output'] for r in host.delegate([str(i) for i in range(48)])]"));
    assert.deepEqual(JSON.parse(outputs), [...Array(48).keys()]);
    let live = 0;
    let most = 0;
    for (const event of events) {
      if (event.type === "generation" && event.generation.parentAgentId)
        most = Math.max(most, (live += event.generation.endedAt ? -1 : 1));
    }
    assert.ok(most > 1 && most <= 8, `${most} kernels at once`);
    assert.deepEqual(
      assay.provenance
        .generations()
        .slice(1)
        .map(({ endedReason }) => endedReason),
      Array(48).fill("closed"),
    );
  });

  it("cannot deadlock when parents wait on children past the cap", async () => {
    const pass = (task: string) => [cell(`host.submit_output(rlm_query_batched(['${task}'] * 2), [])`)];
    const script = plans({ Upper: pass("Lower"), Lower: pass("Leaf"), Leaf: ["leaf"] });
    const { print } = await openAgent({ script, config: { limits: { liveKernels: 1 } } });
    assert.equal((await print("print(rlm_query_batched(['Upper'] * 2))")).match(/leaf/g)!.length, 8);
  });

  it("shows a child its schema, and refuses an output or an answer that does not fit", async () => {
    const script = [
      cell("host.submit_output({'n': 'three'}, [])"),
      "It is three.",
      cell("host.submit_output({'n': 3}, [])"),
    ];
    const { assay, server, print } = await openAgent({ script });
    const schema = "{'type': 'object', 'properties': {'n': {'type': 'integer'}}, 'required': ['n']}";
    assert.equal(await print(`print(host.delegate('Count', output_schema=${schema})['output'])`), "{'n': 3}");
    assert.match(server.requests[0].system, /"required":\["n"\]/);
    assert.match(server.requests[1].last, /RuntimeError.*output\/n must be integer/);
    assert.match(server.requests[2].last, /submit_output/);
    assert.match(
      (await assay.execute("host.delegate('x', output_schema={'type': 'nope'})")).error!.message,
      /not a valid JSON Schema/,
    );
  });

  (process.platform === "linux" ? it : it.skip)(
    "imports what shared variables need before a child asks, and only while one runs",
    async () => {
      const sklearn = "import os\nopen('importers', 'a').write(f'{os.getpid()} ')\nclass Model: pass";
      const held = gate(cell("host.submit_output(type(rows).__name__)"));
      const { print, workspace } = await openAgent({
        env: makeVenv(undefined, { "sklearn.py": sklearn }).interpreter,
        script: plans({ a: [held] }),
      });
      const importers = () => readFileSync(join(workspace, "importers"), "utf8").trim().split(" ");
      await print("import sklearn\nrows = sklearn.Model()");
      const output = print("print(host.delegate('a', share=['rows'])['output'])");
      await eventually(() => importers().length === 2);
      held.release();
      assert.equal(await output, "Model");
      assert.equal(importers().length, 2);
      await eventually(() => !isRunning(importers()[1]));
    },
  );

  it("shares variables without a prompt, and keeps a child's changes its own", async () => {
    const { assay, server, print } = await openAgent({
      script: () => cell("rows.append(0)\nhost.submit_output(len(rows), [])"),
    });
    const shared =
      "rows = [987654321]\nprint([r['output'] for r in host.delegate(['a', 'b'], share=['rows'])], len(rows))";
    assert.equal(await print(shared), "[2, 2] 1");
    assert.doesNotMatch(server.requests[0].text, /987654321/);
    assert.deepEqual(assay.provenance.generations()[1].origin!.names, ["rows"]);
    assert.match((await assay.execute("host.delegate('a', share=['absent'])")).error!.message, /absent/);
  });

  it("makes one child's failure or crash its own result", async () => {
    const script = plans({
      Fail: [{ status: 400, message: "Bad day" }],
      Crash: [cell("import os; os._exit(1)")],
      Work: ["Worked."],
    });
    const { assay, print } = await openAgent({ script });
    const delegate = "host.delegate(['Fail', {'request': 'Crash', 'max_turns': 1}, 'Work'])";
    const [failed, crashed, worked] = JSON.parse(await print(json(delegate)));
    assert.deepEqual([failed.stop_reason, crashed.stop_reason, worked.output], ["error", "max_turns", "Worked."]);
    assert.match(failed.error, /Bad day/);
    assert.equal(assay.provenance.generations()[1].endedReason, "crashed");
  });

  it("names the limit that refuses, and starts no child", async () => {
    const script = plans({ Deeper: [cell("host.delegate('Deeper')"), ({ last }) => last], Work: ["Worked."] });
    const { assay, print } = await openAgent({
      script,
      config: { limits: { childrenPerCall: 2, depth: 1, childrenPerSession: 2 } },
    });
    const refusal = async (code: string) => (await assay.execute(code)).error!;
    assert.match((await refusal("host.delegate(['Work'] * 3)")).message, /childrenPerCall is 2/);
    assert.match(await print("print(rlm_query('Deeper'))"), /RuntimeError.*limits\.depth is 1/);
    assert.match((await refusal("host.delegate(['Work'] * 2)")).message, /childrenPerSession is 2/);
    assert.equal(await print("print(len(host.children()))"), "1");
  });

  it("holds the whole tree to one budget", async () => {
    const script = plans({
      Go: [cell("print(host.delegate('Spend')['stop_reason'])")],
      Spend: [cell("1"), cell("2"), cell("3")],
    });
    const { assay } = await openAgent({ script, config: { limits: { treeTokens: 45 } } });
    const { stopReason, usage, messages } = await assay.run("Go");
    assert.deepEqual([stopReason, usage.totalTokens], ["budget", 45]);
    assert.match(messages.at(-1)!.content, /budget/);
  });

  it("keeps the budget of a tree that is still at work, across runs and a switch", async () => {
    const slow = gate("Done.");
    const script = plans({ Slow: [slow], Quick: ["Done."] });
    const { assay, print } = await openAgent({ script, config: { limits: { treeTokens: 30 } } });
    await print("slow = host.delegate('Slow', wait=False); host.delegate('Quick')");
    await slow.asked();
    await assay.environments.use("beta");
    const { error } = await assay.execute("host.delegate('Quick'); host.delegate('Quick')");
    assert.match(error?.message ?? "", /treeTokens/);
    slow.release();
    await print("host.collect()");
    await print("host.delegate('Quick')");
  });

  it("reads a schema of either draft, and names what does not fit", async () => {
    const reason = async (schema: JsonSchema, output: unknown) => (await compileSchema(schema))(output) ?? "";
    assert.match(await reason({ prefixItems: [{ type: "integer" }] }, ["a"]), /output\/0 must be integer/);
    assert.match(await reason({ items: [{ type: "integer" }] }, ["a"]), /output\/0 must be integer/);
    assert.match(await reason({ additionalProperties: false }, { stray: 1 }), /stray/);
    assert.match(await reason({ enum: ["wet", "dry"] }, "damp"), /wet.*dry/);
  });

  it("tells the child of a typed cell what the memory and the workspace hold now", async () => {
    const { assay, server, print } = await openAgent({ script: () => "Done." });
    await print("host.delegate('First')");
    assay.memory.write("Rain is in mm.");
    await print("host.delegate('Second')");
    assert.match(server.requests[1].system, /Rain is in mm/);
  });

  it("lists, steers, stops and collects children that were not waited for", async () => {
    const first = gate("Unsteered.");
    const { assay, server, print } = await openAgent({
      script: plans({ Steered: [first], Stuck: [never], Turn: ["Turned."] }),
    });
    await print("a, b = host.delegate(['Steered', 'Stuck'], wait=False)");
    await Promise.all([server.request(0), server.request(1)]);
    assert.equal(
      await print("print([c['status'] for c in host.children()], host.collect(a, timeout=0)['stop_reason'])"),
      "['running', 'running'] None",
    );
    await print("host.send_message(a, 'Turn left')\nhost.stop_child(b)");
    first.release();
    assert.equal(
      await print("print([(r['stop_reason'], r['output']) for r in host.collect()])"),
      "[('completed', 'Turned.'), ('cancelled', None)]",
    );
    assert.match((await assay.execute("host.send_message(a, 'Late')")).error!.message, /has ended/);
    assert.match((await assay.execute("host.collect(['nobody'])")).error!.message, /unknown child/);
  });

  it("ends the whole tree at Stop, with no process left", async () => {
    const sleep = "import time; print('asleep', flush=True); time.sleep(60)";
    const script = plans({
      Go: [cell("host.delegate(['Middle', 'Middle', 'Middle'])")],
      Middle: [cell(`host.exec_background("import time; time.sleep(60)")\nhost.delegate('Sleep')`)],
      Sleep: [cell(sleep)],
    });
    const { assay, core, until } = await openAgent({ script, config: { limits: { liveKernels: 2 } } });
    const run = await assay.runStreamed("Go");
    await until("cell.output");
    await run.cancel();
    const below = assay.provenance.generations().slice(1);
    assert.ok(below.length >= 2);
    assert.deepEqual(
      below.filter(({ endedAt, placement }) => !endedAt || isRunning(placement.pid)),
      [],
    );
    assert.deepEqual(
      [...new Set(core.services.store.children.ofSession(SESSION).map(({ stopReason }) => stopReason))],
      ["cancelled"],
    );
  });

  it("reopens a finished child, and its result, after a reload", async () => {
    const first = await openAgent({ script: [cell("print('working')"), "Worked."] });
    const agentId = await first.print("print(host.delegate('Work')['child_id'])");
    await first.assay.close();
    const { client, print } = await openAgent(first);
    const { entries, child, running } = await client.request("session/view", { sessionKey: SESSION, agentId });
    assert.deepEqual(
      [entries.map(({ type }) => type), child!.turns, running],
      [["user", "cell", "assistant"], 2, false],
    );
    assert.equal(await print(`print(host.collect('${agentId}')['output'])`), "Worked.");
  });
});

describe("background cells", () => {
  it("run in a kernel of their own while the session goes on, until they are interrupted", async () => {
    const { assay, print, until } = await openAgent();
    const code = "import time; print('secret' in globals(), flush=True); time.sleep(60)";
    const id = await print(`secret = 1\njob = host.exec_background(${JSON.stringify(code)})\nprint(job)`);
    await until("cell.output", ({ cellId }) => cellId === id);
    assert.equal(
      await print("peek = host.exec_peek(job); print(peek['status'], peek['stdout'].strip(), peek['error'])"),
      "running False None",
    );
    assert.equal(await print("host.exec_interrupt(job); print(host.exec_peek(job)['status'])"), "interrupted");
    assert.deepEqual(
      assay.provenance.generations().map(({ role, endedReason }) => [role, endedReason]),
      [
        ["foreground", null],
        ["background", "closed"],
      ],
    );
  });

  it("can be stopped by the user, are capped, and are reported to the model when they end", async () => {
    const { assay, client, server, print, until } = await openAgent({
      script: ["Noted."],
      config: { limits: { liveKernels: 1 } },
    });
    const id = await print("print(host.exec_background('import time; time.sleep(60)'))");
    assert.match((await assay.execute("host.exec_background('1')")).error!.message, /liveKernels/);
    await client.request("cell/stop", { sessionKey: SESSION, cellId: id });
    await until(
      "entry",
      ({ entry }) => entry.id === id && entry.type === "cell" && entry.cell.status === "interrupted",
    );
    await assay.run("Any news?");
    assert.match(server.requests[0].text, /background cell ended \(interrupted\)/);
  });
});
