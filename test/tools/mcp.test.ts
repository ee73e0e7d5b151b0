import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createServer } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import type { McpServerSettings } from "../../src/core/config/config";
import { McpServers } from "../../src/core/tools/mcp/servers";
import { temporaryFolder } from "../support/folders";
import { untilEnded } from "../support/processes";
import { REPOSITORY } from "../support/toolchain";
import { call, NEVER, recordingLog, setVariables } from "./calling";
import { serve } from "./loopback";

const node = (...args: string[]) => ({ command: process.execPath, args, startTimeoutSeconds: 50 });
const REFERENCE = node(join(REPOSITORY, "node_modules/@modelcontextprotocol/server-everything/dist/index.js"), "stdio");
const awkward = (...args: string[]) => node(join(import.meta.dirname, "fixtures", "awkward-server.mjs"), ...args);

let servers: McpServers;

function configure(settings: Record<string, McpServerSettings>) {
  servers = new McpServers({ servers: () => settings, workspace: temporaryFolder(), log: recordingLog() });
}

const ask = (server: string, tool: string, args = {}) => servers.call(server, tool, args, NEVER);
const pidsOf = async (server: string) => JSON.parse((await ask(server, "pids")) as string) as number[];

async function offered() {
  const { tools, warnings } = await servers.tools(NEVER);
  return { names: tools.map(({ name }) => name), warnings };
}

/** The reference server's own HTTP entry point listens on every interface, so it is served on loopback here. */
async function referenceOverHttp() {
  const sessions = new Map<string, StreamableHTTPServerTransport>();
  const site = await serve(async (request, response) => {
    if (request.headers.authorization !== "Bearer k") return void response.writeHead(401).end();
    const id = request.headers["mcp-session-id"] as string | undefined;
    if (id)
      return sessions.has(id) ? sessions.get(id)!.handleRequest(request, response) : response.writeHead(404).end();
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: (id) => void sessions.delete(id),
    });
    await createServer().server.connect(transport);
    await transport.handleRequest(request, response);
  });
  const url = `http://127.0.0.1:${site.port}/mcp`;
  return { ...site, sessions, settings: { url, headers: { authorization: "Bearer k" }, startTimeoutSeconds: 50 } };
}

async function usesTheReferenceServer() {
  const { tools, warnings } = await servers.tools(NEVER);
  assert.deepEqual(warnings, []);
  const named = (name: string) => tools.find((tool) => tool.name === servers.nameOf("ref", name))!;
  assert.equal(named("echo").effect, "external");
  assert.deepEqual(named("get-sum").parameters.required, ["a", "b"]);
  assert.equal((await call(named("echo"), { message: "数\u2028据" })).text, "Echo: 数\u2028据");
  assert.equal((await call(named("get-tiny-image"), {})).images?.[0].mimeType, "image/png");
  await assert.rejects(call(named("get-sum"), { a: "one" }), { code: "mcp.tool" });

  const message = "x".repeat(100_000);
  assert.match((await call(named("echo"), { message })).text, /x… \[80006 more characters\]\n.*host\.mcp\.call/);
  assert.equal(await ask("ref", "echo", { message }), `Echo: ${message}`);
  const weather = (await ask("ref", "get-structured-content", { location: "Chicago" })) as { temperature: unknown };
  assert.equal(typeof weather.temperature, "number");
  await assert.rejects(ask("ref", "absent"), /absent/);
}

