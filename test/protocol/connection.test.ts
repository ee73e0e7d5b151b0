import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import type { ClientOptions } from "../../src/client/client";
import type { ConversationView } from "../../src/protocol/conversation";
import type { AssayEvent } from "../../src/protocol/events";
import type { Sequenced } from "../../src/protocol/requests";
import { applyEvent } from "../../src/protocol/view-reducer";
import { gate, openAgent, plans, SESSION } from "../support/agents";
import { AssayError, internals } from "../support/built";
import { cell } from "../support/model-server";
import { eventually } from "../support/waiting";

const address = { sessionKey: SESSION };
const python = (code: string) => ({ ...address, code, language: "python" as const });

/** JSON leaves out a field that is undefined, which means the same. Any other change is a loss. */
function defined(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(defined);
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => (item === undefined ? [] : [[key, defined(item)]])),
  );
}

describe("the connection", () => {
  it("carries every event of a run whole, numbered without a gap, and ahead of the answer", async () => {
    const work = "open('n.txt', 'w').write('é\\u2028😀'); print('a\\x00b'); host.delegate('Count')";
    const script = plans({ Go: [cell(work), { reasoning: "Hm.", text: "Done." }], Count: [cell("print(1)"), "One."] });
    const { client, core } = await openAgent({ script });
    const [emitted, received]: Sequenced<AssayEvent>[][] = [[], []];
    core.workspace.subscribe((event, seq) => emitted.push({ ...structuredClone(event), seq }));
    client.subscribe((event) => received.push(event));
    await client.request("session/send", { ...address, text: "Go" });

    assert.deepEqual(received, defined(emitted));
    assert.deepEqual(
      received.map(({ seq }) => seq),
      received.map((_, index) => index + 1),
    );
    for (const type of ["text.delta", "cell.output", "child", "generation", "artifacts.changed", "run.ended"]) {
      assert.ok(
        received.some((event) => event.type === type),
        `No ${type} arrived`,
      );
    }
  });

  it("gives the same records as the SDK, and no object of the server's", async () => {
    const { assay, client, core } = await openAgent({ files: { "in.txt": "3" } });
    await client.request("cell/run", python("open('out.txt', 'w').write(open('in.txt').read())"));
    const path = "out.txt";
    assert.deepEqual(await client.request("artifact/record", { path }), defined(await assay.provenance.of(path)));
    assert.deepEqual(await client.request("artifact/plan", { path }), defined(await assay.provenance.plan(path)));
    assert.deepEqual(
      (await client.request("artifact/status", { paths: ["in.txt", path] })).map((row) => row?.version),
      [undefined, 1],
    );

    const { generation } = core.sessions.get(SESSION).root.runner.kernels.python.kernel!;
    const [listed] = (await client.request("kernel/list", address)).kernels;
    assert.deepEqual(listed.generation, defined(generation));
    assert.notEqual(listed.generation, generation);
  });

  it("keeps an error's class, code, message and remedy", async () => {
    const { assay, client } = await openAgent();
    const direct = await assay.environments.use("nowhere").catch((error) => error);
    const sent = await client.request("environment/resolve", { nameOrPath: "nowhere" }).catch((error) => error);
    assert.ok(sent instanceof AssayError);
    assert.deepEqual(
      [sent.code, sent.message, sent.remedy],
      ["usage.unknown-environment", direct.message, direct.remedy],
    );
    assert.ok(direct.remedy);
  });

  it("interrupts a cell when its request is cancelled, and runs none that was cancelled before", async () => {
    const { client, until, print } = await openAgent();
    const stop = new AbortController();
    const running = client.request(
      "cell/run",
      python("import time; x = 1; print('on', flush=True); time.sleep(600)"),
      stop,
    );
    await until("cell.output");
    stop.abort();
    assert.equal((await running).status, "interrupted");
    await assert.rejects(client.request("cell/run", python("x = 2"), stop), { name: "AbortError" });
    assert.equal(await print("print(x)"), "1");
  });

  it("reports progress before the result, and rejects with the caller's own reason when cancelled", async () => {
    const { client, print } = await openAgent();
    await print("n = 6");
    await print("open('n.txt', 'w').write(str(n))");
    const steps: number[] = [];
    const onProgress = ({ done }: { done: number }) => void steps.push(done);
    const { verdict } = await client.request("artifact/reproduce", { path: "n.txt" }, { onProgress });
    assert.deepEqual([verdict, steps], ["identical", [0, 1]]);

    const stop = new AbortController();
    const reason = new Error("Enough");
    const options = { signal: stop.signal, onProgress: () => stop.abort(reason) };
    await assert.rejects(client.request("artifact/reproduce", { path: "n.txt" }, options), (error) => error === reason);
  });

  it("rejects open requests with a remedy when it ends, and lets the run go on", async () => {
    const reply = gate("Still here.");
    const { assay, client } = await openAgent({ script: [reply] });
    const sent = client.request("session/send", { ...address, text: "Go" });
    await reply.asked();
    client.close();
    await assert.rejects(sent, { code: "server.connection", remedy: /Reload the window/ });
    reply.release();
    await eventually(() => assay.sessions.get(SESSION)?.messages.at(-1)?.content === "Still here.");
  });
});

