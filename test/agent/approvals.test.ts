import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { ApprovalDecision, ApprovalRequest } from "../../src/sdk/index";
import { Assay } from "../support/built";
import { alpha, openAgent, plans, SESSION } from "../support/agents";
import { cell, type Script } from "../support/model-server";

const write = (path: string) => ({ toolCalls: [{ name: "write_file", arguments: { path, content: "new" } }] });

async function withApprover(script: Script, ...decisions: ApprovalDecision[]) {
  const opened = await openAgent({ script });
  const asked: ApprovalRequest[] = [];
  const approve = (request: ApprovalRequest) => decisions[asked.push(request) - 1];
  const assay = await Assay.fromConfig(opened.configPath, {
    workspace: opened.workspace,
    env: alpha.interpreter,
    approve,
  });
  return { ...opened, assay, asked, [Symbol.asyncDispose]: () => assay.close() };
}

describe("approvals", () => {
  it("asks by default, and runs nothing that is denied", async () => {
    await using opened = await withApprover(
      [cell("open('a', 'w')"), write("b"), cell("open('c', 'w')"), "Done."],
      "deny",
      "deny",
      "once",
    );
    const { assay, asked, server, workspace } = opened;
    await assay.run("Go");
    assert.deepEqual(asked[0], {
      sessionKey: SESSION,
      agentId: assay.provenance.generations()[0].agentId,
      name: "run_cell",
      arguments: { code: "open('a', 'w')", language: "python" },
    });
    assert.deepEqual(
      ["a", "b", "c"].map((name) => existsSync(join(workspace, name))),
      [false, false, true],
    );
    assert.match(server.requests[1].last, /declined/);
  });

  it("remembers a grant for its own session only, and never asks for reading or typed code", async () => {
    const script = [cell("1"), cell("2"), "Done.", { toolCalls: [{ name: "list_dir" }] }, cell("3"), "Done."];
    await using opened = await withApprover(script, "session", "once");
    await opened.assay.execute("0");
    await opened.assay.run("Go");
    await opened.assay.run("Go", { sessionKey: "other" });
    assert.deepEqual(
      opened.asked.map(({ arguments: args }) => args.code),
      ["1", "3"],
    );
  });

  it("denies when there is nobody to ask, and names the option", async () => {
    const { assay, server } = await openAgent({ approval: "ask", script: [cell("1"), "I may not."] });
    await assay.run("Go");
    assert.match(server.requests[1].last, /denied[^]*--approval/);
    assert.deepEqual(assay.provenance.generations(), []);
  });

  it("brings a child's request to the root", async () => {
    const script = plans({ Go: [cell("host.delegate('Help', name='helper')"), "Done."], Help: [cell("2"), "Helped."] });
    const { client, approvals, until } = await openAgent({ script, approval: "ask", approver: "interactive" });
    const run = client.request("session/send", { sessionKey: SESSION, text: "Go" });
    approvals.answer((await until("approval.requested")).approval.approvalId, { decision: "once" });
    const { approval } = await until("approval.requested", (event) => event.approval.childName === "helper");
    assert.deepEqual((await client.request("session/view", { sessionKey: SESSION })).approvals, [approval]);
    approvals.answer(approval.approvalId, { decision: "once" });
    await run;
  });

  it("runs a cell as the user edited it, and tells the model", async () => {
    const { client, approvals, server, until } = await openAgent({
      script: [cell("print(1)"), "Done."],
      approval: "ask",
      approver: "interactive",
    });
    const run = client.request("session/send", { sessionKey: SESSION, text: "Go" });
    approvals.answer((await until("approval.requested")).approval.approvalId, {
      decision: "once",
      code: "print(6 * 7)",
    });
    await run;
    assert.match(server.requests[1].last, /42[^]*edited[^]*6 \* 7/);
  });

  it("shows a write as a change first, and withdraws the request at Stop", async () => {
    const setup = {
      script: [write("a.txt")],
      files: { "a.txt": "old" },
      approval: "ask",
      approver: "interactive",
    } as const;
    const { client, workspace, until } = await openAgent({ ...setup, script: [...setup.script] });
    const run = client.request("session/send", { sessionKey: SESSION, text: "Go" });
    const { change } = (await until("approval.requested")).approval;
    assert.deepEqual([change!.before, change!.after], ["old", "new"]);
    await client.request("session/stop", { sessionKey: SESSION });
    await run;
    assert.deepEqual((await client.request("session/view", { sessionKey: SESSION })).approvals, []);
    assert.equal(readFileSync(join(workspace, "a.txt"), "utf8"), "old");
  });

  it("asks for a cell after all when the mode becomes ask while it waits for its kernel", async () => {
    const { assay, core } = await openAgent({ script: [cell("print('ran')"), "Denied."] });
    core.workspace.subscribe(({ type }) => type === "generation" && core.configure({ approval: "ask" }));
    const { messages } = await assay.run("Go");
    assert.match(messages[2].content, /Cell result: denied/);
  });

  it("runs nothing in an untrusted workspace", async () => {
    const { assay, server } = await openAgent({ trusted: () => false });
    await assert.rejects(assay.execute("1"), /not trusted/);
    await assert.rejects(assay.run("Go"), /not trusted/);
    assert.deepEqual([server.requests, assay.provenance.generations()], [[], []]);
  });
});
