import assert from "node:assert/strict";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import { defaultConfig } from "../../src/core/config/config";
import { loadConfig } from "../../src/core/config/load";
import { ConfigLoadError } from "../../src/core/config/load-error";
import { temporaryFolder } from "../support/folders";

const CLEAN = `{
  "providers": { "my_lab": { "apiBase": "http://127.0.0.1:8000/v1", "extraBody": { "top_k": 5, "stop": null } } },
  "modelPresets": { "très_vite": { "provider": "my_lab", "model": "qwen", "contextWindowTokens": 32768 } },
  "agents": { "defaults": { "maxTurns": 7 } },
  "tools": { "mcpServers": { "docs": { "command": "docs", "env": { "max_turns": "1" } } } }
}`;

const fileWith = (content: string | Buffer) => join(temporaryFolder({ "config.json": content }), "config.json");
const load = (content: string | Buffer, variables = {}) => loadConfig(fileWith(content), variables);

async function refusal(content: string | Buffer, variables = {}) {
  const path = fileWith(content);
  const error = await loadConfig(relative(".", path), variables).catch((error: unknown) => error);
  assert.ok(error instanceof ConfigLoadError);
  assert.equal(error.path, path);
  assert.ok(error.message.includes(path));
  return error.message;
}

describe("loading the config", () => {
  it("works without the default file, with the documented defaults", async () => {
    const home = temporaryFolder();
    const { config, path } = await loadConfig(undefined, { ASSAY_HOME: home });
    assert.equal(path, join(home, "config.json"));
    assert.deepEqual(config.agents.defaults, { maxTurns: 64, approval: "ask" });
    const { childrenPerCall, depth, childrenPerSession, liveKernels, treeTokens } = config.limits;
    assert.deepEqual([childrenPerCall, depth, childrenPerSession, liveKernels, treeTokens], [48, 4, 1000, 8, 2e6]);
    assert.equal(config.sandbox.network, false);
  });

  it("refuses a named file that is missing, or is a folder", async () => {
    await assert.rejects(loadConfig(join(temporaryFolder(), "absent.json")), /absent\.json was not found/);
    await assert.rejects(loadConfig(temporaryFolder()), /cannot be read/);
  });

  it("takes an empty file, only comments, and null as not set", async () => {
    for (const text of ["", "// later\n", '{ "limits": null, "agents": { "defaults": { "model": null } } }']) {
      assert.deepEqual((await load(text)).config, defaultConfig());
    }
  });

  const spellings = {
    "a byte order mark": `\ufeff${CLEAN}`,
    CRLF: CLEAN.replaceAll("\n", "\r\n"),
    comments: `/* mine */ ${CLEAN.replaceAll("\n", " // note\n")}`,
    "trailing commas": CLEAN.replace(/(\s)\}/g, ",$1}"),
    "snake_case keys": CLEAN.replace(/"[a-z]+[A-Z]\w+":/g, (key) => key.replace(/[A-Z]/g, "_$&").toLowerCase()),
    "UTF-16, as PowerShell writes it": Buffer.from(`\ufeff${CLEAN}`, "utf16le"),
  };
  for (const [name, content] of Object.entries(spellings)) {
    it(`gives the same result with ${name}`, async () => {
      assert.deepEqual((await load(content)).config, (await load(CLEAN)).config);
    });
  }

  it("keeps the spelling of names and data that the user chose", async () => {
    const { config } = await load(CLEAN);
    assert.deepEqual(config.providers.my_lab.extraBody, { top_k: 5, stop: null });
    assert.deepEqual(config.tools.mcpServers.docs.env, { max_turns: "1" });
    assert.equal(config.modelPresets.très_vite.contextWindowTokens, 32768);
  });

  it("fills in variables once, and notes those that providers use", async () => {
    const text = JSON.stringify({
      providers: { lab: { apiKey: "${KEY}" } },
      tools: { mcpServers: { a: { command: "a", args: ["${env:ARG}", "${NONE:-spare}", "$${KEPT}", "$ARG"] } } },
    });
    const { config, secretNames } = await load(text, { KEY: '"$&${ARG}', ARG: "x" });
    assert.equal(config.providers.lab.apiKey, '"$&${ARG}');
    assert.deepEqual(config.tools.mcpServers.a.args, ["x", "spare", "${KEPT}", "$ARG"]);
    assert.deepEqual(secretNames, ["KEY"]);
  });

  it("resolves data folders from the file's own folder", async () => {
    const { config, path } = await load('{ "tools": { "dataFolders": ["raw", "~/data"] } }');
    assert.deepEqual(config.tools.dataFolders, [join(path, "..", "raw"), join(homedir(), "data")]);
  });
});

describe("a fault in the config", () => {
  const faults: [string, string | Buffer, RegExp][] = [
    [
      "a misspelt key",
      '{\n"agents": {"defaults": {\n"maxTurn": 3}}}',
      /line 3: agents\.defaults\.maxTurn .*"maxTurns"/,
    ],
    ["an unknown key", '{"colour": 1}', /colour is not a known key.*providers, modelPresets/],
    ["a wrong type", '{"limits": {"depth": "4"}}', /limits\.depth has the wrong type.*without quotes/],
    ["a wrong choice", '{"agents": {"defaults": {"approval": "yes"}}}', /approval .*"ask", "sandbox", "auto"/],
    ["an unset variable", '{"providers": {"a": {"apiKey": "${NOPE}"}}}', /providers\.a\.apiKey .*NOPE.*Set it/],
    ["a name that every object has", '{"providers": {"a": {"apiKey": "${toString}"}}}', /toString, which is not set/],
    ["a missing field", '{"modelPresets": {"a": {}}}', /modelPresets\.a\.model is missing/],
    ["an unknown launcher", '{"launchers": {"a": {"type": "pbs"}}}', /launchers\.a\.type .*ssh/],
    ["a server with no way to reach it", '{"tools": {"mcpServers": {"a": {}}}}', /mcpServers\.a .*"command".*"url"/],
    ["a key in two spellings", '{"limits": {"liveKernels": 1, "live_kernels": 2}}', /liveKernels is given twice/],
    ["a reserved name", '{"providers": {"__proto__": {}}}', /reserved/],
    ["a missing comma", '{\n  "limits": {}\n  "sandbox": {}\n}', /line 3, column 3.*Add a comma/],
    ["a Windows path", '{"tools": {"dataFolders": ["C:\\data"]}}', /backslash twice/],
    ["curly quotes", "{“limits”: {}}", /straight double quotes/],
    ["a list at the top", "[]", /the top level has the wrong type/],
    ["a legacy encoding", Buffer.from('{"providers": {"é": {}}}', "latin1"), /Save it with the encoding UTF-8/],
    ["deep nesting", "[".repeat(200_000), /more than 64 deep/],
    ["a huge file", " ".repeat(2 ** 20 + 1), /larger than 1 MB/],
  ];
  for (const [name, content, expected] of faults) {
    it(`names the file, the place and the fix for ${name}`, async () => {
      assert.match(await refusal(content), expected);
    });
  }

  it("never quotes a value, which may be a key", async () => {
    const text = '{"providers": {"a": {"apikey": "sk-1", "apiBase": "sk-2", "maxRetries": "${KEY}"}}}';
    assert.doesNotMatch(await refusal(text, { KEY: "sk-3" }), /sk-\d/);
  });

  it("lists ten problems and counts the rest", async () => {
    const message = await refusal(JSON.stringify({ tools: { dataFolders: Array(400_000).fill(1) } }));
    assert.equal(message.split("\n").length, 11);
    assert.match(message, /399990 more problems/);
  });
});
