import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { makeVenv } from "../support/environments";
import { untilEnded } from "../support/processes";
import { eventually } from "../support/waiting";
import { CLI, PLAIN, Project } from "./process";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

describe("assay mcp, with the official client", () => {
  const client = new Client({ name: "test", version: "1" });
  const protocolErrors: Error[] = [];
  let project: Project;

  before(async () => {
    project = await Project.create();
    project.configure({});
    client.onerror = (error) => protocolErrors.push(error);
    const args = [CLI, "mcp", "--workspace", project.workspace, "--env", "plain"];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env: project.variables }));
  });
  afterEach(() => assert.deepEqual(protocolErrors, []));
  after(() => client.close());

  async function call(name: string, args: Record<string, unknown> = {}, signal?: AbortSignal) {
    const result = (await client.callTool({ name, arguments: args }, undefined, { signal })) as CallToolResult;
    return { ...result, text: result.content.map((block) => (block.type === "text" ? block.text : "")).join("") };
  }
  const run = (code: string, signal?: AbortSignal) => call("run_cell", { code }, signal);

  it("keeps variables between cells and after an error, whatever the cells print", async () => {
    assert.equal((await run('import os; x = 21; _ = os.write(1, b"{not json\\n")')).text, "{not json");
    const failed = await run("1 / 0");
    assert.ok(failed.isError && failed.text.includes("ZeroDivisionError"));
    assert.equal((await run("x * 2")).text, "42");
    assert.match((await call("list_variables")).text, /"name":"x"/);
  });

  it("returns a figure as an image", async () => {
    const { content } = await run(
      `import base64\nclass P:\n  def _repr_png_(self): return base64.b64decode("${PIXEL}")\nP()`,
    );
    assert.deepEqual(content.at(-1), { type: "image", mimeType: "image/png", data: PIXEL });
  });

  it("interrupts a cell when the client cancels it", async () => {
    const stop = new AbortController();
    const running = run('import time; y = 1; open("started", "w").close(); time.sleep(600)', stop.signal);
    await eventually(() => existsSync(join(project.workspace, "started")));
    stop.abort();
    await assert.rejects(running);
    assert.match((await run("y")).text, /^1/);
  });

  it("gives a file's provenance and reproduces it", async () => {
    await call("restart_kernel");
    await run('with open("a.txt", "w") as f: f.write("2014")');
    assert.match((await call("list_artifacts")).text, /a\.txt/);
    const record = JSON.parse((await call("get_provenance", { path: "a.txt" })).text);
    assert.equal(record.environment.interpreter, PLAIN.interpreter);
    assert.equal((await call("reproduce", { path: "a.txt" })).structuredContent?.verdict, "identical");
    assert.equal((await call("get_provenance", { path: "absent" })).isError, true);

    writeFileSync(join(project.workspace, "raw.txt"), "1");
    await run('with open("b.txt", "w") as f: f.write(open("raw.txt").read())');
    writeFileSync(join(project.workspace, "raw.txt"), "22");
    const [made] = JSON.parse((await call("get_provenance", { path: "raw.txt" })).text).dependents;
    assert.deepEqual([record.state, made.path, made.state], ["current", "b.txt", "stale"]);
  });

  it("lists environments, and switches only to one that exists", async () => {
    assert.match((await call("list_environments")).text, /"name":"plain"/);
    assert.match((await call("use_environment", { name: "absent" })).text, /unknown environment/);
    const { interpreter } = makeVenv();
    await call("use_environment", { name: interpreter });
    assert.ok((await run("import sys; print(sys.executable)")).text.includes(interpreter));
  });

  it("ends its kernel when the client leaves", async () => {
    const pid = Number.parseInt((await run("import os; os.getpid()")).text);
    assert.ok(pid > 0);
    await client.close();
    await untilEnded(pid);
  });
});