describe("the MCP client", () => {
  afterEach(() => servers.close());

  it("uses the reference server over stdio, which gets its own variables and no key", async () => {
    setVariables({ OPENAI_API_KEY: "sk-test" });
    configure({ ref: { ...REFERENCE, env: { GIVEN: "yes" } } });
    await usesTheReferenceServer();
    const variables = JSON.parse((await ask("ref", "get-env")) as string);
    assert.deepEqual([variables.GIVEN, variables.OPENAI_API_KEY], ["yes", undefined]);
  });

  it("uses the reference server over streamable HTTP, and ends its session", async () => {
    using site = await referenceOverHttp();
    configure({ ref: site.settings });
    await usesTheReferenceServer();
    assert.equal(site.sessions.size, 1);
    await servers.close();
    assert.equal(site.sessions.size, 0);
  });

  it("opens a new session when the server has forgotten the old one", async () => {
    using site = await referenceOverHttp();
    configure({ ref: site.settings });
    await offered();
    site.sessions.clear();
    assert.equal(await ask("ref", "echo", { message: "again" }), "Echo: again");
  });

  it("warns once of each dead server, with the reason, and keeps the others", async () => {
    using site = await referenceOverHttp();
    configure({
      exits: awkward("dead"),
      missing: { command: join(temporaryFolder(), "absent") },
      locked: { ...site.settings, headers: {} },
      off: { ...awkward("dead"), disabled: true },
      good: awkward(),
    });
    const { names, warnings } = await offered();
    assert.equal(names.length, 5);
    assert.equal(warnings.length, 3);
    assert.match(warnings[0], /"exits".*exit code 3: No licence found.*tools\.mcpServers\.exits/);
    assert.match(warnings[1], /"missing" is not available/);
    assert.match(warnings[2], /"locked".*HTTP 401/);
    assert.deepEqual(await offered(), { names, warnings: [] });
    await assert.rejects(ask("exits", "pids"), /No licence found/);
    await assert.rejects(ask("off", "pids"), /unknown MCP server.*exits, missing, locked, good/);
  });

  it("goes on without a slow server, and offers its tools once it has started", async () => {
    using silent = await serve(() => undefined);
    const gate = join(temporaryFolder(), "gate");
    configure({
      slow: { ...awkward("slow", gate), startTimeoutSeconds: 0.05 },
      silent: { url: `http://127.0.0.1:${silent.port}/`, startTimeoutSeconds: 0.05 },
    });
    const { names, warnings } = await offered();
    assert.deepEqual([names, warnings.filter((warning) => /has not started/.test(warning)).length], [[], 2]);
    assert.deepEqual(await offered(), { names: [], warnings: [] });
    writeFileSync(gate, "");
    await pidsOf("slow");
    assert.equal((await offered()).names.length, 5);
  });

  it("reads every page of tools, also when the pages go round, and follows a change", async () => {
    configure({ a: awkward("circular") });
    const expected = ["pids", "crash", "hang", "grow", "cancelled"].map((name) => `mcp__a__${name}`);
    assert.deepEqual((await offered()).names, expected);
    await ask("a", "grow");
    assert.deepEqual((await offered()).names, [...expected, "mcp__a__grown"]);
  });

  it("does not let one long list crowd out another server", async () => {
    configure({ long: awkward("long"), short: awkward() });
    const { names, warnings } = await offered();
    assert.ok(names.length === 112 && names.includes("mcp__short__cancelled"));
    assert.match(warnings[0], /112 of the 210/);
  });

  it("reports a crash in a call, and starts the server again for the next", async () => {
    configure({ a: awkward() });
    const before = await pidsOf("a");
    await assert.rejects(ask("a", "crash"), /failed on crash.*exit code 9/);
    assert.notDeepEqual(await pidsOf("a"), before);
  });

  it("bounds a call", async () => {
    configure({ a: { ...awkward(), timeoutSeconds: 0.05 } });
    await assert.rejects(ask("a", "hang"), /timed out on hang.*timeoutSeconds/);
  });

  it("cancels a stopped call at the server, and no call that has finished", async () => {
    configure({ a: awkward() });
    const stop = new AbortController();
    await servers.call("a", "pids", {}, stop.signal);
    const hanging = servers.call("a", "hang", {}, stop.signal);
    await pidsOf("a");
    stop.abort();
    await assert.rejects(hanging, { name: "AbortError" });
    assert.equal(await ask("a", "cancelled"), "1");
  });

  it("ends a server that leaves the config", async () => {
    const settings: Record<string, McpServerSettings> = { a: awkward() };
    configure(settings);
    const [pid] = await pidsOf("a");
    delete settings.a;
    assert.deepEqual((await offered()).names, []);
    await untilEnded(pid);
  });

  it("ends a server that ignores signals, with what it started, and a call that waits on it", async () => {
    configure({ a: awkward("stubborn") });
    const pids = await pidsOf("a");
    await Promise.all([assert.rejects(ask("a", "hang"), { code: "usage.closed" }), servers.close()]);
    await untilEnded(...pids);
    await assert.rejects(ask("a", "pids"), { code: "usage.closed" });
  });

  it("gives each tool a name of its own that providers take", () => {
    configure({});
    const long = "x".repeat(80);
    const pairs = [
      ["a", "b__c"],
      ["a__b", "c"],
      ["a_", "b"],
      ["a", "_b"],
      ["a", "b.c"],
      ["a", "b/c"],
      ["数", long],
      ["据", long],
    ];
    const names = pairs.map(([server, tool]) => servers.nameOf(server, tool));
    assert.equal(new Set(names).size, pairs.length);
    for (const name of names) assert.match(name, /^[\w-]{1,64}$/);
  });
});