describe("following a conversation", () => {
  it("misses and doubles no event, at whichever moment it begins", async () => {
    const words = Array.from({ length: 60 }, (_, index) => `w${index} `);
    const finish = Promise.withResolvers<void>();
    async function* text() {
      for (const word of words) yield (await setImmediate(), word);
      await finish.promise;
    }
    const { client, core } = await openAgent({ script: [{ text: text() }] });
    const views: ConversationView[] = [];
    const faults: unknown[] = [];
    let followers = 0;
    const follow = (index = followers++) =>
      internals.followConversation(client, address, {
        onView: (view) => (views[index] = view),
        onEvent: (event) => (views[index] = applyEvent(views[index], event)),
        onError: (error) => faults.push(error),
      });
    // Begun at the server's own pace, so that events are on their way while each view is read.
    const enough = core.workspace.subscribe(() => follow());
    const sent = client.request("session/send", { ...address, text: "Go" });

    const shown = ({ entries }: ConversationView) => entries.map((entry) => ("text" in entry ? entry.text.trim() : ""));
    await eventually(() => views[0] && shown(views[0]).at(-1)?.includes("w59"));
    enough();
    await client.caughtUp();
    assert.ok(followers > 30, `Only ${followers} began`);
    assert.deepEqual(views.map(shown), Array(followers).fill(["Go", words.join("").trim()]));

    finish.resolve();
    await sent;
    const last = await client.request("session/view", address);
    const comparable = (view: ConversationView) => defined({ ...view, title: "", seq: 0 });
    for (const view of views) assert.deepEqual(comparable(view), comparable(last));
    assert.deepEqual(faults, []);
  });

  it("reads the view again when the transcript is replaced, and says so when there is none", async () => {
    const { assay, client } = await openAgent({ script: ["Hello."] });
    await assay.run("Hi");
    const heard: unknown[] = [];
    const listener = {
      onView: ({ entries }: ConversationView) => heard.push(entries.length),
      onEvent() {},
      onError: (error: unknown) => heard.push((error as { code: string }).code),
    };
    internals.followConversation(client, address, listener);
    await eventually(() => heard.length === 1);
    await assay.sessions.clear(SESSION);
    await eventually(() => heard.length === 2);
    internals.followConversation(client, { ...address, agentId: "gone" }, listener);
    await eventually(() => heard.length === 3);
    assert.deepEqual(heard, [2, 0, "usage.unknown-child"]);
  });
});

describe("requests to a client", () => {
  const model = { id: "m", label: "M", destination: "the editor", contextWindowTokens: 100_000 };
  const withModel = (reply: NonNullable<ClientOptions["handlers"]>["editorModel/reply"]) =>
    openAgent({
      model: "github-copilot/m",
      handlers: { "editorModel/list": () => [model], "editorModel/reply": reply },
    });

  it("stream a reply from the editor's model", async () => {
    const { assay } = await withModel(({ messages }, { report }) => {
      for (const delta of ["You said ", messages.at(-1)!.text]) report({ type: "text", delta });
    });
    assert.equal((await assay.run("Hi")).content, "You said Hi");
  });

  it("cancel that reply with the run, and keep the editor's own error", async () => {
    const stop = new AbortController();
    let cancelled = false;
    const { assay } = await withModel(async (_, { signal }) => {
      if (stop.signal.aborted) throw new AssayError("model.auth", "Not allowed.", { remedy: "Allow it." });
      signal.addEventListener("abort", () => (cancelled = true));
      stop.abort();
      await eventually(() => cancelled);
    });
    assert.equal((await assay.run("Hi", { signal: stop.signal })).stopReason, "cancelled");
    await eventually(() => cancelled);
    await assert.rejects(assay.run("Again"), (error: Error) => (error.cause as { code: string }).code === "model.auth");
  });

  it("withdraw an approval that a change of mode has made needless", async () => {
    let withdrawn: AbortSignal | undefined;
    const approver = (_: unknown, signal: AbortSignal) => ((withdrawn = signal), new Promise<never>(() => {}));
    const { assay, client } = await openAgent({ approval: "ask", approver, script: [cell("1"), "Ran."] });
    const run = assay.run("Go");
    await eventually(() => withdrawn);
    await client.request("client/configure", { approval: "auto" });
    assert.equal((await run).content, "Ran.");
    await eventually(() => withdrawn?.aborted);
  });

  it("ask for trust again when told to", async () => {
    let trusted = false;
    const { client } = await openAgent({ trusted: () => trusted });
    const read = () => client.request("cell/run", python("print(4)"));
    await assert.rejects(read(), { code: "usage.untrusted" });
    trusted = true;
    await client.request("client/trustChanged", {});
    assert.equal((await read()).stdout, "4\n");
  });
});
